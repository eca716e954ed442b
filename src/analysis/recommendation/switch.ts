import { incumbentOf } from "../../core/entry.ts";
import { gap, list, multiple, plural, pointsInterval } from "../../text/format.ts";
import { apartness } from "../decision/compare.ts";
import { placeOf, sizeOf } from "../decision/condition.ts";
import { trails } from "../decision/guards.ts";
import type { Standing } from "../decision/standing.ts";
import { experimentFor } from "../forecast/next-steps.ts";
import {
  atWorst,
  bestFirst,
  bothRates,
  cheapWithinNoise,
  type Facts,
  MOST_NAMED,
  named,
  RERUN,
  remainingFailures,
  reportOf,
  type Wording,
  whatIsLost,
  whyNot,
  withPrompt,
} from "./facts.ts";

function caseByCase({ main }: Standing, margin: number, costRatio: number | null): string {
  const { verdict, difference } = main;
  const within = `within the agreed margin of ${gap(margin)}`;
  let finding = difference.upper < 0 ? `it is measurably worse, but ${within}` : `any loss is ${within}`;
  if (verdict === "better") finding = `that is a gain of ${gap(difference.estimate ?? 0)}`;
  let cost = multiple(costRatio) === "1×" ? ", at the same cost" : `, at ${multiple(costRatio)} the current cost`;
  if (costRatio === null) cost = "; how their costs compare is not known";
  return `Case by case ${finding} (${pointsInterval(main, margin)})${cost}.`;
}

/** A winner may still have done worse on a guard, or much worse on a slice, by too little to hold it back. */
function deficits({ evidence, comparisons }: Facts, { entry, guards }: Standing): string | false {
  const { margin, guardMargin, ignoreSlices } = evidence.results.snapshot.decision;
  const slices = comparisons.filter(
    ({ kind, pair, slice, difference }) =>
      kind === "exploratory" &&
      pair.challenger === entry &&
      slice !== null &&
      !ignoreSlices?.includes(slice) &&
      difference.upper < 0 &&
      trails(difference.estimate, guardMargin),
  );
  const behind = [...guards.filter(({ difference }) => trails(difference.estimate, 0)), ...slices]
    .sort((a, b) => Number(a.difference.estimate) - Number(b.difference.estimate))
    .map((guard) => `${placeOf(guard)} by ${sizeOf(guard, margin)} over ${plural(guard.cases, "case")}`);
  const told = behind.length > MOST_NAMED ? [...behind.slice(0, MOST_NAMED), "elsewhere"] : behind;
  return told.length > 0 && `It did worse ${list(told)}. That does not rule it out, but read those failures first.`;
}

/** What choosing the cheaper entry over the top scorer may cost. */
function givenUp({ decided: { top, tieBreaks } }: Facts, winner: Standing): string | undefined {
  const toTop = tieBreaks?.find(({ pair }) => pair.challenger === winner.entry);
  if (!top || !toTop) return undefined;
  return `It is chosen over the top scorer, ${top.main.challenger}, for its cost, and is ${atWorst(toTop)} than that (${pointsInterval(toTop)}).`;
}

export function switchWording(facts: Facts, winner: Standing): Wording {
  const { results } = facts.evidence;
  const { metric, margin, retiring } = results.snapshot.decision;
  const own = reportOf(facts, winner.entry);
  const { verdict, pair, rows } = winner.main;
  const overlapping = verdict === "better" && metric === "passRate" && apartness(results, pair, rows) !== "better";
  const others = bestFirst(facts.decided.standings.filter((standing) => standing !== winner));
  const runnerUp = others.find(({ status }) => status === "qualifies") ?? others[0];
  const unjudged = others.find((standing) => standing !== runnerUp && standing.status === "invalid");
  const headline = `Switch to ${withPrompt(own)}`;
  return {
    headline,
    entry: own.id,
    experiment: experimentFor(results.snapshot, incumbentOf(facts).passRate.estimate ?? 0.5),
    sentences: [
      `${headline}.`,
      bothRates(facts, winner, "it"),
      caseByCase(winner, margin, own.costRatio),
      retiring && `That replaces ${named(incumbentOf(facts))}, which is being retired. ${whatIsLost(facts, winner)}`,
      givenUp(facts, winner),
      overlapping && "The two rates' intervals overlap, but the gain is clear, because both met the same cases.",
      own.stoppedEarly === "success" && "It was stopped as soon as this was clear, which can flatter it a little.",
      deficits(facts, winner),
      remainingFailures(own),
      runnerUp && whyNot(facts, runnerUp, `The runner-up, ${named(reportOf(facts, runnerUp.entry))},`),
      unjudged && whyNot(facts, unjudged, `Another challenger, ${named(reportOf(facts, unjudged.entry))},`),
      cheapWithinNoise(facts, winner.entry),
      `Roll out as an A/B test against the incumbent${retiring ? " while that is still served" : ""}, so that rolling back is a change of config.`,
      RERUN,
    ],
  };
}
