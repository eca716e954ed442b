import type { EntryReport, Setback } from "../../core/report.ts";
import type { Scores } from "../../stats/bracket.ts";
import { signTest } from "../../stats/sign-test.ts";
import { brief } from "../../text/abridge.ts";
import { count, gap, plural, pointsInterval } from "../../text/format.ts";
import type { Evidence } from "../decision/compare.ts";
import { commonLook } from "../decision/compare.ts";
import type { Decided } from "../decision/decide.ts";
import type { RunView } from "../decision/run-view.ts";
import { watchedSlices } from "../decision/slices.ts";
import { checkPassRate } from "../decision/thresholds.ts";
import type { Measure } from "../results/scores.ts";
import { freeOfCritical, metricOf, turnedToPass } from "../results/scores.ts";
import { acrossRuns } from "./changes.ts";

const NO_CASES = { count: 0, ids: [] };

interface Part {
  where: string;
  rows: number[];
  measure: Measure;
  margin: number;
}

/** Where the incumbent is shown worse than the earlier run's: overall, or else where a challenger would be stopped. */
function sinceEarlier(now: RunView, earlier: RunView): Setback[] {
  const { results } = now;
  const { decision } = results.snapshot;
  const { rows, on } = acrossRuns(now, results.incumbent, earlier, earlier.results.incumbent);
  const [metric, bySlice] = [metricOf(decision), results.cases.bySlice(rows)];
  const onSlice = (name: string, margin: number): Part => ({
    where: ` on the slice ${brief(name)}`,
    rows: bySlice.get(name) ?? [],
    measure: metric,
    margin,
  });
  const parts: Part[] = [
    ...decision.guardSlices.map((name) => onSlice(name, decision.margin)),
    ...watchedSlices(results).map(({ name }) => onSlice(name, decision.guardMargin)),
  ];
  const shown = ({ where, rows, measure, margin }: Part, tail: number): Setback[] => {
    const { before, after, difference } = on(rows, measure, tail);
    if (difference.upper >= -margin) return [];
    const { id } = results.entry(results.incumbent);
    const size = `${gap(difference.estimate ?? 0)} (${pointsInterval({ difference, confidence: 1 - 2 * tail })})`;
    const message = `The incumbent, ${id}, is worse than in run ${earlier.id}${where} by ${size}.`;
    return [
      { entry: id, since: earlier.id, message, newlyFailing: results.cases.list(turnedToPass(rows, after, before)) },
    ];
  };
  const overall = shown({ where: "", rows, measure: metric, margin: 0 }, decision.alpha / 2);
  return [
    ...(overall.length > 0 ? overall : parts.flatMap((part) => shown(part, decision.alpha / 2 / parts.length))),
    ...criticalSince(now, earlier),
  ];
}

/** Critical errors are too rare for an interval to show, so the cases that changed are counted. */
function criticalSince(now: RunView, earlier: RunView): Setback[] {
  const { results } = now;
  const across = acrossRuns(now, results.incumbent, earlier, earlier.results.incumbent);
  const rows = results.cases.critical(across.rows);
  const { before, after } = across.on(rows, freeOfCritical);
  const turned = (from: Scores, to: Scores): number[] =>
    rows.filter((_, at) => Number(to.best[at]) < Number(from.worst[at]));
  const [worse, better] = [turned(before, after), turned(after, before)];
  const independent = (some: number[]): number => results.cases.clusteringOf(some)?.count ?? some.length;
  if (signTest(independent(worse), independent(better)) > results.snapshot.decision.alpha) return [];
  const { id } = results.entry(results.incumbent);
  const message = `The incumbent, ${id}, makes more critical errors than in run ${earlier.id} on ${plural(worse.length, "case")}, and fewer on ${count(better.length)}.`;
  return [{ entry: id, since: earlier.id, message, newlyFailing: results.cases.list(worse) }];
}

/** All that the run shows to be worse in quality: the incumbent first, then the challengers. */
export function setbacksOf(
  evidence: Evidence,
  { standings }: Decided,
  entries: EntryReport[],
  now: RunView,
  earlier: RunView | undefined,
): Setback[] {
  const { results, voided } = evidence;
  const { incumbent } = results;
  if (voided.has(incumbent)) return [];
  const { id } = results.entry(incumbent);
  const floor = checkPassRate(results, incumbent, commonLook(evidence, incumbent));
  return [
    ...(earlier ? sinceEarlier(now, earlier) : []),
    ...(floor?.setback
      ? [
          {
            entry: id,
            since: null,
            message: `The incumbent, ${id}, falls short: ${floor.reason}.`,
            newlyFailing: NO_CASES,
          },
        ]
      : []),
    ...standings.flatMap(({ entry, main, unmet }) => {
      const reasons = unmet.filter(({ setback }) => setback).map(({ reason }) => reason);
      if (reasons.length === 0) return [];
      const message = `The challenger ${main.challenger} falls short: ${reasons.slice(0, 3).join("; ")}.`;
      return { entry: main.challenger, since: null, message, newlyFailing: entries[entry]?.breaks ?? NO_CASES };
    }),
  ];
}
