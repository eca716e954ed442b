import { tally } from "../../stats/count.ts";
import { quoted } from "../../text/abridge.ts";
import { gap, percent, plural, pointsInterval } from "../../text/format.ts";
import { difference, metricOf, rate } from "../results/scores.ts";
import type { Look } from "./compare.ts";
import { type Compared, compare, type Evidence } from "./compare.ts";
import type { Unmet } from "./condition.ts";
import { leftOpen, sizeOf } from "./condition.ts";
import { trails } from "./guards.ts";
import { costPosition } from "./thresholds.ts";

export const baselineComparisons = (evidence: Evidence): Compared[] =>
  evidence.results
    .entries((entry) => entry.role === "baseline")
    .map((challenger) => compare(evidence, { challenger, against: evidence.results.incumbent }, "baseline"));

/** A suite that cannot tell a weak model from the incumbent would call anything non-inferior. */
export const isInsensitive = (baselines: Compared[]): boolean =>
  baselines.length > 0 && !baselines.some(({ verdict }) => verdict === "worse");

/** A grader that passes decoys this often hides most of any gap. */
export const MOST_DECOY_PASSES = 0.5;

/** Where one answer nearly always holds, giving it every time is within the margin, so the other cases must be heard. */
function missesRareAnswers({ results }: Evidence, { pair, rows }: Compared, least: number): Unmet | undefined {
  const { shortAnswers } = results.cases;
  const { decision } = results.snapshot;
  const [usual, cases = 0] = tally(rows.map((row) => shortAnswers[row]))[0] ?? [];
  if (usual === undefined || cases === rows.length || cases < least * rows.length) return undefined;
  const rare = rows.filter((row) => shortAnswers[row] !== usual);
  const { estimate } = difference(results, pair, rare, metricOf(decision));
  if (!trails(estimate, decision.guardMargin)) return undefined;
  return leftOpen(
    `as always answering ${quoted(usual)} would be, and on the ${plural(rare.length, "case")} with another answer it trails by ${gap(estimate ?? 0)}`,
    "A new run with more cases of the rarer answers, or with those as a guard slice, would settle it.",
  );
}

/** Why the suite would find almost any entry within the margin, if it would. */
export function blindness(evidence: Evidence, main: Compared): Unmet | undefined {
  const { rows, against } = main;
  const { results, run } = evidence;
  const { decision, decoy } = results.snapshot;
  const score = rate(results, results.incumbent, rows, metricOf(decision)).estimate ?? 0;
  if (score <= decision.margin) {
    return leftOpen(
      `as any entry would be, since ${against} scores ${percent(score)}`,
      `Cases that ${against} can pass would settle it; first read its failures with \`bakeoff show ${run}\`.`,
    );
  }
  if (decoy && decoy.passRate >= Math.min(MOST_DECOY_PASSES, score - decision.margin)) {
    return leftOpen(
      `but so might any entry be, since the graders pass ${decoy.what} on ${percent(decoy.passRate)} of the cases tried`,
      `Graders that fail such a reply would settle it: tighten them, then run \`bakeoff regrade ${run} SUITE\`.`,
    );
  }
  if (!isInsensitive(baselineComparisons(evidence))) return missesRareAnswers(evidence, main, score - decision.margin);
  return leftOpen(
    `but on a suite that did not tell its weak baseline from ${against}`,
    "A new run with more or harder cases, which show the baseline to be worse, would settle it.",
  );
}

function withinMargin(evidence: Evidence, main: Compared, look: Look): Unmet | undefined {
  const { results } = evidence;
  const within = `it is within the margin of ${main.against}`;
  const blind = blindness(evidence, main);
  if (blind) return { ...blind, reason: `${within}, ${blind.reason}` };
  if (results.snapshot.decision.retiring) return undefined;
  const cost = costPosition(results, main.pair, look, 1);
  if (cost === "below") return undefined;
  return cost === "unknown"
    ? leftOpen(
        `${within}, but a cost is unknown, so it cannot win as the cheaper one`,
        "Usage and a price for both entries would settle it.",
      )
    : leftOpen(`${within}, but is shown neither better nor cheaper`);
}

/** Whether being within the margin would be enough for it. */
export function mayUseMargin({ results }: Evidence, main: Compared, look: Look): boolean {
  return results.snapshot.decision.retiring || !["at", "above"].includes(costPosition(results, main.pair, look, 1));
}

/** A challenger must be shown better, or within the margin where that is enough. */
export function checkQuality(evidence: Evidence, main: Compared, look: Look): Unmet | undefined {
  const { margin } = evidence.results.snapshot.decision;
  const { against, difference, verdict, heldBack } = main;
  if (verdict === "better") return undefined;
  if (verdict === "non-inferior") return withinMargin(evidence, main, look);
  if (verdict === "worse") {
    const reason = `it is worse than ${against} by ${sizeOf(main, margin)}`;
    if (difference.upper < -margin || !mayUseMargin(evidence, main, look))
      return { status: "ruled-out", reason, setback: true };
    return leftOpen(`${reason}, which may or may not be within the margin of ${gap(margin)}`);
  }
  if (heldBack === "extractor-misses")
    return leftOpen(`its gap to ${against} comes from right answers that the extractor missed`);
  if (heldBack === "overlap") {
    return leftOpen(`its pass-rate interval overlaps that of ${against}, and the plan demands that they are apart`);
  }
  return leftOpen(`it cannot yet be distinguished from ${against} (${pointsInterval(main, margin)} points)`);
}
