import { isChallenger } from "../../core/entry.ts";
import type { Outcome } from "../../core/run.ts";
import { countOf } from "../../stats/count.ts";
import { overInvalidLimit } from "../results/scores.ts";
import type { Choice } from "./choose.ts";
import { choose, contested, ranked } from "./choose.ts";
import type { Compared, Evidence } from "./compare.ts";
import { commonLook, compare, plannedPairs } from "./compare.ts";
import { baselineComparisons } from "./quality.ts";
import type { Standing } from "./standing.ts";
import { standingOf } from "./standing.ts";
export interface Decided extends Partial<Choice> {
  outcome: Outcome;
  standings: Standing[];
  registered: Compared[];
  baselines: Compared[];
  /** For `invalid`: the comparisons that could not be made. */
  voids: Compared[];
  /** For `invalid`: the entry that would have won, but for a rival that could not be judged. */
  unconfirmed?: Standing;
  /** For `undecided`: the challenger that comes nearest to winning, if there is any. */
  lead?: Standing;
}

/** Being good enough overall counts first, then being in the running, then breaking no limit but quality's. */
function leadOf(evidence: Evidence, standings: Standing[]): Standing | undefined {
  const obstacles = ({ status, favoured, unmet }: Standing): number => {
    if (status === "open") return favoured ? 0 : 1;
    return 2 + countOf(unmet.slice(favoured ? 0 : 1), ({ status }) => status === "ruled-out") + Number(favoured);
  };
  const fewest = Math.min(...standings.map(obstacles));
  return ranked(
    evidence,
    standings.filter((standing) => obstacles(standing) === fewest),
  )[0];
}

export function decide(evidence: Evidence): Decided {
  const { results, voided } = evidence;
  const standings = results.entries(isChallenger).map((entry) => standingOf(evidence, entry));
  const registered = plannedPairs(results.snapshot).registered.map((pair) => compare(evidence, pair, "registered"));
  const base = { standings, registered, baselines: baselineComparisons(evidence), voids: [] };
  const choice = choose(evidence, standings);
  if (choice) {
    const voids = contested(evidence, standings, choice.winner);
    return voids.length > 0
      ? { ...base, outcome: "invalid", voids, unconfirmed: choice.winner }
      : { ...base, outcome: "switch", ...choice };
  }

  const voids = standings.flatMap(({ status, unmet }) => (status === "invalid" && unmet[0]?.voids) || []);
  // With no challenger the run checks the incumbent alone, which its own invalid trials can void.
  const { incumbent } = results;
  const aloneInvalid = (): boolean =>
    voided.has(incumbent) || overInvalidLimit(results, incumbent, commonLook(evidence, incumbent).rows);
  if (standings.length === 0 ? aloneInvalid() : voids.length > 0) return { ...base, outcome: "invalid", voids };
  const stays = !results.snapshot.decision.retiring && standings.every(({ status }) => status === "ruled-out");
  return stays ? { ...base, outcome: "stay" } : { ...base, outcome: "undecided", lead: leadOf(evidence, standings) };
}
