import { incumbentOf } from "../../core/entry.ts";
import type { Report } from "../../core/report.ts";
import { list, plural, sentence } from "../../text/format.ts";
import { commonLook } from "../decision/compare.ts";
import { faultIn } from "../decision/condition.ts";
import { earlierLooksOf } from "../decision/earlier-looks.ts";
import { shortfall } from "../results/invalid-trials.ts";
import { type Facts, MOST_NAMED, otherPrompt, type Wording } from "./facts.ts";
import { stayWording } from "./stay.ts";
import { switchWording } from "./switch.ts";
import { undecidedWording } from "./undecided.ts";

function invalidWording({ evidence, decided: { voids, unconfirmed } }: Facts): Wording {
  const { results, voided, run } = evidence;
  const { incumbent } = results;
  const faults = voids.map((compared) => faultIn(evidence, compared));
  if (faults.length === 0) {
    faults.push(voided.get(incumbent) ?? shortfall(run, results, incumbent, commonLook(evidence, incumbent).rows));
  }
  const told = new Set(faults.slice(0, MOST_NAMED).flatMap(({ cause, fix }) => [sentence(cause), fix]));
  return {
    headline: "No decision: the run is invalid",
    sentences: [
      "This run gives no decision.",
      unconfirmed &&
        `The challenger ${unconfirmed.main.challenger} qualifies, but another could win once a fault is mended.`,
      ...told,
      "Until then, do not act on its figures.",
    ],
  };
}

function wordingOf(facts: Facts): Wording {
  const { outcome, winner } = facts.decided;
  if (winner) return switchWording(facts, winner);
  if (outcome === "invalid") return invalidWording(facts);
  return outcome === "stay" ? stayWording(facts) : undecidedWording(facts);
}

/** A figure that was reached with another prompt says nothing of the one in use. */
function prompts({ decided: { outcome, winner, lead }, entries }: Facts): string | false {
  const told = entries
    .filter(({ role }, entry) => role === "incumbent" || entry === (winner ?? lead)?.entry)
    .filter(otherPrompt);
  const ran = told.map((entry) => `${entry.id} ran with the prompt ${otherPrompt(entry)}`);
  return (
    outcome !== "invalid" &&
    told.length > 0 &&
    `Note that ${list(ran)}, chosen in tuning; with the first, ${told[0]?.tuning?.rates[0]?.variant}, these figures do not hold.`
  );
}

const REVISED = {
  grading:
    "Its stored replies were graded afresh, by a newer version of the grading code; no entry was called for them again.",
  prices: "Its costs were worked out afresh from stored usage, since a price has changed.",
};

/** What came before this run, or this attempt, that bears on how far to trust it. */
function history({ evidence: { results }, decided, entries, spec, earlier }: Facts): Wording["sentences"] {
  const late = entries.filter((entry) => entry.late).map(({ id }) => id);
  const repeats = Math.max(0, ...decided.standings.map(({ entry }) => earlierLooksOf(results, entry)));
  const [before, now] = [earlier?.decision, decided.winner?.main.challenger ?? null];
  const changed =
    spec.origin.kind === "regrade" && before && (before.outcome !== decided.outcome || before.entry !== now);
  return [
    changed &&
      `This regrade changed the outcome: run ${earlier?.run} gave ${before.outcome}${before.entry ? ` to ${before.entry}` : ""} on the same replies.`,
    late.length > 0 && `Note that ${list(late)} entered late, after the others' results were known.`,
    repeats > 0 &&
      `These cases have had ${plural(repeats, "earlier look")}, which the error rate counts, so a win takes more evidence.`,
    ...new Set(spec.revisions?.flat().map((what) => REVISED[what])),
  ].map((each) => each ?? undefined);
}

/** The decision, with its reasoning as one paragraph. */
export function recommendation(facts: Facts): Report["decision"] {
  const { outcome, standings } = facts.decided;
  const { sentences, ...fields } = wordingOf(facts);
  const { id } = incumbentOf(facts);
  const own = facts.setbacks
    .filter(({ entry }) => entry === id && outcome !== "invalid")
    .slice(0, MOST_NAMED)
    .map(({ message }) => message);
  const summary = [
    ...(standings.length === 0 ? [...own, ...sentences] : [...sentences, ...own]),
    facts.findings.find(({ code }) => code === "retries-stopped")?.message,
    prompts(facts),
    ...history(facts),
    facts.simulated && "These results come from simulated models.",
  ]
    .filter(Boolean)
    .join(" ");
  return { outcome, entry: null, leaning: null, casesToSettle: null, experiment: null, ...fields, summary };
}
