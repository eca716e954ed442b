/** `-2026-04-23`, `-20251001`, `@20251001`, or the older `-0613`. */
export const DATE = /[-@](\d{4}-\d{2}-\d{2}|\d{8}|\d{4})$/;
export const LATEST = /[-:@]latest$/;

export const withoutDate = (id: string): string => id.replace(DATE, "");

/** Whether an id's version, as a pattern's first two groups give it, is at least `major.minor`. */
export function reaches(version: RegExpExecArray, major: number, minor: number): boolean {
  return (Number(version[1]) - major || Number(version[2] ?? 0) - minor) >= 0;
}

/** An id without its date and version: `gpt-6.2-sol` is of line `sol`, `llama-3.3-70b` of `llama-70b`. */
export function lineOf(id: string): string | null {
  const words = withoutDate(id.replace(LATEST, ""))
    .split("-")
    .map((word) => word.replace(/^v?[\d.]+$|[\d.]+$/, ""))
    .filter(Boolean);
  return words.join("-").replace(/^gpt-/, "") || null;
}
