/** A run's money, as its ledger has it. */
export interface Spending {
  /** The present cap, which a resume may have changed. 0 if there is none. */
  budgetUsd: number;
  billedUsd: number;
  /** Counted against the budget as well, for replies that were lost or that stated no usage. */
  presumedUsd: number;
  /** The part of that which a resume writes off, if the budget has stopped the run. */
  doubtfulUsd: number;
  /** Models that were billed more than a call's worst case. `caller` is an entry's index, or `judge`. */
  overshoots: { caller: string; dearestUsd: number; times: number }[];
}
