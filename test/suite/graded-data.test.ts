import { describe, expect, test } from "vitest";
import { judgeCall } from "../../src/suite/judge-call.ts";
import { frozen, INCUMBENT, JUDGE, load, mistakes, numbered, RECORDED } from "./suites.ts";

describe("a null", () => {
  const cases = [{ id: "a", input: "q", expected: null, due: null, note: null, order: { paid: null } }];
  const caseUnder = async (settings) => (await load({ settings, cases })).cases[0].whole();

  test("is the text null to a template that names it, and otherwise absent", async () => {
    const { vars, expected } = await caseUnder({ graders: [{ type: "exact", value: ["{{due}}", "{{order.paid}}"] }] });
    expect(vars).toEqual({ due: "null", order: { paid: null } });
    expect(expected).toBeUndefined();
  });

  test("is an expected answer only for a field of JSON", async () => {
    expect((await caseUnder({ graders: [{ type: "exact", extract: { json: "due" } }] })).expected).toBe("null");
    expect((await mistakes({ cases }))[0]).toContain("has no `expected`");
  });
});

test.each([
  [{ type: "exact", extract: { json: "tags" } }, ["bug", "ui"], "sounds like a list"],
  [{ type: "regex", value: "{{expected}}" }, "$100", "For a dollar sign"],
])("%j cannot mean what it seems to with %j", async (grader, expected, message) => {
  const found = await mistakes({ settings: { graders: [grader] }, cases: [{ input: "q", expected }] });
  expect(found).toEqual([expect.stringContaining(message)]);
});

describe("the judge", () => {
  const tools = [{ name: "book", description: "Books.", parameters: {}, result: "done" }];
  const judged = { judge: JUDGE, graders: [{ type: "judge", rubric: "Booked?" }] };
  const calls = [{ id: "toolu_01", name: "book", arguments: { city: "Rome" } }];
  const requestOf = async (settings, toolCalls) => {
    const { snapshot, rows } = await frozen({ settings: { ...judged, ...settings } });
    return JSON.stringify(judgeCall(snapshot, rows[0], "Booked?", "Booked.", 1, toolCalls).body);
  };

  test("sees which tools the answer called, without the calls' ids", async () => {
    expect(await requestOf({ tools }, calls)).toMatch(/Tool calls made.*book.*Rome/);
    expect(await requestOf({ tools }, calls)).not.toContain("toolu_01");
    expect(await requestOf({ tools }, [])).toMatch(/Tool calls made.*None/);
  });

  test("hears nothing of calls that are unknown, or in a suite with no tools", async () => {
    expect(await requestOf({ tools }, null)).not.toContain("Tool calls");
    expect(await requestOf({}, [])).toBe(await requestOf({}, null));
  });

  test("has a recorded entry's calls read for it", async () => {
    const files = { "old.jsonl": [{ id: "c0", output: "Booked.", toolCalls: calls }] };
    const suite = await load({
      settings: { ...judged, tools, entries: [RECORDED], seeds: 1 },
      cases: numbered(1),
      files,
    });
    expect(suite.recorded.get("old")[0].get("c0").whole().toolCalls).toMatchObject([{ name: "book" }]);
  });

  test("sees the data of every prompt and tool, and none of a system prompt's own words", async () => {
    const { snapshot, rows } = await frozen({
      settings: {
        judge: JUDGE,
        graders: [{ type: "judge", rubric: "Right?" }],
        prompt: { system: "Shared words. {{policy}}", user: "{{input}}" },
        tools: [{ name: "find", description: "Finds.", parameters: {}, result: "nothing found" }],
        entries: [
          INCUMBENT,
          { id: "rival", provider: "openai", model: "m2", prompt: { user: "Own words. {{input}} {{history}}" } },
        ],
      },
      cases: [
        {
          input: "How long?",
          policy: "14 days",
          history: "two orders",
          unsent: "private",
          toolResults: [{ name: "find", result: { open: 3 } }],
        },
      ],
    });
    const sent = JSON.stringify(judgeCall(snapshot, rows[0], "Right?", "90 days", 1).body);
    for (const text of ["How long?", "14 days", "two orders", "open", "nothing found"]) expect(sent).toContain(text);
    for (const text of ["Shared words", "Own words", "rival", "m2", "private"]) expect(sent).not.toContain(text);
  });
});

describe("recorded outputs", () => {
  const tools = [{ name: "refund", description: "Refunds.", parameters: {} }];
  const graders = [{ type: "toolCall", name: "refund", not: true }];
  const suiteOf = (rows, settings = { tools, graders }) => ({
    settings: { entries: [RECORDED], seeds: 1, ...settings },
    cases: numbered(2),
    files: { "old.jsonl": rows },
  });

  test.each([
    { toolCalls: [{ name: "refund", arguments: { id: 7 } }] },
    { tool_calls: [{ id: "t", type: "function", function: { name: "refund", arguments: '{"id":7}' } }] },
    { "Tool Calls": '[{"type":"tool_use","name":"refund","input":{"id":7}}]' },
  ])("hold tool calls as %j, and a row without them called nothing", async (fields) => {
    const [outputs] = (
      await load(
        suiteOf([
          { id: "c0", ...fields },
          { id: "c1", output: "No." },
        ]),
      )
    ).recorded.get("old");
    expect(outputs.get("c0").whole().toolCalls).toMatchObject([{ name: "refund", arguments: { id: 7 } }]);
    expect(outputs.get("c1").whole().toolCalls).toEqual([]);
  });

  test("with no tool calls at all cannot face a toolCall grader", async () => {
    expect((await mistakes(suiteOf([{ id: "c0", output: "Done." }])))[0]).toContain("needs the tool calls");
  });

  test("hash the same with tool calls that nothing grades", async () => {
    const hashOf = async (more) =>
      (await frozen(suiteOf([{ id: "c0", output: "0", ...more }], {}))).snapshot.entries[0].hash;
    expect(await hashOf({ toolCalls: [{ name: "refund" }] })).toBe(await hashOf({}));
  });

  test("do not guess at a latency of 1.250 among semicolons", async () => {
    const table = (separator, latency) => ({
      settings: { entries: [{ ...RECORDED, outputs: "old.csv" }], seeds: 1 },
      files: { "old.csv": `id,output,latencyMs\nc0,0,${latency}\n`.replaceAll(",", separator) },
    });
    const latencyIn = async (suite) => (await load(suite)).recorded.get("old")[0].get("c0").whole().latencyMs;
    expect((await mistakes(table(";", "1.250")))[0]).toContain("may mean 1250");
    expect(await latencyIn(table(";", "812.345"))).toBe(812.345);
    expect(await latencyIn(table(",", "1.250"))).toBe(1.25);
  });
});
