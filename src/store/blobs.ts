import pMap from "p-map";
import type { z } from "zod";
import { DamageError } from "../core/errors.ts";
import { sha256 } from "../core/hash.ts";
import { RecordedOutput } from "../core/reply.ts";
import { CHUNK_ROWS, type Frozen, type FrozenEntry, Row, type Snapshot } from "../suite/snapshot.ts";
import { keys } from "./keys.ts";
import type { Shard, Store } from "./store.ts";

/** A blob that is there already with another text is damaged, and is replaced. */
export async function saveBlobs(store: Store, frozen: Frozen): Promise<void> {
  const save = async ([name, text]: [string, string]): Promise<void> => {
    if (!(await store.files.create(keys.blob(name), text))) await store.files.put(keys.blob(name), text);
  };
  await pMap(frozen.blobs(), save, { concurrency: 8 });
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

async function readBlob<T>(store: Store, name: string | undefined, schema: z.ZodType<T>): Promise<T[]> {
  if (name === undefined) return [];
  const text = await readText(store, name);
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => schema.parse(JSON.parse(line)));
}

/** A chunk's rows, each with its index in the snapshot. */
export async function readChunk(store: Store, snapshot: Snapshot, chunk: number): Promise<[number, Row][]> {
  const rows = await readBlob(store, snapshot.chunks[chunk], Row);
  return rows.map((row, at) => [chunk * CHUNK_ROWS + at, row]);
}

export const readRecorded = (store: Store, entry: FrozenEntry, { seed, chunk }: Shard): Promise<RecordedOutput[]> =>
  readBlob(store, entry.recorded?.[seed - 1]?.[chunk], RecordedOutput);

export async function* readSnapshotRows(store: Store, snapshot: Snapshot): AsyncIterable<[number, Row]> {
  for (const chunk of snapshot.chunks.keys()) yield* await readChunk(store, snapshot, chunk);
}
