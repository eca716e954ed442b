import { type RunView, viewOf } from "../../analysis/decision/run-view.ts";
import type { Report } from "../../core/report.ts";
import { buildReport, readEarlier } from "../../pipeline/publish.ts";
import { readResults } from "../../pipeline/results.ts";
import { readCaseViews } from "../../store/case-views.ts";
import type { RunSpec } from "../../store/run-spec.ts";
import { readRun, readSpec } from "../../store/runs.ts";
import type { Store } from "../../store/store.ts";
import { abridge } from "../../text/abridge.ts";
import { driftOf, failuresToRead, gapsOf, type Place, type Symptom, stopsOf, symptomOf } from "./bisect.ts";
import { type LikelyCause, likelyCauses } from "./cause.ts";
import { diffRequests, type RequestDifference } from "./request-diff.ts";

const FAILURES = 20;

interface Failure {
  case: string;
  entry: string;
  seed: number;
  mark: Symptom | null;
  reason: string;
  output: string;
}

export interface Diagnosis {
  run: string;
  entries: Pick<Report["entries"][number], "id" | "role" | "system" | "simulated" | "late">[];
  /** Null with no earlier run. `incumbent` is null if that run lacks it. */
  earlier: { run: string; differingHashes: string[]; incumbent: ReturnType<typeof driftOf> } | null;
  /** Null unless two entries were called. */
  requests: { case: string; entries: string[]; differences: RequestDifference[] } | null;
  stops: { entry: string; counts: Record<string, number> }[];
  gaps: ({ entry: string } & ReturnType<typeof gapsOf>)[];
  failures: Failure[];
  otherCauses: LikelyCause[];
  cause: LikelyCause;
}

async function requestsAt(store: Store, spec: RunSpec, row: number): Promise<Diagnosis["requests"]> {
  const [view] = await readCaseViews(store, spec, [row]);
  const sent = (view?.trials ?? []).flatMap(({ entry, seed, calls: [first] }) =>
    seed === 1 && first?.request ? [{ entry, body: first.request }] : [],
  );
  if (!view || sent.length < 2) return null;
  return {
    case: view.row.id,
    entries: sent.map(({ entry }) => entry),
    differences: diffRequests(sent.map(({ body }) => body)),
  };
}

async function failuresAt(store: Store, spec: RunSpec, { results }: RunView, places: Place[]): Promise<Failure[]> {
  const views = await readCaseViews(
    store,
    spec,
    places.map(({ row }) => row),
  );
  return places.map(({ entry: index, row, seed }, at) => {
    const entry = results.entry(index).id;
    const { verdict, calls } = views[at]?.trials.find((trial) => trial.entry === entry && trial.seed === seed) ?? {};
    const ending = results.trials(index, [row])[seed - 1];
    return {
      case: results.cases.ids[row] ?? "",
      entry,
      seed,
      mark: verdict?.empty && verdict.stop === "finished" ? "empty" : ((ending && symptomOf(ending)) ?? null),
      reason: verdict?.invalid?.message ?? verdict?.grades.find(({ pass }) => !pass)?.reason ?? "",
      output: abridge(calls?.at(-1)?.reply.text ?? "", 400),
    };
  });
}

/** Bisects a run for what else than the models could explain its scores. It calls nothing and writes nothing. */
export async function diagnose(store: Store, id: string, against?: string): Promise<Diagnosis> {
  const [run, spec] = [await readRun(store, id), await readSpec(store, id)];
  // Any damage that hides the earlier run is met again by the report, and is among its findings.
  const earlier = await readEarlier(store, run, against, () => {});
  const results = await readResults(store, spec);
  const report = await buildReport(store, spec, results, run.halt, earlier);
  const view = viewOf(id, results);
  const drift = earlier ? driftOf(view, viewOf(earlier.run, earlier.results)) : null;
  const [cause, ...otherCauses] = likelyCauses(report, drift);

  // A weak baseline is meant to fail, and an entry that is named already is the one to read.
  const suspects = results.entries(({ id, role }) => (cause.entry ? id === cause.entry : role !== "baseline"));
  const places = failuresToRead(view, suspects, FAILURES);
  const idOf = (entry: number): string => results.entry(entry).id;
  return {
    run: id,
    entries: report.entries.map(({ id, role, system, simulated, late }) => ({ id, role, system, simulated, late })),
    earlier: report.changes && {
      run: report.changes.earlier,
      differingHashes: report.changes.differingHashes,
      incumbent: drift,
    },
    requests: await requestsAt(store, spec, places[0]?.row ?? spec.snapshot.rows.tuning),
    stops: results.entries().map((entry) => ({ entry: idOf(entry), counts: stopsOf(view, entry) })),
    gaps: results
      .entries(({ role }) => role !== "incumbent")
      .map((entry) => ({ entry: idOf(entry), ...gapsOf(view, entry) })),
    failures: await failuresAt(store, spec, view, places),
    otherCauses,
    cause,
  };
}
