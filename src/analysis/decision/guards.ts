import { differenceOf, intervalOf, type Scores } from "../../stats/bracket.ts";
import { assumedVariance, casesNeeded, roundedUp, SMALLEST_GAP } from "../../stats/planning.ts";
import { someOf } from "../../text/abridge.ts";
import { count, gap, plural } from "../../text/format.ts";
import { freeOfCritical, overInvalidLimit, scoresOf } from "../results/scores.ts";
import type { Compared, Evidence, Look } from "./compare.ts";
import { compare, lacksTrials } from "./compare.ts";
import type { Unmet } from "./condition.ts";
import { leftOpen, placeOf, sizeOf, voidedBy } from "./condition.ts";

/** Means of many thirds must not fall on the wrong side of a round margin. */
const ROUNDING = 1e-9;

/** Critical errors hold a switch back from this many more cases, and this many times as many. */
const CRITICAL_EXCESS = { cases: 3, ratio: 2 };
/** About this many more cases with a critical error show a difference. */
const CRITICAL_CASES_TO_SHOW = 10;

export const trails = (estimate: number | null, by: number): boolean => (estimate ?? 0) < -by - ROUNDING;

export function guardsOf(evidence: Evidence, main: Compared): Compared[] {
  const { cases, snapshot } = evidence.results;
  const guards = [...new Set(snapshot.decision.guardSlices)].map((name) => {
    const rows = main.rows.filter((row) => cases.at(row).slices.includes(name));
    return compare(evidence, main.pair, "guard", { name, rows });
  });
  return cases.canBeCritical ? [...guards, compare(evidence, main.pair, "critical")] : guards;
}

const shownWorse = (guard: Compared, margin: number): string =>
  `it is worse than ${guard.against} ${placeOf(guard)} by ${sizeOf(guard, margin)}`;

const tooFewCases = (guard: Compared): Unmet =>
  leftOpen(
    `too few cases ran to show that it is no worse ${placeOf(guard)}`,
    "A new run without `earlyStop`, with cases there, would settle it.",
  );

export const mendExtractor = ({ run }: Evidence): string =>
  `Mend \`extract\`, then run \`bakeoff regrade ${run} SUITE\`, which would settle it.`;

/** Invalid trials leave a guard in doubt. A few keep it open, and more than the limit void it. */
export function inDoubt(evidence: Evidence, guard: Compared): Unmet {
  const fault = voidedBy(evidence, guard);
  return lacksTrials(evidence.results, guard)
    ? fault
    : leftOpen(`it may trail where trials are invalid: ${fault.reason}`, fault.next);
}

function checkGuardSlice(evidence: Evidence, guard: Compared, look: Look): Unmet | undefined {
  const { results } = evidence;
  const { margin, guardMargin } = results.snapshot.decision;
  const { difference, verdict, heldBack, bracket, pair, rows, cases, against } = guard;
  if (verdict === "worse" && difference.upper < -margin)
    return { status: "ruled-out", reason: shownWorse(guard, margin), setback: true };
  if (heldBack && trails(difference.estimate, difference.upper < 0 ? 0 : guardMargin)) {
    return leftOpen(
      `it trails ${placeOf(guard)} through right answers that the extractor missed`,
      mendExtractor(evidence),
    );
  }
  if (verdict === "worse" || trails(bracket.best.mean, guardMargin)) {
    const behind = `it trails ${against} ${placeOf(guard)} by ${sizeOf(guard, margin)} over ${plural(cases, "case")}`;
    const spread = {
      variance: Math.max(bracket.best.variance, assumedVariance(results.snapshot.seeds)),
      margin: 0,
      tail: 0.025,
    };
    // It is settled once it is shown to be on one side of the margin.
    const fromMargin = Math.max(SMALLEST_GAP, Math.abs(bracket.best.mean + margin));
    const needed = roundedUp(Math.max(2 * cases, casesNeeded(fromMargin, spread) ?? 0));
    return leftOpen(
      verdict === "worse" ? behind : `${behind}, more than the guard margin of ${gap(guardMargin)}`,
      `A new run with about ${count(needed)} cases in that slice would settle whether it is really so much worse there.`,
    );
  }
  const assumed = results.assuming([pair.challenger, "failed"], [pair.against, "passed"]);
  const atWorst = compare({ ...evidence, results: assumed }, pair, "guard", { name: "", rows });
  if (atWorst.verdict === "worse" || trails(atWorst.difference.estimate, guardMargin)) return inDoubt(evidence, guard);
  // Not trailing clears a guard only once all of its cases have run.
  const cleared = look.interim ? difference.lower > -Math.min(margin, guardMargin) : cases > 0;
  return cleared ? undefined : tooFewCases(guard);
}

function checkCritical(evidence: Evidence, guard: Compared, look: Look): Unmet | undefined {
  const { results } = evidence;
  const { pair, against, verdict, difference } = guard;
  // They may be few, and all invalid, in a suite whose trials are nearly all valid.
  const rows = results.cases.critical(guard.rows);
  if (verdict === "worse") return { status: "ruled-out", reason: shownWorse(guard, 0), setback: true };
  const [own, other] = [pair.challenger, pair.against].map((entry) =>
    scoresOf(results, entry, rows, freeOfCritical),
  ) as [Scores, Scores];
  const hits = (scores: Float64Array): number[] => rows.filter((_, at) => Number(scores[at]) < 1);
  const [mine, theirs] = [hits(own.best), hits(other.best).length];
  const exceeds = ({ length }: number[]): boolean =>
    length >= theirs + CRITICAL_EXCESS.cases && length >= theirs * CRITICAL_EXCESS.ratio;
  if (exceeds(mine)) {
    const { ids, count: total } = results.cases.list(mine);
    const needed = roundedUp(Math.ceil(guard.cases * Math.max(2, CRITICAL_CASES_TO_SHOW / (total - theirs))));
    return leftOpen(
      `it makes critical errors on ${plural(total, "case")} (${someOf(ids, 3, total)}), against ${count(theirs)} for ${against}`,
      `Mending those errors and running again would settle it, as would a new run on about ${count(needed)} fresh cases.`,
    );
  }
  const mayBeWorse = (): boolean => {
    const atWorst = differenceOf({ ...own, best: own.worst }, other, results.cases.clustersOf(rows));
    return exceeds(hits(own.worst)) || intervalOf(atWorst, ...guard.tails).upper < 0;
  };
  if (overInvalidLimit(results, pair.challenger, rows) && mayBeWorse()) return voidedBy(evidence, { ...guard, rows });
  // They are rare, so the cases still to come may hold them all.
  return look.interim && difference.lower <= 0 ? tooFewCases(guard) : undefined;
}

export const checkGuard = (evidence: Evidence, guard: Compared, look: Look): Unmet | undefined =>
  (guard.kind === "critical" ? checkCritical : checkGuardSlice)(evidence, guard, look);
