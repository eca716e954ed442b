import { byText } from "../../core/hash.ts";
import { costRatio, meanOf } from "../results/figures.ts";
import { invalidShare, metricOf, rate } from "../results/scores.ts";
import type { Compared, Evidence } from "./compare.ts";
import { commonLook, compare, plannedPairs, samePair } from "./compare.ts";
import type { Standing } from "./standing.ts";
import { standingOf } from "./standing.ts";
import { costPosition } from "./thresholds.ts";

/** To displace a better score, an entry must be shown to cost at most this much of the other's cost. */
const DISPLACING_COST = 0.9;
/** Where a few trials are invalid, a lead of less than this between two that qualify is a tie either way. */
const TIE = 0.01;

export interface Choice {
  winner: Standing;
  /** The highest-scoring one of those that qualify. */
  top: Standing;
  /** Each other one against `top`. A registered pair keeps its corrected interval. */
  tieBreaks: Compared[];
}

function scoreOn({ results }: Evidence, entry: number, rows: number[]): number {
  const { estimate } = rate(results, entry, rows, metricOf(results.snapshot.decision));
  // Sums in another order must still tie.
  return Number((estimate ?? 0).toFixed(9));
}

/** The highest score first, on the cases that all of them ran. Neither their order nor their ids break a tie. */
export function ranked(evidence: Evidence, standings: Standing[]): Standing[] {
  const { results } = evidence;
  const { rows } = commonLook(evidence, results.incumbent, ...standings.map(({ entry }) => entry));
  return standings
    .map((standing) => ({
      standing,
      score: scoreOn(evidence, standing.entry, rows),
      cost: meanOf(results, "uncached", standing.entry, rows) ?? Number.MAX_VALUE,
      hash: results.entry(standing.entry).hash,
    }))
    .sort((a, b) => b.score - a.score || a.cost - b.cost || byText(a.hash, b.hash))
    .map(({ standing }) => standing);
}

/** The top scorer, unless another is shown a tenth cheaper and is not shown worse. Undefined if none qualifies. */
export function choose(evidence: Evidence, standings: Standing[]): Choice | undefined {
  const { results } = evidence;
  const [top, ...others] = ranked(
    evidence,
    standings.filter(({ status }) => status === "qualifies"),
  );
  if (!top) return undefined;
  const { registered } = plannedPairs(results.snapshot);
  const against = (standing: Standing, other: Standing): Compared => {
    const pair = { challenger: standing.entry, against: other.entry };
    return compare(evidence, pair, registered.some((each) => samePair(each, pair)) ? "registered" : "tie-break");
  };
  const holdsUp = ({ verdict, difference }: Compared): boolean => verdict !== "invalid" && difference.upper >= 0;
  const isCheaper = ({ pair }: Compared): boolean => {
    const look = commonLook(evidence, pair.challenger, pair.against);
    return (
      ["below", "at"].includes(costPosition(results, pair, look, DISPLACING_COST)) &&
      costRatio(results, pair.challenger, pair.against, look.rows) !== 1
    );
  };
  let winner = top;
  const tieBreaks = others.map((standing) => {
    const toTop = against(standing, top);
    const toWinner = winner === top ? toTop : against(standing, winner);
    if (holdsUp(toTop) && holdsUp(toWinner) && isCheaper(toWinner)) winner = standing;
    return toTop;
  });
  return { winner, top, tieBreaks };
}

/** Whether the rival could win in the winner's place, were the harness's faults mended. */
function couldOvertake(evidence: Evidence, standings: Standing[], winner: Standing, rival: Standing): boolean {
  const { results } = evidence;
  if (evidence.voided.has(rival.entry)) return true;
  const direct = compare(evidence, { challenger: rival.entry, against: winner.entry }, "tie-break");
  if (rival.status === "qualifies" && direct.verdict === "invalid") return true;
  const sides = [rival.entry, winner.entry, results.incumbent];
  if (sides.every((entry) => invalidShare(results, entry, direct.rows) === 0)) return false;

  const mended = {
    ...evidence,
    results: results.assuming([rival.entry, "passed"], [winner.entry, "failed"], [results.incumbent, "failed"]),
  };
  const atBest = standingOf(mended, rival.entry);
  const lead = scoreOn(mended, rival.entry, direct.rows) - scoreOn(mended, winner.entry, direct.rows);
  // Its cost and latency may be as unknown as its score.
  if (rival.status === "invalid" && atBest.status === "open") return lead > 0;
  const wins = choose(mended, standings.with(standings.indexOf(rival), atBest))?.winner === atBest;
  return wins && (rival.status !== "qualifies" || Math.abs(lead) >= TIE);
}

/** The comparisons with the winner that faults of the harness leave open, and that could change it. */
export const contested = (evidence: Evidence, standings: Standing[], winner: Standing): Compared[] =>
  standings
    .filter(
      (rival) => rival !== winner && rival.status !== "ruled-out" && couldOvertake(evidence, standings, winner, rival),
    )
    .map(
      (rival) =>
        rival.unmet[0]?.voids ?? compare(evidence, { challenger: rival.entry, against: winner.entry }, "tie-break"),
    )
    .map((compared) =>
      compared.bracket.worst === compared.bracket.best && compared.verdict !== "invalid" ? winner.main : compared,
    );
