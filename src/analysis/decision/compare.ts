import { incumbentOf, isChallenger } from "../../core/entry.ts";
import type { Comparison } from "../../core/report.ts";
import {
  adjustedP,
  type Bracket,
  intervalOf,
  type PairVerdict,
  verdictOf,
  withoutWidening,
} from "../../stats/bracket.ts";
import { repeatShare } from "../../stats/looks.ts";
import type { Snapshot } from "../../suite/snapshot.ts";
import { firstCapabilityRow, rowsBetween } from "../results/case-table.ts";
import type { Results, Trial } from "../results/results.ts";
import {
  difference,
  forgiving,
  freeOfCritical,
  type Measure,
  metricOf,
  overInvalidLimit,
  type Pair,
  rate,
} from "../results/scores.ts";
import { earlierLooksOf } from "./earlier-looks.ts";

/** What is wrong, as a clause, and the sentence that says how to mend it. */
export interface Fault {
  cause: string;
  fix: string;
}

/** The results as they stand at one point of a run. */
export interface Evidence {
  /** Its id, for the commands that mend it. */
  run: string;
  results: Results;
  /** For each entry, the last look that it took part in. */
  looks: number[];
  /** Entries of which no comparison can stand. */
  voided: Map<number, Fault>;
}

export interface Look {
  index: number;
  /** Its capability cases. */
  rows: number[];
  share: number;
  interim: boolean;
}

export interface Compared extends Comparison {
  pair: Pair;
  rows: number[];
  bracket: Bracket;
  /** The error allowed below and above. */
  tails: [number, number];
}

/** The last look that all these entries took part in. */
export function commonLook({ results: { snapshot }, looks }: Evidence, ...entries: number[]): Look {
  const index = Math.min(...entries.map((entry) => looks[entry] ?? 0));
  const { rows = 0, share = 1 } = snapshot.looks[index] ?? {};
  const interim = index < snapshot.looks.length - 1;
  return { index, rows: rowsBetween(firstCapabilityRow(snapshot), rows), share, interim };
}

export const samePair = (a: Pair, b: Pair): boolean =>
  (a.challenger === b.challenger && a.against === b.against) ||
  (a.challenger === b.against && a.against === b.challenger);

/** The pairs that can yield a verdict, each once: the challengers against the incumbent, and the further ones. */
export function plannedPairs({ entries, decision }: Snapshot): { main: Pair[]; registered: Pair[] } {
  const against = entries.indexOf(incumbentOf({ entries }));
  const main = entries.flatMap((entry, challenger) => (isChallenger(entry) ? [{ challenger, against }] : []));
  const indexOf = (id: string): number => entries.findIndex((entry) => entry.id === id);
  const registered: Pair[] = [];
  for (const [first, second] of decision.comparisons) {
    const pair = { challenger: indexOf(first), against: indexOf(second) };
    if (first !== second && ![...main, ...registered].some((other) => samePair(pair, other))) registered.push(pair);
  }
  return { main, registered };
}

/** The error allowed on each side of a planned comparison, at a look with this share. */
export function plannedTail(snapshot: Snapshot, share: number): number {
  const { main, registered } = plannedPairs(snapshot);
  return (snapshot.decision.alpha * share) / (2 * Math.max(1, main.length + registered.length));
}

export function tailOf(
  snapshot: Snapshot,
  kind: Comparison["kind"],
  { share, interim }: Pick<Look, "share" | "interim">,
): number {
  if (kind === "main" || kind === "registered") return plannedTail(snapshot, share);
  if (kind === "exploratory") return 0.025;
  // The others cannot cause a switch, so they need no correction for their number, and once all cases have run they
  // are as strict as if there had been no earlier look.
  const isReadOnce = kind === "tie-break" || kind === "slice" || (!interim && kind !== "baseline");
  return (snapshot.decision.alpha * (isReadOnce ? 1 : share)) / 2;
}

/** What two readings of one comparison both support. */
function weaker(first: PairVerdict, second: PairVerdict): PairVerdict {
  if (first === second) return first;
  return [first, second].every((verdict) => ["better", "non-inferior"].includes(verdict))
    ? "non-inferior"
    : "inconclusive";
}

/**
 * The difference with the extractor's misses forgiven on both sides, where they are more than noise: where they are
 * half of the gap, or clearly commoner on one side. A stray miss is a failure like any other.
 */
function withoutMisses(results: Results, pair: Pair, rows: number[], measure: Measure, gap: number): Bracket | null {
  const hasMisses = (entry: number): boolean => results.trials(entry, rows).some((trial) => trial.missed);
  if (!hasMisses(pair.challenger) && !hasMisses(pair.against)) return null;
  const forgiven = difference(results, pair, rows, forgiving(measure));
  const misses = intervalOf(difference(results, pair, rows, (trial: Trial) => Number(trial.missed === true)));
  const shift = Math.abs((forgiven.estimate ?? gap) - gap);
  return shift >= Math.abs(gap) / 2 || misses.lower > 0 || misses.upper < 0 ? forgiven : null;
}

/** How the two pass-rate intervals lie: `better` or `worse` if they are apart. */
export function apartness(results: Results, pair: Pair, rows: number[]): "better" | "worse" | "overlapping" {
  const [own, other] = [rate(results, pair.challenger, rows), rate(results, pair.against, rows)];
  if (own.lower > other.upper) return "better";
  return own.upper < other.lower ? "worse" : "overlapping";
}

/** Whether either side is over the limit on invalid trials. */
export const lacksTrials = (results: Results, { pair, rows }: Pick<Compared, "pair" | "rows">): boolean =>
  overInvalidLimit(results, pair.challenger, rows) || overInvalidLimit(results, pair.against, rows);

export interface Slice {
  name: string;
  rows: number[];
}

/**
 * A paired comparison at the last look that both entries took part in. `slice.rows` must lie within that look. The
 * error is divided by `family`.
 */
export function compare(evidence: Evidence, pair: Pair, kind: Comparison["kind"], slice?: Slice, family = 1): Compared {
  const { results, voided } = evidence;
  const { decision } = results.snapshot;
  const look = commonLook(evidence, pair.challenger, pair.against);
  const rows = slice?.rows ?? look.rows;
  const tail = tailOf(results.snapshot, kind, look) / family;
  // Only the lower bound can cause a switch. A wider upper one would let reruns wear a loss away.
  const lowerTail = kind === "main" ? tail * repeatShare(earlierLooksOf(results, pair.challenger)) : tail;
  // The margin is a tolerance on the metric, not on critical errors.
  const [measure, margin] = kind === "critical" ? [freeOfCritical, 0] : [metricOf(decision), decision.margin];
  const measured = difference(results, pair, rows, measure);
  // A slice can only hold a switch back, so there more caution would be less safe.
  const bracket = kind === "slice" ? withoutWidening(measured) : measured;
  const compared: Compared = {
    challenger: results.entry(pair.challenger).id,
    against: results.entry(pair.against).id,
    slice: slice?.name ?? null,
    kind,
    cases: rows.length,
    difference: intervalOf(bracket, lowerTail, tail),
    confidence: 1 - (lowerTail + tail),
    verdict: null,
    heldBack: null,
    pValue: null,
    pair,
    rows,
    bracket,
    tails: [lowerTail, tail],
  };
  if (kind === "exploratory") return compared;
  if (voided.has(pair.challenger) || voided.has(pair.against)) return { ...compared, verdict: "invalid" };

  const plain = verdictOf(compared.difference, margin);
  const forgiven = withoutMisses(results, pair, rows, measure, bracket.estimate ?? 0);
  // The bounds allow for any result of the invalid trials, so what they show stands however many there are.
  if (plain === "inconclusive" && lacksTrials(results, compared)) return { ...compared, verdict: "invalid" };
  let verdict = forgiven ? weaker(plain, verdictOf(intervalOf(forgiven, lowerTail, tail), margin)) : plain;
  let heldBack: Comparison["heldBack"] = verdict === plain ? null : "extractor-misses";
  const needsGap = decision.test === "overlap" && (kind === "main" || kind === "registered");
  if (needsGap && (verdict === "better" || verdict === "worse") && apartness(results, pair, rows) !== verdict) {
    verdict = verdict === "better" && margin > 0 ? "non-inferior" : "inconclusive";
    heldBack = "overlap";
  }
  return { ...compared, verdict, heldBack, pValue: adjustedP(bracket, margin, decision.alpha, lowerTail) };
}
