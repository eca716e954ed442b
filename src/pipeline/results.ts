import { Results } from "../analysis/results/results.ts";
import { readSnapshotRows } from "../store/blobs.ts";
import type { RunSpec } from "../store/run-spec.ts";
import type { Store } from "../store/store.ts";
import { readShards, shardsAt } from "../store/verdicts.ts";

export async function readResults(store: Store, spec: RunSpec): Promise<Results> {
  const results = new Results(spec.snapshot);
  for await (const [index, row] of readSnapshotRows(store, spec.snapshot)) results.addRow(index, row);
  const shards = spec.snapshot.chunks.flatMap((_, chunk) => shardsAt(spec, chunk));
  for await (const { shard, verdicts } of readShards(store, spec, shards)) {
    for (const verdict of verdicts) results.addVerdict(shard.entry, shard.seed, verdict);
  }
  return results;
}
