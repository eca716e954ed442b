import { pMapIterable } from "p-map";
import { DamageError } from "../core/errors.ts";
import { Verdict } from "../core/trial.ts";
import { CHUNK_ROWS, type FrozenEntry, type Row } from "../suite/snapshot.ts";
import { readChunk } from "./blobs.ts";
import { shardName } from "./keys.ts";
import { type Manifest, readManifest, tallyOf } from "./manifest.ts";
import type { RunSpec } from "./run-spec.ts";
import { isCurrent } from "./run-spec.ts";
import type { Shard, Store } from "./store.ts";

const SHARDS_AT_ONCE = 8;

/** Those of the spec's present revision. */
export const readVerdicts = async (store: Store, spec: RunSpec, shard: Shard): Promise<Verdict[]> =>
  (await store.verdicts(shard).all(Verdict)).filter((verdict) => isCurrent(spec, verdict));

export const shardsAt = ({ id, snapshot }: RunSpec, chunk: number): Shard[] =>
  snapshot.entries.flatMap((_, entry) =>
    Array.from({ length: snapshot.seeds }, (_, at) => ({ run: id, entry, seed: at + 1, chunk })),
  );

export const allShards = (spec: RunSpec): Shard[] => spec.snapshot.chunks.flatMap((_, chunk) => shardsAt(spec, chunk));

/** The damage, if these are not the verdicts that the shard held when the run ended. */
export function shortfallIn(store: Store, shard: Shard, verdicts: Verdict[], manifest?: Manifest): DamageError[] {
  const stated = manifest?.shards[shardName(shard)];
  if (!stated || tallyOf(verdicts).join() === stated.join()) return [];
  const fault =
    verdicts.length < stated[0]
      ? `it holds ${verdicts.length} of its ${stated[0]} verdicts`
      : "its verdicts have changed since the run ended";
  return [new DamageError(store.verdicts(shard).locate(), fault)];
}

/** Checked against the run's manifest, where it has one. */
export async function* readShards(
  store: Store,
  spec: RunSpec,
  shards: Shard[],
): AsyncIterable<{ shard: Shard; verdicts: Verdict[] }> {
  const manifest = await readManifest(store, spec.id);
  async function read(shard: Shard): Promise<{ shard: Shard; verdicts: Verdict[] }> {
    const verdicts = await readVerdicts(store, spec, shard);
    const [damage] = shortfallIn(store, shard, verdicts, manifest);
    if (damage) throw damage;
    return { shard, verdicts };
  }
  yield* pMapIterable(shards, read, { concurrency: SHARDS_AT_ONCE });
}

export interface StoredTrial {
  row: Row;
  entry: FrozenEntry;
  seed: number;
  verdict: Verdict;
}

/** Every verdict with its case, in an order that does not depend on when it was written. */
export async function* readTrials(store: Store, spec: RunSpec): AsyncIterable<StoredTrial> {
  for (const chunk of spec.snapshot.chunks.keys()) {
    const rows = await readChunk(store, spec.snapshot, chunk);
    for await (const { shard, verdicts } of readShards(store, spec, shardsAt(spec, chunk))) {
      const entry = spec.snapshot.entries[shard.entry];
      for (const verdict of verdicts.sort((one, other) => one.row - other.row)) {
        const row = rows[verdict.row % CHUNK_ROWS]?.[1];
        if (row && entry) yield { row, entry, seed: shard.seed, verdict };
      }
    }
  }
}
