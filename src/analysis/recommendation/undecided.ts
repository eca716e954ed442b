import type { DecisionPlan } from "../../core/decision-plan.ts";
import { incumbentOf } from "../../core/entry.ts";
import type { EntryReport } from "../../core/report.ts";
import { intervalOf, verdictOf } from "../../stats/bracket.ts";
import { countOf } from "../../stats/count.ts";
import { count, duration, gap, level, list, multiple, points } from "../../text/format.ts";
import { commonLook } from "../decision/compare.ts";
import { isInsensitive, type Standing, scoreWithinMargin } from "../decision/standing.ts";
import { costPosition } from "../decision/thresholds.ts";
import { type Settling, settling, settlingRate } from "../forecast/next-steps.ts";
import { shortfall } from "../results/invalid-trials.ts";
import { bestFirst, bothRates, cheapWithinNoise, type Facts, named, reportOf, type Wording, whyNot } from "./facts.ts";

function costAndLatency(own: EntryReport, incumbent: EntryReport): string {
  const [mine, theirs] = [own.latencyMs.p95, incumbent.latencyMs.p95];
  const cost = multiple(own.costRatio) === "1×" ? "costs the same" : `costs ${multiple(own.costRatio)} as much`;
  const known = [
    own.costRatio !== null && cost,
    mine !== null && theirs !== null && `has a p95 latency of ${duration(mine)} against ${duration(theirs)}`,
  ].filter((clause) => clause !== false);
  const lead = "That moves the question to cost and latency";
  return known.length > 0 ? `${lead}: ${own.id} ${list(known)}.` : `${lead}, which this run did not measure.`;
}

function toSettle({ cases, gap: size, aim }: Settling, margin: number): string {
  const aims = {
    margin: `show whether it is within the margin of ${gap(margin)}`,
    rate: "show that it reaches the required pass rate, if its present rate holds",
    registered: `settle a gap of ${gap(size)}`,
    small: `settle a gap as small as ${gap(size)}, at a rough guess`,
  };
  const fresh = `A new run on about ${count(cases)} fresh cases would ${aims[aim]}`;
  return `${fresh}; adding cases to this one until it tips would not count.`;
}

/** What to mend, if it is the harness that keeps the comparison open. */
function harnessFix({ evidence: { run, results }, findings }: Facts, { main }: Standing): string | undefined {
  const { challenger, against, heldBack, bracket, difference, confidence, pair, rows } = main;
  const warned = (code: string): boolean =>
    findings.some((finding) => finding.code === code && (finding.entry === challenger || finding.entry === against));
  if (heldBack === "extractor-misses" || warned("extractor-misses")) {
    return `Mend \`extract\`, then run \`bakeoff regrade ${run} SUITE\`.`;
  }
  if (warned("input-lost")) return "First check that the whole of each request arrived.";
  const { valid } = bracket;
  if (!valid || valid === bracket.worst) return undefined;
  const { margin } = results.snapshot.decision;
  const gradedOnly = intervalOf({ ...bracket, worst: valid, best: valid }, (1 - confidence) / 2);
  if (verdictOf(gradedOnly, margin) === verdictOf(difference, margin)) return undefined;
  const ungraded = (entry: number): number => countOf(results.trials(entry, rows), (trial) => trial.cause);
  const culprit = ungraded(pair.against) > ungraded(pair.challenger) ? pair.against : pair.challenger;
  const { cause, fix } = shortfall(run, results, culprit, rows);
  return `Invalid trials keep the comparison open: ${cause}. ${fix}`;
}

/** What to supply, if a limit cannot be checked. */
function limitFix({ maxCostRatio, maxLatencyP95Ms }: DecisionPlan, own: EntryReport): string | undefined {
  const needs = [
    maxCostRatio !== undefined && own.costRatio === null && "`maxCostRatio` needs both entries' usage and price",
    maxLatencyP95Ms !== undefined && own.latencyMs.p95 === null && "`maxLatencyP95Ms` needs the challenger's latency",
  ].filter((need) => need !== false);
  return needs.length > 0 ? `More cases would not help: ${list(needs)}.` : undefined;
}

/** `lead` is the best of the challengers that are still open. */
export function undecidedWording(facts: Facts, lead: Standing): Wording {
  const { evidence, decided } = facts;
  const { results } = evidence;
  const { decision } = results.snapshot;
  const { margin, minPassRate = 0 } = decision;
  const [own, incumbent] = [reportOf(facts, lead.entry), incumbentOf(facts)];
  const { verdict, heldBack, difference, confidence } = lead.main;
  const other = bestFirst(decided.standings).find((standing) => standing !== lead);
  const spansZero = difference.lower <= 0 && difference.upper >= 0;
  const alike = spansZero || heldBack === "overlap";
  const [harness, limit] = [harnessFix(facts, lead), limitFix(decision, own)];
  // Only where the suite could have shown a gap does the lack of one leave the choice to cost.
  const telling = !harness && !isInsensitive(decided.baselines) && scoreWithinMargin(evidence, lead.main) === undefined;
  const look = commonLook(evidence, lead.entry, results.incumbent);
  const mayWinOnCost = telling && costPosition(results, lead.entry, look, 1) === "below";
  // If it is within the margin and cheaper already, more cases are not what it lacks.
  const needsCases = alike && !(verdict === "non-inferior" && mayWinOnCost);
  const settleBy = (): Settling | undefined => {
    if (harness || limit || own.trials.passed + incumbent.trials.passed === 0) return undefined;
    if (needsCases) return settling(results, lead.main, mayWinOnCost);
    return own.passRate.lower < minPassRate ? settlingRate(results, lead.main) : undefined;
  };
  const settle = settleBy();
  const between = `${points(difference.lower, [-margin])} and ${points(difference.upper, [-margin])} points`;
  return {
    headline: alike ? `Cannot yet distinguish ${named(own)} from ${named(incumbent)}` : `No case yet for ${named(own)}`,
    casesToSettle: settle?.cases ?? null,
    sentences: [
      alike
        ? `The suite cannot yet distinguish ${named(own)} from ${named(incumbent)}, so it does not support a switch.`
        : `There is no case yet for a switch from ${named(incumbent)} to ${named(own)}.`,
      bothRates(facts, lead, own.id),
      spansZero && verdict === "inconclusive"
        ? `Case by case the difference lies between ${between} (${level(confidence)} interval), which does not show that they are equal.`
        : whyNot(facts, lead, "The challenger"),
      own.stoppedEarly === "futility" && "It was stopped early, as unlikely to qualify within this suite.",
      alike && telling && costAndLatency(own, incumbent),
      spansZero &&
        mayWinOnCost &&
        margin === 0 &&
        "With no margin it must be shown better: a `margin`, registered for a fresh run, is what would let the cheaper one win.",
      settle && toSettle(settle, margin),
      harness,
      limit,
      other && whyNot(facts, other, `Another challenger, ${named(reportOf(facts, other.entry))},`),
      telling && cheapWithinNoise(facts, results.incumbent),
    ],
  };
}
