import { afterEach, describe, expect, test, vi } from "vitest";
import { openProviders } from "../../src/pipeline/providers.ts";
import { ProviderError } from "../../src/providers/client.ts";
import { newPacer } from "../../src/providers/pacing/pacer.ts";
import { seededRandom } from "../../src/stats/random.ts";
import { simulate } from "./quota-simulation.ts";

const run = (scenario, pacer = newPacer) => simulate(pacer, seededRandom(1), scenario);
const unpaced = () => ({ turn: async () => true, accepted() {}, throttled() {} });
const down = () => Promise.reject(new Error("The store is down."));

async function expectHeld(scenario, pacer = newPacer) {
  const { done, share, throttled } = await run(scenario, pacer);
  expect(done).toBe(scenario.calls);
  expect(share).toBeGreaterThan(0.95);
  expect(throttled).toBeLessThan(0.03);
}

test.each([
  { perSecond: 1, calls: 3600 },
  { perSecond: 5, calls: 3000, latencyMs: 5000 },
  { perSecond: 20, calls: 3000, hint: "none" },
  { perSecond: 20, calls: 3000, byTokens: true },
  { perSecond: 100, calls: 3000, hint: "exact" },
  { perSecond: 100, calls: 2400, headers: true },
  { perSecond: 500, calls: 15_000, slots: 128 },
  { perSecond: 20, calls: 3000, periodMs: 60_000, byTokens: true, headers: true },
  { perSecond: 100, calls: 6000, kind: "window" },
  { perSecond: 5, calls: 3000, kind: "window", periodMs: 60_000 },
  { lanes: 3, perSecond: 1, calls: 3000, slots: 4 },
  { lanes: 3, perSecond: 100, calls: 9000, staggerMs: 20_000, slots: 32 },
  { lanes: 6, perSecond: 100, calls: 6000 },
  { lanes: 6, perSecond: 50, calls: 9000, periodMs: 60_000, byTokens: true },
  { lanes: 12, perSecond: 20, calls: 12_000 },
])("a quota is held at its limit: %j", (scenario) => expectHeld(scenario));

test("a new round starts at the known rate", () =>
  expectHeld({ lanes: 6, perSecond: 20, calls: 12_000, roundMs: 20_000 }));

test("a lane that cannot use its share leaves it to the others", () =>
  expectHeld({ lanes: 2, perSecond: 100, calls: 6000, mix: [{ slots: 1, calls: 300 }, { calls: 5700 }] }));

test("a pacer whose store fails holds the quota alone", () =>
  expectHeld({ perSecond: 100, calls: 3000 }, (_, clock) => newPacer({ get: down, update: down }, clock)));

test("a change that the store applies twice counts once", async () => {
  const scenario = { lanes: 3, perSecond: 100, calls: 3000 };
  const twice = (record, clock) =>
    newPacer({ ...record, update: (change) => record.update((quota) => change(change(quota))) }, clock);
  expect(await run(scenario, twice)).toEqual(await run(scenario));
});

test("runs in different stores share a quota without talking, and both finish", async () => {
  const { done, share } = await run({ lanes: 2, stores: 2, perSecond: 100, calls: 6000 });
  expect(done).toBe(6000);
  expect(share).toBeGreaterThan(0.8);
});

test("a paced lane writes about once a second", async () => {
  const { writes, seconds } = await run({ lanes: 6, perSecond: 100, calls: 3000 });
  expect(writes / seconds / 6).toBeCloseTo(1, 0);
});

describe("with no quota", () => {
  async function costOf(refusals) {
    const scenario = () => ({ perSecond: 1e6, calls: 3000, headers: true, refuses: refusals() });
    const { seconds, writes } = await run(scenario());
    return { seconds: seconds - (await run(scenario(), unpaced)).seconds, writes };
  }

  test("nothing is slowed or written, even after a stray 429", async () => {
    const { seconds, writes } = await costOf(() => (request) => request === 1 || request === 900);
    expect(seconds).toBeLessThan(0.2);
    expect(writes).toBe(0);
  });

  test.each([3000, 40_000])("a run gets back to speed after an outage of %i ms", async (ms) => {
    expect((await costOf(() => (_, now) => now > 2000 && now < 2000 + ms)).seconds).toBeLessThan(20);
  });

  test.each([0.05, 0.3, 0.5])(
    "a server that refuses %f of requests at any rate does not stall a run",
    async (share) => {
      const refusals = () => {
        const random = seededRandom(2);
        return () => random() < share;
      };
      expect((await costOf(refusals)).seconds).toBeLessThan(150);
    },
  );
});

describe("a pacer in a store", () => {
  afterEach(() => vi.useRealTimers());

  function open() {
    vi.useFakeTimers();
    const texts = new Map();
    const get = async (collection, id, schema) => {
      const text = texts.get(`${collection}/${id}`);
      return text && schema.parse(JSON.parse(text));
    };
    async function update(collection, id, schema, change) {
      const value = change(await get(collection, id, schema));
      texts.set(`${collection}/${id}`, JSON.stringify(value));
      return value;
    }
    const pacerOf = (model) => openProviders({ records: { get, update } }, down).pacer({ provider: "openai", model });
    return { pacerOf, texts };
  }

  async function meetLimit(pacer, signal, retryAfterMs) {
    for (let call = 0; call < 4; call++) await pacer.turn(100, signal);
    for (let call = 0; call < 4; call++) pacer.throttled(new ProviderError("throttled", "", { retryAfterMs }));
  }

  /** Of twenty requests, how many go within a second. */
  async function passedBy(pacer) {
    const round = new AbortController();
    const turns = Array.from({ length: 20 }, () => pacer.turn(100, round.signal));
    await vi.advanceTimersByTimeAsync(1000);
    round.abort();
    return (await Promise.all(turns)).filter(Boolean).length;
  }

  test("slows later pacers of its own model only, and only for a while", async () => {
    const { pacerOf } = open();
    const round = new AbortController();
    await meetLimit(pacerOf("limited"), round.signal, 1000);
    await vi.advanceTimersByTimeAsync(1000);
    round.abort();
    expect(await passedBy(pacerOf("limited"))).toBeLessThan(5);
    expect(await passedBy(pacerOf("other"))).toBe(20);
    await vi.advanceTimersByTimeAsync(10 * 60_000);
    expect(await passedBy(pacerOf("limited"))).toBe(20);
  });

  test("is not held up by a reply that says no quota remains", async () => {
    const { pacerOf, texts } = open();
    const pacer = pacerOf("model");
    const headers = new Headers({ "x-ratelimit-limit-requests": "60", "x-ratelimit-remaining-requests": "0" });
    for (let call = 0; call < 50; call++) {
      await pacer.turn(100, new AbortController().signal);
      pacer.accepted(headers);
    }
    expect(await passedBy(pacer)).toBe(20);
    expect(texts.size).toBe(0);
  });

  test("ends a turn at once on its own abort, and after the last leaves no timer and no share", async () => {
    const { pacerOf, texts } = open();
    const pacer = pacerOf("model");
    const [first, second] = [new AbortController(), new AbortController()];
    await meetLimit(pacer, first.signal, 30_000);
    const turns = [first, second, first, second].map(({ signal }) => pacer.turn(100, signal));
    await vi.advanceTimersByTimeAsync(1000);
    first.abort();
    expect([await turns[0], await turns[2]]).toEqual([false, false]);
    await vi.advanceTimersByTimeAsync(29_000);
    second.abort();
    expect([await turns[1], await turns[3]]).toEqual([true, false]);
    await vi.advanceTimersByTimeAsync(0);
    expect(vi.getTimerCount()).toBe(0);
    expect([...texts.values()].map((text) => JSON.parse(text).members)).toEqual([[]]);
  });
});
