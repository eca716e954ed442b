import pMap from "p-map";
import type { z } from "zod";
import { NotFoundError } from "../core/errors.ts";
import { RecordedOutput } from "../core/reply.ts";
import { CHUNK_ROWS, type Frozen, type FrozenEntry, Row, type Snapshot } from "../suite/snapshot.ts";
import { keys } from "./keys.ts";
import type { Shard, Store } from "./store.ts";

export async function saveBlobs(store: Store, frozen: Frozen): Promise<void> {
  await pMap(frozen.blobs(), ([name, text]) => store.files.create(keys.blob(name), text), { concurrency: 8 });
}

async function readBlob<T>(store: Store, name: string | undefined, schema: z.ZodType<T>): Promise<T[]> {
  if (name === undefined) return [];
  const text = await store.files.get(keys.blob(name));
  if (text === undefined) throw new NotFoundError(`The frozen suite has lost ${store.files.locate(keys.blob(name))}.`);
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
