import { existsSync, readdirSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { bakeoff, scratch } from "../../support/cli.ts";
import { imported, verdicts } from "./imported.ts";

const range = (count) => [...Array(count).keys()];
const trialsOf = (report) => Object.fromEntries(report.entries.map(({ id, trials }) => [id, trials]));
const recordings = async (result, entry) =>
  (await result.load()).recorded.get(entry).map((bySeed) => [...bySeed.values()].map((kept) => kept.whole()));

describe("promptfoo results", () => {
  const rubric = { type: "llm-rubric", value: "Is right" };
  const result = (testIdx, promptIdx, { assert = [rubric], response = {}, word = `w${testIdx}`, ...rest } = {}) => ({
    testIdx,
    promptIdx,
    provider: { id: ["openai:gpt-5.5-2026-04-23", "file://app.py"][promptIdx], label: ["old", "new"][promptIdx] },
    prompt: { raw: `Say ${word}`, label: "Say {{word}}" },
    testCase: { vars: { word }, assert },
    response: { output: word, finishReason: "stop", tokenUsage: { prompt: 20, completion: 3 }, ...response },
    success: true,
    latencyMs: 120,
    ...rest,
  });
  const results = (rows) => imported({ "out.json": { results: { version: 3, results: rows }, config: {} } });

  test("reach a decision from the old judge's verdicts, with no key", async () => {
    const rows = range(40).flatMap((at) => [result(at, 1), result(at, 0, { success: at < 15 })]);
    const old = await results(rows);
    const report = (await old.run()).json;

    expect(old.chosen).toContain("promptfoo's own verdict is kept");
    expect(report.decision).toMatchObject({ outcome: "switch", entry: "new" });
    expect(trialsOf(report)).toMatchObject({ old: { passed: 15, failed: 25 }, new: { passed: 40, failed: 0 } });
  });

  test("count no error, cut-off, broken judge or unchecked test as a pass or a failure", async () => {
    const rows = [
      result(0, 0, { response: { output: undefined, error: "HTTP 500" }, success: false, failureReason: 2 }),
      result(1, 0, { response: { finishReason: "length" } }),
      result(2, 0, { success: false, gradingResult: { componentResults: [{ metadata: { graderError: true } }] } }),
      result(3, 0, { success: false, response: { output: "x\n\n[promptfoo verdict: pass]" } }),
      ...range(4).map((at) => result(at, 1)),
    ];
    const report = (await (await results(rows)).run()).json;

    expect(trialsOf(report).old).toMatchObject({ passed: 0, failed: 1, invalid: 3 });
    expect(report.decision.outcome).toBe("invalid");
    expect((await results([result(0, 0, { assert: [] })])).todo).toContain("No grader can grade this case");
  });

  test("keep plain assertions as graders, repeats as seeds, and usage that is known", async () => {
    const assert = [{ type: "icontains", value: "{{word}}" }];
    const cached = { cached: true, tokenUsage: { prompt: 0, completion: 0, cached: 23 } };
    const old = await results([
      result(1, 0, { assert, word: "hi", response: cached }),
      result(0, 0, { assert, word: "hi" }),
    ]);
    const suite = await old.load();

    expect(await verdicts(suite, ["Oh, HI"])).toEqual([true]);
    expect(suite.settings.entries[0].price.input).toBeGreaterThan(0);
    expect(await recordings(old, "old")).toEqual([
      [{ output: "hi", stop: "finished", usage: { input: 20, output: 3 }, latencyMs: 120 }],
      [{ output: "hi", stop: "finished" }],
    ]);
  });

  test("keep the verdict that a person overrode, and are read from JSON lines too", async () => {
    const assert = [{ type: "contains", value: "w" }];
    const gradingResult = { componentResults: [{ assertion: { type: "human" } }] };
    const rows = [result(0, 0, { assert }), result(0, 1, { assert, gradingResult, success: false })];
    const report = (await (await imported({ "out.jsonl": rows })).run()).json;

    expect(trialsOf(report)).toMatchObject({ old: { passed: 1 }, new: { failed: 1 } });
  });

  test("have an entry for each provider with each prompt", async () => {
    const second = { ...result(0, 0), promptIdx: 1, prompt: { raw: "Shout w0", label: "Shout {{word}}" } };
    const { settings } = await (await results([result(0, 0), second])).load();

    expect(settings.entries.map(({ id }) => id)).toEqual(["old-prompt-1", "old-prompt-2"]);
  });

  test("are not taken for a case file after an edit left a comment", async () => {
    const text = `// Friday's run\n${JSON.stringify({ results: { results: [result(0, 0)] } })}`;

    expect((await (await imported({ "out.json": text })).load()).settings.entries).toMatchObject([{ id: "old" }]);
  });

  describe("of older versions", () => {
    // Two tests ask the same, and the second column finished first.
    const cells = [
      [true, false],
      [false, false],
    ].map((row, at) =>
      row.map((pass, column) => {
        const gradingResult = { pass, componentResults: [{ pass, assertion: { type: "similar", value: `${at}` } }] };
        return { pass, text: `Why\n---\nreply ${column}`, prompt: "Say a", latencyMs: 0, gradingResult, column };
      }),
    );
    const names = ["old", "new"];
    const summary = {
      version: 2,
      results: cells
        .flat()
        .reverse()
        .map(({ pass, gradingResult, column }) => ({
          provider: { id: names[column] },
          prompt: { raw: "Say a", display: `[${names[column]}] Say {{word}}` },
          vars: { word: "a" },
          response: { output: `reply ${column}` },
          success: pass,
          latencyMs: 0,
          gradingResult,
        })),
      table: {
        head: { prompts: names.map((name) => ({ display: `[${name}] Say {{word}}` })) },
        body: cells.map((outputs) => ({ outputs, vars: ["a"] })),
      },
    };

    test.each([summary, { results: summary, config: {} }])("are placed by their table (%#)", async (file) => {
      const old = await imported({ "out.json": file });
      const { settings, cases } = await old.load();

      expect(old.ready).toBe(true);
      expect(settings).toMatchObject({ seeds: 1, entries: [{ id: "old", role: "incumbent" }, { id: "new" }] });
      expect(cases).toHaveLength(2);
      expect(trialsOf((await old.run()).json)).toMatchObject({ old: { passed: 1, failed: 1 }, new: { failed: 2 } });
    });

    test.each(["out.json", "out.jsonl"])("with no table, in %s, are left to be checked", async (name) => {
      expect((await imported({ [name]: summary.results })).todo).toContain("do not say which test each is of");
    });

    test("are refused if the table is of another run", async () => {
      const old = await imported({ "out.json": { ...summary, table: { ...summary.table, body: [] } } });

      expect(old.stderr).toContain("`results` and its `table` disagree");
    });
  });

  test("leave nothing behind if a file cannot be written", async () => {
    const dir = scratch({ outputs: "a file", "out.json": { results: { results: [result(0, 0)] } } });
    const { code } = await bakeoff(["init", dir, "--from", `${dir}/out.json`]);

    expect(code).toBe(2);
    expect(readdirSync(dir).sort()).toEqual(["out.json", "outputs"]);
  });
});

describe("Inspect logs", () => {
  const sample = (id, value, { content = "Mars", stop_reason = "stop", usage, ...rest } = {}) => ({
    id,
    epoch: 1,
    input: `Question ${id}`,
    target: "Mars",
    output: { choices: [{ message: { role: "assistant", content }, stop_reason }], usage, time: 0.25 },
    scores: { grade: { value } },
    ...rest,
  });
  const log = (model, samples, scorer = "model_graded_qa") => ({
    version: 2,
    status: "success",
    eval: { task: "planets", model, scorers: [{ name: scorer, options: {} }] },
    samples,
  });
  const both = (a, b) => imported({ "a.json": a, "b.json": b }, ["a.json", "b.json"]);

  test("give back every recorded score, whatever the order of samples and epochs", async () => {
    const scores = fc.array(fc.tuple(fc.boolean(), fc.boolean()), { minLength: 2, maxLength: 12 });
    await fc.assert(
      fc.asyncProperty(scores, async (passes) => {
        const samples = passes.flatMap((epochs, id) =>
          epochs.map((pass, at) => sample(id, pass ? "C" : "I", { epoch: at + 1 })),
        );
        const old = await both(log("openai/a", samples), log("anthropic/b", samples.toReversed()));
        const passed = passes.flat().filter(Boolean).length;
        const trials = { passed, failed: samples.length - passed, invalid: 0 };

        expect(trialsOf((await old.run()).json)).toMatchObject({ a: trials, b: trials });
      }),
      { seed: 7, numRuns: 5 },
    );
  });

  test("say which of 0 and 1 passes", async () => {
    const samples = [sample(1, 0), sample(2, 1)];

    expect((await both(log("openai/a", samples), log("openai/b", samples))).chosen).toContain("1 or true is a pass");
  });

  test("count errors, limits, ratings and unscored samples as invalid", async () => {
    const samples = [
      sample(1, "C", { error: { message: "boom" } }),
      sample(2, "C", { stop_reason: "max_tokens" }),
      sample(3, "C", { limit: { type: "time", limit: 5 } }),
      sample(4, 0.9),
      sample(5, "UNSCORED"),
      sample(6, "P"),
      sample(7, 1, { content: "NaN" }),
    ];
    const text = JSON.stringify(log("openai/a", samples)).replace('"UNSCORED"', "NaN");
    const old = await both(text, log("openai/b", samples.slice(0, 6)));

    expect(trialsOf((await old.run()).json).a).toMatchObject({ passed: 1, failed: 1, invalid: 5 });
    expect(old.todo).toContain("half a point");
    expect(old.todo).toContain("Scores of `grade` have no pass mark");
    expect(old.lost).toContain("b never ran 1 of its trials");
    expect(old.everything()).toContain('"output":"NaN');
  });

  test("keep `includes` as a grader, leave reasoning out, and count cached tokens once", async () => {
    const content = [
      { type: "reasoning", reasoning: "Venus?" },
      { type: "text", text: "attachment://ab12" },
    ];
    const usage = { output_tokens: 5, total_tokens: 105, input_tokens_cache_read: 40 };
    const samples = [
      sample(1, "C", { content, attachments: { ab12: "mars" }, usage: { ...usage, input_tokens: 100 } }),
      sample(2, "C", { content: "mars", usage: { ...usage, input_tokens: 60 } }),
    ];
    const old = await imported({ "a.json": log("openai/a", samples, "includes") });
    const kept = { output: "mars", stop: "finished", usage: { input: 100, output: 5, cacheRead: 40 }, latencyMs: 250 };

    expect(await recordings(old, "a")).toEqual([[kept, kept]]);
    expect(await verdicts(await old.load(), ["On MARS", "M\u200bars"])).toEqual([true, false]);
    expect(old.todo).toContain("A log holds one model");
  });

  test("keep a score that `includes` would not give here", async () => {
    const old = await imported({
      "a.json": log("openai/a", [sample(1, "C", { target: "ß", content: "SS" })], "includes"),
    });

    expect(trialsOf((await old.run()).json).a).toMatchObject({ passed: 1 });
  });

  test("that were never scored are not ready", async () => {
    const [a, b] = ["openai/a", "openai/b"].map((model) => log(model, [sample(1, "C", { scores: null })]));

    expect(await both(a, b)).toMatchObject({ ready: false, todo: expect.stringContaining("has a verdict") });
  });

  test("leave a reducer other than the mean to be checked", async () => {
    const [a, b] = ["openai/a", "openai/b"].map((model) => log(model, [sample(1, "C")]));
    a.eval.config = { epochs_reducer: ["pass_at_2"] };

    expect(await both(a, b)).toMatchObject({ ready: false, todo: expect.stringContaining("`pass_at_2`") });
  });

  test.each([
    [log("openai/b", [sample(1, "C", { input: "Another question" })]), "sample 1 has another input"],
    [log("openai/b", [sample(1, "C")], "match"), "different scorers"],
    [log("openai/b", []), "holds no samples"],
  ])("that cannot be compared are refused", async (other, cause) => {
    const old = await both(log("openai/a", [sample(1, "C")]), other);

    expect(old.stderr).toContain(cause);
    expect(existsSync(old.dir)).toBe(false);
  });
});
