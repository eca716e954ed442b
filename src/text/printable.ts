/** Control characters and direction overrides, which could move the cursor or reorder what a reader sees. */
const UNSAFE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text that a terminal shows and does not obey. */
export const printable = (text: string): string =>
  text.replaceAll("\r\n", "\n").replace(UNSAFE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
