import type { Report } from "../../core/report.ts";
import { kindOf } from "../../entries/entry.ts";
import { differenceOf, intervalOf, rateOf } from "../../stats/bracket.ts";
import type { FrozenEntry, Snapshot } from "../../suite/snapshot.ts";
import { rowsBetween } from "../results/case-table.ts";
import { hasRun, type Results } from "../results/results.ts";
import { metricOf, overInvalidLimit, scoresOf } from "../results/scores.ts";

/** Sums in a different order must still tie. */
const TIE = 1e-9;

/** How one entry did with each prompt variant on the tuning cases. */
export interface Tuning {
  scores: (number | null)[];
  /** Undefined if so many trials were invalid that the best variant cannot be told. */
  chosen: number | undefined;
  /** Had its invalid trials been graded, another variant might have been chosen. */
  doubtful: boolean;
}

/** The variants change nothing for an entry with recorded outputs or its own prompt. */
export const isTuned = ({ rows }: Snapshot, entry: FrozenEntry): boolean =>
  rows.tuning > 0 && kindOf(entry).prompted && !entry.prompt;

export function tuningOf(results: Results, entry: number): Tuning | undefined {
  const { snapshot, cases } = results;
  if (!isTuned(snapshot, results.entry(entry))) return undefined;
  const tuningRows = rowsBetween(0, snapshot.rows.tuning);
  const variants = (snapshot.variants ?? []).map((_, variant) => {
    const rows = tuningRows.filter((row) => cases.at(row).variant === variant);
    const byCase = scoresOf(results, entry, rows, metricOf(snapshot.decision));
    const { estimate, worst, best } = rateOf(byCase);
    return {
      rows,
      byCase,
      estimate,
      worst: worst.mean,
      best: best.mean,
      invalid: overInvalidLimit(results, entry, rows),
    };
  });
  const scores = variants.map(({ estimate }) => estimate);
  // The first variant is what production runs. Noise that handed the incumbent another would flatter every challenger.
  const tail = snapshot.decision.alpha / (2 * (variants.length - 1));
  const isEligible = ({ rows, byCase }: (typeof variants)[number], variant: number): boolean => {
    if (entry !== results.incumbent || variant === 0 || !variants[0]) return true;
    return intervalOf(differenceOf(byCase, variants[0].byCase, cases.clustersOf(rows)), tail).lower > 0;
  };
  const eligible = variants.map((each, variant) => (isEligible(each, variant) ? (each.estimate ?? -1) : -2));
  const leader = eligible.findIndex((score) => score >= Math.max(...eligible) - TIE);
  const floor = variants[leader]?.worst ?? 0;
  const doubtful =
    variants.some(({ worst, best }) => worst < best) &&
    variants.some(({ best }, variant) => variant !== leader && best > floor + TIE);
  const isOpen = doubtful && variants.some(({ invalid }) => invalid);

  // Once cases have run with a variant, a retried or regraded tuning trial cannot change it.
  const laterRows = rowsBetween(snapshot.rows.tuning, snapshot.looks[0]?.rows ?? 0);
  const used = results.entry(entry).replay?.variant ?? results.trials(entry, laterRows).find(hasRun)?.variant;
  return { scores, chosen: used ?? (isOpen ? undefined : leader), doubtful };
}

/** The gap to the incumbent on the tuning cases, when both have the first variant and when each has its own. */
export function promptEffect(challenger: string, own: Tuning, incumbent: Tuning): Report["promptEffect"][number] {
  const gapWith = (ownVariant = -1, otherVariant = -1): number | null => {
    const [score = null, other = null] = [own.scores[ownVariant], incumbent.scores[otherVariant]];
    return score === null || other === null ? null : score - other;
  };
  return { challenger, sharedPromptGap: gapWith(0, 0), bestPromptGap: gapWith(own.chosen, incumbent.chosen) };
}
