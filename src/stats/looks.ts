import { normalQuantile } from "./normal.ts";
import type { Moments } from "./padded.ts";

const INTERIM_PERCENTS = [10, 25, 50, 75];
const INTERIM_SHARE = 0.05;
const MIN_UNITS = 20;

/** Where an early-stopping run looks at its results, and each look's share of the error. The shares add to one. */
export function looks(units: number): { units: number; share: number }[] {
  const interim = INTERIM_PERCENTS.map((percent) => Math.ceil((percent * units) / 100))
    .filter((size) => size >= MIN_UNITS)
    .map((size) => ({ units: size, share: INTERIM_SHARE }));
  return [...interim, { units, share: 1 - INTERIM_SHARE * interim.length }];
}

/** The z below which a challenger is unlikely to qualify by the last look. `done` is the fraction of units run. */
export const futilityLimit = (done: number, finalTail: number): number =>
  -normalQuantile(finalTail) * Math.sqrt(done) - 2 * Math.sqrt(1 - done);

export function isFutile(differences: Moments, threshold: number, done: number, finalTail: number): boolean {
  const { mean, variance, size } = differences;
  return (mean - threshold) / Math.sqrt((variance + 1 / size) / size) < futilityLimit(done, finalTail);
}

/**
 * The share of the error that a comparison may spend after this many earlier ones on the same cases. The first has it
 * all. However many follow, together they add a quarter, which the interval's caution absorbs.
 */
export const repeatShare = (earlier: number): number => (earlier === 0 ? 1 : 0.25 / (earlier * (earlier + 1)));
