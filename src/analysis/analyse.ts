import { isChallenger } from "../core/entry.ts";
import { isSimulated } from "../core/model.ts";
import type { Calibration, Report } from "../core/report.ts";
import type { Halt } from "../core/run.ts";
import type { Spending } from "../core/spending.ts";
import type { RunSpec } from "../store/run-spec.ts";
import { type Compared, compare, type Evidence, type Fault, samePair } from "./decision/compare.ts";
import { type Decided, decide } from "./decision/decide.ts";
import { type RunView, servedJudges, viewOf } from "./decision/run-view.ts";
import { promptEffect } from "./decision/tuning.ts";
import { contextFindings } from "./findings/context.ts";
import { faultsOf } from "./findings/faults.ts";
import { gravestFirst } from "./findings/finding.ts";
import { protocolFindings } from "./findings/protocol.ts";
import { replyFindings } from "./findings/replies.ts";
import { spendingFindings } from "./findings/spending.ts";
import { recommendation } from "./recommendation/recommendation.ts";
import type { Results } from "./results/results.ts";
import { changesSince } from "./summary/changes.ts";
import { entryReport } from "./summary/entry-report.ts";
import { slicesOf } from "./summary/failure-map.ts";
import { methodOf, savingsOf } from "./summary/method.ts";
import { suiteBias } from "./summary/regression.ts";
import { setbacksOf } from "./summary/setbacks.ts";

export interface AnalysisInput {
  spec: RunSpec;
  createdAt: string;
  halt: Halt | null;
  results: Results;
  /** The run that this one repeats, regrades or adds to. */
  earlier?: { run: string; results: Results; decision?: Pick<Report["decision"], "outcome" | "entry"> | null };
  calibration?: Calibration | null;
  spending?: Spending;
}

/** Those that decide, then the exploratory ones: the other slices, and the winner against the other challengers. */
function allComparisons(evidence: Evidence, decided: Decided): Compared[] {
  const { results } = evidence;
  const { standings, registered, baselines, tieBreaks = [], winner } = decided;
  const deciding = [
    ...standings.map(({ main }) => main),
    ...registered,
    ...baselines,
    ...tieBreaks.filter(({ kind }) => kind === "tie-break"),
  ];
  const slices = standings.flatMap(({ main, guards }) => [
    ...guards,
    ...slicesOf(results, main.rows)
      .filter(({ name }) => !guards.some(({ slice }) => slice === name))
      .map((slice) => compare(evidence, main.pair, "exploratory", slice)),
  ]);
  const rivals = standings
    .filter((standing) => winner && standing !== winner && standing.status !== "invalid")
    .map(({ entry }) => ({ challenger: entry, against: winner?.entry ?? entry }))
    .filter((pair) => !deciding.some((compared) => samePair(compared.pair, pair)));
  return [...deciding, ...slices, ...rivals.map((pair) => compare(evidence, pair, "exploratory"))];
}

function promptEffects({ results, schedule: { tunings } }: RunView): Report["promptEffect"] {
  const theirs = tunings[results.incumbent];
  return results.entries(isChallenger).flatMap((entry) => {
    const own = tunings[entry];
    return own && theirs ? promptEffect(results.entry(entry).id, own, theirs) : [];
  });
}

/** Verdicts in, report out. */
export function analyse({ spec, createdAt, halt, results, calibration, spending, ...input }: AnalysisInput): Report {
  const { snapshot, origin } = spec;
  const view = viewOf(spec.id, results);
  const earlier = input.earlier && viewOf(input.earlier.run, input.earlier.results);
  const { complete, looks } = view.schedule;

  const faults = faultsOf(view, halt, earlier && origin.kind === "add" ? servedJudges(earlier) : [], spending);
  const voided = new Map<number, Fault>();
  for (const entry of results.entries()) {
    const fault = faults.voidings.find((each) => each.entry === null || each.entry === entry);
    if (fault) voided.set(entry, fault);
  }
  const evidence = { run: spec.id, results, looks, voided };
  const decided = decide(evidence);
  const comparisons = allComparisons(evidence, decided);

  const entries = snapshot.entries.map(({ id }, entry) => {
    const standing = decided.standings.find((each) => each.entry === entry);
    return entryReport(view, entry, "late" in origin && origin.late.includes(id), standing);
  });
  const method = methodOf(view, spec, calibration ?? null, spending);
  const simulated = entries.some((entry) => entry.simulated) || isSimulated(snapshot.judge?.model ?? "");
  const voiding = [
    ...decided.voids,
    ...comparisons.filter(
      ({ verdict, kind, pair }) =>
        verdict === "invalid" && kind !== "slice" && !voided.has(pair.challenger) && !voided.has(pair.against),
    ),
  ];
  // A derived run has the replies of the run that it came from, so nothing has got worse since.
  const setbacks = setbacksOf(
    evidence,
    decided,
    entries,
    view,
    "earlier" in origin && !spec.against ? undefined : earlier,
  );
  const findings = [
    ...faults.findings,
    ...replyFindings(view, comparisons, voiding),
    ...contextFindings(view, decided, origin, earlier),
    ...(spending ? spendingFindings(snapshot, spending, method.costUsd) : []),
    ...protocolFindings(snapshot, results.cases, calibration),
  ];
  return {
    version: 1,
    run: spec.id,
    suite: snapshot.name,
    createdAt,
    fingerprint: snapshot.fingerprint,
    hashes: snapshot.hashes,
    origin,
    simulated,
    complete,
    halt: complete ? null : halt,
    plan: snapshot.decision,
    decision: recommendation({
      evidence,
      decided,
      entries,
      comparisons,
      findings,
      simulated,
      setbacks,
      spec,
      earlier: input.earlier,
    }),
    entries,
    comparisons: comparisons.map(({ pair, rows, bracket, tails, ...comparison }) => comparison),
    findings: gravestFirst(findings),
    setbacks,
    suiteBias: suiteBias(
      results,
      decided.standings.map(({ main }) => main),
    ),
    promptEffect: promptEffects(view),
    changes: earlier ? { ...changesSince(earlier, view), named: spec.against === earlier.id } : null,
    earlyStop: savingsOf(view),
    method,
  };
}
