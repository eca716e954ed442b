import { createHash } from "node:crypto";
import { isFields } from "./fields.ts";

export const sha256 = (text: string): string => createHash("sha256").update(text).digest("hex");

export const byText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

/** JSON that does not depend on the order of keys. */
export function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (!isFields(value)) return JSON.stringify(value) ?? "null";
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)
    .join(",")}}`;
}

/** The hash of `head` and of what `describe` makes of each item, which are never all held at once. */
export function hashOf<Item>(head: unknown, items: Item[] = [], describe?: (item: Item) => unknown): string {
  const hash = createHash("sha256").update(canonical(head));
  for (const item of items) hash.update(`\n${canonical(describe?.(item))}`);
  return hash.digest("hex");
}
