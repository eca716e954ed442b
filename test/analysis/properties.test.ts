import fc from "fast-check";
import { expect, test } from "vitest";
import { seededRandom } from "../../src/stats/random.ts";
import { run } from "./runs.ts";

const IDS = ["old", "a", "b", "c"];

/** Entries that differ overall, on one slice and in critical errors, under any mix of the rule's settings. */
const worlds = fc
  .record({
    seed: fc.nat(),
    cases: fc.constantFrom(40, 120, 300),
    entries: fc.array(
      fc.record({
        rate: fc.constantFrom(0.55, 0.7, 0.72, 0.85, 0.9, 0.97),
        drop: fc.constantFrom(0, 0, 0.3, 0.7),
        critical: fc.constantFrom(0, 0, 0.01, 0.03),
        cost: fc.constantFrom(20, 95, 100, 200),
      }),
      { minLength: 2, maxLength: 4 },
    ),
    canBeCritical: fc.boolean(),
    decision: fc.record({
      margin: fc.constantFrom(0, 0.05, 0.15),
      guardSlices: fc.constantFrom([], ["s0"]),
      retiring: fc.constantFrom(false, false, true),
    }),
  })
  .map(({ seed, cases, entries, canBeCritical, decision }) => {
    const random = seededRandom(String(seed));
    const hardness = Array.from({ length: cases }, random);
    const trials = entries.map(({ rate, drop, critical }, entry) =>
      hardness.map((hard, at) => {
        if (canBeCritical && random() < critical) return "c";
        const own = (entry === 0 ? Math.min(rate, 0.72) : rate) - (at % 8 === 0 && entry > 0 ? drop : 0);
        return (random() < 0.7 ? hard : random()) < own ? "1" : "0";
      }),
    );
    return {
      trials: Object.fromEntries(trials.map((each, at) => [IDS[at], each])),
      options: {
        decision,
        cost: Object.fromEntries(entries.map(({ cost }, at) => [IDS[at], cost])),
        settings: canBeCritical ? { graders: [{ type: "exact", severity: "critical" }] } : {},
        row: (at) => ({ slices: [`s${at % 8}`] }),
      },
    };
  });

const mapTrials = (trials, change) =>
  Object.fromEntries(Object.entries(trials).map(([id, cases]) => [id, change(cases, id)]));
const mean = (cases) => cases.filter((each) => each === "1").length / cases.length;

/** `check` returns whether the world put the property to the test, and enough of them must. */
function holds(check, extra = fc.constant(0)) {
  let tested = 0;
  fc.assert(
    fc.property(worlds, extra, (world, more) => void (tested += Number(check(world, more)))),
    { seed: 13, numRuns: Number(process.env.PROPERTY_RUNS ?? 120) },
  );
  expect(tested).toBeGreaterThan(5);
}

test("stopping early reaches no switch that the same cases, run in full, would hold back", () =>
  holds(({ trials, options }) => {
    const early = run(trials, { ...options, decision: { ...options.decision, earlyStop: true } });
    if (early.outcome !== "switch") return false;
    const winner = early.entry(early.decision.entry);
    const whole = run(
      mapTrials(trials, (cases) => cases.slice(0, winner.cases)),
      options,
    );
    expect(whole.entry(winner.id).standing.status).toBe("qualifies");
    return true;
  }));

test("pasting the cases twice never turns undecided into switch", () =>
  holds(({ trials, options }) => {
    if (run(trials, options).outcome !== "undecided") return false;
    const { length } = trials.old;
    const row = (at) => ({ ...options.row(at % length), input: `What is ${at % length}?` });
    expect(
      run(
        mapTrials(trials, (cases) => [...cases, ...cases]),
        { ...options, row },
      ).outcome,
    ).not.toBe("switch");
    return true;
  }));

test("seeds that agree change no decision", () =>
  holds(({ trials, options }) => {
    const { outcome, entry, leaning } = run(trials, options).decision;
    const thrice = mapTrials(trials, (cases) => cases.map((each) => each.repeat(3)));
    expect(run(thrice, options).decision).toMatchObject({ outcome, entry, leaning });
    return true;
  }));

test("making one challenger's trials invalid never hands the win to a worse one", () =>
  holds(
    ({ trials, options }, [which, share, spread]) => {
      const before = run(trials, options).decision.entry;
      const victim = Object.keys(trials)[1 + (which % (Object.keys(trials).length - 1))];
      const random = seededRandom(String(spread));
      // A critical error that is hidden cannot be counted, so those stay.
      const hit = (each) => (each !== "c" && random() < share ? "x" : each);
      const after = run({ ...trials, [victim]: trials[victim].map(hit) }, options).decision.entry;
      if (after !== null && after !== before) {
        expect(before).not.toBeNull();
        expect(mean(trials[after])).toBeGreaterThan(mean(trials[before]) - 0.01);
      }
      return before !== null;
    },
    fc.tuple(fc.nat(), fc.constantFrom(0.01, 0.04, 0.07, 0.3, 1), fc.nat()),
  ));

test("the order and the names of the entries change nothing", () =>
  holds(({ trials, options }, earlyStop) => {
    const names = { old: "old", a: "z", b: "y", c: "x" };
    const renamed = (byId) =>
      Object.fromEntries(
        Object.entries(byId)
          .map(([id, value]) => [names[id], value])
          .reverse(),
      );
    const decision = { ...options.decision, earlyStop };
    const on = Object.fromEntries(IDS.map((id) => [id, { hash: id }]));
    const { outcome, entry, leaning } = run(trials, { ...options, decision, on }).decision;
    expect(
      run(renamed(trials), { ...options, decision, on: renamed(on), cost: renamed(options.cost) }).decision,
    ).toMatchObject({
      outcome,
      entry: names[entry] ?? null,
      leaning: names[leaning] ?? null,
    });
    return true;
  }, fc.boolean()));

test("an undecided run says what would settle it, and a retiring model is never stayed with", () =>
  holds(({ trials, options }, earlyStop) => {
    const { outcome, summary, leaning } = run(trials, {
      ...options,
      decision: { ...options.decision, earlyStop },
    }).decision;
    if (options.decision.retiring) expect(outcome).not.toBe("stay");
    if (outcome !== "undecided") return false;
    expect(summary).toContain("settle");
    expect(summary).not.toMatch(/undefined|NaN|null/);
    if (options.decision.retiring) expect(leaning).not.toBeNull();
    return true;
  }, fc.boolean()));
