import { intervalOf, rateOf } from "../../stats/bracket.ts";
import { bound, DIFFERENCE, momentsOf } from "../../stats/padded.ts";
import { duration, multiple, percent, setPercent } from "../../text/format.ts";
import { costRatio, latencyOf, pairedCosts } from "../results/figures.ts";
import type { Results } from "../results/results.ts";
import { forgiving, passing, rate, scoresFrom } from "../results/scores.ts";
import type { Look } from "./compare.ts";

/** One condition of a switch. `reason` is a clause about the challenger, which says why it is not cleared. */
export type Condition = { state: "cleared" } | { state: "failed" | "unsure" | "invalid"; reason: string };

export const CLEARED: Condition = { state: "cleared" };

/** An interim look has seen only some cases, so there a threshold is cleared or failed only by a bound at this tail. */
const tailAt = (results: Results, look: Look): number => (results.snapshot.decision.alpha * look.share) / 2;

type Position = "below" | "at" | "above" | "unclear" | "unknown";

/**
 * Where the entry's cost lies against `ratio` times the incumbent's, by a bound on the paired difference. So an entry
 * whose replies happened to be a little shorter is not the cheaper one.
 */
export function costPosition(results: Results, entry: number, look: Look, ratio: number): Position {
  const costs = pairedCosts(results, entry, results.incumbent, look.rows);
  if (costs.length === 0) return "unknown";
  const excess = new Float64Array(costs.map(({ own, other }) => own - ratio * other));
  // Cost has no upper end, so the imaginary case is as extreme as the most extreme one seen.
  const largest = excess.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  if (largest < 1e-9) return "at";
  const scaled = excess.map((value) => value / largest);
  const moments = momentsOf(scaled, results.cases.clustersOf(costs.map(({ row }) => row)));
  if (bound(moments, DIFFERENCE, tailAt(results, look), 1) < 0) return "below";
  return bound(moments, DIFFERENCE, tailAt(results, look), -1) > 0 ? "above" : "unclear";
}

export function checkCost(results: Results, entry: number, look: Look): Condition {
  const limit = results.snapshot.decision.maxCostRatio;
  if (limit === undefined) return CLEARED;
  const ratio = costRatio(results, entry, results.incumbent, look.rows);
  // Once every case has run, a limit is held against the cost as measured.
  const measured = ratio !== null && ratio <= limit ? "below" : "above";
  const position = look.interim || ratio === null ? costPosition(results, entry, look, limit) : measured;
  if (position === "below" || position === "at") return CLEARED;
  if (position === "unknown") {
    return { state: "unsure", reason: `the cost limit of ${limit}× cannot be checked, since a cost is unknown` };
  }
  if (position === "unclear") {
    return { state: "unsure", reason: `too few cases ran to show that it keeps the cost limit of ${limit}×` };
  }
  const { id } = results.entry(results.incumbent);
  const cost = Number.isFinite(ratio) ? `${multiple(ratio)} as much as ${id}` : `money where ${id} is free`;
  return { state: "failed", reason: `it costs ${cost}, over the limit of ${limit}×` };
}

export function checkLatency(results: Results, entry: number, look: Look): Condition {
  const limit = results.snapshot.decision.maxLatencyP95Ms;
  if (limit === undefined) return CLEARED;
  const { p95 } = latencyOf(results, entry, look.rows);
  const named = `limit of ${duration(limit)}`;
  if (p95 === null) return { state: "unsure", reason: `its latency is unknown, so the ${named} cannot be checked` };
  const failed: Condition = { state: "failed", reason: `its p95 latency is ${duration(p95)}, over the ${named}` };
  if (!look.interim) return p95 > limit ? failed : CLEARED;

  const slow = results.figures("latencyMs", entry, look.rows).map((ms) => (Number.isNaN(ms) ? ms : Number(ms > limit)));
  const slowShare = rateOf(scoresFrom(slow, results.snapshot.seeds), results.cases.clustersOf(look.rows));
  const { lower, upper } = intervalOf(slowShare, tailAt(results, look));
  if (upper <= 0.05) return CLEARED;
  if (lower > 0.05) return failed;
  return { state: "unsure", reason: `too few cases ran to show that it keeps the latency ${named}` };
}

export function checkPassRate(results: Results, entry: number, look: Look): Condition {
  const least = results.snapshot.decision.minPassRate;
  if (least === undefined) return CLEARED;
  const tail = look.interim ? tailAt(results, look) : undefined;
  const { lower, upper } = rate(results, entry, look.rows, passing, tail);
  const required = `the required ${setPercent(least)}`;
  if (lower >= least) return CLEARED;
  if (upper >= least) {
    return { state: "unsure", reason: `its pass rate may be as low as ${percent(lower, [least])}, below ${required}` };
  }
  return rate(results, entry, look.rows, forgiving(passing), tail).upper < least
    ? { state: "failed", reason: `its pass rate is at most ${percent(upper, [least])}, below ${required}` }
    : { state: "unsure", reason: `it falls short of ${required} only through answers that the extractor missed` };
}
