import { describe, expect, test } from "vitest";
import { but, failing, repeat, run } from "./runs.ts";

const N = 400;
const old = failing(N, 0.25);
const perfect = failing(N, 0);
const poor = failing(N, 0.5);
const CRITICAL = { graders: [{ type: "exact", severity: "critical" }] };

describe("the four outcomes", () => {
  test("a better challenger wins, and the paragraph gives the whole reasoning", () => {
    const { decision } = run({ old, next: failing(N, 0.125), cheap: poor }, { cost: { next: 130, cheap: 10 } });
    expect(decision).toMatchObject({ outcome: "switch", entry: "next", experiment: { units: 15000, baseRate: 0.75 } });
    expect(decision.summary).toMatch(
      /^Switch to next\. On 400 cases, it passed 87\.5% \(95% interval 8.*75\.0%.* for old/,
    );
    expect(decision.summary).toMatch(/gain of 12\.5 points .* at 1\.3× the current cost/);
    expect(decision.summary).toContain("Its remaining failures are of type wrong (150 trials).");
    expect(decision.summary).toContain("The runner-up, cheap, is ruled out: it is worse than old by 25 points");
    expect(decision.summary).toMatch(/rolling back.*Rerun when/);
  });

  test("with every challenger ruled out, stay", () => {
    expect(run({ old, next: poor, cheap: poor }).decision).toMatchObject({ outcome: "stay", entry: null });
  });

  test("a level challenger is undecided, which moves the question to cost and says what would settle it", () => {
    const level = run({ old: old.slice(0, 40), cheap: old.slice(1, 41) }, { cost: { cheap: 10 } });
    expect(level.outcome).toBe("undecided");
    expect(level.summary).toMatch(/cannot yet distinguish cheap from old.*cost and latency: cheap costs 0\.1× as much/);
    expect(level.summary).toContain("The cheap entry, cheap, is within noise of old");
    expect(level.decision.casesToSettle).toBe(1700);
    expect(level.summary).toContain("about 1,700 fresh cases would settle a gap of 5 points");
  });

  test("errors stay in the denominator, and the paragraph says how to mend them", () => {
    const { outcome, summary, entry } = run({ old: repeat([10, "1"]), next: repeat([1, "1"], [9, "x"]) });
    expect(outcome).toBe("invalid");
    expect(entry("next").trials).toEqual({ passed: 1, failed: 0, invalid: 9 });
    expect(summary).toMatch(/1 of 10 graded\. Run `bakeoff resume r1`/);
  });

  test("the limit on invalid trials is passed only strictly above it", () => {
    const verdictWith = (cases) => run({ old, next: but(old, [cases, "xxx"]) }).comparison("next").verdict;
    expect([20, 21].map(verdictWith)).toEqual(["inconclusive", "invalid"]);
  });

  test("an invalid comparison blocks a stay, but not a win that it could not change", () => {
    const broken = but(old, [40, "ttt"]);
    expect(run({ old, next: poor, broken }, { decision: { maxCostRatio: 0.5 } }).outcome).toBe("invalid");
    const { decision } = run({ old, next: perfect, broken });
    expect(decision.entry).toBe("next");
    expect(decision.summary).toContain("could not be judged");
  });

  test("an incumbent alone stays, unless its own trials are invalid", () => {
    expect(run({ old }).outcome).toBe("stay");
    expect(run({ old: failing(N, 0.5, "xxx") }).outcome).toBe("invalid");
  });
});

describe("thresholds", () => {
  const next = failing(N, 0.125);
  test.each([
    [{ minPassRate: 0.8 }, {}, "switch"],
    [{ minPassRate: 0.87 }, {}, "undecided"],
    [{ minPassRate: 0.95 }, {}, "stay"],
    [{ minPassRate: 0.93, metric: "severity", severityWeights: { major: 0.1 } }, {}, "stay"],
    [{ maxCostRatio: 1.5 }, { cost: { next: 150 } }, "switch"],
    [{ maxCostRatio: 1.5 }, { cost: { next: 151 } }, "stay"],
    [{ maxCostRatio: 1.5 }, { cost: { old: 0 } }, "stay"],
    [{ maxCostRatio: 1.5 }, { cost: { old: null } }, "undecided"],
    [{ maxLatencyP95Ms: 500 }, {}, "switch"],
    [{ maxLatencyP95Ms: 499 }, {}, "stay"],
    [{ maxLatencyP95Ms: 500 }, { latency: { next: null } }, "undecided"],
  ])("%j with %j gives %s", (decision, options, outcome) => {
    expect(run({ old, next }, { decision, ...options }).outcome).toBe(outcome);
  });

  test("a winner whose pass rate is not yet shown to reach the minimum is told how many cases would show it", () => {
    const { summary } = run({ old, next }, { decision: { minPassRate: 0.85 } });
    expect(summary).toMatch(/may be as low as 83\.9%.*about 1,500 fresh cases would settle that it reaches/);
  });

  test("cost is compared without the cache, which repeats of a case flatter", () => {
    const verdict = (id) => id === "next" && { cost: { billed: 50, uncached: 200 } };
    const { outcome, entry } = run({ old, next }, { decision: { maxCostRatio: 1.5 }, verdict });
    expect(outcome).toBe("stay");
    expect(entry("next")).toMatchObject({ costRatio: 2, costUsd: 0.06, uncachedCostUsd: 0.24 });
  });
});

describe("winning on cost", () => {
  const decision = { margin: 0.03 };
  test.each([
    ["cheaper", { weak: poor }, 50, "switch"],
    ["cheaper, with no baseline", {}, 50, "switch"],
    ["at the same cost", { weak: poor }, 100, "undecided"],
    ["at an unknown cost", { weak: poor }, null, "undecided"],
    ["on a suite that cannot tell its baseline apart", { weak: old }, 50, "undecided"],
    ["with an invalid baseline", { weak: failing(N, 0.5, "xxx") }, 50, "undecided"],
  ])("an equal entry, %s", (_, others, cheap, outcome) => {
    const found = run({ old, cheap: old, ...others }, { decision, cost: { cheap } });
    expect(found.comparison("cheap").verdict).toBe("non-inferior");
    expect(found.outcome).toBe(outcome);
  });

  test("an entry is not the cheaper one through a long case that failed for it, nor through chance", () => {
    const costing = (micros) => ({ cost: { billed: micros, uncached: micros } });
    const longFirst = (id, at) => id === "old" && at === 0 && costing(9000);
    const failed = run({ old, cheap: but(old, [1, "xxx"]) }, { decision, verdict: longFirst });
    expect([failed.entry("cheap").costRatio, failed.outcome]).toEqual([1, "undecided"]);

    const noisy = run(
      { old, cheap: old },
      { decision, verdict: (id, at) => id === "cheap" && costing(at % 2 ? 79 : 120) },
    );
    expect([noisy.entry("cheap").costRatio, noisy.outcome]).toEqual([0.995, "undecided"]);
  });

  test("an insensitive suite is flagged, and still lets a better entry win", () => {
    const { outcome, alerts } = run({ old, next: perfect, weak: old });
    expect([outcome, alerts]).toEqual(["switch", [["insensitive-suite", "weak", "warning"]]]);
  });

  test("a measurable loss within the margin is owned up to", () => {
    const { summary } = run(
      { old: perfect, cheap: failing(N, 0.04) },
      { decision: { margin: 0.1 }, cost: { cheap: 5 } },
    );
    expect(summary).toContain("it is measurably worse, but within the agreed margin of 10 points");
  });
});

describe("among challengers that qualify", () => {
  const close = but(perfect, [2, "000"]);
  test.each([
    ["the cheaper one wins if it is not shown worse", close, 50, "cheap"],
    ["the best one wins if the cheaper is shown worse", failing(N, 0.125), 50, "next"],
    ["the best one wins if a cost is unknown", close, null, "next"],
  ])("%s", (_, cheap, cost, winner) => {
    expect(run({ old, cheap, next: perfect }, { cost: { cheap: cost } }).decision.entry).toBe(winner);
  });
});

describe("guards", () => {
  const row = (at) => ({ slices: [at < 40 ? "hard" : "easy"] });
  const decision = { guardSlices: ["hard"] };

  test("a challenger that is better overall but worse on a guard slice cannot win", () => {
    const next = but(perfect, [40, "000"]);
    const guarded = run({ old, next }, { row, decision });
    expect([guarded.comparison("next").verdict, guarded.outcome]).toEqual(["better", "stay"]);
    expect(guarded.summary).toContain("on the guard slice hard");

    const unguarded = run({ old, next }, { row, decision: { ignoreSlices: ["hard"] } });
    expect(unguarded.outcome).toBe("switch");
    expect(unguarded.comparisons.filter(({ slice }) => slice).map(({ verdict }) => verdict)).toEqual([null, null]);
  });

  test("a guard slice that could not be graded, or has no case, lets nobody through", () => {
    const ungraded = run({ old, next: but(perfect, [20, "ttt"]) }, { row, decision });
    expect([ungraded.comparison("next").verdict, ungraded.outcome]).toEqual(["better", "invalid"]);
    expect(ungraded.summary).toContain("On the guard slice hard, 60 trials of next hit the token cap");
    expect(run({ old, next: perfect }, { decision }).outcome).toBe("undecided");
  });

  test("more critical errors rule a challenger out, whatever the margin", () => {
    const found = run({ old, next: failing(N, 0.05, "ccc") }, { settings: CRITICAL, decision: { margin: 0.1 } });
    expect([found.comparison("next", "critical").verdict, found.outcome]).toEqual(["worse", "stay"]);
  });
});

test("more minor and fewer critical errors lose on pass rate and win on severity", () => {
  const trials = { old: failing(N, 0.125, "ccc"), next: failing(N, 0.25, "mmm") };
  expect(run(trials, { settings: CRITICAL }).outcome).toBe("stay");
  const weighted = run(trials, { settings: CRITICAL, decision: { metric: "severity" } });
  expect(weighted.outcome).toBe("switch");
  expect(weighted.entry("next").severityScore.estimate).toBeCloseTo(0.975);
});

test("the overlap test withholds a win that the paired test gives, and the paired one explains the overlap", () => {
  const trials = { old, next: but(old, [64, "111"]) };
  expect(run(trials).summary).toMatch(/^Switch.*intervals overlap, but the gain is clear/);
  const strict = run(trials, { decision: { test: "overlap" } });
  expect(strict.comparison("next")).toMatchObject({ verdict: "inconclusive", heldBack: "overlap" });
  expect(run({ old, next: perfect }, { decision: { test: "overlap" } }).outcome).toBe("switch");
});

test("each planned pair counts once towards the correction, and baselines and guards not at all", () => {
  const comparisons = [
    ["next", "cheap"],
    ["cheap", "next"],
    ["old", "next"],
  ];
  const found = run({ old, next: perfect, cheap: old, weak: poor }, { decision: { comparisons }, settings: CRITICAL });
  const levels = (kind) => found.comparisons.filter((each) => each.kind === kind).map((each) => each.confidence);
  expect([...levels("main"), ...levels("registered")]).toEqual(Array(3).fill(expect.closeTo(1 - 0.05 / 3, 9)));
  expect([...levels("baseline"), ...levels("critical")]).toEqual([0.95, 0.95, 0.95]);
});

test("copying trials does not narrow an interval, whether as seeds or as a cluster", () => {
  const once = { old: failing(100, 0.25, "0"), next: failing(100, 0.1, "0") };
  const copied = (copy) => Object.fromEntries(Object.entries(once).map(([id, cases]) => [id, cases.flatMap(copy)]));
  const { difference } = run(once).comparison("next");
  expect(run(copied((trial) => trial.repeat(10))).comparison("next").difference).toEqual(difference);

  const row = (at) => ({ cluster: `k${Math.floor(at / 10)}` });
  const tenfold = copied((trial) => Array(10).fill(trial));
  const clustered = run(tenfold, { row }).comparison("next").difference;
  expect(clustered.upper - clustered.lower).toBeGreaterThanOrEqual(difference.upper - difference.lower);
});

test("the paragraph labels systems, late entrants and simulated models", () => {
  const on = { next: { harness: true, model: "sim-next" } };
  const { summary } = run({ old, next: perfect }, { on, origin: { kind: "add", earlier: "r0", late: ["next"] } });
  expect(summary).toMatch(/^Switch to the system next\..*next entered late.*simulated models\.$/);
});
