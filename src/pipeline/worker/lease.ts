import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setImmediate } from "node:timers/promises";
import type { Halt } from "../../core/run.ts";
import { sum } from "../../stats/sum.ts";
import type { LaneAccount, Ledger } from "../../store/ledger.ts";
import type { Store } from "../../store/store.ts";
import {
  editLedger,
  forfeitLeases,
  freeSoon,
  haltIfUnaffordable,
  haltRun,
  isOver,
  sumOverLanes,
  unreserved,
} from "../ledger.ts";
import type { Attempt, Lane } from "../state.ts";

const LEASE_MS = 30_000;
/** No call starts on a lease this close to its end, since clocks differ. */
const LEASE_MARGIN_MS = 10_000;

/**
 * More than the calls need, so that few of them wait for a write: a quarter more, and twice what was spent since the
 * last one. A crash forfeits it.
 */
const withHeadroom = (needed: number, spentLately: number): number => Math.ceil(1.25 * needed + 2 * spentLately);

/** The ledger takes about ten heartbeats a second, however many lanes there are. */
export const heartbeatMs = (workers: number): number => Math.min(10_000, Math.max(1000, 100 * workers));

interface Request {
  micros: number;
  answer(granted: boolean): void;
}

/**
 * One worker's hold on a lane, and its part of the budget. What the lane may have been billed never exceeds `spent + held` in
 * the stored ledger, and those never sum to more than the cap: money is held there before a call starts.
 */
export class Lease {
  readonly #owner = randomUUID();
  readonly #key: string;
  readonly #stop = new AbortController();
  #spent = 0;
  /** `#spent` at the last write. */
  #written = 0;
  #inFlight = 0;
  /** At most `spent + held` as stored. */
  #limit = 0;
  #done = 0;
  #until = 0;
  #waiting: Request[] = [];
  #heartbeat: NodeJS.Timeout | undefined;
  #beating: Promise<void> | undefined;
  #failure: unknown;
  /** The run is halted, or a later attempt has taken over. */
  runIsOver = false;
  /** The round has ended because batches hold the money that the next call needs. */
  awaitsBatches = false;

  constructor(
    private readonly store: Store,
    private readonly attempt: Attempt,
    private readonly lane: Lane,
  ) {
    this.#key = `${lane.entry}-${lane.seed}-${lane.part}`;
    setMaxListeners(0, this.#stop.signal);
  }

  /** Aborts when no further call may start in this round. */
  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  /** False if the run is over, another worker has the lane, or the entry has no slots to spare. */
  async acquire(concurrency: number): Promise<boolean> {
    const { entry, slots } = this.lane;
    const ledger = await editLedger(this.store, this.attempt, (ledger) => {
      forfeitLeases(ledger, Date.now());
      const account = (ledger.lanes[this.#key] ??= { entry, spent: 0, held: 0, done: 0, lease: null });
      const taken = sumOverLanes(ledger, (other) => (other.entry === entry ? (other.lease?.slots ?? 0) : 0));
      if (!isOver(ledger, this.attempt) && !account.lease && taken + slots <= concurrency) this.#renew(account);
    });
    const account = this.#read(ledger);
    if (!account) return false;
    this.#spent = this.#written = this.#limit = account.spent;
    this.#done = account.done;
    return true;
  }

  /** Waits until the money is held. False if the round ends first. */
  async reserve(micros: number): Promise<boolean> {
    if (this.signal.aborted) return false;
    if (this.#waiting.length === 0 && this.#take(micros)) return true;
    return new Promise((answer) => {
      this.#waiting.push({ micros, answer });
      this.#beat();
    });
  }

  spend(reserved: number, billed: number): void {
    this.#inFlight -= reserved;
    this.#spent += Math.ceil(billed);
    this.#serve();
  }

  countVerdict(): void {
    this.#done++;
  }

  endRound(): void {
    this.#stop.abort();
    for (const { answer } of this.#waiting.splice(0)) answer(false);
  }

  async haltRun(halt: Halt): Promise<void> {
    this.runIsOver = true;
    this.endRound();
    await haltRun(this.store, this.attempt, halt);
  }

  /** Call it once no call is in flight. Throws if a heartbeat failed. */
  async release(): Promise<void> {
    this.endRound();
    await this.#beating;
    clearTimeout(this.#heartbeat);
    const ledger = await editLedger(this.store, this.attempt, (ledger) => {
      const account = this.#accountIn(ledger);
      if (account) Object.assign(account, { spent: this.#spent, held: 0, done: this.#done, lease: null });
    });
    this.#read(ledger);
    if (this.#failure) throw this.#failure;
  }

  #accountIn(ledger: Ledger): LaneAccount | undefined {
    const account = ledger.lanes[this.#key];
    return account?.lease?.owner === this.#owner ? account : undefined;
  }

  #renew(account: LaneAccount): void {
    account.lease = { owner: this.#owner, until: Date.now() + LEASE_MS, slots: this.lane.slots };
  }

  /** Acts on the ledger as stored. Returns this lane's account, if the lease is still ours. */
  #read(ledger: Ledger): LaneAccount | undefined {
    const account = this.#accountIn(ledger);
    this.runIsOver ||= isOver(ledger, this.attempt);
    this.#until = account?.lease?.until ?? 0;
    if (this.runIsOver || !account) this.endRound();
    const workers = sumOverLanes(ledger, ({ lease }) => (lease ? 1 : 0));
    clearTimeout(this.#heartbeat);
    if (account) this.#heartbeat = setTimeout(() => this.#beat(), heartbeatMs(workers));
    return account;
  }

  #take(micros: number): boolean {
    const fits = this.#spent + this.#inFlight + micros <= this.#limit && Date.now() < this.#until - LEASE_MARGIN_MS;
    if (fits) this.#inFlight += micros;
    return fits;
  }

  #serve(): void {
    while (this.#waiting[0] && this.#take(this.#waiting[0].micros)) this.#waiting.shift()?.answer(true);
  }

  #beat(): void {
    // Calls that start together ask in one write.
    this.#beating ??= setImmediate()
      .then(() => this.#write())
      .then(
        (askAgain) => {
          this.#beating = undefined;
          if (askAgain) this.#beat();
        },
        (error: unknown) => {
          this.#failure = error;
          this.endRound();
        },
      );
  }

  /** Renews the lease, and holds what the calls in flight and waiting need. True if more came to wait meanwhile. */
  async #write(): Promise<boolean> {
    const [spent, inFlight, next] = [this.#spent, this.#inFlight, this.#waiting[0]?.micros ?? 0];
    const wanted = withHeadroom(inFlight + sum(this.#waiting.map(({ micros }) => micros)), spent - this.#written);
    this.#written = spent;
    // Calls go on starting during the write, so whatever it may give back is given up here first.
    this.#limit = Math.min(this.#limit, spent + (next ? inFlight : wanted));
    const kept = Math.max(inFlight, this.#limit - spent);
    const ledger = await editLedger(this.store, this.attempt, (ledger) => {
      const account = this.#accountIn(ledger);
      if (!account) return;
      this.#renew(Object.assign(account, { spent, held: 0, done: this.#done }));
      forfeitLeases(ledger, Date.now());
      const room = unreserved(ledger);
      haltIfUnaffordable(ledger, this.attempt, next);
      // Less than the next call needs would only starve another lane.
      account.held = Math.max(kept, room >= inFlight + next ? Math.min(wanted, room) : 0);
    });
    const held = this.#read(ledger)?.held ?? 0;
    this.#limit = spent + held;
    this.#serve();
    if (next > 0 && next > freeSoon(ledger) && !this.runIsOver) {
      this.awaitsBatches = true;
      this.endRound();
    }
    return this.#waiting.length > 0 && held >= wanted;
  }
}
