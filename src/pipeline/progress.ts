import { plannedTrials } from "../analysis/decision/schedule.ts";
import { MICROS_PER_USD } from "../core/trial.ts";
import type { RunSpec } from "../store/run-spec.ts";
import { readSpec } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { readLedger, spentOf, sumOverLanes } from "./ledger.ts";

export interface Progress {
  done: number;
  planned: number;
  /** Against the budget: a call whose reply was lost counts at its worst-case cost. */
  spentUsd: number;
}

export async function readProgress(store: Store, id: string, spec?: RunSpec): Promise<Progress> {
  const { snapshot } = spec ?? (await readSpec(store, id));
  const ledger = await readLedger(store, id);
  const done = ledger.uncounted + sumOverLanes(ledger, (account) => account.done);
  return { done, planned: plannedTrials(snapshot), spentUsd: spentOf(ledger) / MICROS_PER_USD };
}
