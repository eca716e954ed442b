import type { Rebaseline } from "../features/migrate/rebaseline.ts";
import { rebaseline } from "../features/migrate/rebaseline.ts";
import { readReport, readSpec } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { loadSuite } from "../suite/load/load.ts";

/** How a suite file would change for a run's winner to be its incumbent. */
export async function rebaselineSuite(store: Store, run: string, file: string): Promise<Rebaseline> {
  const report = await readReport(store, run);
  return rebaseline(store, await readSpec(store, run), report, await loadSuite(file));
}
