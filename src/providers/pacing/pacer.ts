import { randomUUID } from "node:crypto";
import type { ProviderError, ResponseHeaders } from "../client.ts";
import { type Clock, Gate, REAL_CLOCK } from "./gate.ts";
import {
  beatMs,
  isPaced,
  type Joining,
  phaseOf,
  type Quota,
  type QuotaRecord,
  shareOf,
  toleratedBy,
  withoutMember,
  withReport,
} from "./quota.ts";
import { type StatedLimit, statedLimit } from "./stated-limit.ts";

/** Below this share of requests, 429s are left to the retries. */
const STRAY_SHARE = 0.03;
/** Pacing starts at this many 429s beyond that share. */
const STRAYS = 3;
/** Chance bunches an overloaded server's 429s, so those of this many requests may come at once. */
const BUNCH = 80;
/** The first report waits for the rest of the first wave of 429s to come back. */
const WAVE_MS = 700;
/** `Retry-After: 1` is any shorter wait rounded up, so a pause for it would leave the quota idle. */
const PAUSE_MS = { over: 1000, most: 60_000 };
const MEAN_OF_REQUESTS = 50;

/**
 * Lets every request through until a limit shows itself. From then on it reports its traffic to the quota's record
 * at every beat, and spaces requests at the share that it finds there.
 */
class QuotaPacer implements Pacer {
  readonly #id = randomUUID();
  readonly #gate: Gate;
  /** One for each lane that uses this pacer. */
  readonly #signals = new Set<AbortSignal>();
  /** As last seen. */
  #quota: Quota | undefined;
  /** Unpaced, the counts fade to those of about the last second; paced, they run from the last report. */
  #counts = { sent: 0, refused: 0, since: 0 };
  #meanTokens = 0;
  #onTokens = false;
  /** Recent 429s beyond the share that is put up with. */
  #excess = 0;
  #sentSinceRefusal = 0;
  #firstRead: Promise<void> | undefined;
  #cancelBeat: (() => void) | undefined;
  /** Writes go one after another, so that no beat lands after the leaving. */
  #writes: Promise<void> = Promise.resolve();

  constructor(
    private readonly record: QuotaRecord,
    private readonly clock: Clock,
  ) {
    this.#gate = new Gate(clock);
  }

  async turn(tokens: number, signal: AbortSignal): Promise<boolean> {
    await (this.#firstRead ??= this.#read());
    if (signal.aborted) return false;
    if (!this.#signals.has(signal)) this.#serve(signal);
    this.#meanTokens += (tokens - this.#meanTokens) / (this.#meanTokens ? MEAN_OF_REQUESTS : 1);
    const weight = this.#onTokens ? tokens / this.#meanTokens : 1;
    if (!(await this.#gate.pass(weight, signal))) return false;
    if (this.#gate.isOpen) this.#fade();
    this.#counts.sent += weight;
    this.#sentSinceRefusal++;
    this.#excess = Math.max(0, this.#excess - STRAY_SHARE - this.#overload);
    return true;
  }

  accepted(headers: ResponseHeaders): void {
    if (!this.#gate.isOpen || this.#signals.size === 0) return;
    const limit = statedLimit(headers, this.#meanTokens);
    // Starting a second before the quota runs dry saves a wave of 429s. Some servers say 0 and mean nothing by it.
    if (!limit || limit.remaining < 1 || this.#counts.sent <= Math.max(limit.remaining, limit.perSecond)) return;
    this.#onTokens = limit.onTokens;
    this.#join(0, limit);
  }

  throttled({ message, details: { retryAfterMs, headers } }: ProviderError): void {
    // A server that asks for no wait is not holding a quota.
    if (retryAfterMs === 0 || this.#signals.size === 0) return;
    const limit = statedLimit(headers, this.#meanTokens);
    const inARow = this.#sentSinceRefusal <= 1;
    this.#onTokens = /token/i.test(message) || limit?.onTokens === true;
    this.#sentSinceRefusal = 0;
    this.#counts.refused++;
    if (this.#gate.isOpen) {
      if (++this.#excess < STRAYS + BUNCH * this.#overload) return;
      this.#join(WAVE_MS, limit);
    }
    if (inARow && retryAfterMs && retryAfterMs > PAUSE_MS.over) this.#gate.pause(Math.min(retryAfterMs, PAUSE_MS.most));
  }

  /** The share of 429s to put up with, beyond strays. */
  get #overload(): number {
    return toleratedBy(this.#quota, this.clock.now());
  }

  #fade(): void {
    const { sent, refused, since } = this.#counts;
    const now = this.clock.now();
    const kept = Math.exp(Math.min(0, since - now) / 1000);
    this.#counts = { sent: sent * kept, refused: refused * kept, since: now };
  }

  /** A new round starts at the known rate, and not with a wave of 429s. */
  async #read(): Promise<void> {
    this.#quota = await this.record.get().catch(() => this.#quota);
    if (isPaced(this.#quota, this.clock.now())) this.#join(0);
  }

  #serve(signal: AbortSignal): void {
    this.#signals.add(signal);
    signal.addEventListener("abort", () => {
      this.#signals.delete(signal);
      this.#gate.dismiss(signal);
      this.#writes = this.#writes.then(() => this.#leave());
    });
  }

  #join(afterMs: number, limit?: StatedLimit): void {
    this.#gate.setRate(0);
    this.#beatAfter(afterMs, { most: limit?.perSecond ?? Infinity, tolerated: this.#overload });
  }

  async #leave(): Promise<void> {
    if (this.#signals.size > 0 || this.#gate.isOpen) return;
    this.#cancelBeat?.();
    this.#stopPacing();
    this.#firstRead = undefined;
    await this.#change((quota) => withoutMember(quota, this.#id));
  }

  #stopPacing(): void {
    this.#excess = 0;
    this.#gate.setRate(Infinity);
  }

  #beatAfter(ms: number, joining?: Joining): void {
    const beat = (): void => {
      this.#writes = this.#writes.then(() => this.#beat(joining));
    };
    this.#cancelBeat?.();
    // Until the first beat the gate is shut, and callers wait on this timer alone.
    this.#cancelBeat = this.clock.after(ms, beat, !joining);
  }

  async #beat(joining?: Joining): Promise<void> {
    if (this.#signals.size === 0) return this.#leave();
    const { sent, refused, since } = this.#counts;
    const at = this.clock.now();
    const seconds = joining ? 1 : Math.max(1, (at - since) / 1000);
    const backlogged = joining !== undefined || refused > 0 || this.#gate.hasQueue;
    this.#counts = { sent: 0, refused: 0, since: at };
    const quota = await this.#change((quota) =>
      withReport(quota, { id: this.#id, at, sent, refused, seconds, backlogged, joining }),
    );
    if (!isPaced(quota, at)) return this.#stopPacing();
    this.#gate.setRate(shareOf(quota, this.#id), phaseOf(quota, this.#id, this.clock.now()));
    this.#beatAfter(beatMs(quota));
  }

  /** If the store fails, it carries on alone from what it last saw. */
  async #change(change: (quota: Quota | undefined) => Quota): Promise<Quota> {
    this.#quota = await this.record.update(change).catch(() => change(this.#quota));
    return this.#quota;
  }
}

export const newPacer = (record: QuotaRecord, clock = REAL_CLOCK): Pacer => new QuotaPacer(record, clock);

/** Holds one quota at its limit. All callers of one provider and model share it. */
export interface Pacer {
  /**
   * Resolves when a request of about this many tokens may go, or at once, with false, when `signal` aborts. Once all
   * its callers' signals have aborted, the pacer gives up its share.
   */
  turn(tokens: number, signal: AbortSignal): Promise<boolean>;
  accepted(headers: ResponseHeaders): void;
  throttled(error: ProviderError): void;
}
