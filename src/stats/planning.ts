import { normalQuantile } from "./normal.ts";
import { bound, DIFFERENCE } from "./padded.ts";

export const POWER = 0.8;
const MOST_CASES = 1_000_000;

/** Of a per-case difference between two similar models, until a run has measured it: 0.11 with three seeds. */
export const assumedVariance = (seeds: number): number => Number((0.06 + 0.15 / seeds).toFixed(3));

/** Of one entry's case scores, until a run has measured it: that of a pass rate of 80%. */
export const ASSUMED_RATE_VARIANCE = 0.16;

export interface Design {
  /** Of a per-case difference. */
  variance: number;
  margin: number;
  tail: number;
  /** `size` is that of a typical case's cluster. */
  clusters?: { size: number; designEffect: number };
  /** Of one entry's case scores. Set where a win with no margin also needs the two rates' 95% intervals apart. */
  rateVariance?: number;
}

/** Whether this many cases show, four times in five, that a true `gap` is above −margin. */
function detects(cases: number, gap: number, { variance, margin, tail, clusters, rateVariance }: Design): boolean {
  const size = cases / (clusters?.designEffect ?? 1);
  const mean = gap - normalQuantile(POWER) * Math.sqrt(variance / size);
  if (rateVariance && margin === 0 && mean <= 2 * normalQuantile(0.975) * Math.sqrt(rateVariance / size)) return false;
  const freedom = clusters ? cases / clusters.size - 1 : null;
  return bound({ size, mean, variance, thirdMoment: 0, freedom }, DIFFERENCE, tail, -1) > -margin;
}

/** The first whole number from `least` to `most` for which `holds` does, given that it holds from there on. */
function firstThat(holds: (value: number) => boolean, least: number, most: number): number | null {
  if (!holds(most)) return null;
  let [low, high] = [least, most];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** In whole clusters. Null if a million cases would not do. */
export function casesNeeded(gap: number, design: Design): number | null {
  if (gap + design.margin <= 0) return null;
  const cases = firstThat((count) => detects(count, gap, design), 2, MOST_CASES);
  const step = design.clusters?.size ?? 1;
  return cases === null ? null : Math.ceil(Math.ceil(cases / step) * step);
}

/** The smallest true gap that these cases would detect, to a tenth of a point. Null if there is none. */
export function detectableGap(cases: number, design: Design): number | null {
  const thousandths = firstThat((gap) => detects(cases, gap / 1000, design), 0, 1000);
  return thousandths === null ? null : thousandths / 1000;
}

/** To two significant digits, which is all that a planned size is good for. */
export function roundedUp(size: number): number {
  const step = 10 ** Math.max(0, String(size).length - 2);
  return Math.ceil(size / step) * step;
}

/** Advice on more cases aims at no smaller gap than this. */
export const SMALLEST_GAP = 0.01;
