import type { Caller, LaneAccount, Ledger, Totals } from "../../store/ledger.ts";
import { addBills, billOf, lostRepliesCost, meanTrialCost, reservationFor } from "../bills.ts";

/** This many lost replies in a row are an outage, which the calls that follow are unlikely to get through. */
const OUTAGE_LOSSES = 3;

/** A call, from when its money is reserved. */
export interface Reservation {
  caller: Caller;
  worstCase: number;
  micros: number;
  /** The model had not answered yet, or had stopped answering. */
  inOutage: boolean;
}

/** How a call ended, as far as money goes. */
export type Charge =
  | { billed: number }
  /** `no-usage` is a reply, or part of one, that may have been as dear as any. `turned-away` is a gateway's quick error. */
  | "no-usage"
  | "lost"
  | "turned-away"
  | "free";

/** What one worker's calls have been billed, and what is presumed of those whose bill it never saw. */
export class Meter {
  readonly #totals: Required<Totals> = { spent: 0, presumed: 0, doubtful: 0 };
  readonly #bills: Ledger["bills"] = {};
  readonly #lostInARow = new Map<Caller, number>();
  #lost = 0;
  #meanTrialCost = Infinity;

  constructor(private readonly entry: number) {}

  get totals(): Totals {
    const { spent, presumed, doubtful } = this.#totals;
    return { spent, presumed: presumed || undefined, doubtful: doubtful || undefined };
  }

  /** Against the budget. */
  get counted(): number {
    return this.#totals.spent + this.#totals.presumed;
  }

  /** In this run, on any lane. */
  hasAnswered(caller: Caller): boolean {
    return caller in this.#bills;
  }

  startFrom({ spent, presumed = 0, doubtful = 0 }: LaneAccount): void {
    Object.assign(this.#totals, { spent, presumed, doubtful });
  }

  /** Tells the ledger what this worker has seen of each model's bills. */
  share(ledger: Ledger): void {
    for (const [caller, bills] of Object.entries(this.#bills)) addBills(ledger.bills, caller, bills);
  }

  learn(ledger: Ledger): void {
    for (const [caller, bills] of Object.entries(ledger.bills)) addBills(this.#bills, caller, bills);
    this.#meanTrialCost = meanTrialCost(ledger, this.entry);
  }

  reservationFor(caller: Caller, worstCase: number): Reservation {
    const inOutage = !this.hasAnswered(caller) || (this.#lostInARow.get(caller) ?? 0) >= OUTAGE_LOSSES;
    return { caller, worstCase, micros: reservationFor(worstCase, this.#bills[caller]), inOutage };
  }

  record(reservation: Reservation, charge: Charge): void {
    if (charge === "free") return;
    if (charge === "lost" || charge === "turned-away") this.#recordLoss(reservation, charge);
    else this.#recordReply(reservation, charge);
  }

  #recordReply({ caller, worstCase, micros }: Reservation, charge: { billed: number } | "no-usage"): void {
    this.#lostInARow.delete(caller);
    if (charge === "no-usage") this.#totals.presumed += micros;
    else this.#totals.spent += Math.ceil(charge.billed);
    addBills(this.#bills, caller, charge === "no-usage" ? { dearest: micros } : billOf(charge.billed, worstCase));
  }

  #recordLoss({ caller, micros, inOutage }: Reservation, charge: "lost" | "turned-away"): void {
    this.#lostInARow.set(caller, (this.#lostInARow.get(caller) ?? 0) + 1);
    if (inOutage && charge === "turned-away") return;
    const dearest = this.#bills[caller]?.dearest ?? micros;
    const costOf = (lost: number): number => lostRepliesCost(lost, dearest, this.#meanTrialCost);
    const presumed = Math.min(micros, costOf(this.#lost + 1) - costOf(this.#lost));
    this.#lost++;
    this.#totals.presumed += presumed;
    if (inOutage) this.#totals.doubtful += presumed;
  }
}
