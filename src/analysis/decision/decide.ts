import { isChallenger } from "../../core/entry.ts";
import type { Outcome } from "../../core/run.ts";
import { meanOf } from "../results/figures.ts";
import { metricOf, overInvalidLimit, rate } from "../results/scores.ts";
import { type Compared, commonLook, compare, type Evidence, plannedPairs, samePair } from "./compare.ts";
import { baselineComparisons, type Standing, standingOf } from "./standing.ts";

export interface Decided {
  outcome: Outcome;
  standings: Standing[];
  winner?: Standing;
  /** The highest-scoring one of those that qualify. */
  top?: Standing;
  registered: Compared[];
  baselines: Compared[];
  /** Each other qualifying challenger against `top`, unless that pair was registered. */
  tieBreaks: Compared[];
}

/** The cheapest that is not shown worse than the highest-scoring, on the cases that all of them ran. */
function choose(
  evidence: Evidence,
  qualified: Standing[],
  registered: Compared[],
): Pick<Decided, "winner" | "top" | "tieBreaks"> {
  const { results } = evidence;
  const { rows } = commonLook(evidence, ...qualified.map(({ entry }) => entry));
  const metric = metricOf(results.snapshot.decision);
  const scores = new Map(qualified.map((each) => [each, rate(results, each.entry, rows, metric).estimate ?? 0]));
  const ranked = qualified.toSorted((a, b) => Number(scores.get(b)) - Number(scores.get(a)));
  const [top] = ranked;
  const tieBreaks: Compared[] = [];
  const holdsUp = (standing: Standing): boolean => {
    if (!top || standing === top) return true;
    const pair = { challenger: standing.entry, against: top.entry };
    const planned = registered.find((compared) => samePair(compared.pair, pair));
    // A registered pair keeps its corrected interval, whichever way round it was written.
    const compared = compare(evidence, pair, planned ? "registered" : "tie-break");
    if (!planned) tieBreaks.push(compared);
    return compared.verdict !== "worse" && compared.verdict !== "invalid";
  };
  const candidates = ranked.filter(holdsUp);
  const costs = new Map(candidates.map((each) => [each, meanOf(results, "uncached", each.entry, rows)]));
  const known = ![...costs.values()].includes(null);
  const [cheapest] = candidates.toSorted((a, b) => Number(costs.get(a)) - Number(costs.get(b)));
  return { winner: known ? cheapest : top, top, tieBreaks };
}

export function decide(evidence: Evidence): Decided {
  const { results, voided } = evidence;
  const standings = results.entries(isChallenger).map((entry) => standingOf(evidence, entry));
  const registered = plannedPairs(results.snapshot).registered.map((pair) => compare(evidence, pair, "registered"));
  const base = { standings, registered, baselines: baselineComparisons(evidence), tieBreaks: [] };
  const qualified = standings.filter(({ status }) => status === "qualifies");
  if (qualified.length > 0) return { ...base, outcome: "switch", ...choose(evidence, qualified, registered) };

  // With no challenger the run checks the incumbent alone, which its own invalid trials can void.
  const { incumbent } = results;
  const aloneInvalid = (): boolean =>
    voided.has(incumbent) || overInvalidLimit(results, incumbent, commonLook(evidence, incumbent).rows);
  if (standings.length === 0 ? aloneInvalid() : standings.some(({ status }) => status === "invalid")) {
    return { ...base, outcome: "invalid" };
  }
  return { ...base, outcome: standings.every(({ status }) => status === "ruled-out") ? "stay" : "undecided" };
}
