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
}

/** Leaving out more units than this could move a rate by a point or more. */
const MOST_IN_BOTH_ARMS = 0.01;
/** A further metric holds a switch back while its bad outcome is this many times as common. */
const HOLDING_RATIO = 1.5;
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

function compare(tally: OutcomeCounts, metric: Metric, { alpha, effect, margin }: ExperimentPlan): MetricResult[] {
  const [a, b] = [tally.incumbent.outcomes[metric], tally.challenger.outcomes[metric]];
  if (a.units === 0 || b.units === 0) return [];
  const difference = onlineDifference(a, b, { alpha: alpha / tally.metrics.length, effect });
  const { lower, upper } = difference;
  const gain = METRICS[metric].good ? difference : { lower: -upper, upper: -lower };
  return [
    {
      metric,
      incumbent: { units: a.units, rate: a.hits / a.units },
      challenger: { units: b.units, rate: b.hits / b.units },
      difference,
      verdict: verdictOf(gain, margin),
    },
  ];
}

const describe = ({ metric, difference }: MetricResult): string =>
  `${METRICS[metric].title} (${points(difference.estimate)} points; ${pointsRange(difference)})`;

/** The least that the challenger can be losing on a metric. */
const leastLoss = ({ metric, difference }: MetricResult): number =>
  METRICS[metric].good ? -difference.upper : difference.lower;

function holdsBack({ metric, incumbent, challenger, verdict }: MetricResult): boolean {
  const [before, now] = [incumbent, challenger].map(({ rate }) => (METRICS[metric].good ? 1 - rate : rate)) as [
    number,
    number,
  ];
  return verdict === "worse" || (now > 0 && now >= HOLDING_RATIO * before - 1e-12);
}

type Decision = Omit<ExperimentResult["decision"], "leaning"> & Partial<ExperimentResult["decision"]>;

/** The first metric decides. The others can only block a switch. */
function decide(results: MetricResult[], { metrics }: OutcomeCounts, margin: number): Decision {
  const worse = results.filter((result) => leastLoss(result) > margin);
  if (worse.length > 0) {
    const summary = `Roll back: the challenger is worse on ${list(worse.map(describe))}. Set the share to 0.`;
    return { outcome: "stay", summary };
  }
  const [main, ...guards] = results;
  if (!main || results.length < metrics.length) {
    return { outcome: "undecided", summary: "Keep going: one arm has no outcomes yet." };
  }
  if (main.verdict === "inconclusive") {
    const summary = `Keep going: no difference is shown yet in ${describe(main)}. More units would settle it, and it is safe to look again at any time.`;
    return { outcome: "undecided", summary };
  }
  if (main.verdict === "worse") {
    const summary = `Keep going: the challenger is worse on ${describe(main)}, but may be within the margin of ${gap(margin)}. More units would settle it, and it is safe to look again at any time.`;
    return { outcome: "undecided", summary };
  }
  const standing = main.verdict === "better" ? "better" : `less than ${gap(margin)} worse`;
  const holding = guards.filter(holdsBack);
  if (holding.length > 0) {
    const rises = holding.map(
      ({ metric, incumbent, challenger }) =>
        `${METRICS[metric].title} went from ${percent(incumbent.rate)} to ${percent(challenger.rate)}`,
    );
    const summary = `Keep going: the challenger is ${standing} on ${describe(main)}, but ${list(rises)}. More units would settle whether that is real, and it is safe to look again at any time.`;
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
  const fault = faultOf(tally, plan.share);
  return {
    decision: {
      leaning: null,
      ...(fault ? { outcome: "invalid", summary: `No verdict: ${fault}` } : decide(results, tally, plan.margin)),
    },
    plan,
    units: { incumbent: incumbent.units, challenger: challenger.units, inBothArms },
    sampleRatio: sampleRatio(incumbent.units, challenger.units, plan.share),
    metrics: fault ? results.map((result) => ({ ...result, verdict: null })) : results,
  };
}
