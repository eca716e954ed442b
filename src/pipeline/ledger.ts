import type { Halt } from "../core/run.ts";
import type { Spending } from "../core/spending.ts";
import { MICROS_PER_USD } from "../core/trial.ts";
import { sum } from "../stats/sum.ts";
import { collections } from "../store/keys.ts";
import type { LaneAccount } from "../store/ledger.ts";
import { Ledger } from "../store/ledger.ts";
import type { Store } from "../store/store.ts";
import type { Attempt } from "./state.ts";

/** The run has been resumed since this step's attempt began. */
export class SupersededError extends Error {
  override name = "SupersededError";

  constructor({ run, attempt }: Attempt) {
    super(`Attempt ${attempt} at run ${run} has been replaced by a later one.`);
  }
}

const EMPTY: Ledger = {
  version: 1,
  attempt: 0,
  cap: 0,
  halt: null,
  uncounted: 0,
  lanes: {},
  openBatches: {},
  spentOnBatches: 0,
  presumedOnBatches: 0,
  bills: {},
  waits: {},
};

export const readLedger = async (store: Store, run: string): Promise<Ledger> =>
  (await store.records.get(collections.ledger(run), "ledger", Ledger)) ?? EMPTY;

function beginAttempt(ledger: Ledger, attempt: number): void {
  for (const account of ledger.halt?.reason === "budget" ? Object.values(ledger.lanes) : []) {
    if (account.doubtful)
      Object.assign(account, { presumed: Number(account.presumed) - account.doubtful, doubtful: 0 });
  }
  Object.assign(ledger, { attempt, halt: null, waits: {} });
}

/** `edit` changes the ledger in place. A later attempt's first write clears the earlier one's halt. */
export const editLedger = (store: Store, { run, attempt }: Attempt, edit: (ledger: Ledger) => void): Promise<Ledger> =>
  store.records.update(collections.ledger(run), "ledger", Ledger, (stored = EMPTY) => {
    const ledger = structuredClone(stored);
    if (ledger.attempt < attempt) beginAttempt(ledger, attempt);
    edit(ledger);
    return ledger;
  });

/** The ledger as this attempt's steps must see it. */
export async function currentLedger(store: Store, attempt: Attempt): Promise<Ledger> {
  const ledger = await readLedger(store, attempt.run);
  if (ledger.attempt > attempt.attempt) throw new SupersededError(attempt);
  return ledger;
}

/** Tells every worker to store its replies in flight and stop. The first reason given stands. */
export const haltRun = (store: Store, attempt: Attempt, halt: Halt): Promise<Ledger> =>
  editLedger(store, attempt, (ledger) => {
    if (!isOver(ledger, attempt)) ledger.halt = halt;
  });

export const sumOverLanes = (ledger: Ledger, amount: (account: LaneAccount) => number): number =>
  sum(Object.values(ledger.lanes).map(amount));

export const verdictsCounted = (ledger: Ledger): number => ledger.uncounted + sumOverLanes(ledger, ({ done }) => done);

export const billedOf = (ledger: Ledger): number => ledger.spentOnBatches + sumOverLanes(ledger, ({ spent }) => spent);
const presumedOf = (ledger: Ledger): number =>
  ledger.presumedOnBatches + sumOverLanes(ledger, ({ presumed = 0 }) => presumed);
/** All that counts against the budget. */
export const spentOf = (ledger: Ledger): number => billedOf(ledger) + presumedOf(ledger);

export const spendingOf = (ledger: Ledger): Spending => ({
  budgetUsd: ledger.cap / MICROS_PER_USD,
  billedUsd: billedOf(ledger) / MICROS_PER_USD,
  presumedUsd: presumedOf(ledger) / MICROS_PER_USD,
  doubtfulUsd: sumOverLanes(ledger, ({ doubtful = 0 }) => doubtful) / MICROS_PER_USD,
  overshoots: Object.entries(ledger.bills).flatMap(([caller, { dearest, overshoot }]) =>
    overshoot ? { caller, dearestUsd: dearest / MICROS_PER_USD, times: overshoot } : [],
  ),
});

const heldByWorkers = (ledger: Ledger): number => sumOverLanes(ledger, ({ held }) => held);
const heldForBatches = (ledger: Ledger): number => sum(Object.values(ledger.openBatches));

/** What nobody has spent or reserved. */
export const unreserved = (ledger: Ledger): number =>
  ledger.cap - spentOf(ledger) - heldByWorkers(ledger) - heldForBatches(ledger);

/** What would be free once the calls in flight had cost nothing, without waiting for any batch. */
export const freeSoon = (ledger: Ledger): number => unreserved(ledger) + heldByWorkers(ledger);

/** The run is halted, or a later attempt has taken over. */
export const isOver = (ledger: Ledger, { attempt }: Attempt): boolean =>
  ledger.halt !== null || ledger.attempt !== attempt;

const BUDGET_REACHED: Halt = {
  reason: "budget",
  message: "What is left of the budget does not cover the worst-case cost of the next call.",
};

/** Halts the run if the next call would not fit even were every reservation given back. */
export function haltIfUnaffordable(ledger: Ledger, attempt: Attempt, micros: number): void {
  if (micros > 0 && micros > ledger.cap - spentOf(ledger) && !isOver(ledger, attempt)) ledger.halt = BUDGET_REACHED;
}
