import fc from "fast-check";
import { expect, test } from "vitest";
import { forecast } from "../../src/analysis/forecast/forecast.ts";
import { Results } from "../../src/analysis/results/results.ts";
import { explorerRows } from "../../src/analysis/summary/explorer-rows.ts";
import { inMemory } from "../../src/core/kept.ts";
import { Report } from "../../src/core/report.ts";
import { renderForecast } from "../../src/report/forecast-text.ts";
import { gap, multiple, percent, points, usd } from "../../src/text/format.ts";
import { failing, repeat, run, snapshotOf } from "./runs.ts";

test("an entry's figures and failure map", () => {
  const trials = { old: ["111", "000", "111", "111"], next: ["0c0", "111", "1mt", "11r"] };
  const verdict = (_, at, seed) => ({ latencyMs: 100 * (3 * at + seed), retries: at });
  const row = (at) => ({ slices: [at < 2 ? "__proto__" : "plain"] });
  expect(run(trials, { verdict, row }).entry("next")).toMatchObject({
    trials: { passed: 6, failed: 5, invalid: 1 },
    costUsd: 0.0012,
    costPerCaseUsd: 0.0001,
    costPerPassUsd: expect.closeTo(0.0002, 9),
    latencyMs: { p50: 600, p95: 1200 },
    retries: 18,
    truncationRate: 1 / 12,
    refusalRate: 1 / 12,
    escalationRate: null,
    seedAgreement: 2 / 3,
    errors: [
      { type: "wrong", severity: "major", trials: 2 },
      { type: "harm", severity: "critical", trials: 1 },
      { type: "refusal", severity: "major", trials: 1 },
      { type: "style", severity: "minor", trials: 1 },
    ],
    confusions: [{ expected: "yes", given: "no", trials: 4 }],
    slices: [{ slice: "__proto__", cases: 2, passRate: { estimate: 0.5 } }, { slice: "plain" }],
    fixes: { count: 1, ids: ["c1"] },
    breaks: { count: 1, ids: ["c0"] },
  });
});

test("one reply of unknown cost makes the total unknown, while a call that failed costs nothing", () => {
  const verdict = (id, at) => id === "old" && at === 0 && { cost: null };
  const found = run({ old: repeat([50, "1"]), next: repeat([49, "1"], [1, "x"]) }, { verdict });
  expect([found.entry("old").costUsd, found.entry("next").costUsd, found.method.costUsd]).toEqual([null, 0.0049, null]);
});

test("regression cases show the suite's bias and gate their own model, but do not decide", () => {
  const old = [...repeat([98, "111"], [1, "11x"], [1, "110"]), ...failing(200, 0.25)];
  const next = [...repeat([1, "111"], [99, "000"]), ...failing(200, 0)];
  const row = (at) => at < 100 && { kind: "regression", boundTo: ["next", "retired", "model-old"][at] };
  const found = run({ old, next }, { regression: 100, row });
  expect(found.decision.entry).toBe("next");
  expect(found.suiteBias[0]).toMatchObject({ capabilityGap: 0.25, pooledGap: expect.closeTo(-0.162, 3) });
  expect(found.entry("old").regression.gate).toEqual({
    cases: 98,
    passed: false,
    failing: { count: 1, ids: ["c99"] },
    ungraded: null,
  });
  expect(found.entry("next").regression).toMatchObject({ failing: { count: 99 }, gate: { cases: 1, passed: true } });
});

test("changes since an earlier run are joined by case id, whatever the order", () => {
  const before = run({ old: ["111", "000", "111", "111"] }, { row: (at) => ({ id: ["a", "b", "c", "gone"][at] }) });
  const earlier = { run: "r0", results: before.results };
  const now = run(
    { old: ["000", "111", "111"], next: ["111", "111", "111"] },
    { earlier, row: (at) => ({ id: "cba"[at] }) },
  );
  expect(now.changes.entries).toMatchObject([
    { id: "old", cases: 3, difference: { estimate: 0 }, fixed: { ids: ["b"] }, broken: { ids: ["c"] } },
  ]);
});

test("the explorer leads with disagreements, gives each kind a turn, and ends with what all passed", () => {
  const old = repeat([1, "1"], [1, "0"], [20, "1"], [1, "0"], [1, "1"]);
  const next = repeat([1, "1"], [1, "0"], [20, "0"], [1, "1"], [1, "c"]);
  const { results } = run({ old, next });
  expect(explorerRows(results, 3)).toEqual([23, 2, 22]);
  expect(explorerRows(results, 99).at(-1)).toBe(0);
});

test("any trials give a well-formed report, whatever the order in which their verdicts came", () => {
  const cases = fc.array(fc.stringMatching(/^[1110mcertjgx]{2}$/), { minLength: 30, maxLength: 30 });
  const clean = fc.array(fc.stringMatching(/^[110mce]{2}$/), { minLength: 30, maxLength: 30 });
  const side = fc.oneof(
    cases,
    clean,
    fc.constantFrom("11", "00", "xx", "--").map((trials) => repeat([30, trials])),
  );
  const decisions = fc.record(
    {
      earlyStop: fc.boolean(),
      margin: fc.constant(0.3),
      minPassRate: fc.constant(0.2),
      maxCostRatio: fc.constant(2),
      metric: fc.constant("severity"),
      guardSlices: fc.constant(["a"]),
    },
    { requiredKeys: [] },
  );
  const costs = fc.record({ old: fc.constantFrom(0, 100, null), cheap: fc.constantFrom(0, 0.1, null) });
  const entries = fc.record({ old: side, next: side, cheap: side, weak: side });
  const property = fc.property(entries, decisions, costs, (trials, decision, cost) => {
    const found = run(trials, {
      decision,
      cost,
      row: (at) => ({ slices: at % 3 ? [] : ["a"], cluster: `k${at >> 1}` }),
    });
    expect(Report.parse(JSON.parse(JSON.stringify(found.report))).decision).toEqual(found.decision);
    expect(JSON.stringify([found.decision, found.findings, found.entries])).not.toMatch(/NaN|undefined|Infinity|–/);

    const reversed = new Results(found.results.snapshot);
    for (const [at, row] of [...found.rows.entries()].reverse()) reversed.addRow(at, row);
    for (const verdict of found.added.toReversed()) reversed.addVerdict(...verdict);
    expect(found.reanalyse(reversed)).toEqual(found.report);
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test("rounding never puts a figure on a threshold", () => {
  expect([0.000386, -0.0004, 0, 0.112].map((value) => points(value))).toEqual(["+0.04", "−0.04", "0.0", "+11.2"]);
  expect([points(-0.01996, [-0.02]), percent(0.7999, [0.8]), percent(0.99999)]).toEqual([
    "−1.996",
    "79.99%",
    "99.999%",
  ]);
  expect([usd(1204.5), usd(0.00314), multiple(0.0417), gap(-0.01)]).toEqual([
    "$1,204.50",
    "$0.0031",
    "0.042×",
    "1 point",
  ]);
});

test("a forecast counts the judge, warns of a low budget, and says what the suite can detect", () => {
  const price = { input: 1, output: 10 };
  const judge = { provider: "together", model: "arbiter", price, maxOutputTokens: 100 };
  const settings = { budgetUsd: 1, judge, graders: [{ type: "judge", rubric: "Right?" }] };
  const on = { old: { price }, next: { provider: "recorded" } };
  const plan = (cases) => {
    const rows = Array.from({ length: cases }, (_, at) => ({ id: `c${at}`, input: `What is ${at}?` }));
    return forecast(snapshotOf(["old", "next"], cases, { settings, on }), rows.map(inMemory));
  };
  const large = plan(2000);
  expect(large).toMatchObject({
    trials: 12_000,
    calls: 18_000,
    judge: { calls: 12_000 },
    power: { casesForMinGap: 391 },
  });
  expect(large.entries[0].worstUsd).toBeGreaterThan((6000 * 100 * 10) / 1e6);
  expect(large.findings[0].code).toBe("low-budget");
  const text = renderForecast(large, 500);
  expect(text).toMatch(/can detect, four times in five, is 2\.2 points.*assume a variance of 0\.11/);
  expect(text).toContain("Consider `earlyStop: true`");
  expect(text).toContain("role: baseline");
  expect(plan(100).earlyStop.pays).toBe(false);
});
