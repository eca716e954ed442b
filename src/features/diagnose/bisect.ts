import { capabilityRows, type RunView, sharedRows } from "../../analysis/decision/run-view.ts";
import type { Results, Trial } from "../../analysis/results/results.ts";
import { difference } from "../../analysis/results/scores.ts";
import { acrossRuns } from "../../analysis/summary/changes.ts";
import type { Interval } from "../../core/interval.ts";
import { intervalOf } from "../../stats/bracket.ts";
import { tally } from "../../stats/count.ts";

/** A difference of pass rates on part of the suite. Null where that part has no case. */
export type CaseGroup = { cases: number; difference: Interval } | null;

export interface ByGrading {
  programmatic: CaseGroup;
  judged: CaseGroup;
}

const partOf = (rows: number[], measure: (rows: number[]) => Interval): CaseGroup =>
  rows.length > 0 ? { cases: rows.length, difference: measure(rows) } : null;

function byGrading({ cases }: Results, rows: number[], measure: (rows: number[]) => Interval): ByGrading {
  const part = (judged: boolean): CaseGroup =>
    partOf(
      rows.filter((row) => cases.at(row).judged === judged),
      measure,
    );
  return { programmatic: part(false), judged: part(true) };
}

export type Symptom = "refused" | "cut-off" | "empty" | "unparseable" | "right answer missed" | "no verdict";

/** What sets a trial apart from a plain right or wrong answer. */
export function symptomOf({ status, stop, cause, error, missed }: Trial): Symptom | undefined {
  if (stop === "refused") return "refused";
  if (stop === "truncated" || stop === "cut-off" || stop === "tool-call") return "cut-off";
  if (status === "invalid" && cause !== "not-run") return "no verdict";
  if (missed) return "right answer missed";
  return error?.type === "format" ? "unparseable" : undefined;
}

/** An entry against the incumbent: by kind of grading, and on the cases where no trial of either is marked. */
export function gapsOf(view: RunView, entry: number): ByGrading & { of: number; clean: CaseGroup } {
  const { results } = view;
  const pair = { challenger: entry, against: results.incumbent };
  const rows = sharedRows(view, entry, pair.against);
  const gap = (some: number[]): Interval => intervalOf(difference(results, pair, some));
  const isClean = (row: number): boolean =>
    [entry, pair.against].every((side) =>
      results.trials(side, [row]).every((trial) => trial.status !== "invalid" && !symptomOf(trial)),
    );
  return { ...byGrading(results, rows, gap), of: rows.length, clean: partOf(rows.filter(isClean), gap) };
}

/** `reconfigured`: its model, parameters or own prompt are not what they were. */
export type Drift = ByGrading & { all: CaseGroup; reconfigured: boolean };

/** The incumbent now, less the same entry in the earlier run, on the cases that the two share. */
export function driftOf(now: RunView, earlier: RunView): Drift | null {
  const { results } = now;
  const [former] = earlier.results.entries(({ id }) => id === results.entry(results.incumbent).id);
  if (former === undefined) return null;
  const { rows, on } = acrossRuns(now, results.incumbent, earlier, former);
  const change = (some: number[]): Interval => on(some).difference;
  return {
    ...byGrading(results, rows, change),
    all: partOf(rows, change),
    reconfigured: earlier.results.entry(former).hash !== results.entry(results.incumbent).hash,
  };
}

export const stopsOf = (view: RunView, entry: number): Record<string, number> =>
  Object.fromEntries(
    tally(view.results.trials(entry, capabilityRows(view, entry)).map(({ stop }) => stop ?? "no reply")),
  );

export interface Place {
  entry: number;
  row: number;
  seed: number;
}

/** Failures to read, taken in turn from each entry and each mark. Rows are shuffled, so the first are a fair sample. */
export function failuresToRead(view: RunView, entries: number[], most: number): Place[] {
  const { results } = view;
  const piles = new Map<string, Place[]>();
  for (const entry of entries) {
    for (const row of capabilityRows(view, entry)) {
      const trials = results.trials(entry, [row]);
      const at = trials.findIndex(({ status, cause }) => status !== "passed" && cause !== "not-run");
      const trial = trials[at];
      if (!trial) continue;
      const key = `${entry} ${symptomOf(trial)}`;
      const pile = piles.get(key) ?? [];
      if (pile.length < most) piles.set(key, [...pile, { entry, row, seed: at + 1 }]);
    }
  }
  return Array.from({ length: most }, (_, turn) => [...piles.values()].flatMap((pile) => pile[turn] ?? []))
    .flat()
    .slice(0, most);
}
