export interface Clock {
  /** Epoch milliseconds, since pacers on different machines compare them. */
  now(): number;
  /** Returns what cancels the timer. One in the background does not keep the process alive. */
  after(ms: number, run: () => void, background?: boolean): () => void;
}

export const REAL_CLOCK: Clock = {
  now: () => Date.now(),
  after(ms, run, background) {
    const timer = setTimeout(run, ms);
    if (background) timer.unref();
    return () => clearTimeout(timer);
  },
};

/** Timers fire late, and this much of the delay is made up for. */
const CATCH_UP_SECONDS = 0.05;

interface Waiter {
  weight: number;
  signal: AbortSignal;
  answer(passed: boolean): void;
}

/** Lets callers through in order, evenly spaced by their weights. It starts wide open. */
export class Gate {
  readonly #waiting = new Set<Waiter>();
  #perSecond = Infinity;
  /** The weight that has passed and that time has not yet paid for, as of `#paidAt`, which a pause puts ahead. */
  #owed = 0;
  #paidAt = 0;
  #cancelTimer: (() => void) | undefined;

  constructor(private readonly clock: Clock) {}

  get isOpen(): boolean {
    return this.#perSecond === Infinity;
  }

  get hasQueue(): boolean {
    return this.#waiting.size > 0;
  }

  pass(weight: number, signal: AbortSignal): Promise<boolean> {
    return new Promise((answer) => {
      if (this.#waiting.add({ weight, signal, answer }).size === 1) this.#release();
    });
  }

  dismiss(signal: AbortSignal): void {
    for (const waiter of this.#waiting)
      if (waiter.signal === signal && this.#waiting.delete(waiter)) waiter.answer(false);
    this.#release();
  }

  /** `phase` moves the next caller, by half a gap at most, to that point of the gap. */
  setRate(perSecond: number, phase?: number): void {
    this.#pay();
    this.#perSecond = perSecond;
    if (phase !== undefined) this.#owed = phase + Math.round(this.#owed - phase);
    this.#release();
  }

  pause(ms: number): void {
    this.#pay();
    this.#paidAt = Math.max(this.#paidAt, this.clock.now() + ms);
  }

  #pay(): void {
    const seconds = Math.max(0, this.clock.now() - this.#paidAt) / 1000;
    this.#paidAt += 1000 * seconds;
    this.#owed = this.isOpen
      ? 0
      : Math.max(this.#owed - this.#perSecond * seconds, -this.#perSecond * CATCH_UP_SECONDS);
  }

  #release(): void {
    this.#cancelTimer?.();
    if (this.#perSecond === 0) return;
    this.#pay();
    for (const waiter of this.#waiting) {
      const waitMs = this.#paidAt - this.clock.now() + (1000 * this.#owed) / this.#perSecond;
      if (waitMs > 0 && !this.isOpen) {
        this.#cancelTimer = this.clock.after(waitMs, () => this.#release());
        return;
      }
      this.#waiting.delete(waiter);
      this.#owed += waiter.weight;
      waiter.answer(true);
    }
  }
}
