import { pMapIterable } from "p-map";
import { DamageError } from "../core/errors.ts";
import { Run } from "../core/run.ts";
import { Verdict } from "../core/trial.ts";
import { CHUNK_ROWS, chunkOf, type FrozenEntry, type Row } from "../suite/snapshot.ts";
import { readChunk } from "./blobs.ts";
import { collections, shardName } from "./keys.ts";
import { type Manifest, readManifest, tallyOf } from "./manifest.ts";
import type { RunSpec } from "./run-spec.ts";
import { isCurrent } from "./run-spec.ts";
import type { Shard, Store } from "./store.ts";
import { transcriptId } from "./transcript-id.ts";

const SHARDS_AT_ONCE = 8;

/** Those of the spec's present revision. */
export const readVerdicts = async (store: Store, spec: RunSpec, shard: Shard): Promise<Verdict[]> =>
  (await store.verdicts(shard).all(Verdict)).filter((verdict) => isCurrent(spec, verdict));

export const shardsAt = ({ id, snapshot }: RunSpec, chunk: number): Shard[] =>
  snapshot.entries.flatMap((_, entry) =>
    Array.from({ length: snapshot.seeds }, (_, at) => ({ run: id, entry, seed: at + 1, chunk })),
  );

export const allShards = (spec: RunSpec): Shard[] => spec.snapshot.chunks.flatMap((_, chunk) => shardsAt(spec, chunk));

/** Gives the damage, if a shard's verdicts are not all that it held when its run ended. */
export type LossCheck = (shard: Shard, verdicts: Verdict[]) => Promise<DamageError[]>;

export function lossCheckOf(store: Store, run: Run | undefined, manifest: Manifest | undefined): LossCheck {
  async function faultIn(shard: Shard, verdicts: Verdict[]): Promise<string | undefined> {
    const stated = manifest?.shards[shardName(shard)];
    if (stated && verdicts.length < stated[0]) return `it holds ${verdicts.length} of its ${stated[0]} verdicts`;
    if (stated) return tallyOf(verdicts).join() === stated.join() ? undefined : "its verdicts have changed";
    if (run?.status !== "finished") return undefined;
    // A run of version 0.1.0 has no manifest, but once it has finished each of its replies has a verdict.
    const transcripts = await store.transcripts(shard);
    transcripts.close();
    const graded = new Set(verdicts.map(({ row }) => row));
    const isUngraded = (row: number): boolean => chunkOf(row) === shard.chunk && !graded.has(row);
    return transcripts.ids().map(transcriptId.rowOf).some(isUngraded) ? "it has lost verdicts" : undefined;
  }
  return async (shard, verdicts) => {
    const fault = await faultIn(shard, verdicts);
    return fault ? [new DamageError(store.verdicts(shard).locate(), fault)] : [];
  };
}

/** Throws if any verdict is damaged or lost. */
export async function* readShards(
  store: Store,
  spec: RunSpec,
  shards: Shard[],
): AsyncIterable<{ shard: Shard; verdicts: Verdict[] }> {
  const run = await store.records.get(collections.runs, spec.id, Run);
  const checkForLoss = lossCheckOf(store, run, await readManifest(store, spec.id));
  async function read(shard: Shard): Promise<{ shard: Shard; verdicts: Verdict[] }> {
    const verdicts = await readVerdicts(store, spec, shard);
    const [damage] = await checkForLoss(shard, verdicts);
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
