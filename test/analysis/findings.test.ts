import { describe, expect, test } from "vitest";
import { failing, repeat, run } from "./runs.ts";

const N = 120;
const old = failing(N, 0.25);
const pair = { old, next: old };
const codes = ({ findings }) => findings.map(({ code }) => code);

test("a suite that follows the protocol has no finding, and one that does not is told what it lacks", () => {
  expect(run({ ...pair, cheap: old, weak: failing(N, 0.75) }).findings).toEqual([]);
  const bare = run({ old: ["1", "0"], next: ["1", "0"] }, { row: () => ({ kind: undefined }) });
  expect(codes(bare)).toEqual(["no-cheap-entry", "no-baseline", "few-seeds", "untagged-cases"]);
  expect(bare.alerts).toEqual([]);
});

test.each([
  ["t", "truncation", "`maxOutputTokens`"],
  ["x", "provider-errors", "`bakeoff resume r1`"],
  ["j", "grader-errors", "`bakeoff resume r1`"],
  ["g", "grader-errors", "`bakeoff regrade r1 SUITE`"],
])(
  "invalid trials (%s) warn below the limit, and above it void what they leave open, with their fix",
  (letter, code, fix) => {
    expect(run({ old, next: failing(N, 0.05, `11${letter}`) }).alerts).toEqual([[code, "next", "warning"]]);
    const over = run({ old, next: failing(N, 0.5, `0${letter}${letter}`) });
    expect(over.alerts).toEqual([[code, "next", "invalid"]]);
    expect(over.summary).toContain(fix);
  },
);

describe("lost input", () => {
  const SYSTEM = "Read the claim with care and name the team that should handle it. ".repeat(4);
  const words = (text) => text.split(" ").length;
  const prose = (at) => "the parcel came late and wet ".repeat(2 + ((at * 7) % 30));
  const byWords =
    (perWord, overhead = 7) =>
    (system, input) =>
      overhead + Math.ceil(perWord * words(system + input));
  const plain = byWords(1.2);
  const dropping = (tokens) => (_, input) => tokens("", input);
  const cutting = (tokens, most) => (system, input) => Math.min(most, tokens(system, input));

  /** `billing` has a function from the system prompt and the case to the tokens billed, for each entry. */
  function billed(billing, { input = prose, system = (_) => SYSTEM, on } = {}) {
    const row = (at) => ({
      input: [
        { role: "system", content: system(at) },
        { role: "user", content: input(at) },
      ],
    });
    const verdict = (id, at) => ({ input: { tokens: billing[id](system(at), input(at)) } });
    return run(pair, { row, verdict, on });
  }
  const lost = (...ids) => ids.map((id) => ["input-lost", id, "invalid"]);

  test.each([
    ["the challenger's system prompt", { old: plain, next: dropping(plain) }, ["next"], "system prompt"],
    ["the incumbent's", { old: dropping(plain), next: plain }, ["old"], "system prompt"],
    ["both", { old: dropping(plain), next: dropping(plain) }, ["old", "next"], "system prompt"],
    ["one behind a lavish tokeniser", { old: plain, next: dropping(byWords(1.8)) }, ["next"], "system prompt"],
    ["the end of long cases", { old: plain, next: cutting(plain, 220) }, ["next"], "input was cut"],
    [
      "the end of both entries' cases",
      { old: cutting(plain, 150), next: cutting(plain, 150) },
      ["old", "next"],
      "input was cut",
    ],
  ])("losing %s voids the comparison", (_, billing, ids, cause) => {
    const found = billed(billing);
    expect([found.outcome, found.alerts]).toEqual(["invalid", lost(...ids)]);
    expect(found.summary).toContain(cause);
  });

  test("it shows on cases of one length, and where each case brings its own system prompt", () => {
    const billing = { old: plain, next: dropping(plain) };
    expect(billed(billing, { input: (at) => `${prose(0)}${at % 1000}` }).alerts).toEqual(lost("next"));
    const system = (at) => "Be brief and be kind. ".repeat(1 + (at % 7));
    expect(billed(billing, { input: (at) => prose(at).repeat(9), system }).alerts).toEqual(lost("next"));
  });

  const digits = (at) => `${prose(0).repeat(5)}${"1234567 ".repeat(3 + (at % 40))}`;
  const digitByDigit = (system, input) => plain(system, input) + input.replace(/\D/g, "").length;
  test.each([
    ["tokenisers that differ by half", { old: plain, next: byWords(1.8) }, {}],
    ["a tokeniser half as dear", { old: plain, next: byWords(0.6) }, {}],
    ["a vendor's long preamble", { old: plain, next: byWords(1.2, 350) }, {}],
    ["digits after boilerplate", { old: plain, next: digitByDigit }, { input: digits }],
    [
      "Chinese cases",
      { old: (s, i) => plain(s, "") + i.length, next: (s, i) => plain(s, "") + 2 * i.length },
      { input: (at) => "包裹来晚了".repeat(2 + (at % 30)) },
    ],
    ["a server that counts nothing", { old: plain, next: () => 0 }, {}],
    ["a harness that rewrites its input", { old: plain, next: dropping(plain) }, { on: { next: { harness: true } } }],
  ])("no alarm for %s", (_, billing, options) => {
    expect(billed(billing, options).alerts).toEqual([]);
  });

  test("counts that never move for anyone prove nothing, and are a warning", () => {
    const { outcome, alerts } = billed({ old: () => 10, next: () => 10 });
    expect([outcome, alerts[0]]).toEqual(["undecided", ["input-lost", "old", "warning"]]);
  });
});

describe("what answered", () => {
  const better = { old, next: failing(N, 0) };

  test("a model that changes, or is not the one asked for, voids its comparisons, and any win that it might have taken", () => {
    const swapped = run(better, { verdict: (id, at) => id === "next" && at > 99 && { served: ["other"] } });
    expect([swapped.outcome, swapped.alerts]).toEqual(["invalid", [["model-changed", "next", "invalid"]]]);
    const wrong = run({ ...better, third: better.next }, { verdict: (id) => id === "next" && { served: ["other"] } });
    expect([wrong.comparison("next").verdict, wrong.decision.entry]).toEqual(["invalid", null]);
    expect(wrong.comparison("third").verdict).toBe("better");
  });

  const settings = {
    judge: { provider: "together", model: "arbiter" },
    graders: [{ type: "judge", rubric: "Right?" }],
  };
  const judged = (served, options = {}) =>
    run(better, { settings, verdict: (_, at) => ({ judge: { served: [served(at)], cost: null } }), ...options });
  const earlier = { run: "r0", results: judged(() => "arbiter-20260101").results };

  test("a judge that changes voids everything, also between a run and its late entrant", () => {
    const voided = [["judge-changed", null, "invalid"]];
    expect(judged((at) => (at < 9 ? "arbiter" : "arbiter-20270101")).alerts).toEqual(voided);
    const origin = { kind: "add", earlier: "r0", late: ["next"] };
    expect(judged(() => "arbiter-20270101", { earlier, origin })).toMatchObject({ outcome: "invalid", alerts: voided });
  });

  test("a judge other than the earlier run's is a warning", () => {
    expect(judged(() => "arbiter-20270101", { earlier }).alerts).toEqual([["judge-differs", null, "warning"]]);
    expect(judged(() => "arbiter-20260101", { earlier }).alerts).toEqual([]);
  });

  test("a judge is flagged if it is a contestant's kin, uncalibrated or unreliable", () => {
    const on = { next: { provider: "openai", model: "gpt-6-sol" } };
    const kin = run(pair, {
      on,
      settings: { ...settings, judge: { provider: "gateway", model: "openai/gpt-6-luna" } },
    });
    expect(codes(kin)).toEqual(expect.arrayContaining(["judge-vendor", "uncalibrated-judge"]));
    const calibration = { run: "r0", labels: 90, kappa: { estimate: 0.3, lower: 0.1, upper: 0.5 } };
    expect(judged(() => "arbiter", { calibration }).alerts).toEqual([["weak-judge", null, "warning"]]);
  });
});

test.each([
  [{}, {}, []],
  [{ temperature: 0 }, { temperature: 0 }, []],
  [{ temperature: 0 }, {}, [["sampling-differs", "next", "warning"]]],
  [{ reasoning_effort: "low" }, { reasoning_effort: "high" }, [["sampling-differs", "next", "warning"]]],
])("sampling of %j against %j", (theirs, params, alerts) => {
  expect(run(pair, { on: { old: { params: theirs }, next: { params } } }).alerts).toEqual(alerts);
});

test("an alias and too few clusters are warnings", () => {
  const found = run(pair, { on: { next: { model: "next-latest" } }, row: (at) => ({ cluster: `k${at % 6}` }) });
  expect(found.alerts.map(([code]) => code)).toEqual(["alias", "few-clusters"]);
});

test("a burst of refusals is named and counts against the entry, while a few on both sides are not", () => {
  const burst = run({ old: failing(N, 0), next: repeat([20, "rrr"], [100, "111"]) });
  expect([burst.outcome, burst.alerts]).toEqual(["stay", [["refusals", "next", "warning"]]]);
  expect(run({ old: failing(N, 0.03, "r11"), next: failing(N, 0.05, "r11") }).alerts).toEqual([]);
});

describe("right answers that the extractor missed", () => {
  const missing = (cases) => cases.map((trials, at) => (at % 4 === 0 ? "eee" : trials));

  test("do not make a challenger worse, nor rule it out by the pass rate", () => {
    const found = run({ old, next: missing(old) }, { decision: { minPassRate: 0.7 } });
    expect(found.comparison("next")).toMatchObject({ verdict: "inconclusive", heldBack: "extractor-misses" });
    expect([found.outcome, found.alerts]).toEqual(["undecided", [["extractor-misses", "next", "warning"]]]);
    expect(found.summary).toContain("`bakeoff regrade r1 SUITE`");
  });

  test("do not make a challenger better when they are the incumbent's", () => {
    const found = run({ old: missing(old), next: old });
    expect([found.outcome, found.alerts]).toEqual(["undecided", [["extractor-misses", "old", "warning"]]]);
  });

  test("do not excuse a gap that is there without them", () => {
    expect(run({ old, next: missing(failing(N, 0.5)) }).outcome).toBe("stay");
  });
});

test("equal params are flagged where only one entry's API reads them", () => {
  const on = (api) => ({ provider: "openai", api, pinned: true, params: { reasoning_effort: "low" } });
  expect(codes(run(pair, { on: { old: on("chat"), next: on("responses") } }))).toContain("sampling-differs");
  expect(codes(run(pair, { on: { old: on("chat"), next: on("chat") } }))).not.toContain("sampling-differs");
});
