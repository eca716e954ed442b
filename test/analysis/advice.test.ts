import { describe, expect, test } from "vitest";
import { NO_RECORDED_VERDICT } from "../../src/grading/grader-error.ts";
import { onlineDifference } from "../../src/stats/online.ts";
import { seededRandom } from "../../src/stats/random.ts";
import { failing, repeat, run } from "./runs.ts";

const N = 400;
const old = failing(N, 0.25);
const cost = { cheap: 50 };
const COST_AND_LATENCY = "That moves the question to cost and latency";
const messageOf = ({ findings }, wanted) => findings.find(({ code }) => code === wanted)?.message;

describe("where next to nothing passes", () => {
  test.each([
    [0, "passRate"],
    [4, "passRate"],
    [0, "severity"],
  ])("with %i passes by %s, the grader is suspected and the cheaper entry does not win", (passes, metric) => {
    const cases = repeat([passes, "1"], [N - passes, "0"]);
    const found = run({ old: cases, cheap: cases }, { cost, decision: { margin: 0.02, metric } });
    expect(found.decision).toMatchObject({ outcome: "invalid", casesToSettle: null });
    expect(found.alerts).toEqual([["nothing-passes", null, "invalid"]]);
    expect(found.summary).toMatch(/points at the grader or its extractor.*`bakeoff regrade r1 SUITE`/);
  });

  test("one case that both fail is merely undecided, and one entry that passes clears the grader", () => {
    const tiny = run({ old: ["0"], next: ["0"] });
    expect([tiny.outcome, tiny.alerts, tiny.decision.casesToSettle]).toEqual(["undecided", [], null]);
    expect(run({ old: failing(N, 1), next: old }).outcome).toBe("switch");
  });

  test("a margin that covers the incumbent's whole score shows nothing", () => {
    const low = failing(N, 0.9);
    const within = (margin) => run({ old: low, cheap: low }, { cost, decision: { margin } });
    expect([within(0.09).outcome, within(0.11).outcome]).toEqual(["switch", "undecided"]);
    expect(within(0.11).summary).toContain("as any entry would be, since old scores 10.0%");
  });
});

describe("a guard that does not rule a challenger out", () => {
  const guarded = (size, more = () => ({})) =>
    run(
      { old: repeat([10, "111"], [N, "110"]), next: repeat([size, "000"], [N + 10 - size, "111"]) },
      { decision: { guardSlices: ["x"] }, row: (at) => at < size && { slices: ["x"], ...more(at) } },
    );

  test("is called too small just when losing every case of it would not count", () => {
    for (const size of [1, 4, 5, 6, 7]) {
      const found = guarded(size);
      expect(Boolean(messageOf(found, "small-guard"))).toBe(found.outcome === "undecided");
    }
    expect(guarded(7).outcome).toBe("stay");
    expect(
      messageOf(
        guarded(10, (at) => ({ cluster: `k${at % 2}` })),
        "small-guard",
      ),
    ).toContain("10 cases in 2 clusters");
  });

  test("has the winner's deficit stated, as have critical errors", () => {
    const slightly = run(
      { old: repeat([20, "111"], [N, "110"]), next: repeat([1, "000"], [N + 19, "111"]) },
      { decision: { guardSlices: ["x"] }, row: (at) => at < 20 && { slices: ["x"] } },
    );
    expect(slightly.summary).toMatch(/^Switch.*did worse on the guard slice x by 5 points .* over 20 cases/);
    const settings = { graders: [{ type: "exact", severity: "critical" }] };
    expect(run({ old, next: failing(N, 0.005, "ccc") }, { settings }).summary).toMatch(
      /^Switch.*did worse in critical errors/,
    );
    expect(run({ old, next: failing(N, 0) }, { settings }).summary).not.toContain("did worse");
  });
});

describe("what would settle an undecided run", () => {
  test("under the overlap test, as many cases as would part the intervals", () => {
    const decision = { test: "overlap" };
    const trials = (cases) => ({
      old: repeat([cases * 0.3, "0"], [cases * 0.7, "1"]),
      next: repeat([cases * 0.25, "0"], [cases * 0.75, "1"]),
    });
    const needed = run(trials(200), { decision }).decision.casesToSettle;
    expect([needed, run(trials(needed), { decision }).outcome]).toEqual([1500, "switch"]);
  });

  test.each([
    ["an extractor that misses", { cheap: failing(N, 0.25, "eee") }, {}, "Mend `extract`"],
    ["ungraded trials", { cheap: repeat([16, "xxx"]).concat(old.slice(16)) }, { margin: 0.02 }, "`bakeoff resume r1`"],
  ])("with %s, the fix and neither cases nor cost", (_, others, decision, fix) => {
    const found = run({ old, ...others }, { cost, decision });
    expect(found.decision).toMatchObject({ outcome: "undecided", casesToSettle: null });
    expect(found.summary).toContain(fix);
    expect(found.summary).not.toMatch(/cost and latency|within noise/);
  });

  test("no number of cases checks a limit on what was not measured", () => {
    const trials = { old: old.slice(0, 40), next: old.slice(1, 41) };
    const { decision } = run(trials, { decision: { maxLatencyP95Ms: 900 }, latency: { next: null } });
    expect(decision).toMatchObject({ casesToSettle: null, summary: expect.stringContaining("would not help") });
  });

  test("a level, cheaper entry needs a margin, unless the suite is insensitive", () => {
    const { summary } = run({ old, cheap: old }, { cost });
    expect(summary).toContain(COST_AND_LATENCY);
    expect(summary).toContain("a `margin`, registered for a fresh run");
    expect(run({ old, cheap: old, weak: old }, { cost }).summary).not.toMatch(/cost and latency|`margin`/);
  });
});

test("the summary gives a corrected interval its own level", () => {
  const { summary } = run({ old, next: failing(N, 0), cheap: failing(N, 0.5) });
  expect(summary).toMatch(/gain of 25 points \(97\.5% interval.*worse than old by 25 points \(97\.5% interval/);
});

test.each([
  [{ cause: "judge-error", failure: "transient" }, /`bakeoff resume r1` to retry them\. The first/],
  [{ cause: "judge-error" }, /`bakeoff resume r1`.*another judge and run `bakeoff regrade r1 SUITE`/],
  [{ cause: "grader-error" }, /Mend the grader/],
  [{ cause: "grader-error", failure: NO_RECORDED_VERDICT }, /imported run.*grader of their own/],
])("trials with no verdict through %j get their own fix", (invalid, fix) => {
  const verdict = (id) => id === "next" && { status: "invalid", invalid: { message: "Oh.", ...invalid } };
  expect(messageOf(run({ old, next: old }, { verdict }), "grader-errors")).toMatch(fix);
});

test("more labels are advised only while the judge is not shown to be weak", () => {
  const settings = {
    judge: { provider: "together", model: "arbiter" },
    graders: [{ type: "judge", rubric: "Right?" }],
  };
  const advice = (upper) => {
    const calibration = { labels: 50, kappa: { estimate: 0.13, lower: 0, upper } };
    return messageOf(run({ old, next: old }, { settings, calibration }), "weak-judge");
  };
  expect(advice(0.7)).toContain("Label more");
  expect(advice(0.39)).toMatch(/is 0\.13 and at most 0\.39, short of 0\.6\. Sharpen the rubric or name another judge/);
});

test("the budget to resume with follows each entry's own cost, however far it got", () => {
  const trials = { old: repeat([90, "1"], [10, "-"]), next: repeat([10, "1"], [90, "-"]) };
  const { summary } = run(trials, { cost: { old: 10_000, next: 70_000 }, halt: { reason: "budget", message: "" } });
  expect(summary).toContain("`bakeoff resume r1 --budget 10`");
});

test("an A/B test of the proposed size finds its effect four times in five, read as `ab` reads it", () => {
  const { units, effect, baseRate } = run({ old, next: failing(N, 0) }).decision.experiment;
  const random = seededRandom(1);
  const arm = (rate) => {
    let hits = 0;
    for (let unit = 0; unit < units / 2; unit++) hits += Number(random() < rate);
    return { hits, units: units / 2 };
  };
  const finds = () => onlineDifference(arm(baseRate), arm(baseRate + effect), { alpha: 0.05 / 3, effect }).lower > 0;
  expect(Array.from({ length: 600 }, finds).filter(Boolean).length / 600).toBeCloseTo(0.81, 1);
});
