import type { Fields } from "../core/fields.ts";

/**
 * Whether `1.10` is a number or text depends on who reads it. So parsed values keep their JSON types, and the
 * spelling of each one that would print differently is remembered here, by its parent and key.
 */
const spellings = new WeakMap<object, Map<string, string>>();

export function put(parent: object, key: string | number, value: unknown, spelling?: string): void {
  if (key === "__proto__") Object.defineProperty(parent, key, { value, enumerable: true, writable: true });
  else (parent as Fields)[key] = value;
  if (spelling === undefined || spelling === String(value)) return;
  spellings.set(parent, (spellings.get(parent) ?? new Map()).set(String(key), spelling));
}

const spellingOf = (parent: object, key: string | number): string | undefined =>
  spellings.get(parent)?.get(String(key));

/** `parent[key]`, with a number or boolean as the text that the file had. */
export function asWritten(parent: object, key: string | number): unknown {
  const value = (parent as Fields)[key];
  return typeof value === "number" || typeof value === "boolean" ? (spellingOf(parent, key) ?? String(value)) : value;
}

/** The fields of a parsed object, with its scalars as text and its nulls left out. */
export function textFields(parsed: Fields): Fields {
  const fields: Fields = {};
  for (const key of Object.keys(parsed)) if (parsed[key] !== null) put(fields, key, asWritten(parsed, key));
  return fields;
}

export const nullsIn = (parsed: Fields): string[] => Object.keys(parsed).filter((key) => parsed[key] === null);

/** A copy that survives being stored as JSON: a value that would lose its spelling, such as `007`, becomes text. */
export function storable(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const copy = Array.isArray(value) ? [] : {};
  for (const [key, item] of Object.entries(value)) put(copy, key, spellingOf(value, key) ?? storable(item));
  return copy;
}

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

/** Compact JSON in which no number is rounded or respelt. One that JSON cannot spell, such as `007`, is quoted. */
export function jsonText(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const members = Object.entries(value).map(([key, item]) => {
    const spelling = typeof item === "number" ? spellingOf(value, key) : undefined;
    const text = spelling && JSON_NUMBER.test(spelling) ? spelling : jsonText(spelling ?? item);
    return Array.isArray(value) ? text : `${JSON.stringify(key)}:${text}`;
  });
  return Array.isArray(value) ? `[${members.join(",")}]` : `{${members.join(",")}}`;
}
