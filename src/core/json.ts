export function tryJson(text: string): { value: unknown } | undefined {
  try {
    return { value: JSON.parse(text) };
  } catch {
    return undefined;
  }
}

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

/** A template can give only text, so a wanted text also equals the JSON value that it spells. */
function fits(given: unknown, wanted: unknown, mayBeQuoted: boolean): boolean {
  if (given === wanted) return true;
  if (typeof given === "string")
    return mayBeQuoted && ["number", "boolean"].includes(typeof wanted) && tryJson(given)?.value === wanted;
  if (typeof wanted === "string") {
    const spelt = tryJson(wanted);
    return spelt !== undefined && typeof spelt.value !== "string" && fits(given, spelt.value, mayBeQuoted);
  }
  if (!isObject(given) || !isObject(wanted) || Array.isArray(given) !== Array.isArray(wanted)) return false;
  return Object.keys(given).length === Object.keys(wanted).length && hasArguments(given, wanted, { mayBeQuoted });
}

/** Whether a tool call passed each of the wanted arguments. With `mayBeQuoted`, "3" will do for 3. */
export const hasArguments = (given: unknown, wanted: Record<string, unknown>, { mayBeQuoted = false } = {}): boolean =>
  Object.entries(wanted).every(
    ([name, value]) => isObject(given) && Object.hasOwn(given, name) && fits(given[name], value, mayBeQuoted),
  );
