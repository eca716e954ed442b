import { describe, expect, test } from "vitest";
import { checkRequirements } from "../../src/app/requirements.ts";
import { but, failing, repeat, run } from "./runs.ts";

const N = 400;
const [old, perfect] = [failing(N, 0.25), failing(N, 0)];
const settings = { graders: [{ type: "exact", severity: "critical" }] };
const costing = (micros) => ({ cost: { billed: micros, uncached: micros } });
const HELD = { outcome: "undecided", leaning: "next", summary: expect.stringMatching(/would settle/) };

describe("critical errors", () => {
  test.each([false, true])("on 1% of cases stop a gain of 20 points, with earlyStop %s", (earlyStop) => {
    // None is among the first 200 cases.
    const next = but(failing(2000, 0.01, "ccc"), [200, "111"]);
    expect(run({ old: failing(2000, 0.21), next }, { settings, decision: { margin: 0.05, earlyStop } }).outcome).toBe(
      "stay",
    );
  });

  test.each([
    [2, 0, "switch"],
    [3, 0, "undecided"],
    [7, 4, "switch"],
    [8, 4, "undecided"],
  ])("on %i cases against %i give %s", (own, theirs, outcome) => {
    const trials = { old: but(old, [20, "111"], [theirs, "c11"]), next: but(perfect, [own, "11c"]) };
    expect(run(trials, { settings }).outcome).toBe(outcome);
  });

  test("that hold a switch back are named by case", () => {
    const { decision } = run({ old, next: but(perfect, [3, "ccc"]) }, { settings });
    expect(decision).toMatchObject(HELD);
    expect(decision.summary).toContain("critical errors on 3 cases (c0, c1, c2), against 0 for old");
  });
});

describe("a guard of 20 cases", () => {
  const options = { decision: { guardSlices: ["legal"] }, row: (at) => at < 20 && { slices: ["legal"] } };
  const guarded = (first, decision = {}) =>
    run(
      { old: but(old, [20, "111"]), next: but(perfect, ...first) },
      { ...options, decision: { ...options.decision, ...decision } },
    );

  test("holds a challenger that trails by more than the guard margin", () => {
    expect(guarded([[2, "000"]]).outcome).toBe("switch");
    expect(guarded([[3, "000"]]).decision).toMatchObject(HELD);
    expect(guarded([[3, "000"]], { guardMargin: 0.15 }).outcome).toBe("switch");
  });

  test("is voided only by invalid trials that could change what it says", () => {
    expect(guarded([[2, "ttt"]]).outcome).toBe("switch");
    expect(guarded([[2, "ttt"]]).alerts).toEqual([["truncation", "next", "warning"]]);
    expect(guarded([[3, "ttt"]]).outcome).toBe("invalid");
    expect(guarded([[3, "ttt"]]).alerts).toEqual([["truncation", "next", "invalid"]]);
  });
});

describe("a slice that is no guard", () => {
  const inSlice = (at) => at % 33 === 32;
  const row = (at) => ({ slices: [inSlice(at) ? "german" : `s${at % 5}`] });
  const collapsing = (letters) => ({
    old: failing(2000, 0.3).map((each, at) => (inSlice(at) ? "111" : each)),
    next: failing(2000, 0).map((each, at) => (inSlice(at) ? letters : each)),
  });

  test.each([false, true])("holds a switch back when it collapses, with earlyStop %s", (earlyStop) => {
    const found = run(collapsing("100"), { row, decision: { earlyStop } });
    expect(found.decision).toMatchObject(HELD);
    expect(found.summary).toMatch(/on the slice german by 66\.7 points .* over 60 cases/);
    expect(found.comparison("next", "slice").confidence).toBeCloseTo(1 - 0.05 / 6);
  });

  test("cannot hide in invalid trials that are few in all", () => {
    const found = run(collapsing("xxx"), { row });
    expect(found.outcome).toBe("invalid");
    expect(found.summary).toContain("On the slice german, 180 trials of next");
  });

  test("can be ignored", () => {
    expect(run(collapsing("000"), { row, decision: { ignoreSlices: ["german"] } }).outcome).toBe("switch");
  });
});

describe("a cheaper challenger that trails", () => {
  const trailing = (cases, share, cheap = 10) =>
    run({ old: failing(cases, 0), cheap: failing(cases, share) }, { decision: { margin: 0.05 }, cost: { cheap } });

  test("is ruled out only once it is shown to be outside the margin", () => {
    expect(trailing(400, 0.035).entry("cheap").standing.status).toBe("open");
    expect(trailing(2000, 0.035).outcome).toBe("switch");
    expect(trailing(400, 0.1).outcome).toBe("stay");
  });

  test("is told how many cases would settle it", () => {
    const { casesToSettle } = trailing(400, 0.035).decision;
    expect(trailing(casesToSettle, 0.035).outcome).toBe("switch");
  });

  test("has no use of the margin if it is no cheaper", () => {
    expect(trailing(400, 0.035, 100).outcome).toBe("stay");
  });
});

test("ten questions, each pasted twenty times, are ten clusters", () => {
  const pasted = (...runs) => repeat(...runs).flatMap((each) => Array(20).fill(each));
  const trials = { old: pasted([2, "0"], [1, "1"], [7, "1"]), next: pasted([2, "1"], [1, "0"], [7, "1"]) };
  const found = run(trials, { row: (at) => ({ input: `Question ${Math.floor(at / 20)}${" ".repeat(at % 3)}` }) });
  expect(found.comparison("next").difference).toMatchObject({
    lower: expect.closeTo(-0.395, 3),
    upper: expect.closeTo(0.557, 3),
  });
  expect(found.findings.find(({ code }) => code === "repeated-cases").message).toContain("190 cases ask the same");
});

describe("of two that qualify", () => {
  const trials = { old: failing(N, 0.5), cheap: but(perfect, [5, "000"]), next: perfect };

  test.each([
    [99, "next"],
    [91, "next"],
    [89, "cheap"],
  ])("one at %i%% of the top scorer's cost leaves the win to %s", (cheap, winner) => {
    expect(run({ ...trials, cheap: but(perfect, [3, "000"]) }, { cost: { cheap } }).decision.entry).toBe(winner);
  });

  test("the cheaper one's win bounds what it gives up", () => {
    const { summary } = run({ ...trials, cheap: but(perfect, [3, "000"]) }, { cost: { cheap: 50 } });
    expect(summary).toMatch(/chosen over the top scorer, next, for its cost, and is no more than 2\.\d points worse/);
  });

  test("an outage of the better one hands nothing to the runner-up", () => {
    const best = [...failing(186, 0.1), ...repeat([14, "xxx"])];
    const found = run({ old: failing(200, 0.3), second: failing(200, 0.17), best });
    expect(found.outcome).toBe("invalid");
    expect(found.summary).toContain("`bakeoff resume r1`");
    expect(found.alerts).toEqual([["provider-errors", "best", "invalid"]]);
  });

  test("a stray invalid trial does not void a tie", () => {
    expect(run({ old, one: but(perfect, [1, "110"]), other: but(perfect, [1, "10x"]) }).outcome).toBe("switch");
  });
});

describe("a limit that is passed by chance stays open", () => {
  const trials = { old: failing(120, 0.5, "0"), next: failing(120, 0.1, "0") };

  test.each([
    [7, "undecided"],
    [20, "stay"],
  ])("%i slow calls of 120 give %s", (slow, outcome) => {
    const verdict = (_, at) => at < slow && { latencyMs: 5000 };
    expect(run(trials, { decision: { maxLatencyP95Ms: 1000 }, verdict }).outcome).toBe(outcome);
  });

  test("one long reply", () => {
    const verdict = (id, at) => id === "next" && at === 0 && costing(20_000);
    expect(run(trials, { decision: { maxCostRatio: 1.5 }, verdict }).decision).toMatchObject(HELD);
  });
});

test("invalid trials do not void what the worst case shows", () => {
  const found = run({ old: but(failing(N, 0.5), [24, "ttt"]), next: failing(N, 0.05) });
  expect(found.outcome).toBe("switch");
  expect(found.alerts).toEqual([["truncation", "old", "warning"]]);
});

describe("graders that pass a decoy", () => {
  const options = { decoy: { what: "an empty reply", passRate: 1 }, decision: { margin: 0.03 }, cost: { cheap: 10 } };

  test("cannot show an entry within the margin", () => {
    const found = run({ old: perfect, cheap: perfect }, options);
    expect(found.outcome).toBe("undecided");
    expect(found.summary).toContain("the graders pass an empty reply");
  });

  test("can still show one better", () => {
    expect(run({ old, cheap: perfect }, options).outcome).toBe("switch");
  });
});

describe("a retiring incumbent", () => {
  const retiring = (trials, decision = {}, options = {}) =>
    run(trials, { decision: { retiring: true, margin: 0.03, ...decision }, cost: { next: 200 }, ...options });

  test("is replaced by a dearer entry within the margin, with the loss bounded", () => {
    const found = retiring({ old, next: old }, {}, { latency: { next: 900 } });
    expect(found.outcome).toBe("switch");
    expect(found.summary).toMatch(
      /no more than 0\.9 points worse .*costs 2× as much and has a p95 latency of 900 ms against 500 ms/,
    );
  });

  test.each([false, true])(
    "is never stayed with, and the best replacement is named, with earlyStop %s",
    (earlyStop) => {
      const found = retiring({ old, other: failing(N, 0.6), next: failing(N, 0.5) }, { earlyStop });
      expect(found.decision).toMatchObject({ outcome: "undecided", leaning: "next" });
      expect(found.summary).toMatch(/On 400 cases.*no more than 30\.\d points worse/);
    },
  );

  test("keeps its cost limit, and prefers a replacement that is within it", () => {
    const found = retiring({ old, next: perfect, other: failing(N, 0.5) }, { maxCostRatio: 1.5 });
    expect(found.decision).toMatchObject({ outcome: "undecided", leaning: "other" });
    expect(found.decision.headline).toContain("the best within the plan's limits is other");
    expect(found.summary).toMatch(
      /weigh next, which scored higher and is at least [\d.]+ points better.*over the limit/,
    );
  });

  test("with no margin is told the one that would settle it", () => {
    const [, margin] = /`margin: ([\d.]+)`/.exec(retiring({ old, next: old }, { margin: 0 }).summary);
    expect(retiring({ old, next: old }, { margin: Number(margin) }).outcome).toBe("switch");
  });

  test("with no challenger has no replacement", () => {
    expect(retiring({ old }).decision).toMatchObject({ outcome: "undecided", leaning: null });
  });
});

test("a lone incumbent under the minimum pass rate is said to be so", () => {
  const { decision, setbacks } = run({ old: failing(N, 0.64) }, { decision: { minPassRate: 0.75 } });
  expect(decision.headline).toBe("No challenger, and old is below the required pass rate");
  expect(setbacks).toMatchObject([{ entry: "old", since: null }]);
});

test("every error of a trial counts in the failure map", () => {
  const grades = ["total", "date", "date"].map((errorType) => ({
    grader: "exact",
    pass: false,
    errorType,
    severity: "major",
    reason: "",
  }));
  const { entry } = run({ old: failing(20, 0.5, "0") }, { verdict: (_, at) => at % 2 && { grades } });
  expect(entry("old").errors).toMatchObject([
    { type: "total", trials: 10 },
    { type: "date", trials: 10 },
  ]);
});

test("an undecided run on a small suite says what it has shown, and favours nobody", () => {
  const { decision } = run({ old: failing(60, 0.1), next: failing(60, 0.05) });
  expect(decision.leaning).toBeNull();
  expect(decision.summary).toMatch(/does show that next is no more than [\d.]+ points worse/);
});

describe("the incumbent's prompt", () => {
  const tuned = (first, second, next = old) => {
    const tuning = first.flatMap((each, at) => [each, second[at]]);
    const variants = [{ id: "live" }, { id: "other" }];
    const trials = { old: [...tuning, ...old], next: [...tuning, ...next] };
    return run(trials, {
      settings: { variants },
      tuning: tuning.length,
      row: (at) => at < tuning.length && { variant: at % 2 },
    });
  };
  const chosen = (...tuning) => tuned(...tuning).entries.map((entry) => entry.tuning.chosen);

  test("is named in the decision where it is not the first, and so is the winner's", () => {
    expect(tuned(failing(40, 0.25), failing(40, 0.2), perfect).decision.headline).toBe(
      "Switch to next, with the prompt other",
    );
    const { decision } = tuned(failing(40, 0.5), failing(40, 0), failing(N, 0.6));
    expect(decision.headline).toBe("Stay with old, with the prompt other");
    expect(decision.summary).toContain("with the first, live, these figures do not hold");
  });

  test("stays the first where another leads by chance", () => {
    expect(chosen(failing(40, 0.25), failing(40, 0.2))).toEqual(["live", "other"]);
  });

  test("changes where another is shown better", () => {
    expect(chosen(failing(40, 0.5), failing(40, 0))).toEqual(["other", "other"]);
  });
});

test("a few critical cases that are all invalid void a switch, though nearly all trials are valid", () => {
  const row = (at) => at < 12 && { graders: [{ type: "contains", severity: "critical" }] };
  const trials = (ungraded) => ({ old: but(old, [12, "111"]), next: but(perfect, [ungraded, "ttt"]) });
  const found = run(trials(12), { row });
  expect(found.outcome).toBe("invalid");
  expect(found.summary).toContain("On the cases that can be critical, 36 trials of next hit the token cap");
  expect(run(trials(2), { row }).outcome).toBe("switch");
  // Not twice as many as the incumbent's, but enough more to be shown worse.
  const many = (at) => at < 19 && row(0);
  const worse = { old: but(old, [10, "ccc"], [9, "111"]), next: but(perfect, [19, "ttt"]) };
  expect(run(worse, { row: many }).outcome).toBe("invalid");
});

test.each([
  [12, "undecided"],
  [1, "switch"],
])("where one answer nearly always holds, a cheap entry that misses %i of 12 others gives %s", (missed, outcome) => {
  const trials = { old: failing(1000, 0), next: but(failing(1000, 0), [missed, "000"]) };
  const row = (at) => ({ expected: at < 12 ? "fraud" : "ok" });
  expect(run(trials, { row, decision: { margin: 0.05 }, cost: { next: 10 } }).outcome).toBe(outcome);
});

test("a switch names a slice that is much worse, though not by enough to hold it back", () => {
  const trials = { old: but(old, [40, "111"]), next: but(perfect, [8, "000"]) };
  const row = (at) => ({ slices: [at < 40 ? "law" : "rest"] });
  expect(run(trials, { row }).summary).toMatch(/^Switch.*It did worse on the slice law by 20 points/);
  expect(run(trials, { row, decision: { ignoreSlices: ["law"] } }).summary).not.toContain("law");
});

test("the cases that a guard asks for settle it, if its gap holds", () => {
  const guarded = (cases) => {
    const trials = {
      old: [...failing(cases, 0), ...failing(cases, 0.5)],
      next: [...failing(cases, 0.075), ...failing(cases, 0)],
    };
    return run(trials, {
      row: (at) => at < cases && { slices: ["legal"] },
      decision: { guardSlices: ["legal"], margin: 0.05 },
    });
  };
  const [, asked] = /about ([\d,]+) cases in that slice/.exec(guarded(200).summary);
  expect(guarded(Number(asked.replace(",", ""))).outcome).toBe("stay");
});

describe("--require no-worse", () => {
  const row = (at) => at < 20 && { slices: ["legal"], graders: [{ type: "contains", severity: "critical" }] };
  const since = (first, options = {}) => {
    const earlier = { run: "main", results: run({ old: but(old, [20, "111"]) }, { row }).results };
    const { report } = run(
      { old: but(old, [20, "111"]).map((each, at) => first[at] ?? each) },
      { row, earlier, against: "main", ...options },
    );
    return checkRequirements(report, ["no-worse"])[0];
  };

  test.each([
    [4, "met"],
    [5, "failed"],
  ])("with new critical errors on %i cases is %s", (cases, status) => {
    expect(since(repeat([cases, "ccc"])).status).toBe(status);
  });

  test("cannot pass a run whose critical cases or guard went ungraded", () => {
    expect(since(repeat([15, "ttt"]))).toMatchObject({
      status: "unknown",
      message: expect.stringContaining("critical"),
    });
    const plain = { row: (at) => at < 20 && { slices: ["legal"] }, decision: { guardSlices: ["legal"] } };
    expect(since(repeat([15, "ttt"]), plain).message).toContain("on the guard slice legal");
    expect(since(repeat([1, "ttt"])).status).toBe("met");
  });

  test("cannot pass a run that shares few ids with the earlier one", () => {
    expect(since([], { row: (at) => at > 1 && { id: `new${at}` } }).message).toContain("only 2 cases of 400");
  });

  test("cannot pass a trailing challenger that was stopped as unlikely to win, and keeps one running", () => {
    const next = failing(2000, 0.06).map((each, at) => (at % 8 === 0 ? "000" : each));
    const trials = { old: failing(2000, 0).map((each, at) => (at % 8 === 4 ? "000" : each)), next };
    const decision = { earlyStop: true };
    const gate = (options) => checkRequirements(run(trials, options).report, ["no-worse"])[0].status;
    expect(gate({ decision })).toBe("unknown");
    expect(gate({ decision, findsWorse: true })).toBe("failed");
  });
});
