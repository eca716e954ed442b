import type { Bills, Caller, Ledger } from "../store/ledger.ts";
import { sumOverLanes } from "./ledger.ts";

/** A server that has once billed past the worst case may bill further past it. */
const OVERSHOOT_HEADROOM = 2;
/** Calls in flight are the longer ones, but not all of them are as long as one runaway reply. */
const MOST_TIMES_THE_MEAN = 3;

type AllBills = Ledger["bills"];

/** Taking the greater of each figure makes a repeated write harmless. */
export function addBills(all: AllBills, caller: Caller | string, { dearest, overshoot }: Bills): void {
  const known = all[caller];
  all[caller] = {
    dearest: Math.max(dearest, known?.dearest ?? 0),
    overshoot: Math.max(overshoot ?? 0, known?.overshoot ?? 0) || undefined,
  };
}

export const billOf = (billed: number, worstCase: number): Bills => ({
  dearest: Math.ceil(billed),
  overshoot: billed > worstCase && worstCase > 0 ? billed / worstCase : undefined,
});

export const reservationFor = (worstCase: number, bills: Bills | undefined): number =>
  bills?.overshoot ? Math.ceil(worstCase * bills.overshoot * OVERSHOOT_HEADROOM) : worstCase;

/** What an entry's trials have been billed on average. Infinity while that is unknown. */
export function meanTrialCost(ledger: Ledger, entry: number): number {
  const total = (field: "spent" | "done"): number =>
    sumOverLanes(ledger, (account) => (account.entry === entry ? account[field] : 0));
  return total("spent") / total("done") || Infinity;
}

/** Lost replies count as the dearest so far. After the first, a rare dear one stands for no more than a few usual ones. */
export const lostRepliesCost = (count: number, dearest: number, mean: number): number =>
  count === 0 ? 0 : dearest + (count - 1) * Math.min(dearest, Math.ceil(MOST_TIMES_THE_MEAN * mean));
