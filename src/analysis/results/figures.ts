import { kindOf } from "../../entries/entry.ts";
import { sum } from "../../stats/sum.ts";
import type { Figure, Results } from "./results.ts";
import { scoresFrom } from "./scores.ts";

/** A few replies without usage should not hide a mean. With more, those that have it may be unlike the rest. */
export const MOST_UNKNOWN = 0.05;

/** A live call has no latency when this process was held up, which says nothing of the call. */
const MOST_STALLED = 0.5;

export const dollars = (micros: number | null): number | null => (micros === null ? null : micros / 1e6);

function ofReplies(results: Results, name: Figure, entry: number, rows: number[]): Float64Array {
  const trials = results.trials(entry, rows);
  return results.figures(name, entry, rows).filter((_, index) => trials[index]?.replied);
}

function known(
  results: Results,
  name: Figure,
  entry: number,
  rows: number[],
  mostUnknown = MOST_UNKNOWN,
): Float64Array | null {
  const all = ofReplies(results, name, entry, rows);
  const values = all.filter((value) => !Number.isNaN(value));
  return values.length > 0 && values.length >= all.length * (1 - mostUnknown) ? values : null;
}

/** Over the trials that got a reply. Null if it is unknown for any of them. */
export function totalOf(results: Results, name: Figure, entry: number, rows: number[]): number | null {
  const total = sum(ofReplies(results, name, entry, rows));
  return Number.isNaN(total) ? null : total;
}

/** For one trial that got a reply. */
export function meanOf(results: Results, name: Figure, entry: number, rows: number[]): number | null {
  const values = known(results, name, entry, rows);
  return values && sum(values) / values.length;
}

/** By nearest rank, in whole milliseconds. */
export function latencyOf(results: Results, entry: number, rows: number[]): Record<"p50" | "p95", number | null> {
  const sorted = known(
    results,
    "latencyMs",
    entry,
    rows,
    kindOf(results.entry(entry)).paid ? MOST_STALLED : MOST_UNKNOWN,
  )?.sort();
  const at = (percent: number): number | null =>
    sorted ? Math.round(sorted[Math.ceil((percent * sorted.length) / 100) - 1] ?? 0) : null;
  return { p50: at(50), p95: at(95) };
}

/**
 * Two entries' cost per trial on each case that is costed for both, since a long case that failed on one side must not
 * tilt the comparison. It is uncached, since repeats of a case hit the cache more often than production would.
 */
export function pairedCosts(
  results: Results,
  entry: number,
  against: number,
  rows: number[],
): { row: number; own: number; other: number }[] {
  if ([entry, against].some((side) => !known(results, "uncached", side, rows))) return [];
  const costs = (side: number): Float64Array =>
    scoresFrom(results.figures("uncached", side, rows), results.snapshot.seeds).valid;
  const [own, other] = [costs(entry), costs(against)];
  return rows
    .map((row, index) => ({ row, own: Number(own[index]), other: Number(other[index]) }))
    .filter((cost) => !Number.isNaN(cost.own + cost.other));
}

export function costRatio(results: Results, entry: number, against: number, rows: number[]): number | null {
  const costs = pairedCosts(results, entry, against, rows);
  if (costs.length === 0) return null;
  const own = sum(costs.map((cost) => cost.own));
  const other = sum(costs.map((cost) => cost.other));
  // Rounded, so that the order of a sum cannot put an equal cost over a limit.
  return own === other ? 1 : Number((own / other).toPrecision(12));
}
