import { isDeepStrictEqual } from "node:util";

export function tryJson(text: string): { value: unknown } | undefined {
  try {
    return { value: JSON.parse(text) };
  } catch {
    return undefined;
  }
}

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

/** A template can give only text, so a number or boolean equals the text that spells it. */
const spells = (text: unknown, value: unknown): boolean =>
  typeof text === "string" &&
  (typeof value === "number" || typeof value === "boolean") &&
  tryJson(text)?.value === value;

/** Whether a tool call passed each of the wanted arguments. */
export const hasArguments = (given: unknown, wanted: Record<string, unknown>): boolean =>
  Object.entries(wanted).every(([name, value]) => {
    if (!isObject(given) || !Object.hasOwn(given, name)) return false;
    return isDeepStrictEqual(given[name], value) || spells(value, given[name]) || spells(given[name], value);
  });
