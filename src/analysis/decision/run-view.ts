import { tally } from "../../stats/count.ts";
import { firstCapabilityRow, rowsBetween } from "../results/case-table.ts";
import type { Results } from "../results/results.ts";
import { rowsReached, type Schedule, scheduleOf } from "./schedule.ts";

/** A run's results, with the course that they set. Verdicts beyond that course count only towards cost. */
export interface RunView {
  id: string;
  results: Results;
  schedule: Schedule;
}

export const viewOf = (id: string, results: Results): RunView => ({ id, results, schedule: scheduleOf(results) });

/** The rows of every kind that the entry was to run. */
const reachedRows = ({ schedule }: RunView, entry: number): number[] => rowsBetween(0, rowsReached(schedule, entry));

/** The capability cases on which the entry is reported. */
export const capabilityRows = ({ results: { snapshot }, schedule }: RunView, entry: number): number[] =>
  rowsBetween(firstCapabilityRow(snapshot), snapshot.looks[schedule.looks[entry] ?? 0]?.rows ?? 0);

/** The capability cases that both ran, where one stopped earlier than the other. */
export const sharedRows = (view: RunView, entry: number, other: number): number[] =>
  capabilityRows(view, entry).slice(0, capabilityRows(view, other).length);

/** The models that answered for the entry, each with its number of trials, commonest first. */
export const servedModels = (view: RunView, entry: number): [string, number][] =>
  tally(view.results.trials(entry, reachedRows(view, entry)).flatMap((trial) => [...new Set(trial.served)]));

export function servedJudges(view: RunView): string[] {
  const ofEntry = (entry: number): string[] =>
    [...new Set(view.results.trials(entry, reachedRows(view, entry)))].flatMap((trial) => trial.judgeServed);
  return [...new Set(view.results.entries().flatMap(ofEntry))].sort();
}
