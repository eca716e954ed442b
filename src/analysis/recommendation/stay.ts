import { incumbentOf } from "../../core/entry.ts";
import type { EntryReport } from "../../core/report.ts";
import { percent, percentRange, plural, setPercent } from "../../text/format.ts";
import {
  bestFirst,
  bothRates,
  type Facts,
  MOST_NAMED,
  named,
  RERUN,
  remainingFailures,
  reportOf,
  type Wording,
  whyNot,
  withPrompt,
} from "./facts.ts";
import { gateWording } from "./gate.ts";

/** For a run with no challenger. */
function alone(incumbent: EntryReport, least: number | undefined): Wording["sentences"] {
  const { cases, passRate } = incumbent;
  if (cases === 0) return [gateWording(incumbent, "It")];
  return [
    `On ${plural(cases, "case")}, it passed ${percent(passRate.estimate)} (95% interval ${percentRange(passRate)}).`,
    least !== undefined &&
      passRate.lower < least &&
      passRate.upper >= least &&
      `That does not show the required ${setPercent(least)}.`,
    remainingFailures(incumbent),
    gateWording(incumbent, "It"),
  ];
}

export function stayWording(facts: Facts): Wording {
  const incumbent = incumbentOf(facts);
  const headline = `Stay with ${withPrompt(incumbent)}`;
  const [best, ...others] = bestFirst(facts.decided.standings);
  if (!best) {
    const { minPassRate } = facts.evidence.results.snapshot.decision;
    const [setback] = facts.setbacks;
    const worse =
      setback &&
      `${named(incumbent)} ${setback.since ? `is worse than in run ${setback.since}` : "is below the required pass rate"}`;
    return {
      headline: worse ? `No challenger, and ${worse}` : headline,
      sentences: [worse ? false : `${headline}: no challenger was entered.`, ...alone(incumbent, minPassRate), RERUN],
    };
  }
  const own = named(reportOf(facts, best.entry));
  const sentences = [
    `${headline}.`,
    bothRates(facts, best, others.length > 0 ? `the best challenger, ${own},` : own),
    whyNot(facts, best, others.length > 0 ? "That challenger" : "The challenger"),
    ...others.slice(0, MOST_NAMED - 1).map(({ entry, reason }) => `So is ${named(reportOf(facts, entry))}: ${reason}.`),
    others.length >= MOST_NAMED && "So are the others.",
    incumbent.regression?.gate?.passed === false && gateWording(incumbent, "The incumbent itself"),
    RERUN,
  ];
  return { headline, sentences };
}
