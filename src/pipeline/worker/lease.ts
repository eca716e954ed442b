import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setImmediate } from "node:timers/promises";
import type { Halt } from "../../core/run.ts";
import type { Transcript } from "../../core/trial.ts";
import type { Wait } from "../../core/wait.ts";
import { sum } from "../../stats/sum.ts";
import type { Caller, LaneAccount, Ledger } from "../../store/ledger.ts";
import type { Store } from "../../store/store.ts";
import { CHUNK_ROWS, chunkOf } from "../../suite/snapshot.ts";
import { accountKey, endLapsedLeases, lapsedIn } from "../lapsed-leases.ts";
import {
  editLedger,
  freeSoon,
  haltIfUnaffordable,
  haltRun,
  isOver,
  spentOf,
  sumOverLanes,
  unreserved,
} from "../ledger.ts";
import type { Attempt, Lane } from "../state.ts";
import { type Charge, Meter, type Reservation } from "./meter.ts";

export const LEASE_MS = 30_000;
/** No call starts on a lease this close to its end, since clocks differ. */
const LEASE_MARGIN_MS = 10_000;

/**
 * More than the calls need, so that few of them wait for a write: a quarter more, and twice what was spent since the
 * last one.
 */
const withHeadroom = (needed: number, spentLately: number): number => Math.ceil(1.25 * needed + 2 * spentLately);

/** The ledger takes about ten heartbeats a second, however many lanes there are. */
export const heartbeatMs = (workers: number): number => Math.min(10_000, Math.max(1000, 100 * workers));

interface Request {
  caller: Caller;
  worstCase: number;
  answer(reservation?: Reservation): void;
}

/**
 * One worker's hold on a lane, and its part of the budget. Money is held in the ledger before a call starts, and the
 * lanes never hold more than is left of the cap.
 */
export class Lease {
  readonly #owner = randomUUID().slice(0, 13);
  readonly #key: string;
  readonly #stop = new AbortController();
  readonly meter: Meter;
  /** Of the trials under way, in order. */
  readonly openRows = new Set<number>();
  #rows: [from: number, to: number];
  readonly #waits: Ledger["waits"] = {};
  /** What the meter had counted at the last write. */
  #written = 0;
  #inFlight = 0;
  /** At most what the stored account has counted and holds. */
  #limit = 0;
  /** This lane holds all that is left of the budget. */
  #holdsAll = false;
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
  /** The lane could not be had because another worker's lease on it has not run out. */
  awaitsEarlierWorker = false;

  constructor(
    private readonly store: Store,
    private readonly attempt: Attempt,
    private readonly lane: Lane,
  ) {
    this.#key = accountKey(lane);
    this.meter = new Meter(lane.entry);
    this.#rows = [lane.from, Math.min(lane.to, (chunkOf(lane.from) + 1) * CHUNK_ROWS)];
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
      if (lapsedIn(ledger, Date.now()).length > 0) return;
      const account = (ledger.lanes[this.#key] ??= { entry, spent: 0, held: 0, done: 0, lease: null });
      const taken = sumOverLanes(ledger, (other) => (other.entry === entry ? (other.lease?.slots ?? 0) : 0));
      if (isOver(ledger, this.attempt) || account.lease || taken + slots > concurrency) return;
      this.#renew(account);
      delete account.lapsed;
      delete ledger.waits[entry];
    });
    if (!this.#accountIn(ledger) && (await this.#endLapsed(ledger))) return this.acquire(concurrency);
    const account = this.#read(ledger);
    this.awaitsEarlierWorker = !account && Boolean(ledger.lanes[this.#key]?.lease);
    if (!account) return false;
    this.meter.startFrom(account);
    this.#written = this.#limit = this.meter.counted;
    this.#done = account.done;
    return true;
  }

  /** Call it before the first trial of a chunk, so that a crash's last replies are looked for there too. */
  async extendTo(chunk: number): Promise<void> {
    const to = Math.min(this.lane.to, (chunk + 1) * CHUNK_ROWS);
    if (to <= this.#rows[1]) return;
    // Chunks that were passed over need no search.
    this.#rows = [this.#firstOpenRow ?? chunk * CHUNK_ROWS, to];
    await editLedger(this.store, this.attempt, (ledger) => {
      const account = this.#accountIn(ledger);
      if (account?.lease) account.lease.rows = [account.held > 0 ? (account.lease.rows?.[0] ?? 0) : this.#rows[0], to];
    });
  }

  /** Waits until the money is held. Undefined if the round ends first. */
  async reserve(caller: Caller, worstCase: number): Promise<Reservation | undefined> {
    if (this.signal.aborted) return undefined;
    return (
      (this.#waiting.length === 0 && this.#take({ caller, worstCase })) ||
      new Promise((answer) => {
        this.#waiting.push({ caller, worstCase, answer });
        this.#beat();
      })
    );
  }

  /** Ends a reservation. Returns the lane's totals, to be stored with the reply. */
  spend(reservation: Reservation, charge: Charge): Transcript["totals"] {
    this.#inFlight -= reservation.micros;
    this.meter.record(reservation, charge);
    // The other lanes must learn of it before they start more calls.
    if (typeof charge === "object" && charge.billed > reservation.micros) this.#beat();
    this.#serve();
    const { spent, presumed } = this.meter.totals;
    return { lease: this.#owner, spent, presumed };
  }

  /** For those who watch the run. The next heartbeat tells them. */
  noteWait(caller: Caller, wait: Wait): void {
    this.#waits[caller] = wait;
  }

  countVerdict(): void {
    this.#done++;
  }

  endRound(): void {
    this.#stop.abort();
    for (const { answer } of this.#waiting.splice(0)) answer();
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
      const account = ledger.lanes[this.#key];
      if (account && (account.lease?.owner ?? account.lapsed) === this.#owner) {
        Object.assign(account, this.meter.totals, { held: 0, done: this.#done, lease: null, lapsed: undefined });
      }
      this.meter.share(ledger);
    });
    this.#read(ledger);
    if (this.#failure) throw this.#failure;
  }

  #accountIn(ledger: Ledger): LaneAccount | undefined {
    const account = ledger.lanes[this.#key];
    return account?.lease?.owner === this.#owner ? account : undefined;
  }

  #renew(account: LaneAccount, from = this.#rows[0]): void {
    const rows: [number, number] = [from, this.#rows[1]];
    account.lease = { owner: this.#owner, until: Date.now() + LEASE_MS, slots: this.lane.slots, rows };
  }

  get #firstOpenRow(): number | undefined {
    return this.openRows.values().next().value;
  }

  /** False if there was no lease to end. */
  async #endLapsed(ledger: Ledger): Promise<boolean> {
    const now = Date.now();
    if (lapsedIn(ledger, now).length === 0) return false;
    await endLapsedLeases(this.store, this.attempt, now);
    return true;
  }

  /** Acts on the ledger as stored. Returns this lane's account, if the lease is still ours. */
  #read(ledger: Ledger): LaneAccount | undefined {
    const account = this.#accountIn(ledger);
    this.meter.learn(ledger);
    this.runIsOver ||= isOver(ledger, this.attempt);
    this.#until = account?.lease?.until ?? 0;
    if (this.runIsOver || !account) this.endRound();
    const workers = sumOverLanes(ledger, ({ lease }) => (lease ? 1 : 0));
    clearTimeout(this.#heartbeat);
    if (account) this.#heartbeat = setTimeout(() => this.#beat(), heartbeatMs(workers));
    return account;
  }

  #take({ caller, worstCase }: Omit<Request, "answer">): Reservation | undefined {
    const reservation = this.meter.reservationFor(caller, worstCase);
    const free = this.#limit - this.meter.counted - this.#inFlight;
    const goesAlone = this.#holdsAll && this.#inFlight === 0 && free >= reservation.least;
    if (goesAlone) reservation.micros = Math.min(reservation.micros, free);
    if (reservation.micros > free || Date.now() >= this.#until - LEASE_MARGIN_MS) return undefined;
    this.#inFlight += reservation.micros;
    return reservation;
  }

  #serve(): void {
    while (this.#waiting[0]) {
      const reservation = this.#take(this.#waiting[0]);
      if (!reservation) return;
      this.#waiting.shift()?.answer(reservation);
    }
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
    const needs = this.#waiting.map(({ caller, worstCase }) => this.meter.reservationFor(caller, worstCase));
    const { micros: next = 0, least = 0 } = needs[0] ?? {};
    const [totals, spent, inFlight] = [this.meter.totals, this.meter.counted, this.#inFlight];
    const from = (this.#rows[0] = this.#firstOpenRow ?? this.#rows[0]);
    const wanted = withHeadroom(inFlight + sum(needs.map(({ micros }) => micros)), spent - this.#written);
    this.#written = spent;
    // Calls go on starting during the write, so whatever it may give back is given up here first.
    this.#limit = Math.min(this.#limit, spent + (next ? inFlight : wanted));
    const kept = Math.max(inFlight, this.#limit - spent);
    const ledger = await editLedger(this.store, this.attempt, (ledger) => {
      const account = this.#accountIn(ledger);
      if (!account) return;
      this.#renew(Object.assign(account, totals, { held: 0, done: this.#done }), from);
      this.meter.share(ledger);
      for (const [caller, wait] of Object.entries(this.#waits))
        if (wait.until > Date.now()) ledger.waits[caller] = wait;
      const room = unreserved(ledger);
      haltIfUnaffordable(ledger, this.attempt, least);
      const needed = Math.min(inFlight + next, Math.max(inFlight + least, ledger.cap - spentOf(ledger)));
      // Less than the next call needs would only starve another lane.
      account.held = Math.max(kept, room >= needed ? Math.min(wanted, room) : 0);
    });
    const held = this.#read(ledger)?.held ?? 0;
    this.#limit = spent + held;
    this.#holdsAll = held >= ledger.cap - spentOf(ledger);
    this.#serve();
    if (
      next > 0 &&
      this.#waiting.length > 0 &&
      Math.min(next, ledger.cap - spentOf(ledger)) > freeSoon(ledger) &&
      !this.runIsOver
    ) {
      this.awaitsBatches = true;
      this.endRound();
    }
    // A worker that is gone may hold the money that this one waits for.
    return this.#waiting.length > 0 && (held >= wanted || (await this.#endLapsed(ledger)));
  }
}
