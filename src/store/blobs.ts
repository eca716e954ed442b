import pMap from "p-map";
import type { z } from "zod";
import { NotFoundError } from "../core/errors.ts";
import { CHUNK_ROWS, type Frozen, Row, type Snapshot } from "../suite/snapshot.ts";
import { keys } from "./keys.ts";
import type { Store } from "./store.ts";

export async function saveBlobs(store: Store, frozen: Frozen): Promise<void> {
  await pMap(frozen.blobs(), ([name, text]) => store.files.create(keys.blob(name), text), { concurrency: 2 });
}

function* parseLines<T>(text: string, schema: z.ZodType<T>): Iterable<T> {
  for (const line of text.split("\n")) if (line) yield schema.parse(JSON.parse(line));
}

/** Each line is parsed when it is reached, so that a reader holds only those that it keeps. */
export async function readBlob<T>(store: Store, name: string | undefined, schema: z.ZodType<T>): Promise<Iterable<T>> {
  if (name === undefined) return [];
  const text = await store.files.get(keys.blob(name));
  if (text === undefined) throw new NotFoundError(`The frozen suite has lost ${store.files.locate(keys.blob(name))}.`);
  return parseLines(text, schema);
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
