import { type AnalysisInput, analyse } from "../analysis/analyse.ts";
import { gravestFirst, warning } from "../analysis/findings/finding.ts";
import type { Results } from "../analysis/results/results.ts";
import { explorerRows } from "../analysis/summary/explorer-rows.ts";
import { DamageError, NotFoundError, unless } from "../core/errors.ts";
import { byText } from "../core/hash.ts";
import type { Report } from "../core/report.ts";
import type { Halt, Run } from "../core/run.ts";
import type { Transcript } from "../core/trial.ts";
import { renderHistory } from "../report/history.tsx";
import { renderHtml } from "../report/html.tsx";
import { renderMarkdown } from "../report/markdown.ts";
import { readCaseViews } from "../store/case-views.ts";
import { keys } from "../store/keys.ts";
import { type Manifest, readReportFile, saveReportFiles } from "../store/manifest.ts";
import type { RunSpec } from "../store/run-spec.ts";
import { listRuns, readCalibration, readRun, readSpec } from "../store/runs.ts";
import type { OnDamage } from "../store/seal.ts";
import type { Store } from "../store/store.ts";
import { readLedger, spendingOf } from "./ledger.ts";
import { readResults } from "./results.ts";

/** More than these would not fit in the page. */
const EXPLORER_CASES = 400;
const EXPLORER_TRIALS = 3000;

type Earlier = AnalysisInput["earlier"];

/** A suite's runs, newest replies first: a regrade or a late entrant stands with the run that it came from. */
async function runsOf(store: Store, suite: string, onDamage: OnDamage): Promise<Run[]> {
  const runs = await listRuns(store, suite, onDamage);
  const byId = new Map(runs.map((run) => [run.id, run]));
  const repliesAt = (run: Run): string => {
    const parent = "earlier" in run.origin ? byId.get(run.origin.earlier) : undefined;
    return parent ? repliesAt(parent) : run.createdAt;
  };
  return runs.sort((one, other) => byText(repliesAt(other), repliesAt(one)));
}

const isFinished = ({ status }: Run): boolean => status === "finished";

/** For `catch`: damage that lies outside a run is told, and does not cost it its report. */
const passOver =
  (onDamage: OnDamage) =>
  (error: unknown): undefined => {
    if (!(error instanceof DamageError)) throw error;
    onDamage(error);
  };

/** The run that this one's changes are told against: the one named, the one it came from, or the suite's last. */
export async function readEarlier(
  store: Store,
  { id, origin, suite }: Run,
  named: string | undefined,
  onDamage: OnDamage,
): Promise<Earlier> {
  const read = async (run: string): Promise<Earlier> => ({
    run,
    results: await readResults(store, await readSpec(store, run)),
    decision: (await readRun(store, run)).result,
  });
  if (named !== undefined) return read(named);
  const runs = await runsOf(store, suite, onDamage);
  const run =
    "earlier" in origin ? origin.earlier : runs.slice(runs.findIndex((run) => run.id === id) + 1).find(isFinished)?.id;
  // It may have been deleted meanwhile.
  return run === undefined ? undefined : read(run).catch(unless(NotFoundError)).catch(passOver(onDamage));
}

export async function buildReport(
  store: Store,
  spec: RunSpec,
  results: Results,
  halt: Halt | null,
  against?: Earlier,
): Promise<Report> {
  const run = await readRun(store, spec.id);
  const damage = (spec.unreadLooks ?? []).map((fault) => `${fault} It counts as an earlier look that found no winner.`);
  const without =
    (what: string): OnDamage =>
    ({ summary }) =>
      damage.push(`${summary} ${what}`);
  const calibration = await readCalibration(store, spec.snapshot).catch(
    passOver(without("The judge counts as unchecked until you calibrate it again.")),
  );
  const earlier =
    against ?? (await readEarlier(store, run, spec.against, without("This run is not compared with that one.")));
  const report = analyse({
    spec,
    createdAt: run.createdAt,
    halt,
    results,
    earlier,
    calibration,
    spending: spendingOf(await readLedger(store, spec.id)),
  });
  const findings = damage.map((message) => warning("damaged-store", null, message));
  return { ...report, findings: gravestFirst([...report.findings, ...findings]) };
}

/** The page shows replies only, and a large run's requests and raw responses would fill the heap. */
const replyOnly = (transcript: Transcript): Transcript => ({
  ...transcript,
  request: null,
  response: null,
  reply: { ...transcript.reply, thinking: undefined },
});

export async function publishReport(
  store: Store,
  spec: RunSpec,
  results: Results,
  report: Report,
): Promise<Manifest["reports"]> {
  const { entries, seeds } = spec.snapshot;
  const most = Math.min(EXPLORER_CASES, Math.ceil(EXPLORER_TRIALS / (entries.length * seeds)));
  const cases = await readCaseViews(store, spec, explorerRows(results, most), {
    trim: replyOnly,
    passOverDamage: true,
  });
  return saveReportFiles(store, spec.id, [
    ["report.html", renderHtml(report, cases)],
    ["report.md", renderMarkdown(report)],
    ["report.json", `${JSON.stringify(report, null, 2)}\n`],
  ]);
}

/** The suite's history, and at a stable address its newest finished report. */
export async function publishSuitePages(store: Store, name: string): Promise<void> {
  const damage: string[] = [];
  const onDamage: OnDamage = ({ summary }) => damage.push(summary);
  const runs = await runsOf(store, name, onDamage);
  if (runs.length === 0) return;
  const id = runs.find((run) => isFinished(run) && run.result)?.id;
  for (const type of ["html", "json"] as const) {
    const text = id && (await readReportFile(store, id, `report.${type}`).catch(passOver(onDamage)));
    if (text) await store.files.put(keys.suitePage(name, `latest.${type}`), text);
  }
  await store.files.put(keys.suitePage(name, "history.html"), renderHistory(name, runs, damage));
}
