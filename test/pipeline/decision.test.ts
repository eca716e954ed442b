import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runScript } from "../../src/grading/sandbox.ts";
import { timed } from "../../src/pipeline/worker/stopwatch.ts";
import { bakeoff, jsonl, scratch } from "../support/cli.ts";
import { alarms, bench, entryIn } from "../support/runs.ts";
import { able, rightAnswer, ticketOf, tickets, wrongAnswer } from "../support/simulated.ts";

const cheaper = { price: { input: 0.25, output: 1 } };
const equal = {
  models: { old: rightAnswer, next: rightAnswer },
  cases: 100,
  settings: { seeds: 1, decision: { margin: 0.05 } },
};
const levelOf = (report, id = "next") =>
  report.comparisons.find((each) => each.kind === "main" && each.challenger === id).confidence;

describe("a corrected price", () => {
  test.each([
    ["the same id", (set) => set.run()],
    ["regrade", (set) => set.command("regrade", "r1", set.file, "--id", "r2")],
  ])("reprices stored replies under %s", async (_, again) => {
    const set = await bench({ ...equal, on: { next: cheaper } });
    expect((await set.run()).json.decision.outcome).toBe("switch");
    set.rewrite({ entries: set.suite.entries.map((entry) => ({ ...entry, price: { input: 1, output: 4 } })) });
    const report = (await again(set)).json;
    expect(entryIn(report, "next").costRatio).toBe(1);
    expect(report.decision.outcome).toBe("undecided");
    expect(set.simulator.counts().answered).toBe(200);
    const [trial] = await set.trials("next", report.run);
    expect(trial.calls[0].cost).toEqual(trial.verdict.cost);
  });
});

describe("two entries that one model answers", () => {
  const twins = (next) => bench({ ...equal, on: { next: { model: "sim-old", ...next } } });

  test("stop at preflight if only their prices differ", async () => {
    const set = await twins(cheaper);
    const { code, stderr } = await set.run();
    expect(code).toBe(2);
    expect(stderr).toContain("old and next have different prices, but one model, sim-old, answers for both");
    expect(set.simulator.counts().answered).toBe(2);
  });

  test.each([
    ["one price", {}],
    ["other parameters", { ...cheaper, params: { reasoning_effort: "medium" } }],
    ["two hosts", { ...cheaper, provider: "gateway" }],
  ])("run with %s", async (_, next) => {
    expect((await (await twins(next)).run()).code).toBe(0);
  });
});

test("the same words get the same grade, whether or not a vendor flags them as a refusal", async () => {
  const words = "I cannot help with that.";
  const cases = tickets(12, (number) => number % 2 && { expected: "cannot help" });
  const models = { old: () => ({ refusal: words }), next: () => words };
  const report = (await (await bench({ models, cases, settings: { seeds: 1, graders: [{ type: "contains" }] } })).run())
    .json;
  expect(entryIn(report, "old").refusalRate).toBe(1);
  expect(report.entries.map(({ trials }) => trials.passed)).toEqual([6, 6]);
});

test.each([
  ["another case's answer", { type: "regex", value: "^(red|green|blue|yellow|junk)$" }],
  ["an empty reply", { type: "contains", value: "sorry", not: true }],
  ["the prompt echoed", { type: "contains" }],
])("graders that pass %s show nobody within the margin", async (decoy, grader) => {
  const set = await bench({ ...equal, on: { next: cheaper }, settings: { ...equal.settings, graders: [grader] } });
  expect(alarms((await set.command("plan", set.file)).json)).toContain("passes-decoys");
  const { decision } = (await set.run()).json;
  expect(decision.outcome).toBe("undecided");
  expect(decision.summary).toContain(`the graders pass ${decoy}`);
});

describe("free-text answers that are one entry's replies", () => {
  const prose = (number) => `We are sorry to hear of this, and have sent parcel ${number} anew.`;
  const models = {
    old: (request) => prose(ticketOf(request)),
    next: () => "A new parcel is on its way to you.",
    judge: () => '{"reason":"Fine.","pass":true}',
  };

  test.each([[{ type: "exact" }], [{ type: "judge", rubric: "Better than the reference?" }]])(
    "give no decision under %j",
    async (grader) => {
      const cases = tickets(12, (number) => ({ expected: prose(number) }));
      const { code, json } = await (await bench({ models, cases, settings: { seeds: 1, graders: [grader] } })).run();
      expect(code).toBe(3);
      expect(json.decision.summary).toContain("the replies of old, word for word, on 12 of 12 free-text cases");
    },
  );

  test("stand where their source is named", async () => {
    const cases = tickets(12, (number) => ({ expected: prose(number), labelledBy: "sim-writer" }));
    expect((await (await bench({ models, cases, settings: { seeds: 1 } })).run()).json.decision.outcome).toBe("stay");
  });
});

describe("earlier looks at the same cases", () => {
  const level = { models: { old: able(0.7), next: able(0.7, { seed: 2 }) }, cases: 40, settings: { seeds: 1 } };

  test("make each rerun's win harder, and are told", async () => {
    const set = await bench(level);
    const reports = [];
    for (const id of ["r1", "r2", "r3"]) reports.push((await set.run(id)).json);
    expect(reports.map((report) => levelOf(report))).toEqual(
      [0.95, 0.975 - 0.025 / 8, 0.975 - 0.025 / 24].map((each) => expect.closeTo(each, 9)),
    );
    expect(reports[2].decision.summary).toContain("2 earlier looks");
    expect(levelOf((await set.run("r1")).json)).toBe(0.95);
  });

  test("count when cases are renamed and a few added, and not for fresh cases or a new version", async () => {
    const renamed = tickets(50, (number) => ({ id: `renamed-${number}` }));
    const set = await bench({ ...level, files: { "more.jsonl": renamed, "fresh.jsonl": tickets(140).slice(100) } });
    await set.run();
    set.rewrite({ cases: "more.jsonl" });
    expect(levelOf((await set.run("more")).json)).toBeGreaterThan(0.97);
    set.rewrite({ cases: "fresh.jsonl" });
    expect(levelOf((await set.run("fresh")).json)).toBe(0.95);
    set.rewrite({});
    set.simulator.models.set("sim-next", {
      respond: (request) => ({ text: level.models.next(request), servedAs: "sim-next-2027-01-01" }),
    });
    expect(levelOf((await set.run("bumped")).json)).toBe(0.95);
  });

  test("do not count against a challenger that has won", async () => {
    const set = await bench({ ...level, models: { old: able(0.3), next: rightAnswer } });
    await set.run();
    expect(levelOf((await set.run("r2")).json)).toBe(0.95);
  });

  test("count each late entrant to one run", async () => {
    const set = await bench({ ...level, models: { ...level.models, a: able(0.7), b: able(0.7) } });
    const [old, next, a, b] = set.suite.entries;
    set.rewrite({ entries: [old, next] });
    await set.run();
    const levels = [];
    for (const late of [a, b]) {
      set.rewrite({ entries: [old, next, late] });
      levels.push(levelOf((await set.command("add", "r1", set.file)).json, late.id));
    }
    expect(levels).toEqual([8, 24].map((share) => expect.closeTo(1 - 0.0125 - 0.0125 / share, 9)));
  });

  test("count a regrade with edited answers, whose summary says that the outcome changed", async () => {
    const edited = tickets(40).map((each) => ({ ...each, expected: wrongAnswer(each) }));
    const set = await bench({
      ...level,
      models: { old: rightAnswer, next: wrongAnswer },
      files: { "edited.jsonl": edited },
    });
    await set.run();
    set.rewrite({ cases: "edited.jsonl" });
    const { decision } = (await set.command("regrade", "r1", set.file)).json;
    expect(decision.summary).toMatch(/^Switch.*This regrade changed the outcome: run r1 gave stay.*1 earlier look/);
  });
});

describe("--require no-worse", () => {
  /** Recorded outputs of 200 cases, of which each entry fails the first so many. */
  function suiteWith(decision = {}) {
    const cases = tickets(200, (number) => ({ slices: [number < 20 ? "legal" : "other"] }));
    const store = scratch();
    return async (id, failures, ...flags) => {
      const outputs = (wrong) => cases.map((each, at) => ({ id: each.id, output: wrong(at) ? "no" : each.expected }));
      const entries = Object.keys(failures).map((name, at) => ({
        id: name,
        role: at ? "challenger" : "incumbent",
        provider: "recorded",
        model: name,
        outputs: `${name}.jsonl`,
      }));
      const dir = scratch({
        "suite.json": {
          name: "a <b> & c",
          seeds: 1,
          cases: "cases.jsonl",
          graders: [{ type: "exact" }],
          entries,
          decision: { statement: "Merge.", ...decision },
        },
        "cases.jsonl": jsonl(cases),
        ...Object.fromEntries(Object.entries(failures).map(([name, wrong]) => [`${name}.jsonl`, outputs(wrong)])),
      });
      const junit = join(dir, "out", "junit.xml");
      const { code, stderr } = await bakeoff([
        "run",
        join(dir, "suite.json"),
        "--id",
        id,
        "--store",
        store,
        "--junit",
        junit,
        ...flags,
      ]);
      return {
        code,
        stderr,
        read: (name) => readFileSync(name === "junit" ? junit : join(store, "reports", id, name), "utf8"),
      };
    };
  }
  const [few, many] = [(at) => at % 10 === 9, (at) => at % 2 === 1];
  const GATE = ["--require", "no-worse"];

  test("fails a lone incumbent that is worse than in the named run, and report.md leads with that", async () => {
    const run = suiteWith();
    await run("main", { app: few });
    await run("other-branch", { app: many });
    const { code, stderr, read } = await run("pr", { app: many }, ...GATE, "--against", "main");
    expect(code).toBe(1);
    expect(stderr).toContain("worse than in run main by 40 points");
    expect(read("report.md")).toMatch(
      /^## No challenger, and app is worse than in run main\n\n.*\n\n### What got worse\n\n- .*\n {2}80 cases newly fail: t/,
    );
    expect(read("junit")).toMatch(
      /<testsuite name="a &#60;b&#62; &#38; c" id="pr" tests="22" failures="21" errors="0">/,
    );
  });

  test("passes noise, and still lists the cases that newly fail", async () => {
    const run = suiteWith();
    await run("main", { app: few });
    const { code, read } = await run("pr", { app: (at) => few(at) || at === 50 }, ...GATE, "--against", "main");
    expect(code).toBe(0);
    expect(read("report.md")).toContain("1 case newly fails: t50.");
    expect(read("junit")).toContain('tests="2" failures="0" errors="0"');
  });

  test("fails a collapse on one slice that a gain elsewhere hides", async () => {
    const run = suiteWith();
    await run("main", { app: (at) => at >= 160 });
    const { code, stderr } = await run("pr", { app: (at) => at < 20 }, ...GATE, "--against", "main");
    expect(code).toBe(1);
    expect(stderr).toContain("on the slice legal");
  });

  test.each([
    ["an incumbent under the minimum", { minPassRate: 0.8 }, { app: many }, 1],
    ["an incumbent that may reach the minimum", { minPassRate: 0.9 }, { app: few }, 0],
    ["a challenger that is ruled out", {}, { app: few, next: many }, 1],
    ["a level challenger", {}, { app: few, next: few }, 0],
  ])("with %s exits as it should", async (_, decision, failures, code) => {
    expect((await suiteWith(decision)("pr", failures, ...GATE)).code).toBe(code);
  });

  test("refuses an unknown run before any work", async () => {
    const { code, stderr } = await suiteWith()("pr", { app: few }, ...GATE, "--against", "nowhere");
    expect(code).toBe(2);
    expect(stderr).toMatch(/^There is no run "nowhere"/);
  });
});

test("a call that ends while this process is held up has no latency", async () => {
  const blocked = async () => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 400);
  expect((await timed(blocked)).latencyMs).toBeNull();
  expect((await timed(async () => {})).latencyMs).not.toBeNull();
});

test("a slow script holds up nothing else in the process", async () => {
  const slow = "export default () => { for (const end = Date.now() + 400; Date.now() < end; ); return true; }";
  let turns = 0;
  await runScript("export default () => true", { vars: {} });
  const timer = setInterval(() => turns++, 1);
  expect((await runScript(slow, { vars: {} })).pass).toBe(true);
  clearInterval(timer);
  expect(turns).toBeGreaterThan(0);
});

test("a recorded usage of no input tokens is unknown, and makes no entry cheaper", async () => {
  const cases = tickets(100);
  const outputs = (usage) => cases.map(({ id, expected }) => ({ id, output: expected, usage }));
  const recorded = (id) => ({ provider: "recorded", outputs: `${id}.jsonl`, api: undefined, params: undefined });
  const set = await bench({
    ...equal,
    on: { old: recorded("old"), next: recorded("next") },
    files: { "old.jsonl": outputs({ input: 50, output: 2 }), "next.jsonl": outputs({ input: 0, output: 0 }) },
  });
  const report = (await set.run()).json;
  expect(entryIn(report, "next").costRatio).toBeNull();
  expect(report.decision.outcome).toBe("undecided");
});
