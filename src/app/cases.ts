import { explorerRows } from "../analysis/summary/explorer-rows.ts";
import { InputError, NotFoundError } from "../core/errors.ts";
import { readResults } from "../pipeline/results.ts";
import type { FORMATS } from "../report/export.ts";
import { exportTrials } from "../report/export.ts";
import { readSnapshotRows } from "../store/blobs.ts";
import type { CaseView, TrialView } from "../store/case-views.ts";
import { readCaseViews } from "../store/case-views.ts";
import type { RunSpec } from "../store/run-spec.ts";
import { readSpec } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { readTrials } from "../store/verdicts.ts";
import { list, plural } from "../text/format.ts";

const LISTED = 20;

/** A tuning case has a row for each prompt variant. Any other has one. */
async function rowsOf(store: Store, { id: run, snapshot }: RunSpec, id: string): Promise<number[]> {
  const rows: number[] = [];
  for await (const [index, row] of readSnapshotRows(store, snapshot)) {
    // A terminal shows an accent as one character, however it was stored.
    if (row.id.normalize() === id.normalize()) rows.push(index);
    if (rows.length > 0 && index >= snapshot.rows.tuning) break;
  }
  if (rows.length > 0) return rows;
  throw new NotFoundError(`Run ${run} has no case ${JSON.stringify(id)}. Leave the case out to list some.`);
}

function checkFilters({ id, snapshot }: RunSpec, entry: string | undefined, seed: number | undefined): void {
  const ids = snapshot.entries.map((other) => other.id);
  if (entry !== undefined && !ids.includes(entry)) {
    throw new InputError(`Run ${id} has no entry ${JSON.stringify(entry)}. It has ${list(ids)}.`);
  }
  if (seed !== undefined && seed > snapshot.seeds) {
    throw new InputError(`Run ${id} has ${plural(snapshot.seeds, "seed")}, so there is no seed ${seed}.`);
  }
}

/** One case with its trials, or with none named, the most telling cases. */
export async function readCasesOf(
  store: Store,
  run: string,
  { id, entry, seed }: { id?: string; entry?: string; seed?: number },
): Promise<{ spec: RunSpec; views: CaseView[] }> {
  const spec = await readSpec(store, run);
  checkFilters(spec, entry, seed);
  const rows = id === undefined ? explorerRows(await readResults(store, spec), LISTED) : await rowsOf(store, spec, id);
  const isWanted = (trial: TrialView): boolean =>
    trial.entry === (entry ?? trial.entry) && trial.seed === (seed ?? trial.seed);
  const views = await readCaseViews(store, spec, rows);
  return { spec, views: views.map((view) => ({ ...view, trials: view.trials.filter(isWanted) })) };
}

/** Every verdict of a run, in pieces of text. */
export async function exportRun(
  store: Store,
  run: string,
  format: (typeof FORMATS)[number],
): Promise<AsyncIterable<string>> {
  const spec = await readSpec(store, run);
  return exportTrials(readTrials(store, spec), spec.origin, format);
}
