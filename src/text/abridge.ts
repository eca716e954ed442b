/** Keeps the head and the tail, where a reply's answer usually is. `gap` words what was cut. */
export function abridge(text: string, most: number, gap: (cut: number) => string = () => "…"): string {
  if (text.length <= most) return text;
  const half = Math.floor((most - 1) / 2);
  const head = text.slice(0, half).replace(/\p{Surrogate}$/u, "");
  const tail = text.slice(-half).replace(/^\p{Surrogate}/u, "");
  return `${head}${gap(text.length - head.length - tail.length)}${tail}`;
}

export const oneLine = (text: string): string => text.replace(/[\s\u0085]+/g, " ").trim();

/** A user's name for something, such as a slice or a case, short enough for a cell. */
export const brief = (text: string): string => oneLine(abridge(text, 100));

/** The first few of a list, and how many of `total` are not named. */
export function someOf(items: string[], most: number, total = items.length): string {
  const named = items.slice(0, most).map(brief);
  return `${named.join(", ")}${total > named.length ? ` and ${total - named.length} more` : ""}`;
}

/** Keeps verdicts small: the whole text is in the transcript. */
export const clip = (text: string, most: number): string =>
  text.length <= most ? text : `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…`;

export const quoted = (text: string): string => JSON.stringify(clip(text, 60));
