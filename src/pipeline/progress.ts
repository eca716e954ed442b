import { plannedTrials } from "../analysis/decision/schedule.ts";
import type { Wait } from "../core/wait.ts";
import type { RunSpec } from "../store/run-spec.ts";
import { readSpec } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { readLedger, spendingOf, verdictsCounted } from "./ledger.ts";

export interface Progress {
  done: number;
  planned: number;
  /** All that counts against the budget: the sum of the next two. */
  spentUsd: number;
  billedUsd: number;
  /** For replies that were lost, or that stated no usage. */
  presumedUsd: number;
  /** `entry` is null for the judge, and `until` is an ISO time. */
  waits: (Omit<Wait, "until"> & { entry: string | null; until: string })[];
}

export async function readProgress(store: Store, id: string, spec?: RunSpec): Promise<Progress> {
  const { snapshot } = spec ?? (await readSpec(store, id));
  const ledger = await readLedger(store, id);
  const { billedUsd, presumedUsd } = spendingOf(ledger);
  const waits = Object.entries(ledger.waits).filter(([, { until }]) => !ledger.halt && until > Date.now());
  return {
    done: verdictsCounted(ledger),
    planned: plannedTrials(snapshot),
    spentUsd: billedUsd + presumedUsd,
    billedUsd,
    presumedUsd,
    waits: waits.map(([caller, wait]) => ({
      ...wait,
      entry: snapshot.entries[Number(caller)]?.id ?? null,
      until: new Date(wait.until).toISOString(),
    })),
  };
}
