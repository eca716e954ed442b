import { normalCdf, normalQuantile } from "./normal.ts";
import { POWER } from "./planning.ts";

/** One outcome for each randomised unit. */
export interface ArmCounts {
  hits: number;
  units: number;
}

/** The effect of interest in a production experiment, where none is registered. */
export const DEFAULT_EFFECT = 0.03;
const MISMATCH_P = 0.001;

function wilson({ hits, units }: ArmCounts, z: number): { rate: number; below: number; above: number } {
  const rate = hits / units;
  const centre = (hits + (z * z) / 2) / (units + z * z);
  const half = (z * Math.sqrt((hits * (units - hits)) / units + (z * z) / 4)) / (units + z * z);
  return { rate, below: rate - (centre - half), above: centre + half - rate };
}

/** A normal-mixture boundary, which holds however often the results are looked at. */
const peekingZ = (variance: number, alpha: number, effect: number): number =>
  Math.sqrt((1 + variance / effect ** 2) * Math.log((1 + effect ** 2 / variance) / alpha ** 2));

const varianceOf = ({ hits, units }: ArmCounts): number => ((hits + 1) * (units - hits + 1)) / (units + 2) ** 3;

/**
 * Newcombe's interval for arm `b` less arm `a`, each of at least one unit. With the registered `effect` it is safe to
 * read at any time; without, it holds for one reading at a size fixed beforehand.
 */
export function onlineDifference(
  a: ArmCounts,
  b: ArmCounts,
  { alpha, effect }: { alpha: number; effect?: number },
): { estimate: number; lower: number; upper: number } {
  const z = effect === undefined ? -normalQuantile(alpha / 2) : peekingZ(varianceOf(a) + varianceOf(b), alpha, effect);
  const [first, second] = [wilson(a, z), wilson(b, z)];
  const estimate = second.rate - first.rate;
  return {
    estimate,
    lower: estimate - Math.hypot(second.below, first.above),
    upper: estimate + Math.hypot(second.above, first.below),
  };
}

/** Units over both arms at which the peeking-safe interval tells the rates apart, four times in five. `share` is B's. */
export function unitsNeeded(rateA: number, rateB: number, share: number, alpha: number): number {
  const variance = (rateA * (1 - rateA)) / (1 - share) + (rateB * (1 - rateB)) / share;
  // The gap in standard errors. The boundary moves so little with it that a few rounds find both.
  let errors = 3;
  for (let round = 0; round < 10; round++) errors = normalQuantile(POWER) + peekingZ(1, alpha, errors);
  return Math.ceil((errors ** 2 * variance) / (rateB - rateA) ** 2);
}

/** Whether the arms' sizes fit the `share` planned for B. On a mismatch, assignment or logging is at fault. */
export function sampleRatio(unitsA: number, unitsB: number, share: number): { pValue: number; mismatch: boolean } {
  const units = unitsA + unitsB;
  const pValue = 2 * normalCdf(-Math.abs(unitsB - units * share) / Math.sqrt(units * share * (1 - share)));
  return { pValue, mismatch: pValue < MISMATCH_P };
}
