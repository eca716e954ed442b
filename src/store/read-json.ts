import type { z } from "zod";
import { unseal } from "./seal.ts";
import type { Store } from "./store.ts";

/** A file that holds `seal(value, key)`. */
export async function readJson<T>(store: Store, key: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const text = await store.files.get(key);
  return text === undefined ? undefined : unseal(text, key, schema, store.files.locate(key));
}
