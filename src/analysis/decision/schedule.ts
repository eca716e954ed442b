import { incumbentOf, isChallenger } from "../../core/entry.ts";
import type { EntryReport } from "../../core/report.ts";
import { isFutile } from "../../stats/looks.ts";
import { type FrozenEntry, rowCount, type Snapshot } from "../../suite/snapshot.ts";
import { rowsBetween } from "../results/case-table.ts";
import { hasRun, type Results } from "../results/results.ts";
import { compare, type Evidence, plannedPairs, plannedTail } from "./compare.ts";
import type { Stage } from "./stage.ts";
import { standingOf } from "./standing.ts";
import { isTuned, type Tuning, tuningOf } from "./tuning.ts";

/** The course of a run. It follows from the verdicts alone, so the pipeline and the report always agree on it. */
export interface Schedule {
  stages: Stage[];
  /** False if the last of the stages still lacks a verdict. */
  complete: boolean;
  tunings: (Tuning | undefined)[];
  /** For each entry, the last look that it took part in; 0 if it took part in none. */
  looks: number[];
  /** Why a challenger needed no more cases at that look. */
  stops: Map<number, NonNullable<EntryReport["stoppedEarly"]>>;
}

/** An entry from an earlier run has replies only so far, and nobody can be compared beyond the incumbent. */
function rowsAvailable(snapshot: Snapshot, entry: FrozenEntry): number {
  return Math.min(rowCount(snapshot), entry.replay?.rows ?? Infinity, incumbentOf(snapshot).replay?.rows ?? Infinity);
}

const reaches = (snapshot: Snapshot, entry: FrozenEntry, look: number): boolean =>
  (snapshot.looks[look]?.rows ?? Infinity) <= rowsAvailable(snapshot, entry);

/** If no challenger is settled early. */
export function plannedTrials(snapshot: Snapshot): number {
  const { rows, entries, seeds } = snapshot;
  const rowsOf = (entry: FrozenEntry): number =>
    Math.max(0, rowsAvailable(snapshot, entry) - (isTuned(snapshot, entry) ? 0 : rows.tuning));
  return seeds * entries.reduce((sum, entry) => sum + rowsOf(entry), 0);
}

export function firstStage(snapshot: Snapshot): Stage {
  const those = (fits: (entry: FrozenEntry) => boolean): Stage["entries"] =>
    snapshot.entries.flatMap((entry, index) => (fits(entry) ? [{ entry: index }] : []));
  const tuned = those((entry) => isTuned(snapshot, entry));
  if (tuned.length > 0) return { index: 0, from: 0, to: snapshot.rows.tuning, entries: tuned };
  const entries = those((entry) => reaches(snapshot, entry, 0));
  return { index: 0, from: snapshot.rows.tuning, to: snapshot.looks[0]?.rows ?? 0, entries };
}

function isDone(results: Results, stage: Stage): boolean {
  const rows = rowsBetween(stage.from, stage.to);
  return stage.entries.every(({ entry }) => results.trials(entry, rows).every(hasRun));
}

/** Why the challenger needs no more cases after this interim look, if that is so. */
function stopOf(evidence: Evidence, challenger: number, look: number): EntryReport["stoppedEarly"] {
  const { snapshot } = evidence.results;
  const { status, main } = standingOf(evidence, challenger);
  if (status === "qualifies") return "success";
  if (status === "ruled-out") return "ruled-out";
  const [now, last] = [snapshot.looks[look], snapshot.looks.at(-1)];
  if (snapshot.findsWorse || status === "invalid" || !main.bracket.valid || !now || !last) return null;
  const finalTail = plannedTail(snapshot, last.share);
  return isFutile(main.bracket.valid, -snapshot.decision.margin, now.units / last.units, finalTail) ? "futility" : null;
}

/** Of the entries that took part in an interim look, those that the next one needs. Records the others' stops. */
function stillNeeded(results: Results, schedule: Schedule, running: number[], look: number): number[] {
  const { snapshot, incumbent } = results;
  // Harness faults, and the advice that names the run, are left to the report. More cases would not mend them.
  const evidence = { run: "", results, looks: schedule.looks, voided: new Map() };
  const able = running.filter((entry) => reaches(snapshot, results.entry(entry), look + 1));
  const challengers = results.entries(isChallenger);
  if (challengers.length === 0) return able;

  const racing = challengers.filter((entry) => running.includes(entry) && running.includes(incumbent));
  const stops = new Map(racing.map((challenger) => [challenger, stopOf(evidence, challenger, look)]));
  // A retiring model's best replacement is to be named even if none qualifies, which takes all the cases.
  const needsBest = snapshot.decision.retiring && ![...schedule.stops.values(), ...stops.values()].includes("success");
  const needed = new Set<number>();
  for (const challenger of racing) {
    const stop = needsBest ? null : stops.get(challenger);
    if (stop) schedule.stops.set(challenger, stop);
    else schedule.stops.delete(challenger);
    if (!stop && able.includes(challenger)) needed.add(challenger);
  }
  if (needed.size > 0) for (const entry of results.entries((each) => !isChallenger(each))) needed.add(entry);
  for (const pair of plannedPairs(snapshot).registered) {
    if (!able.includes(pair.challenger) || !able.includes(pair.against)) continue;
    const { verdict } = compare(evidence, pair, "registered");
    if (verdict === "inconclusive" || verdict === "invalid") needed.add(pair.challenger).add(pair.against);
  }
  return able.filter((entry) => needed.has(entry));
}

export function scheduleOf(results: Results): Schedule {
  const { snapshot, incumbent } = results;
  const tunings = results.entries().map((entry) => tuningOf(results, entry));
  const schedule: Schedule = { stages: [], complete: true, tunings, looks: tunings.map(() => 0), stops: new Map() };
  const finishes = (stage: Stage): boolean => {
    schedule.stages.push(stage);
    schedule.complete = isDone(results, stage);
    return schedule.complete;
  };
  if (tunings.some(Boolean) && !finishes(firstStage(snapshot))) return schedule;

  // An entry whose variant could not be chosen is not paid for until that is mended.
  const hasPrompt = (entry: number): boolean => !tunings[entry] || tunings[entry].chosen !== undefined;
  let running = results.entries((entry) => reaches(snapshot, entry, 0)).filter(hasPrompt);
  if (!running.includes(incumbent)) return schedule;
  for (const [look, { rows }] of snapshot.looks.entries()) {
    for (const entry of running) schedule.looks[entry] = look;
    const entries = running.map((entry) => (tunings[entry] ? { entry, variant: tunings[entry].chosen } : { entry }));
    const from = snapshot.looks[look - 1]?.rows ?? snapshot.rows.tuning;
    if (!finishes({ index: schedule.stages.length, from, to: rows, entries })) break;
    running = look < snapshot.looks.length - 1 ? stillNeeded(results, schedule, running, look) : [];
    if (running.length === 0) break;
  }
  return schedule;
}

/** `stage` itself if it still lacks a verdict, else the one that follows. Undefined when the run is over. */
export function nextStage(results: Results, stage: Stage): Stage | undefined {
  if (!isDone(results, stage)) return stage;
  const { stages, complete } = scheduleOf(results);
  return stages[stage.index + 1] ?? (complete ? undefined : stages.at(-1));
}

/** The end of the last stage that the entry took part in. */
export const rowsReached = ({ stages }: Schedule, entry: number): number =>
  stages.findLast(({ entries }) => entries.some((each) => each.entry === entry))?.to ?? 0;

/** How far the entry got, and with which variant: what a later run can take over. */
export function reachOf(results: Results, entry: number): { rows: number; variant?: number } {
  const schedule = scheduleOf(results);
  const variant = schedule.tunings[entry]?.chosen;
  return { rows: rowsReached(schedule, entry), ...(variant !== undefined && { variant }) };
}
