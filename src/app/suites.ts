import { refuseOwnLabels } from "../features/migrate/roster.ts";
import { priceOf } from "../providers/pricing/prices.ts";
import { pushSuite } from "../store/pushed-suites.ts";
import type { Store } from "../store/store.ts";
import { freeze } from "../suite/freeze/freeze.ts";
import { loadSuite, type Suite } from "../suite/load/load.ts";
import type { Frozen, Snapshot } from "../suite/snapshot.ts";

/** Reads, checks and freezes a suite file, with the providers' rules and prices. */
export async function openSuite(file: string): Promise<Frozen & Pick<Suite, "recorded">> {
  const suite = refuseOwnLabels(await loadSuite(file));
  return { ...(await freeze(suite, priceOf)), recorded: suite.recorded };
}

/** Publishes a suite file under its name, for the API and the watcher. */
export async function pushSuiteFile(store: Store, file: string): Promise<Snapshot> {
  const frozen = await openSuite(file);
  await pushSuite(store, frozen);
  return frozen.snapshot;
}
