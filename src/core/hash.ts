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

const BATCH_CHARS = 16_000;

/** The SHA-256 of a text that is never held whole. Short pieces are joined first, since each update has a cost. */
export function sha256Of(pieces: Iterable<string>): string {
  const sum = createHash("sha256");
  let batch = "";
  for (const piece of pieces) {
    batch += piece;
    if (batch.length < BATCH_CHARS) continue;
    sum.update(batch);
    batch = "";
  }
  return sum.update(batch).digest("hex");
}

/** The hash of `head` and of what `describe` makes of each item, which are never all held at once. */
export function hashOf<Item>(head: unknown, items: Item[] = [], describe?: (item: Item) => unknown): string {
  function* lines(): Iterable<string> {
    yield canonical(head);
    for (const item of items) yield `\n${canonical(describe?.(item))}`;
  }
  return items.length === 0 ? sha256(canonical(head)) : sha256Of(lines());
}
