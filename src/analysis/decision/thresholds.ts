import { intervalOf, rateOf } from "../../stats/bracket.ts";
import { bound, DIFFERENCE, momentsOf } from "../../stats/padded.ts";
import { duration, multiple, percent, setPercent } from "../../text/format.ts";
import { costRatio, latencyOf, pairedCosts } from "../results/figures.ts";
import type { Results } from "../results/results.ts";
import type { Pair } from "../results/scores.ts";
import { forgiving, passing, rate, scoresFrom } from "../results/scores.ts";
import type { Look } from "./compare.ts";
import type { Unmet } from "./condition.ts";
import { leftOpen } from "./condition.ts";

/** Only a bound at this tail can fail a limit. An interim look has seen few cases, so there it must also clear it. */
const tailAt = (results: Results, look: Look): number => (results.snapshot.decision.alpha * look.share) / 2;

type Position = "below" | "at" | "above" | "unclear" | "unknown";

/**
 * Where the challenger's cost lies against `ratio` times the other's, by a bound on the paired difference. So an entry
 * whose replies happened to be a little shorter is not the cheaper one.
 */
export function costPosition(results: Results, pair: Pair, look: Look, ratio: number): Position {
  const costs = pairedCosts(results, pair.challenger, pair.against, look.rows);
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

const uncheckable = (reason: string, need: string): Unmet => ({
  ...leftOpen(reason, `More cases would not help: to settle it, ${need}.`),
  uncheckable: true,
});

const MORE_CASES = "A new run on more cases would settle which side of the limit it is on.";

export function checkCost(results: Results, pair: Pair, look: Look): Unmet | undefined {
  const limit = results.snapshot.decision.maxCostRatio;
  if (limit === undefined) return undefined;
  const ratio = costRatio(results, pair.challenger, pair.against, look.rows);
  if (ratio === null) {
    return uncheckable(
      `the cost limit of ${limit}× cannot be checked, since a cost is unknown`,
      "`maxCostRatio` needs both entries' usage and price",
    );
  }
  const position = costPosition(results, pair, look, limit);
  if (look.interim ? position === "below" || position === "at" : ratio <= limit) return undefined;
  const { id } = results.entry(pair.against);
  const cost = `it costs ${Number.isFinite(ratio) ? `${multiple(ratio)} as much as ${id}` : `money where ${id} is free`}`;
  return position === "above"
    ? { status: "ruled-out", reason: `${cost}, over the limit of ${limit}×` }
    : leftOpen(`${cost} on these cases, which shows it neither under nor over the limit of ${limit}×`, MORE_CASES);
}

export function checkLatency(results: Results, { challenger }: Pair, look: Look): Unmet | undefined {
  const limit = results.snapshot.decision.maxLatencyP95Ms;
  if (limit === undefined) return undefined;
  const { p95 } = latencyOf(results, challenger, look.rows);
  const named = `limit of ${duration(limit)}`;
  if (p95 === null) {
    return uncheckable(
      `its latency is unknown, so the ${named} cannot be checked`,
      "`maxLatencyP95Ms` needs the challenger's latency",
    );
  }
  const slow = results
    .figures("latencyMs", challenger, look.rows)
    .map((ms) => (Number.isNaN(ms) ? ms : Number(ms > limit)));
  const slowShare = rateOf(scoresFrom(slow, results.snapshot.seeds), results.cases.clustersOf(look.rows));
  const { lower, upper } = intervalOf(slowShare, tailAt(results, look));
  if (look.interim ? upper <= 0.05 : p95 <= limit) return undefined;
  return lower > 0.05
    ? { status: "ruled-out", reason: `its p95 latency is ${duration(p95)}, over the ${named}` }
    : leftOpen(
        `its p95 latency is ${duration(p95)} on these cases, which shows it neither under nor over the ${named}`,
        MORE_CASES,
      );
}

export function checkPassRate(results: Results, entry: number, look: Look): Unmet | undefined {
  const least = results.snapshot.decision.minPassRate;
  if (least === undefined) return undefined;
  const tail = look.interim ? tailAt(results, look) : undefined;
  const { lower, upper } = rate(results, entry, look.rows, passing, tail);
  const required = `the required ${setPercent(least)}`;
  if (lower >= least) return undefined;
  if (upper >= least) return leftOpen(`its pass rate may be as low as ${percent(lower, [least])}, below ${required}`);
  return rate(results, entry, look.rows, forgiving(passing), tail).upper < least
    ? {
        status: "ruled-out",
        reason: `its pass rate is at most ${percent(upper, [least])}, below ${required}`,
        setback: true,
      }
    : leftOpen(`it falls short of ${required} only through answers that the extractor missed`);
}
