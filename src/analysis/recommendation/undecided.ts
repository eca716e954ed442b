import { incumbentOf } from "../../core/entry.ts";
import { intervalOf, verdictOf } from "../../stats/bracket.ts";
import { countOf } from "../../stats/count.ts";
import { count, gap, level, points } from "../../text/format.ts";
import { commonLook } from "../decision/compare.ts";
import { mendExtractor } from "../decision/guards.ts";
import { blindness } from "../decision/quality.ts";
import type { Standing } from "../decision/standing.ts";
import { costPosition } from "../decision/thresholds.ts";
import { type Settling, settling, settlingRate } from "../forecast/next-steps.ts";
import { shortfall } from "../results/invalid-trials.ts";
import {
  atWorst,
  bestFirst,
  bothRates,
  cheapWithinNoise,
  costAndLatency,
  type Facts,
  MOST_NAMED,
  named,
  reportOf,
  type Wording,
  whatIsLost,
  whyNot,
} from "./facts.ts";

function toSettle({ cases, gap: size, aim }: Settling, margin: number): string {
  const aims = {
    margin: `settle whether it is within the margin of ${gap(margin)}`,
    rate: "settle that it reaches the required pass rate, if its present rate holds",
    registered: `settle a gap of ${gap(size)}`,
    small: `settle a gap as small as ${gap(size)}, at a rough guess`,
  };
  const fresh = `A new run on about ${count(cases)} fresh cases would ${aims[aim]}`;
  return `${fresh}; adding cases to this one until it tips would not count.`;
}

/** What to mend, if it is the harness that keeps the comparison open. */
function harnessFix({ evidence, findings }: Facts, { main }: Standing): string | undefined {
  const { run, results } = evidence;
  const { challenger, against, heldBack, bracket, difference, tails, pair, rows } = main;
  const warned = (code: string): boolean =>
    findings.some((finding) => finding.code === code && (finding.entry === challenger || finding.entry === against));
  if (heldBack === "extractor-misses" || warned("extractor-misses")) {
    return mendExtractor(evidence);
  }
  if (warned("input-lost")) return "To settle it, first check that the whole of each request arrived.";
  const { valid } = bracket;
  if (!valid || valid === bracket.worst) return undefined;
  const { margin } = results.snapshot.decision;
  const gradedOnly = intervalOf({ ...bracket, worst: valid, best: valid }, ...tails);
  if (verdictOf(gradedOnly, margin) === verdictOf(difference, margin)) return undefined;
  const ungraded = (entry: number): number => countOf(results.trials(entry, rows), (trial) => trial.cause);
  const culprit = ungraded(pair.against) > ungraded(pair.challenger) ? pair.against : pair.challenger;
  const { cause, fix } = shortfall(run, results, culprit, rows);
  return `Invalid trials keep the comparison open, and grading them would settle it: ${cause}. ${fix}`;
}

/** One sentence on what would settle it, and the cases of a fresh run where that is what it takes. */
function wayOn(facts: Facts, lead: Standing, mayWinOnMargin: boolean): { next: string; cases?: number } {
  const { results } = facts.evidence;
  const { margin, minPassRate = 0 } = results.snapshot.decision;
  const own = reportOf(facts, lead.entry);
  const harness = lead.favoured ? undefined : harnessFix(facts, lead);
  const first = lead.unmet.find(({ next }, at) => next && (lead.favoured || at === 0));
  const told = harness ?? (lead.unmet.find(({ uncheckable }) => uncheckable) ?? first)?.next;
  if (told) return { next: told };
  if (own.trials.passed + incumbentOf(facts).trials.passed === 0) {
    return { next: "Neither has passed a case, so only easier cases or mended graders would settle it." };
  }
  const settle = lead.favoured ? settlingRate(results, lead.main) : settling(results, lead.main, mayWinOnMargin);
  if (settle) return { next: toSettle(settle, margin), cases: settle.cases };
  const blind = lead.favoured ? undefined : blindness(facts.evidence, lead.main)?.next;
  if (blind) return { next: blind };
  return lead.favoured && own.passRate.lower < minPassRate
    ? {
        next: "Its pass rate is too near `minPassRate` for more cases to settle it; a better prompt for it, in a new run, might.",
      }
    : {
        next: "The two are too close for more cases to settle it; a wider `margin`, registered for a fresh run, would let a cheaper one win.",
      };
}

/** The margin, in whole points, within which the run shows it to be. */
const marginFor = ({ main }: Standing): number => Math.ceil(-100 * main.difference.lower + 1e-9) / 100;

function retiringWayOn(facts: Facts, lead: Standing, limited?: Standing): { next: string; cases?: number } {
  const { margin } = facts.evidence.results.snapshot.decision;
  if (lead.status === "open" && (margin > 0 || lead.favoured)) return wayOn(facts, lead, true);
  const accept = lead.favoured
    ? "raise the limits that it breaks"
    : `accept a loss of up to ${gap(marginFor(lead))} with \`margin: ${marginFor(lead)}\``;
  const allow = limited ? `raise the limit that ${limited.main.challenger} breaks, ` : "";
  return { next: `To settle it, ${allow}${accept}, or enter other candidates in a new run.` };
}

/** Staying is no answer, so this names the best replacement whatever stands against it. */
function retiringWording(facts: Facts, lead: Standing): Wording {
  const [own, incumbent] = [reportOf(facts, lead.entry), incumbentOf(facts)];
  const [top] = bestFirst(facts.decided.standings);
  const limited = top !== lead && top?.status === "ruled-out" ? top : undefined;
  const { next, cases = null } = retiringWayOn(facts, lead, limited);
  const within = limited ? " within the plan's limits" : "";
  const other = bestFirst(facts.decided.standings).find((standing) => standing !== lead);
  return {
    headline: `No replacement qualifies yet; the best${within} is ${named(own)}`,
    leaning: own.id,
    casesToSettle: cases,
    sentences: [
      `The incumbent, ${incumbent.id}, is being retired. No challenger qualifies, and the best replacement${within} is ${named(own)}.`,
      limited &&
        `Before you choose it, weigh ${limited.main.challenger}, which scored higher and is ${atWorst(limited.main)} than the incumbent: ${limited.reason}.`,
      bothRates(facts, lead, own.id),
      whatIsLost(facts, lead),
      whyNot(facts, lead, "It"),
      next,
      other && !limited && whyNot(facts, other, `Another challenger, ${named(reportOf(facts, other.entry))},`),
    ],
  };
}

export function undecidedWording(facts: Facts): Wording {
  const { evidence, decided } = facts;
  const { results } = evidence;
  const { margin, retiring } = results.snapshot.decision;
  const { lead } = decided;
  const incumbent = incumbentOf(facts);
  if (!lead) {
    const sentences = [
      `The incumbent, ${incumbent.id}, is being retired, and no challenger was entered.`,
      "Entering some would settle it.",
    ];
    return { headline: `No replacement for ${named(incumbent)} was entered`, sentences };
  }
  if (retiring) return retiringWording(facts, lead);

  const own = reportOf(facts, lead.entry);
  const { main, favoured } = lead;
  const { verdict, heldBack, difference, confidence } = main;
  const other = bestFirst(decided.standings).find((standing) => standing !== lead);
  const spansZero = difference.lower <= 0 && difference.upper >= 0;
  const alike = !favoured && (spansZero || heldBack === "overlap");
  // Only where the suite could have shown a gap does the lack of one leave the choice to cost.
  const telling = !harnessFix(facts, lead) && !blindness(evidence, main);
  const cost = costPosition(results, main.pair, commonLook(evidence, lead.entry, results.incumbent), 1);
  const mayWinOnCost = telling && cost === "below";
  const { next, cases = null } = wayOn(facts, lead, mayWinOnCost || verdict === "worse");
  const between = `${points(difference.lower, [-margin])} and ${points(difference.upper, [-margin])} points`;
  const isPlainlyOpen = spansZero && verdict === "inconclusive";
  const measured = costAndLatency(own, incumbent);
  const headline = alike
    ? `Cannot yet distinguish ${named(own)} from ${named(incumbent)}`
    : `No case yet for ${named(own)}`;
  return {
    headline: favoured ? `Hold off on ${named(own)}` : headline,
    leaning: favoured ? own.id : null,
    casesToSettle: cases,
    sentences: [
      favoured &&
        `Overall the run favours ${named(own)} over ${named(incumbent)}, but it does not yet support a switch.`,
      alike &&
        `The suite cannot yet distinguish ${named(own)} from ${named(incumbent)}, so it does not support a switch.`,
      !favoured && !alike && `There is no case yet for a switch from ${named(incumbent)} to ${named(own)}.`,
      bothRates(facts, lead, own.id),
      isPlainlyOpen &&
        `Case by case the difference lies between ${between} (${level(confidence)} interval), which does not show that they are equal.`,
      isPlainlyOpen
        ? lead.unmet.length > 1 &&
          `Besides, ${lead.unmet
            .slice(1, MOST_NAMED)
            .map(({ reason }) => reason)
            .join("; ")}.`
        : whyNot(facts, lead, "The challenger"),
      telling && !favoured && difference.lower > -1 && `The run does show that ${own.id} is ${atWorst(main)}.`,
      own.stoppedEarly === "futility" &&
        "It was stopped early, as unlikely to qualify within this suite; without `earlyStop`, the rest of the cases would tell whether it is worse.",
      alike &&
        telling &&
        `That moves the question to cost and latency${measured ? `: ${own.id} ${measured}` : ", which this run did not measure"}.`,
      alike &&
        spansZero &&
        mayWinOnCost &&
        margin === 0 &&
        "With no margin it must be shown better: a `margin`, registered for a fresh run, is what would let the cheaper one win.",
      next,
      other && whyNot(facts, other, `Another challenger, ${named(reportOf(facts, other.entry))},`),
      alike && telling && cheapWithinNoise(facts, results.incumbent),
    ],
  };
}
