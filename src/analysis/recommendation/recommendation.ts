import type { Report } from "../../core/report.ts";
import { list, sentence } from "../../text/format.ts";
import { commonLook } from "../decision/compare.ts";
import { faultIn } from "../decision/standing.ts";
import { shortfall } from "../results/invalid-trials.ts";
import { bestFirst, type Facts, MOST_NAMED, type Wording } from "./facts.ts";
import { stayWording } from "./stay.ts";
import { switchWording } from "./switch.ts";
import { undecidedWording } from "./undecided.ts";

function invalidWording({ evidence, decided }: Facts): Wording {
  const { results, voided, run } = evidence;
  const { incumbent } = results;
  const faults = decided.standings
    .filter(({ status }) => status === "invalid")
    .flatMap(({ main, guards }) => [main, ...guards].find(({ verdict }) => verdict === "invalid") ?? [])
    .map((compared) => faultIn(evidence, compared));
  if (faults.length === 0) {
    faults.push(voided.get(incumbent) ?? shortfall(run, results, incumbent, commonLook(evidence, incumbent).rows));
  }
  const told = new Set(faults.slice(0, MOST_NAMED).flatMap(({ cause, fix }) => [sentence(cause), fix]));
  return {
    headline: "No decision: the run is invalid",
    sentences: ["This run gives no decision.", ...told, "Until then, do not act on its figures."],
  };
}

function wordingOf(facts: Facts): Wording {
  const { outcome, winner, standings } = facts.decided;
  if (winner) return switchWording(facts, winner);
  if (outcome === "invalid") return invalidWording(facts);
  const lead = bestFirst(standings).find(({ status }) => status === "open");
  return lead ? undecidedWording(facts, lead) : stayWording(facts);
}

/** The decision, with its reasoning as one paragraph. */
export function recommendation(facts: Facts): Report["decision"] {
  const { sentences, ...fields } = wordingOf(facts);
  const late = facts.entries.filter((entry) => entry.late).map(({ id }) => id);
  const summary = [
    ...sentences,
    late.length > 0 && `Note that ${list(late)} entered late, after the others' results were known.`,
    facts.simulated && "These results come from simulated models.",
  ]
    .filter(Boolean)
    .join(" ");
  return { outcome: facts.decided.outcome, entry: null, casesToSettle: null, experiment: null, ...fields, summary };
}
