import { bound, clamp, DIFFERENCE, type Moments, momentsOf, pValue, RATE, type Range } from "./padded.ts";

/** One entry's score on each case, three ways. Invalid trials are never dropped: they are counted both ways. */
export interface Scores {
  /** With every invalid trial scored 0. */
  worst: Float64Array;
  /** With every invalid trial scored 1. */
  best: Float64Array;
  /** Over the valid trials alone. NaN for a case that has none. */
  valid: Float64Array;
}

/** A mean, held between the worst and the best that its invalid trials allow. */
export interface Bracket {
  range: Range;
  estimate: number | null;
  worst: Moments;
  best: Moments;
  /** Of the cases that have a valid value. Null if none has. */
  valid: Moments | null;
}

export type PairVerdict = "better" | "non-inferior" | "inconclusive" | "worse";

/** With no degree of freedom, each bound is the end of the range. */
const NO_CASES: Moments = { size: 0, mean: 0, variance: 0, thirdMoment: 0, freedom: 0 };

function bracket({ worst, best, valid }: Scores, range: Range, clusters?: Int32Array): Bracket {
  if (valid.length === 0) return { range, estimate: null, worst: NO_CASES, best: NO_CASES, valid: null };
  // With no invalid trial, as in most runs, the three readings are one.
  if (worst.every((value, index) => value === best[index])) {
    const moments = momentsOf(worst, clusters);
    return { range, estimate: moments.mean, worst: moments, best: moments, valid: moments };
  }
  const values = valid.filter((value) => !Number.isNaN(value));
  const validClusters = clusters?.filter((_, index) => !Number.isNaN(valid[index]));
  const ends = { range, worst: momentsOf(worst, clusters), best: momentsOf(best, clusters) };
  if (values.length === 0) return { ...ends, estimate: null, valid: null };
  const moments = momentsOf(values, validClusters);
  return { ...ends, estimate: clamp(moments.mean, ends.worst.mean, ends.best.mean), valid: moments };
}

export const rateOf = (scores: Scores, clusters?: Int32Array): Bracket => bracket(scores, RATE, clusters);

const minus = (left: Float64Array, right: Float64Array): Float64Array =>
  left.map((value, index) => value - (right[index] ?? Number.NaN));

/** Challenger less rival, case by case. */
export function differenceOf(challenger: Scores, rival: Scores, clusters?: Int32Array): Bracket {
  const worst = minus(challenger.worst, rival.best);
  const best = minus(challenger.best, rival.worst);
  return bracket({ worst, best, valid: minus(challenger.valid, rival.valid) }, DIFFERENCE, clusters);
}

export function intervalOf(
  { range, estimate, worst, best }: Bracket,
  tail = 0.025,
  upperTail = tail,
): { estimate: number | null; lower: number; upper: number } {
  return { estimate, lower: bound(worst, range, tail, -1), upper: bound(best, range, upperTail, 1) };
}

export function verdictOf({ lower, upper }: { lower: number; upper: number }, margin: number): PairVerdict {
  if (lower > 0) return "better";
  if (lower > -margin) return "non-inferior";
  return upper < 0 ? "worse" : "inconclusive";
}

/** For "the difference is above −margin", scaled so that it is below `alpha` just when the bound at `tail` is. */
export const adjustedP = (difference: Bracket, margin: number, alpha: number, tail: number): number =>
  Math.min(1, (pValue(difference.worst, DIFFERENCE, -margin, -1) * alpha) / tail);

/** Clusters still count for less, but the quantile is not widened for their number. Copies of cases then change nothing. */
export function withoutWidening(bracket: Bracket): Bracket {
  const plain = (moments: Moments): Moments =>
    moments.freedom !== null && moments.freedom >= 1 ? { ...moments, freedom: null } : moments;
  return { ...bracket, worst: plain(bracket.worst), best: plain(bracket.best) };
}
