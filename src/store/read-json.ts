import type { z } from "zod";
import { InputError } from "../core/errors.ts";
import type { Store } from "./store.ts";

export async function readJson<T>(store: Store, key: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const text = await store.files.get(key);
  if (text === undefined) return undefined;
  const stored = JSON.parse(text);
  if (stored.version > 1)
    throw new InputError(`${store.files.locate(key)} was written by a later bakeoff. Upgrade to read it.`);
  return schema.parse(stored);
}
