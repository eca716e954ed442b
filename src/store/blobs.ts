import type { z } from "zod";
import { DamageError } from "../core/errors.ts";
import { sha256 } from "../core/hash.ts";
import { CHUNK_ROWS, type Frozen, Row, type Snapshot } from "../suite/snapshot.ts";
import { keys } from "./keys.ts";
import type { Store } from "./store.ts";

/** Small blobs are saved side by side, and a large one alone. */
const AT_ONCE = { blobs: 8, chars: 8_000_000 };

/** A blob that is there already with another text is damaged, and is replaced. */
export async function saveBlobs(store: Store, frozen: Frozen): Promise<void> {
  const save = async (name: string, text: string): Promise<void> => {
    if (!(await store.files.create(keys.blob(name), text))) await store.files.put(keys.blob(name), text);
  };
  const saving: Promise<void>[] = [];
  let chars = 0;
  for (const [name, text] of frozen.blobs()) {
    saving.push(save(name, text));
    chars += text.length;
    if (saving.length < AT_ONCE.blobs && chars < AT_ONCE.chars) continue;
    await Promise.all(saving.splice(0));
    chars = 0;
  }
  await Promise.all(saving);
}

async function readText(store: Store, name: string): Promise<string> {
  const text = await store.files.get(keys.blob(name));
  if (text !== undefined && sha256(text) === name) return text;
  const fault = text === undefined ? "it is missing" : "it does not match the hash in its name";
  const remedy = "To mend it, `bakeoff run` or `bakeoff push` the suite with the same cases.";
  throw new DamageError(store.files.locate(keys.blob(name)), fault, { remedy });
}

export async function checkBlobs(store: Store, { chunks, entries }: Snapshot): Promise<void> {
  for (const name of [...chunks, ...entries.flatMap(({ recorded = [] }) => recorded.flat())])
    await readText(store, name);
}

function* parseLines<T>(text: string, schema: z.ZodType<T>): Iterable<T> {
  for (const line of text.split("\n")) if (line) yield schema.parse(JSON.parse(line));
}

/** Each line is parsed when it is reached, so that a reader holds only those that it keeps. */
export async function readBlob<T>(store: Store, name: string | undefined, schema: z.ZodType<T>): Promise<Iterable<T>> {
  if (name === undefined) return [];
  return parseLines(await readText(store, name), schema);
}

/** A chunk's rows, each with its index in the snapshot. */
export async function readChunk(store: Store, snapshot: Snapshot, chunk: number): Promise<[number, Row][]> {
  const rows = await readBlob(store, snapshot.chunks[chunk], Row);
  return Array.from(rows, (row, at) => [chunk * CHUNK_ROWS + at, row]);
}

export async function* readSnapshotRows(store: Store, snapshot: Snapshot): AsyncIterable<[number, Row]> {
  let index = 0;
  for (const name of snapshot.chunks) for (const row of await readBlob(store, name, Row)) yield [index++, row];
}
