import { Severity } from "../../core/grade.ts";
import type { Interval } from "../../core/interval.ts";
import type { EntryReport } from "../../core/report.ts";
import { tally } from "../../stats/count.ts";
import type { Results } from "../results/results.ts";
import { rate, scoresOf, turnedToPass } from "../results/scores.ts";

export const MOST_SLICES = 100;
const MOST_CONFUSIONS = 10;

/** The slices of these rows in the order of their names: the guards, and the largest of the others. */
export function slicesOf({ cases, snapshot }: Results, rows: number[]): { name: string; rows: number[] }[] {
  const all = [...cases.bySlice(rows)].map(([name, rows]) => ({ name, rows }));
  return all
    .sort((a, b) => b.rows.length - a.rows.length)
    .filter(({ name }, rank) => rank < MOST_SLICES || snapshot.decision.guardSlices.includes(name))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

function errorsOf(results: Results, entry: number, rows: number[]): EntryReport["errors"] {
  const errors = results.trials(entry, rows).flatMap((trial) => trial.errors ?? []);
  return Severity.options
    .toReversed()
    .flatMap((severity) =>
      tally(errors.map((error) => (error.severity === severity ? error.type : undefined))).map(([type, trials]) => ({
        type,
        severity,
        trials,
      })),
    )
    .sort((a, b) => b.trials - a.trials);
}

function confusionsOf(results: Results, entry: number, rows: number[]): EntryReport["confusions"] {
  const pairs = results.answers(entry, rows).map((answer, index) => {
    const expected = results.cases.shortAnswers[rows[Math.floor(index / results.snapshot.seeds)] ?? -1];
    const given = answer?.trim();
    if (!given || expected === undefined || given === expected) return undefined;
    return JSON.stringify([expected, given]);
  });
  return tally(pairs)
    .slice(0, MOST_CONFUSIONS)
    .map(([pair, trials]) => {
      const [expected, given] = JSON.parse(pair) as [string, string];
      return { expected, given, trials };
    });
}

type FailureMap = Pick<EntryReport, "errors" | "confusions" | "slices" | "fixes" | "breaks" | "byGrading">;

/** Where and how an entry fails on its capability cases. */
export function failureMap(results: Results, entry: number, rows: number[]): FailureMap {
  const { cases, incumbent } = results;
  const part = (some: number[]): { cases: number; passRate: Interval } => ({
    cases: some.length,
    passRate: rate(results, entry, some),
  });
  const [own, theirs] = [scoresOf(results, entry, rows), scoresOf(results, incumbent, rows)];
  const judged = rows.filter((row) => cases.at(row).judged);
  const programmatic = rows.filter((row) => !cases.at(row).judged);
  return {
    errors: errorsOf(results, entry, rows),
    confusions: confusionsOf(results, entry, rows),
    slices: slicesOf(results, rows).map((slice) => ({ slice: slice.name, ...part(slice.rows) })),
    fixes: entry === incumbent ? null : cases.list(turnedToPass(rows, theirs, own)),
    breaks: entry === incumbent ? null : cases.list(turnedToPass(rows, own, theirs)),
    byGrading:
      judged.length === 0
        ? null
        : { programmatic: programmatic.length > 0 ? part(programmatic) : null, judged: part(judged) },
  };
}
