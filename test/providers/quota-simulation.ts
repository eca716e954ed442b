import { ProviderError } from "../../src/providers/client.ts";

/** A clock that jumps from one timer to the next. */
function virtualClock() {
  let now = 0;
  const timers = [];
  const after = (ms, run) => {
    const timer = { at: now + Math.max(1, Math.ceil(ms)), run };
    timers.splice(timers.findLastIndex((other) => other.at > timer.at) + 1, 0, timer);
    return () => {
      timer.run = undefined;
    };
  };
  return {
    now: () => now,
    after,
    sleep: (ms) => new Promise((resolve) => after(ms, resolve)),
    async run() {
      for (;;) {
        // Enough turns of the microtask queue for a woken caller to reach its next wait.
        for (let turn = 0; turn < 16; turn++) await undefined;
        const timer = timers.pop();
        if (!timer) return;
        now = timer.at;
        timer.run?.();
      }
    },
  };
}

/** Each takes a request's weight and answers 0, or the wait until it would fit. `ideal` is the least time for a load. */
const QUOTAS = {
  bucket(perMs, periodMs) {
    const size = perMs * periodMs;
    let [level, at] = [size, 0];
    return {
      ideal: (load) => (load - size) / perMs,
      remaining: () => level,
      ask(now, weight) {
        [level, at] = [Math.min(size, level + (now - at) * perMs), now];
        if (level < weight - 1e-9) return (weight - level) / perMs;
        level -= weight;
        return 0;
      },
    };
  },
  window(perMs, periodMs) {
    let [used, current] = [0, 0];
    return {
      ideal: (load) => load / perMs - periodMs,
      remaining: () => perMs * periodMs - used,
      ask(now, weight) {
        if (Math.floor(now / periodMs) > current) [used, current] = [0, Math.floor(now / periodMs)];
        if (used + weight > perMs * periodMs + 1e-9) return (current + 1) * periodMs - now;
        used += weight;
        return 0;
      },
    };
  },
};

const HINTS = { seconds: (ms) => Math.ceil(ms / 1000) * 1000, exact: Math.ceil, none: () => undefined };

/** One record, as slow as DynamoDB. */
function sharedRecord(clock, tally) {
  let stored;
  return {
    get: () => clock.sleep(5).then(() => stored),
    async update(change) {
      await clock.sleep(10);
      tally.writes++;
      const written = (stored = change(stored));
      await clock.sleep(5);
      return written;
    },
  };
}

/**
 * Lanes of callers that retry as the pipeline does, against one quota. Each lane has its own pacer, and a new one every
 * `roundMs`; `mix` gives single lanes their own calls and slots. `share` is the least possible time over the time taken.
 */
export async function simulate(newPacer, random, scenario) {
  const { kind = "bucket", perSecond, periodMs = 1000, hint = "seconds", byTokens = false, headers = false } = scenario;
  const { calls, lanes = 1, stores = 1, staggerMs = 0, roundMs = Infinity, latencyMs = 100 } = scenario;
  const { slots = lanes > 2 ? 11 : 32, mix = [], refuses = () => false } = scenario;
  const clock = virtualClock();
  const quota = QUOTAS[kind](perSecond / 1000, periodMs);
  const unit = byTokens ? "tokens" : "requests";
  const stated = (field, requests) => [`x-ratelimit-${field}-${unit}`, Math.floor(requests * (byTokens ? 1000 : 1))];
  const headersNow = () =>
    new Map(headers ? [stated("limit", 60 * perSecond), stated("remaining", quota.remaining())] : []);
  const tally = { done: 0, sent: 0, load: 0, lastAt: 0, writes: 0 };

  /** False if the round ends first. */
  async function call(pacer, signal) {
    const size = 0.25 + 1.5 * random();
    const weight = byTokens ? size : 1;
    for (let tries = 1; await pacer.turn(1000 * size, signal); tries++) {
      await clock.sleep(5 + 5 * random());
      const wait = refuses(++tally.sent, clock.now()) ? 50 : quota.ask(clock.now(), weight);
      const headers = headersNow();
      if (wait === 0) {
        Object.assign(tally, { done: tally.done + 1, load: tally.load + weight, lastAt: clock.now() });
        await clock.sleep(latencyMs * (0.5 + random()));
        pacer.accepted(headers);
        return true;
      }
      await clock.sleep(10);
      const retryAfterMs = HINTS[hint](wait);
      pacer.throttled(new ProviderError("throttled", `Limit reached on ${unit}`, { retryAfterMs, headers }));
      await clock.sleep(retryAfterMs ?? Math.min(20_000, 250 * 2 ** tries) * (0.5 + random() / 2));
    }
    return false;
  }

  async function lane(record, startMs, own) {
    await clock.sleep(startMs);
    for (let left = own?.calls ?? calls / lanes; left > 0; ) {
      const [pacer, round] = [newPacer(record, clock), new AbortController()];
      const cancel = clock.after(roundMs, () => round.abort());
      const slot = async () => {
        while (left > 0 && !round.signal.aborted) {
          left--;
          if (!(await call(pacer, round.signal))) left++;
        }
      };
      await Promise.all(Array.from({ length: own?.slots ?? slots }, slot));
      cancel();
      round.abort();
    }
  }

  const records = Array.from({ length: stores }, () => sharedRecord(clock, tally));
  for (let index = 0; index < lanes; index++)
    void lane(records[index % stores], index * staggerMs + 200 * random(), mix[index]);
  await clock.run();
  const { done, sent, load, lastAt, writes } = tally;
  return { done, writes, seconds: lastAt / 1000, share: quota.ideal(load) / lastAt, throttled: 1 - done / sent };
}
