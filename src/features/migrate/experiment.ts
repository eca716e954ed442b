import type { Outcome } from "../../core/run.ts";
import { type PairVerdict, verdictOf } from "../../stats/bracket.ts";
import { normalQuantile } from "../../stats/normal.ts";
import { type ArmCounts, onlineDifference, sampleRatio } from "../../stats/online.ts";
import { count, gap, list, percent, plural, points, pointsRange, setPercent } from "../../text/format.ts";
import { type ArmTally, METRICS, type Metric, type OutcomeCounts } from "./outcome-log.ts";

/** Fixed before the experiment starts. `share` is the challenger's. */
export interface ExperimentPlan {
  share: number;
  alpha: number;
  effect: number;
  margin: number;
}

export interface MetricResult {
  metric: Metric;
  /** The rate is of each unit's share of tasks, and not of whole units. */
  byTask?: true;
  incumbent: { units: number; rate: number };
  challenger: { units: number; rate: number };
  /** The challenger's rate less the incumbent's, whichever direction is good. */
  difference: { estimate: number; lower: number; upper: number };
  /** Null while the verdict is withheld. */
  verdict: PairVerdict | null;
}

export interface ExperimentResult {
  decision: { outcome: Outcome; summary: string; leaning: "challenger" | null };
  plan: ExperimentPlan;
  units: { incumbent: number; challenger: number; inBothArms: number };
  sampleRatio: { pValue: number; mismatch: boolean };
  metrics: MetricResult[];
  /** The same metrics by each unit's share of tasks, where that is another figure. */
  byTask: MetricResult[];
}

/** Leaving out more units than this could move a rate by a point or more. */
const MOST_IN_BOTH_ARMS = 0.01;
/** A further metric holds a switch back while its bad outcome is this many times as common. */
const HOLDING_RATIO = 1.5;
/** Where this share of both arms' units has had a bad task, whole units no longer tell the arms apart. */
const SATURATED = 0.9;
/** As for the sample ratio. */
const CHECK_ALPHA = 0.001;
const UNEQUAL_USE_Z = -normalQuantile(CHECK_ALPHA / 2);

const meanTasks = ({ tasks, units }: ArmTally): number => tasks / units;

function usedUnequally(arms: [ArmTally, ArmTally]): boolean {
  const variance = arms.reduce((sum, arm) => sum + (arm.tasksSquared / arm.units - meanTasks(arm) ** 2) / arm.units, 0);
  const enough = arms.every(({ units }) => units >= 30);
  return enough && Math.abs(meanTasks(arms[0]) - meanTasks(arms[1])) > UNEQUAL_USE_Z * Math.sqrt(variance);
}

/** A task that crashes often logs no outcome, so the arm with more blanks would look better than it is. */
function loggedUnequally([a, b]: [ArmTally, ArmTally], metric: Metric): boolean {
  if (a.units === 0 || b.units === 0) return false;
  const logged = ({ units, outcomes }: ArmTally): ArmCounts => ({ hits: outcomes[metric].units, units });
  const { lower, upper } = onlineDifference(logged(a), logged(b), { alpha: CHECK_ALPHA });
  return lower > 0 || upper < 0;
}

/** Why the two arms cannot be compared, if they cannot. */
function faultOf({ incumbent, challenger, inBothArms, metrics }: OutcomeCounts, share: number): string | undefined {
  const units = incumbent.units + challenger.units;
  if (inBothArms > MOST_IN_BOTH_ARMS * (units + inBothArms)) {
    return `${plural(inBothArms, "unit")} appeared in both arms. Assign by a stable id, and pass only a period in which the share did not change.`;
  }
  if (sampleRatio(incumbent.units, challenger.units, share).mismatch) {
    return `the challenger has ${percent(challenger.units / units)} of ${plural(units, "unit")}, and the plan says ${setPercent(share)}. If the plan was another share, give it with --share. Otherwise assignment or logging loses units of one arm: mend that, and start again.`;
  }
  const patchy = metrics.find((metric) => loggedUnequally([incumbent, challenger], metric));
  if (patchy) {
    const [a, b] = [incumbent, challenger].map((arm) => count(arm.units - arm.outcomes[patchy].units));
    return `${METRICS[patchy].title} is blank for ${a} of the incumbent's units and ${b} of the challenger's. Log it alike in both arms.`;
  }
  if (usedUnequally([incumbent, challenger])) {
    return `units did ${meanTasks(incumbent).toFixed(2)} tasks each with the incumbent and ${meanTasks(challenger).toFixed(2)} with the challenger, so one arm had more chances to go wrong. Add --first-task to count only each unit's first.`;
  }
  return undefined;
}

function compare(
  tally: OutcomeCounts,
  metric: Metric,
  { alpha, effect, margin }: ExperimentPlan,
  byTask?: true,
): MetricResult[] {
  const whole = [tally.incumbent.outcomes[metric], tally.challenger.outcomes[metric]];
  if (whole.some(({ units }) => units === 0) || (byTask && whole.every(({ hits, shares }) => hits === shares)))
    return [];
  // A share varies less than a yes or no of the same mean, so the same interval is safe for it.
  const [a, b] = whole.map(({ hits, shares, units }) => ({ hits: byTask ? shares : hits, units })) as [
    ArmCounts,
    ArmCounts,
  ];
  const difference = onlineDifference(a, b, { alpha: alpha / tally.metrics.length, effect });
  const { lower, upper } = difference;
  const gain = METRICS[metric].good ? difference : { lower: -upper, upper: -lower };
  return [
    {
      metric,
      byTask,
      incumbent: { units: a.units, rate: a.hits / a.units },
      challenger: { units: b.units, rate: b.hits / b.units },
      difference,
      verdict: verdictOf(gain, margin),
    },
  ];
}

export const titleOf = ({ metric, byTask }: MetricResult): string =>
  METRICS[metric].title + (byTask ? " by share of tasks" : "");

const describe = (result: MetricResult): string =>
  `${titleOf(result)} (${points(result.difference.estimate)} points; ${pointsRange(result.difference)})`;

/** The least that the challenger can be losing on a metric. */
const leastLoss = ({ metric, difference }: MetricResult): number =>
  METRICS[metric].good ? -difference.upper : difference.lower;

const badRates = ({ metric, incumbent, challenger }: MetricResult): [before: number, now: number] =>
  METRICS[metric].good ? [1 - incumbent.rate, 1 - challenger.rate] : [incumbent.rate, challenger.rate];

function holdsBack(result: MetricResult): boolean {
  const [before, now] = badRates(result);
  return result.verdict === "worse" || (now > 0 && now >= HOLDING_RATIO * before - 1e-12);
}

type Decision = Omit<ExperimentResult["decision"], "leaning"> & Partial<ExperimentResult["decision"]>;

/** The first metric decides. The others can only block a switch. */
function decide(results: MetricResult[], byTask: MetricResult[], { metrics }: OutcomeCounts, margin: number): Decision {
  const worse = [...results, ...byTask].filter((result) => leastLoss(result) > margin);
  if (worse.length > 0) {
    const summary = `Roll back: the challenger is worse on ${list(worse.map(describe))}. Set the share to 0.`;
    return { outcome: "stay", summary };
  }
  const [whole, ...guards] = results;
  if (!whole || results.length < metrics.length) {
    return { outcome: "undecided", summary: "Keep going: one arm has no outcomes yet." };
  }
  // With many tasks each, nearly every unit has a bad one, and any challenger would be within the margin.
  const shares = byTask.find(({ metric }) => metric === whole.metric);
  const needsShares = whole.verdict === "non-inferior" && shares?.verdict !== "better";
  const main =
    shares && (needsShares || shares.verdict === "worse" || Math.min(...badRates(whole)) > SATURATED) ? shares : whole;
  if (main.verdict === "inconclusive") {
    const summary = `Keep going: no difference is shown yet in ${describe(main)}. More units would settle it, and it is safe to look again at any time.`;
    return { outcome: "undecided", summary };
  }
  if (main.verdict === "worse") {
    const summary = `Keep going: the challenger is worse on ${describe(main)}, but may be within the margin of ${gap(margin)}. More units would settle it, and it is safe to look again at any time.`;
    return { outcome: "undecided", summary };
  }
  const standing = main.verdict === "better" ? "better" : `less than ${gap(margin)} worse`;
  const holding = guards.flatMap(
    (guard) => [guard, ...byTask.filter(({ metric }) => metric === guard.metric)].find(holdsBack) ?? [],
  );
  if (holding.length > 0) {
    const rises = holding.map(
      (each) => `${titleOf(each)} went from ${percent(each.incumbent.rate)} to ${percent(each.challenger.rate)}`,
    );
    const isSettled = holding.every((each) => leastLoss(each) > 0 && each.verdict === "non-inferior");
    const summary = isSettled
      ? `The challenger is ${standing} on ${describe(main)}, but ${list(rises)}. That rise is real, though within the margin, so more units will not settle it: switch if you accept it, and otherwise roll back.`
      : `Keep going: the challenger is ${standing} on ${describe(main)}, but ${list(rises)}. More units would settle how large that rise is, and it is safe to look again at any time.`;
    return { outcome: "undecided", leaning: "challenger", summary };
  }
  const others = guards.map(({ metric }) => METRICS[metric].title);
  const beyond = margin > 0 ? "beyond the margin " : "";
  const guarded = others.length > 0 ? `, and is not shown worse ${beyond}on ${list(others, "or")}` : "";
  return { outcome: "switch", summary: `Switch: the challenger is ${standing} on ${describe(main)}${guarded}.` };
}

export function judgeExperiment(tally: OutcomeCounts, plan: ExperimentPlan): ExperimentResult {
  const { incumbent, challenger, inBothArms } = tally;
  const results = tally.metrics.flatMap((metric) => compare(tally, metric, plan));
  const byTask = tally.metrics.flatMap((metric) => compare(tally, metric, plan, true));
  const fault = faultOf(tally, plan.share);
  const told = (result: MetricResult): MetricResult => (fault ? { ...result, verdict: null } : result);
  return {
    decision: {
      leaning: null,
      ...(fault
        ? { outcome: "invalid", summary: `No verdict: ${fault}` }
        : decide(results, byTask, tally, plan.margin)),
    },
    plan,
    units: { incumbent: incumbent.units, challenger: challenger.units, inBothArms },
    sampleRatio: sampleRatio(incumbent.units, challenger.units, plan.share),
    metrics: results.map(told),
    byTask: byTask.map(told),
  };
}
