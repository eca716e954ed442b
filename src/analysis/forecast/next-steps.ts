import type { Report } from "../../core/report.ts";
import type { Spending } from "../../core/spending.ts";
import { rateOf } from "../../stats/bracket.ts";
import { DEFAULT_EFFECT, unitsNeeded } from "../../stats/online.ts";
import type { Moments } from "../../stats/padded.ts";
import {
  ASSUMED_RATE_VARIANCE,
  assumedVariance,
  casesNeeded,
  type Design,
  roundedUp,
  SMALLEST_GAP,
} from "../../stats/planning.ts";
import { sum } from "../../stats/sum.ts";
import { isCalled, rowCount, type Snapshot } from "../../suite/snapshot.ts";
import { type Compared, plannedTail } from "../decision/compare.ts";
import { plannedTrials } from "../decision/schedule.ts";
import { rowsBetween } from "../results/case-table.ts";
import { dollars, meanOf } from "../results/figures.ts";
import type { Results } from "../results/results.ts";
import { scoresOf } from "../results/scores.ts";

/** Spreading the error over several looks takes about this many more cases. */
const EARLY_STOP_FACTOR = 1.1;
/** Fewer cases than this may show no variance at all. */
const MIN_PILOT_CASES = 50;
const EXPERIMENT_SHARE = 0.5;
/** The most that `ab` splits its error over. */
const EXPERIMENT_METRICS = 3;
/** Later cases may cost more, and a call starts only if its worst case fits the budget. */
const BUDGET_HEADROOM = 1.25;

/** The cases that this suite's plan needs to detect a true gap, four times in five. */
export function casesToDetect(snapshot: Snapshot, gap: number, design: Omit<Design, "tail">): number | null {
  const cases = casesNeeded(gap, { ...design, tail: plannedTail(snapshot, 1) });
  return cases !== null && snapshot.decision.earlyStop ? Math.ceil(cases * EARLY_STOP_FACTOR) : cases;
}

export interface Settling {
  cases: number;
  gap: number;
  /** What it would show: the plan's `minGap`, a smaller gap, a loss within the margin, or the minimum pass rate. */
  aim: "registered" | "small" | "margin" | "rate";
}

/** The spread of the cases that ran, for planning a larger run. */
function spreadOf({ snapshot, cases }: Results, { rows }: Compared, seen: Moments): Omit<Design, "tail" | "margin"> {
  const size = cases.clusteringOf(rows)?.size;
  return {
    variance: Math.max(seen.variance, rows.length < MIN_PILOT_CASES ? assumedVariance(snapshot.seeds) : 0),
    clusters: size && seen.freedom !== null ? { size, designEffect: rows.length / seen.size } : undefined,
  };
}

/** A fresh run that would show the minimum pass rate, if the rate seen is above it and is the true one. */
export function settlingRate(results: Results, main: Compared): Settling | undefined {
  const least = results.snapshot.decision.minPassRate;
  const { valid } = rateOf(scoresOf(results, main.pair.challenger, main.rows), results.cases.clustersOf(main.rows));
  if (least === undefined || !valid) return undefined;
  const gap = valid.mean - least;
  const needed = casesNeeded(gap, { ...spreadOf(results, main, valid), margin: 0, tail: 0.025 });
  return needed === null || needed <= main.cases ? undefined : { cases: roundedUp(needed), gap, aim: "rate" };
}

/**
 * A fresh run that would settle an open comparison, from the variance seen here. The gap seen is a poor guide, so the
 * registered one is used unless this suite was large enough to find that already.
 */
export function settling(results: Results, main: Compared, mayWinOnMargin: boolean): Settling | undefined {
  const { valid, estimate } = main.bracket;
  if (!valid) return undefined;
  const { snapshot } = results;
  const { minGap, margin, test } = snapshot.decision;
  const variances = [main.pair.challenger, main.pair.against].map(
    (entry) => rateOf(scoresOf(results, entry, main.rows)).valid?.variance ?? 0,
  );
  const rateVariance = test === "overlap" ? sum(variances) / 2 || ASSUMED_RATE_VARIANCE : undefined;
  const spread = { ...spreadOf(results, main, valid), rateVariance };
  // One that is seen to trail has less of the margin left.
  const seen = Math.max(Math.min(0, estimate ?? 0), -0.75 * margin);
  const aims: [Settling["aim"], gap: number, margin: number][] = [
    ["margin", main.verdict === "worse" ? seen : 0, mayWinOnMargin ? margin : 0],
    ["registered", minGap, 0],
    ["small", Math.max(SMALLEST_GAP, Math.abs(estimate ?? 0)), 0],
    ["small", SMALLEST_GAP, 0],
  ];
  for (const [aim, gap, margin] of aims) {
    const needed = casesToDetect(snapshot, gap, { ...spread, margin });
    if (needed !== null && needed > snapshot.rows.capability) return { cases: roundedUp(needed), gap, aim };
  }
  return undefined;
}

/** In dollars, a cap under which the whole run should fit. Undefined if no trial has a cost yet. */
export function budgetToFinish(results: Results, spending?: Spending): number | undefined {
  const { snapshot } = results;
  const rows = rowsBetween(0, rowCount(snapshot));
  const perTrial = results.entries().map((entry) => {
    const own = isCalled(results.entry(entry)) ? meanOf(results, "billed", entry, rows) : 0;
    return own === null ? null : own + (meanOf(results, "judgeBilled", entry, rows) ?? 0);
  });
  const dearest = Math.max(...perTrial.map(Number));
  const ofReplies = dollars(sum(perTrial.map((micros) => micros ?? dearest)) * rows.length * snapshot.seeds);
  if (!ofReplies) return undefined;
  // Calls that fail can be billed too, which only the ledger shows.
  const likely = Math.max(ofReplies, ((spending?.billedUsd ?? 0) * plannedTrials(snapshot)) / results.verdictCount);
  const needed = likely + (spending?.presumedUsd ?? 0);
  const present = spending?.budgetUsd || (snapshot.budgetUsd ?? 0);
  return roundedUp(Math.ceil(100 * BUDGET_HEADROOM * Math.max(needed, present))) / 100;
}

/** The production A/B that would confirm a switch, with the incumbent's pass rate standing in for its outcome rate. */
export function experimentFor({ decision }: Snapshot, baseRate: number): Report["decision"]["experiment"] {
  const other = baseRate + DEFAULT_EFFECT <= 1 ? baseRate + DEFAULT_EFFECT : baseRate - DEFAULT_EFFECT;
  const units = roundedUp(unitsNeeded(baseRate, other, EXPERIMENT_SHARE, decision.alpha / EXPERIMENT_METRICS));
  return { units, share: EXPERIMENT_SHARE, effect: DEFAULT_EFFECT, baseRate };
}
