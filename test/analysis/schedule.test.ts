import { describe, expect, test } from "vitest";
import { plannedTrials, reachOf } from "../../src/analysis/decision/schedule.ts";
import { failing, repeat, run } from "./runs.ts";

const N = 1000;
const old = failing(N, 0.25);
const perfect = failing(N, 0);
const poor = failing(N, 0.5);
/** Three points ahead of `old`, which takes half of the cases to show. */
const ahead = old.map((trials, at) => (at % 32 === 3 ? "111" : trials));

const early = (trials, decision = {}, options = {}) =>
  run(trials, { ...options, decision: { earlyStop: true, ...decision } });
const casesRun = ({ entries }) => Object.fromEntries(entries.map(({ id, cases }) => [id, cases]));

describe("early stopping", () => {
  test("a clear winner stops the run at the first look, which holds the regression cases", () => {
    const found = early(
      { old: [...old, ...old.slice(0, 20)], next: [...perfect, ...old.slice(0, 20)] },
      {},
      { regression: 20 },
    );
    expect(found.stages).toEqual([{ index: 0, from: 0, to: 120, entries: [{ entry: 0 }, { entry: 1 }] }]);
    expect(found.entry("next").stoppedEarly).toBe("success");
    expect(found.comparison("next").confidence).toBeCloseTo(0.9975, 9);
    expect(found.earlyStop).toEqual({ look: 1, looks: 5, callsSaved: 5400, usdSaved: 0.54 });
  });

  test("a settled challenger is no longer called, while the incumbent and baseline go on for an open one", () => {
    const found = early({ old, next: ahead, bad: poor, weak: poor });
    expect(casesRun(found)).toEqual({ old: 500, next: 500, bad: 100, weak: 500 });
    expect(found.entry("bad").stoppedEarly).toBe("ruled-out");
    expect(found.comparison("bad").cases).toBe(100);
  });

  test("futility is undecided, and does not claim that the two are equal", () => {
    const found = early({ old, next: old });
    expect([found.outcome, found.entry("next").stoppedEarly, found.entry("next").cases]).toEqual([
      "undecided",
      "futility",
      500,
    ]);
    expect(found.summary).toMatch(/does not show that they are equal.*unlikely to qualify/);
  });

  test("an open registered pair keeps its entries running without the incumbent", () => {
    const found = early({ old, a: perfect, b: perfect }, { comparisons: [["a", "b"]] });
    expect(casesRun(found)).toEqual({ old: 100, a: 1000, b: 1000 });
  });

  test("challengers that stopped at different looks are ranked on the cases that both ran", () => {
    const found = early({ old, next: perfect, cheap: ahead }, {}, { cost: { cheap: 10 } });
    expect(found.comparison("cheap", "tie-break")).toMatchObject({ against: "next", cases: 100, verdict: "worse" });
    expect(found.decision.entry).toBe("next");
  });

  test("a guard slice that fails late is not waved through", () => {
    const rare = (at) => at % 25 === 0;
    const next = perfect.map((trials, at) => (rare(at) ? "000" : trials));
    const found = early(
      { old, next },
      { guardSlices: ["rare"] },
      { row: (at) => ({ slices: rare(at) ? ["rare"] : [] }) },
    );
    expect(found.outcome).toBe("stay");
    expect(found.entry("next").cases).toBeGreaterThan(100);
  });

  test.each([
    ["critical errors", {}, { settings: { graders: [{ type: "exact", severity: "critical" }] } }, 1000],
    ["a minimum pass rate", { minPassRate: 0.96 }, {}, 250],
    ["a latency limit", { maxLatencyP95Ms: 600 }, {}, 250],
    [
      "a cost limit that is barely kept",
      { maxCostRatio: 1.01 },
      { verdict: (id, at) => id === "next" && { cost: { billed: 0, uncached: at % 2 ? 50 : 150 } } },
      1000,
    ],
  ])("a winner runs on until a bound clears %s", (_, decision, options, cases) => {
    const found = early({ old, next: perfect }, decision, options);
    expect([found.outcome, found.entry("next").cases]).toEqual(["switch", cases]);
  });

  test("a cheaper entry is not dropped for a loss that may lie within the margin", () => {
    const cheap = [...failing(100, 0.15), ...failing(900, 0.05)];
    const found = early({ old: perfect, cheap }, { margin: 0.15 }, { cost: { cheap: 10 } });
    expect(found.decision.entry).toBe("cheap");
  });

  test("an incumbent alone runs every case", () => {
    expect(casesRun(early({ old }))).toEqual({ old: 1000 });
  });

  test("verdicts past the stop count towards cost, and nothing else", () => {
    const found = early({ old, next: perfect });
    const [, , verdict] = found.added.find(([entry]) => entry === 1);
    found.results.addVerdict(1, 1, { ...verdict, row: 900, status: "failed", served: ["another"] });
    const again = found.reanalyse(found.results);
    expect(again.decision).toEqual(found.decision);
    expect(again.entries[1]).toEqual({ ...found.entries[1], costUsd: 0.0301, uncachedCostUsd: 0.0301 });
  });

  test("a late entrant goes no further than the incumbent's replies", () => {
    const found = early({ old, next: ahead }, {}, { on: { old: { replay: { run: "r0", rows: 250 } } } });
    expect([found.outcome, found.complete, casesRun(found)]).toEqual(["undecided", true, { old: 250, next: 250 }]);
    expect(plannedTrials(found.results.snapshot)).toBe(1500);
  });
});

describe("prompt variants", () => {
  const settings = { variants: [{ id: "production" }, { id: "neutral" }] };
  const options = { settings, tuning: 40, row: (at) => (at < 40 ? { variant: at % 2 } : {}) };
  const tuned = (first, second, rest = "111") => [...repeat([20, [first, second]]).flat(), ...repeat([60, rest])];

  test("each entry competes with its best, ties go to the first, and the report tells the prompt's part", () => {
    const found = run(
      { old: tuned("110", "110"), next: tuned("000", "111"), own: tuned("---", "---") },
      { ...options, on: { own: { prompt: {} } } },
    );
    expect(found.stages.map(({ entries }) => entries)).toEqual([
      [{ entry: 0 }, { entry: 1 }],
      [{ entry: 0, variant: 0 }, { entry: 1, variant: 1 }, { entry: 2 }],
    ]);
    expect(found.entry("next")).toMatchObject({ cases: 60, tuning: { chosen: "neutral" } });
    expect(found.promptEffect).toEqual([
      { challenger: "next", sharedPromptGap: expect.closeTo(-2 / 3), bestPromptGap: expect.closeTo(1 / 3) },
    ]);
    expect(reachOf(found.results, 1)).toEqual({ rows: 100, variant: 1 });
    expect(plannedTrials(found.results.snapshot)).toBe(found.added.length);
  });

  test("errors that hide the best variant stop that entry, instead of choosing for it", () => {
    const found = run({ old: tuned("111", "111"), next: tuned("110", "xxx") }, options);
    expect(found.stages[1].entries).toEqual([{ entry: 0, variant: 0 }]);
    expect(found.outcome).toBe("invalid");
    expect(found.summary).toMatch(/No prompt could be chosen for next.*`bakeoff resume r1`/);
  });

  test("a few errors that might have changed the choice are a warning", () => {
    const next = ["110", "1xx", ...tuned("111", "111").slice(2)];
    expect(run({ old: tuned("111", "111"), next }, options).alerts).toEqual([["provider-errors", "next", "warning"]]);
  });

  test("the variant that cases ran with stays, if the tuning scores change afterwards", () => {
    const found = run({ old: tuned("111", "111"), next: tuned("110", "111") }, options);
    for (const [entry, seed, verdict] of found.added.filter(([, , { row }]) => row < 40 && row % 2)) {
      found.results.addVerdict(entry, seed, { ...verdict, status: "failed" });
    }
    expect(reachOf(found.results, 1).variant).toBe(1);
  });
});

describe("a run that stopped short", () => {
  const next = [...perfect.slice(1), "11-"];
  const halt = { reason: "budget", message: "The cap was reached." };

  test("gives no decision, however clear, and says how to go on", () => {
    const found = run({ old, next }, { halt });
    expect(found).toMatchObject({
      complete: false,
      outcome: "invalid",
      alerts: [["budget-exhausted", null, "invalid"]],
    });
    expect(found.entry("next").trials).toEqual({ passed: 2999, failed: 0, invalid: 1 });
    expect(found.summary).toMatch(/5,999 of 6,000 trials.*`bakeoff resume r1 --budget 0\.75`/);
  });

  test("passes on the cause of any other halt", () => {
    const { summary } = run({ old, next }, { halt: { reason: "set-up", message: "The key was refused" } });
    expect(summary).toContain("The key was refused. `bakeoff resume r1`");
  });

  test("is whole if the halt came after the last verdict", () => {
    expect(run({ old, next: perfect }, { halt }).report).toEqual(run({ old, next: perfect }).report);
  });
});
