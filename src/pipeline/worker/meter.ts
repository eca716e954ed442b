import type { Caller, LaneAccount, Ledger, Totals } from "../../store/ledger.ts";
import { addBills, billOf, lostRepliesCost, meanTrialCost, reservationFor } from "../bills.ts";

/** This many lost replies in a row are an outage, which the calls that follow are unlikely to get through. */
const OUTAGE_LOSSES = 3;

/** One runaway reply must not stop a run whose budget still covers this many usual trials. */
const USUAL_TRIALS_LEFT = 2;

/** A call, from when its money is reserved. */
export interface Reservation {
  caller: Caller;
  worstCase: number;
  micros: number;
  /** With this much of the budget left, the call may still go alone. Less than `micros` only after an overshoot. */
  least: number;
  /** The model had not answered yet, or had stopped answering. */
  inOutage: boolean;
}

/** How a call ended, as far as money goes. */
export type Charge =
  | { billed: number; failed?: boolean }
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
    const micros = reservationFor(worstCase, this.#bills[caller]);
    const least = Math.min(micros, Math.max(worstCase, Math.ceil(USUAL_TRIALS_LEFT * this.#meanTrialCost)));
    return { caller, worstCase, micros, least, inOutage };
  }

  record(reservation: Reservation, charge: Charge): void {
    if (charge === "free") return;
    if (charge === "lost" || charge === "turned-away") this.#recordLoss(reservation, charge);
    else this.#recordReply(reservation, charge);
  }

  #recordReply({ caller, worstCase, micros }: Reservation, charge: Exclude<Charge, string> | "no-usage"): void {
    this.#lostInARow.delete(caller);
    if (charge === "no-usage") this.#totals.presumed += micros;
    else this.#totals.spent += Math.ceil(charge.billed);
    const bill = charge === "no-usage" ? { dearest: micros } : billOf(charge.billed, worstCase);
    // A failure that was billed is no answer.
    if (charge === "no-usage" || !charge.failed || bill.overshoot || this.hasAnswered(caller))
      addBills(this.#bills, caller, bill);
  }

  #recordLoss({ caller, micros, inOutage }: Reservation, charge: "lost" | "turned-away"): void {
    const lostBefore = this.#lostInARow.get(caller) ?? 0;
    this.#lostInARow.set(caller, lostBefore + 1);
    if (charge === "turned-away" && (inOutage || lostBefore >= OUTAGE_LOSSES)) return;
    const dearest = this.#bills[caller]?.dearest ?? micros;
    const costOf = (lost: number): number => lostRepliesCost(lost, dearest, this.#meanTrialCost);
    const presumed = Math.min(micros, costOf(this.#lost + 1) - costOf(this.#lost));
    this.#lost++;
    this.#totals.presumed += presumed;
    if (inOutage || charge === "turned-away") this.#totals.doubtful += presumed;
  }
}
