import type { DecisionPlan } from "../../core/decision-plan.ts";
import type { Interval } from "../../core/interval.ts";
import { type Bracket, differenceOf, intervalOf, rateOf, type Scores } from "../../stats/bracket.ts";
import { countOf } from "../../stats/count.ts";
import type { Results, Trial } from "./results.ts";

/** A valid trial's score, from 0 to 1. */
export type Measure = (trial: Trial) => number;

export const passing: Measure = (trial) => Number(trial.status === "passed");

export const freeOfCritical: Measure = (trial) => Number(trial.error?.severity !== "critical");

export const metricOf = ({ metric, severityWeights }: DecisionPlan): Measure =>
  metric === "passRate"
    ? passing
    : (trial) => (trial.error ? 1 - severityWeights[trial.error.severity] : passing(trial));

/** As if the extractor had found every right answer. */
export const forgiving =
  (measure: Measure): Measure =>
  (trial) =>
    trial.missed ? 1 : measure(trial);

/** Case scores from the values of their trials, which are NaN where unknown. */
export function scoresFrom(values: ArrayLike<number>, seeds: number): Scores {
  const cases = values.length / seeds;
  const scores = { worst: new Float64Array(cases), best: new Float64Array(cases), valid: new Float64Array(cases) };
  for (let index = 0; index < cases; index++) {
    let sum = 0;
    let unknown = 0;
    for (let seed = 0; seed < seeds; seed++) {
      const value = values[index * seeds + seed] ?? Number.NaN;
      if (Number.isNaN(value)) unknown++;
      else sum += value;
    }
    scores.worst[index] = sum / seeds;
    scores.best[index] = (sum + unknown) / seeds;
    scores.valid[index] = sum / (seeds - unknown);
  }
  return scores;
}

export function scoresOf(results: Results, entry: number, rows: number[], measure = passing): Scores {
  const values = results.trials(entry, rows).map((trial) => (trial.status === "invalid" ? Number.NaN : measure(trial)));
  return scoresFrom(values, results.snapshot.seeds);
}

/** One entry's mean score, by default with its 95% interval. */
export const rate = (results: Results, entry: number, rows: number[], measure = passing, tail?: number): Interval =>
  intervalOf(rateOf(scoresOf(results, entry, rows, measure), results.cases.clustersOf(rows)), tail);

export const difference = (results: Results, pair: Pair, rows: number[], measure = passing): Bracket =>
  differenceOf(
    scoresOf(results, pair.challenger, rows, measure),
    scoresOf(results, pair.against, rows, measure),
    results.cases.clustersOf(rows),
  );

export interface Pair {
  challenger: number;
  against: number;
}

export const invalidShare = (results: Results, entry: number, rows: number[]): number =>
  countOf(results.trials(entry, rows), ({ status }) => status === "invalid") / (rows.length * results.snapshot.seeds);

/** Whether so many of the entry's trials on these rows are invalid that a question left open is the harness's fault. */
export const overInvalidLimit = (results: Results, entry: number, rows: number[]): boolean =>
  invalidShare(results, entry, rows) > results.snapshot.decision.maxInvalidRate;

/** The rows that most seeds fail in `before` and pass in `after`. */
export const turnedToPass = (rows: number[], before: Scores, after: Scores): number[] =>
  rows.filter((_, index) => Number(before.valid[index]) < 0.5 && Number(after.valid[index]) > 0.5);
