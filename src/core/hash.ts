import { createHash, hash } from "node:crypto";
import { isFields } from "./fields.ts";

export const sha256 = (text: string): string => hash("sha256", text);

export const byText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

/** JSON that does not depend on the order of keys. */
export function canonical(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  let members = "";
  if (isFields(value)) {
    for (const key of Object.keys(value).sort()) {
      if (value[key] !== undefined) members += `${members && ","}${JSON.stringify(key)}:${canonical(value[key])}`;
    }
    return `{${members}}`;
  }
  for (const item of value as unknown[]) members += `${members && ","}${canonical(item)}`;
  return `[${members}]`;
}

/** The hash of `head` and of what `describe` makes of each item, which are never all held at once. */
export function hashOf<Item>(head: unknown, items: Item[] = [], describe?: (item: Item) => unknown): string {
  const sum = createHash("sha256").update(canonical(head));
  for (const item of items) sum.update(`\n${canonical(describe?.(item))}`);
  return sum.digest("hex");
}
