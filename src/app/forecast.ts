import type { Forecast } from "../analysis/forecast/forecast.ts";
import { forecast } from "../analysis/forecast/forecast.ts";
import { readCalibration } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { observedCosts } from "./observed-costs.ts";
import { openSuite } from "./suites.ts";
/** What a run of the suite would take, and what it could show. */
export async function forecastSuite(store: Store, file: string): Promise<Forecast> {
  const { snapshot, rows, recorded } = await openSuite(file);
  return forecast(
    snapshot,
    rows,
    recorded,
    await readCalibration(store, snapshot),
    await observedCosts(store, snapshot),
  );
}
