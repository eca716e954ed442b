import { describe, expect, test } from "vitest";
import { INCUMBENT, JUDGE, load, mistakes, numbered, RECORDED } from "./suites.ts";

test("every mistake is reported at once, each at its file and line", async () => {
  const settings = `name: test
decision:
  statement: Switch.
  margn: 0.02
  alpha: 2
seed: 2
maxOutputTokens: 100
cases: cases.jsonl
entries:
  - { id: old, role: incumbent, provider: recorded, model: m, outputs: old.jsonl }
  - { id: new, provider: openai, model: m }
  - { id: odd, provider: openai, model: m, role: cheep }
graders:
  - { type: regex, value: "(" }
  - { type: exact }
`;
  const cases = '{"id": "a", "input": "x", "expected": "y"}\n{"id": "a", "input": "x"}\n{oops\n';
  expect(await mistakes({ settings, cases, files: { "old.jsonl": [{ id: "a", output: "y", seed: 3 }] } })).toEqual([
    'suite.yaml:4: Unknown key "margn". Did you mean "margin"?',
    "suite.yaml:5: `decision.alpha` must be at most 0.2. Write a fraction, such as 0.02 for 2%.",
    'suite.yaml:6: Unknown key "seed". Did you mean "seeds"?',
    expect.stringMatching(/^suite.yaml:9: `budgetUsd` is required/),
    expect.stringMatching(/^suite.yaml:12: `entries\[2\].role` must be one of .* Did you mean "cheap"\?/),
    expect.stringMatching(/^suite.yaml:14: "\(" is not a valid regular expression/),
    'cases.jsonl:2: Duplicate id "a", first used at line 1. Change one.',
    expect.stringMatching(/^cases.jsonl:2: The case has no `expected` for the `exact` grader/),
    expect.stringMatching(/^cases.jsonl:3: This is not valid JSON/),
    expect.stringMatching(/^old.jsonl:1: `seed` is 3/),
  ]);
});

const decision = (plan) => ({ decision: { statement: "Switch.", ...plan } });
const graders = (...list) => ({ graders: list });
const entry = (extra) => ({ entries: [{ ...INCUMBENT, ...extra }] });
const variants = [{ id: "a" }, { id: "b", user: "{{input}}" }];
const judged = { type: "judge", rubric: "Is it right?" };

test.each([
  [{ decision: {} }, "`decision.statement` is required"],
  [entry({ role: "challenger" }), "No entry is the incumbent"],
  [{ entries: [INCUMBENT, { ...INCUMBENT, id: "new" }] }, "A second incumbent"],
  [{ entries: [INCUMBENT, { ...INCUMBENT, role: "cheap" }] }, 'Duplicate id "old"'],
  [entry({ provider: "recorded" }), "needs `outputs`"],
  [entry({ outputs: "cases.jsonl" }), "Only an entry with `provider: recorded`"],
  [entry({ baseUrl: "http://localhost" }), "never holds a URL or a key"],
  [entry({ params: { api_key: "x" } }), "never holds a URL or a key"],
  [entry({ prompt: { user: "{{tone}}" } }), '{{tone}}, which the prompt of "old" uses'],
  [{ maxOutputTokens: undefined }, "`maxOutputTokens` is required"],
  [{ seeds: "many" }, "`seeds` must be a number"],
  [{ cases: "https://example.com/cases.csv" }, "never fetches"],
  [{ cases: "missing.csv" }, "There is no file missing.csv"],
  [{ columns: { clusters: "id" } }, 'Did you mean "cluster"'],
  [{ columns: { cluster: "customer" } }, 'No case has a value in the column "customer"'],
  [{ prompt: { user: "Claim: {input}" } }, "`input` would not be sent"],
  [{ prompt: { system: '{{"a": 1}}' } }, 'write {{"{{"}}'],
  [{ prompt: { user: "{{constructor}}" } }, "no value for {{constructor}}"],
  [{ prompt: {}, variants }, "`prompt` or `variants`, not both"],
  [{ variants: [variants[0], { id: "b", system: "{{tone}}" }] }, 'the variant "b" uses'],
  [decision({ comparisons: [["old", "odl"]] }), 'No entry has the id "odl". Did you mean "old"?'],
  [decision({ guardSlices: ["rare"] }), 'The guard slice "rare" has no capability cases'],
  [{ watch: { monthlyBudgetUsd: 1, lines: ["new"] } }, 'No entry has the id "new"'],
  [graders(), "No grader can grade this case"],
  [graders({ type: "exat" }), 'Did you mean "exact"?'],
  [graders({ type: "exact", extract: { jsn: "a" } }), "{ json: … } or { regex: … }"],
  [graders({ type: "exact", extract: { regex: "[" } }), "not a valid regular expression"],
  [graders({ type: "contains", value: "{{part}}" }), "{{part}}, which a `contains` grader uses"],
  [graders({ type: "jsonSchema", schema: { requird: ["a"] } }), 'unknown keyword: "requird"'],
  [graders({ type: "toolCall", name: "search" }), 'No tool named "search"'],
  [graders({ type: "script" }), "either `file` or `source`"],
  [graders({ type: "script", file: "gone.js" }), "There is no file gone.js"],
  [graders({ type: "script", source: "module.exports = () => true" }), "has no default export"],
  [graders({ type: "script", source: "\nexport default (a: string) => true" }), "Unexpected token on its line 2"],
  [graders({ type: "exact", extract: { json: "$.route" } }), 'Write "route"'],
  [graders({ type: "exact", extract: { json: "a[0]['b']" } }), 'Write "a.0.b"'],
  [graders({ type: "exact", extract: { json: "a[*].b" } }), "no wildcard"],
  [graders({ type: "exact", value: "expected" }), 'write "{{expected}}"'],
  [{ margin: 0.02 }, "It belongs under `decision`."],
  [decision({ seeds: 2 }), "It belongs one level up, beside `name`."],
  [entry({ budgetUsd: 2 }), "It belongs one level up"],
  [{ tolerance: 2 }, "It belongs under `graders` or `escalation`."],
  [decision({ margin: 2 }), "such as 0.02 for 2%"],
  [decision({ minPassRate: "80%" }), "such as 0.8 for 80%"],
  [{ prompt: "Be brief." }, "must be a set of keys: system, user."],
  [entry({ provider: "Anthropic" }), "must be one word in lower case"],
  [entry({ provider: "anthropic", api: "chat" }), "takes `api: messages`, not chat"],
  [entry({ api: "chats" }), 'Did you mean "chat"?'],
  [{ escalation: judged }, "cannot use the judge"],
  [graders(judged), "`judge` is required"],
  [{ ...graders({ ...judged, rubric: "{{facts}}" }), judge: JUDGE }, "no value for {{facts}}"],
])("a suite with %j is refused for that alone", async (settings, message) => {
  const lines = await mistakes({ settings, cases: numbered(2, () => ({ slices: "common" })) });
  for (const line of lines) expect(line).toContain(message);
});

test.each([
  [{ expected: " " }, "contains", "The expected answer is empty"],
  [{ expected: ["a", ""] }, "contains", "The expected answer is empty"],
  [{ expected: "many" }, "number", "needs one number"],
  [{ expected: "1, 5" }, "number", "needs one number"],
  [{ expected: "a(" }, "regex", "not a valid regular expression"],
  [{ input: undefined, question: "?" }, "exact", 'Its other fields are "question"'],
  [{ kind: "regresion" }, "exact", 'Did you mean "regression"?'],
  [{ toolResults: [{ name: "search", result: 1 }] }, "exact", 'No tool named "search"'],
  [{ graders: [{ type: "number", tolerence: 1 }] }, "exact", 'Did you mean "tolerance"?'],
])("a case with %j under %s is refused", async (fields, type, message) => {
  const cases = numbered(2, (n) => (n === 1 ? fields : {}));
  const [line, ...others] = await mistakes({ settings: graders({ type }), cases });
  expect(line).toMatch(/^cases.jsonl:2: /);
  expect(line).toContain(message);
  expect(others).toEqual([]);
});

test("a suite needs capability cases, in its guard slices too", async () => {
  const cases = numbered(2, () => ({ boundTo: "m1", slices: ["rare"] }));
  expect(await mistakes({ settings: decision({ guardSlices: ["rare"] }), cases })).toEqual([
    expect.stringContaining("guard slice"),
    expect.stringContaining("There are no capability cases"),
  ]);
});

test("a mistake on every row does not crowd out the others", async () => {
  const lines = await mistakes({ cases: [...numbered(200, () => ({ expected: undefined })), ...numbered(1)] });
  expect(lines).toEqual([
    expect.stringMatching(/^cases.jsonl:1: .*\(And 199 more like it, on lines 2, 3, 4, …\)$/),
    expect.stringContaining("Duplicate id"),
  ]);
});

test("mistakes that differ only in a value are told once if they are many", async () => {
  const wordy = (count) => ({
    settings: graders({ type: "number" }),
    cases: numbered(count, (n) => ({ expected: "x".repeat(n + 1) })),
  });
  expect(await mistakes(wordy(10))).toHaveLength(10);
  expect(await mistakes(wordy(11))).toEqual([expect.stringContaining('not "x". (And 10 more like it')]);
});

describe("a field that is nearly a case's own", () => {
  const withFields = (fields, settings) => ({ settings, cases: numbered(1, () => fields) });

  test.each([
    [{ knid: "regression" }, "kind"],
    [{ Clustre: "a" }, "cluster"],
    [{ clusters: "a" }, "cluster"],
    [{ bond_to: "m1" }, "boundTo"],
    [{ silces: ["a"] }, "slices"],
    [{ grader: [{ type: "exact" }] }, "graders"],
    [{ grader: '{"type": "exact"}' }, "graders"],
  ])("is refused in %j, and kept as the message says", async (fields, field) => {
    expect(await mistakes(withFields(fields))).toEqual([
      expect.stringContaining(`Did you mean \`${field}\`? If not, add \`columns: { ${field}: ${field} }\``),
    ]);
    expect((await load(withFields(fields, { columns: { [field]: field } }))).cases[0].whole().vars).toEqual(fields);
  });

  test.each([
    [
      Object.fromEntries(
        "kin king kinds idx inputs grade grades grader price slices2 slides roundTo"
          .split(" ")
          .map((name) => [name, "a"]),
      ),
      {},
    ],
    [{ clusters: "a", cluster: "b" }, {}],
    [{ clusters: "a" }, { prompt: { system: "{{Clusters}}" } }],
    [{ clusters: "a" }, { columns: { slices: "clusters" } }],
    [{ clusters: "a" }, graders({ type: "script", source: "export default ({ vars }) => !vars.clusters" })],
  ])("stays a variable in %j under %j", async (fields, settings) => {
    expect((await load(withFields(fields, settings))).cases[0].whole().vars).toMatchObject({
      [Object.keys(fields)[0]]: "a",
    });
  });
});

test.each([
  { type: "script", source: "const grade = () => true; export { grade as default };" },
  { type: "exact", extract: { json: "$ref.items.0" } },
  { type: "contains", value: "expected" },
])("the grader %j is no mistake", async (grader) => {
  expect((await load({ settings: graders(grader) })).settings.graders).toMatchObject([grader]);
});

test("a run past the limit on trials is refused", async () => {
  const entries = [INCUMBENT, ...numbered(19).map(({ id }) => ({ ...INCUMBENT, id, role: "cheap" }))];
  expect(await mistakes({ settings: { entries, seeds: 20 }, cases: numbered(12_501) })).toEqual([
    expect.stringContaining("5000400 trials"),
  ]);
});

test("what the provider finds wrong with a model gets its line", async () => {
  const entries = [{ id: "a", role: "incumbent", provider: "openai", model: "m1", params: { n: 2 } }];
  expect(await mistakes({ settings: { entries } })).toEqual([
    expect.stringMatching(/^suite.yaml:8: `params.n` is not allowed/),
  ]);
});

test("text settings stay as written, and typed ones keep their types", async () => {
  const settings = `name: 2026
decision: { statement: no, guardSlices: [1.10] }
maxOutputTokens: 10
budgetUsd: 1.50
prompt:
cases: cases.jsonl
entries: [{ id: 01, role: incumbent, provider: openai, model: 4.10, params: { temperature: 0.50, stop: null } }]
graders: [{ type: exact, value: 007 }, { type: number, value: [1.0, 2], tolerance: 0.5 }]
`;
  expect((await load({ settings, cases: numbered(1, () => ({ slices: "1.10" })) })).settings).toMatchObject({
    name: "2026",
    decision: { statement: "no", guardSlices: ["1.10"] },
    budgetUsd: 1.5,
    entries: [{ id: "01", model: "4.10", params: { temperature: 0.5, stop: null } }],
    graders: [{ value: "007" }, { value: ["1.0", "2"], tolerance: 0.5 }],
  });
});

test("a script is read from beside the file that names it", async () => {
  const script = { type: "script", file: "check.js" };
  const files = {
    "check.js": "export default 1",
    "more/check.js": "export default 2",
    "more/a.json": [{ input: "x", graders: [script] }],
  };
  const suite = await load({ settings: { ...graders(script), cases: ["more/a.json"] }, files });
  expect([suite.settings.graders[0].source, suite.cases[0].whole().graders[0].source]).toEqual([
    "export default 1",
    "export default 2",
  ]);
});

test("an empty cell is empty text in a prompt, but no value in a grader", async () => {
  const files = { "a.csv": "input,expected,Context\nx,y,\n" };
  const suite = await load({ settings: { cases: "a.csv", prompt: { system: "{{context}}" } }, files });
  expect(suite.cases[0].whole().vars).toEqual({ Context: "" });
  const settings = { cases: "a.csv", ...graders({ type: "exact", value: "{{context}}" }) };
  expect(await mistakes({ settings, files })).toEqual([expect.stringContaining("no value for {{context}}")]);
});

describe("recorded outputs", () => {
  const recorded = (rows, settings = {}) => ({
    settings: { entries: [RECORDED], maxOutputTokens: undefined, budgetUsd: undefined, ...settings },
    files: { "old.jsonl": rows },
  });

  test("need no cap or budget, unless there is a judge to pay", async () => {
    const rows = [{ id: "c0", output: "" }];
    expect((await load(recorded(rows))).recorded.get("old")[0].get("c0").whole()).toEqual({
      output: "",
      stop: "finished",
    });
    expect(await mistakes(recorded(rows, { ...graders(judged), judge: JUDGE }))).toEqual([
      expect.stringContaining("`budgetUsd` is required"),
    ]);
  });

  test.each([
    [{ input: 100, output: 5, cacheRead: 60 }],
    [{ prompt_tokens: 100, completion_tokens: 5, prompt_tokens_details: { cached_tokens: 60 } }],
    [{ input_tokens: 100, output_tokens: 5, input_tokens_details: { cached_tokens: 60 } }],
    [{ input_tokens: 40, output_tokens: 5, cache_read_input_tokens: 60, cache_creation_input_tokens: null }],
  ])("count the usage %j in one way", async (usage) => {
    const suite = await load(recorded([{ id: "c0", output: "x", usage }]));
    expect(suite.recorded.get("old")[0].get("c0").whole().usage).toEqual({ input: 100, output: 5, cacheRead: 60 });
  });

  test.each([
    [{ finish_reason: "length" }, "truncated"],
    [{ stopReason: "MAX_TOKENS" }, "truncated"],
    [{ incomplete_details: { reason: "max_output_tokens" } }, "truncated"],
    [{ stop_reason: "model_context_window_exceeded" }, "cut-off"],
    [{ finish_reason: "model_length" }, "cut-off"],
    [{ finish_reason: "tool_calls" }, "finished"],
    [{ stop: "refusal" }, "refused"],
    [{ finish_reason: "stop", stop_reason: "</answer>" }, "finished"],
    [{ finish_reason: null }, "finished"],
  ])("read %j as %s", async (fields, stop) => {
    const suite = await load(recorded([{ id: "c0", output: "x", ...fields }]));
    expect(suite.recorded.get("old")[0].get("c0").whole().stop).toBe(stop);
  });

  test.each([
    [{ id: "c9" }, 'unknown case "c9"'],
    [{ id: "c0" }, "duplicate output"],
    [{ seed: 0 }, "seeds count from 1"],
    [{ stop: "done" }, "`stop` must be one of"],
    [{ finish_reason: "error" }, "`finish_reason` must be one of"],
    [{ output: undefined, reply: "x" }, "no `output`"],
    [{ usage: { total: 5 } }, "`usage` needs token counts"],
    [{ latencyMs: "1,200" }, "`latencyMs` must be a plain number"],
  ])("refuse a row with %j", async (fields, message) => {
    const rows = [
      { id: "c0", output: "x" },
      { id: "c1", output: "x", ...fields },
    ];
    expect(await mistakes(recorded(rows))).toEqual([expect.stringMatching(`^old.jsonl:2: .*${message}`)]);
  });
});
