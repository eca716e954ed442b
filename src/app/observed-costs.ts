import { type Observed, observedIn } from "../analysis/forecast/observed.ts";
import { InputError, unless } from "../core/errors.ts";
import { canonical } from "../core/hash.ts";
import { kindOf } from "../entries/entry.ts";
import { modelIdentity } from "../providers/request.ts";
import { listRuns, readSpec } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { readVerdicts } from "../store/verdicts.ts";
import { chunkOf, type FrozenEntry, type Snapshot } from "../suite/snapshot.ts";

const MOST_RUNS = 20;

const isAskedAlike = (one: FrozenEntry, other: FrozenEntry): boolean =>
  kindOf(other).direct && canonical(modelIdentity(one)) === canonical(modelIdentity(other));

/** By entry id, from the newest run of the suite that called the same model. Cases are shuffled, so one shard will do. */
export async function observedCosts(store: Store, snapshot: Snapshot): Promise<Map<string, Observed>> {
  const observed = new Map<string, Observed>();
  const lacking = (): FrozenEntry[] =>
    snapshot.entries.filter((entry) => kindOf(entry).direct && !observed.has(entry.id));

  async function learnFrom(run: string): Promise<void> {
    const spec = await readSpec(store, run);
    const then = spec.snapshot;
    for (const entry of lacking()) {
      const twin = then.entries.findIndex(({ hash }) => hash === entry.hash);
      const index = twin >= 0 ? twin : then.entries.findIndex((other) => isAskedAlike(entry, other));
      if (index < 0) continue;
      const shard = { run, entry: index, seed: 1, chunk: chunkOf(then.rows.tuning) };
      const requests = twin >= 0 && then.hashes.generation === snapshot.hashes.generation;
      const judge =
        requests &&
        canonical([then.judgeHash, then.judge?.price]) === canonical([snapshot.judgeHash, snapshot.judge?.price]);
      const seen = observedIn(run, entry, await readVerdicts(store, spec, shard), { requests, judge });
      if (seen) observed.set(entry.id, seen);
    }
  }

  const runs = lacking().length > 0 ? await listRuns(store, snapshot.name, () => {}) : [];
  for (const { id } of runs.slice(0, MOST_RUNS)) {
    // A run that cannot be read leaves the assumption in place, which the forecast says.
    if (lacking().length > 0) await learnFrom(id).catch(unless(InputError));
  }
  return observed;
}
