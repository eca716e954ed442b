import { Results } from "../analysis/results/results.ts";
import type { Verdict } from "../core/trial.ts";
import { readSnapshotRows } from "../store/blobs.ts";
import type { RunSpec } from "../store/run-spec.ts";
import type { Shard, Store } from "../store/store.ts";
import { allShards, readShards } from "../store/verdicts.ts";

/** `onShard` sees the verdicts whole, before the results keep what they need of them. */
export async function readResults(
  store: Store,
  spec: RunSpec,
  onShard?: (shard: Shard, verdicts: Verdict[]) => void,
): Promise<Results> {
  const results = new Results(spec.snapshot);
  for await (const [index, row] of readSnapshotRows(store, spec.snapshot)) results.addRow(index, row);
  for await (const { shard, verdicts } of readShards(store, spec, allShards(spec))) {
    onShard?.(shard, verdicts);
    for (const verdict of verdicts) results.addVerdict(shard.entry, shard.seed, verdict);
  }
  return results;
}
