import type { Report } from "../core/report.ts";
import type { Run } from "../core/run.ts";
import { isWorking } from "../pipeline/control.ts";
import { purposeOf } from "../pipeline/purpose.ts";
import type { Runner } from "../pipeline/services.ts";
import { keys } from "../store/keys.ts";
import type { Store } from "../store/store.ts";
import type { Backend } from "./backend.ts";

export { cancelRun, newRunId, resumeRun } from "../pipeline/control.ts";
export { type Progress, readProgress } from "../pipeline/progress.ts";
export type { Runner, Services } from "../pipeline/services.ts";
export { listRuns, readReport, readRun } from "../store/runs.ts";

/** `interrupted` is a run whose process has died. */
export type ListedRun = Omit<Run, "status" | "holder"> & { status: Run["status"] | "interrupted" };

export async function asListed(runner: Runner, run: Run): Promise<ListedRun> {
  const { holder: _, ...shown } = run;
  return run.status === "running" && !(await isWorking(runner, run)) ? { ...shown, status: "interrupted" } : shown;
}

/** The stored report, or for a run that is at work or was cut short, one of what is stored so far. */
export const currentReport = (store: Store, run: Run): Promise<Report> => purposeOf(run).report(store, run, false);

/** The same, with where its page is. A local run that was cut short gets its page now. */
export async function publishedReport(
  { store, runner, local }: Backend,
  run: Run,
): Promise<{ report: Report; page?: string }> {
  const save = local && !(await isWorking(runner, run));
  const report = await purposeOf(run).report(store, run, save);
  return run.result || save ? { report, page: locateReport(store, run.id, "html") } : { report };
}

export const locateReport = (store: Store, run: string, type: "html" | "json"): string =>
  store.files.locate(keys.report(run, `report.${type}`));
