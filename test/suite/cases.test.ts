import { join } from "node:path";
import { expect, test } from "vitest";
import { compileSchema } from "../../src/grading/json-schema.ts";
import { readCases } from "../../src/suite/load/read-cases.ts";
import { conversation } from "../../src/text/conversation.ts";
import { literal, render } from "../../src/text/template.ts";
import { scratch } from "../support/cli.ts";

const casesIn = async (name, content, columns) => readCases(join(scratch({ [name]: content }), name), columns);
const caseIn = async (row, columns) => (await casesIn("a.jsonl", [row], columns))[0];

const system = { role: "system", content: "Be brief." };
const user = { role: "user", content: "Capital of Peru?" };
const assistant = { role: "assistant", content: "Lima" };

test("an OpenAI Evals row is read with its worked examples", async () => {
  const example = { role: "system", name: "example_assistant", content: "Lima" };
  expect(await caseIn({ input: [system, example, user], ideal: ["Lima", "lima"] })).toMatchObject({
    input: [system, assistant, user],
    expected: ["Lima", "lima"],
  });
});

test("a fine-tuning row's last turn is the answer, and is nowhere in what can be sent", async () => {
  const { expected, ...rest } = await caseIn({ messages: [system, user, assistant] });
  expect(expected).toBe("Lima");
  expect(rest).toEqual({ id: expect.any(String), input: [system, user] });
});

test("an Inspect row's choices are put to the model, and its metadata can be mapped", async () => {
  const row = { input: "Pick.", choices: ["Lima", 1.5, "Quito"], target: "B", metadata: { topic: "geo", kind: "x" } };
  const testCase = await caseIn(row, { slices: "topic" });
  expect(testCase.input).toMatch(/^Pick\.\n\nA\) Lima\nB\) 1\.5\nC\) Quito\n\nReply with only the letter/);
  expect(testCase).toMatchObject({ expected: "B", slices: ["geo"] });
  expect((await caseIn({ ...row, target: ["C", "A"] })).expected).toBe("A,C");
  await expect(caseIn({ ...row, target: "F" })).rejects.toThrow("not among the choices");
});

test("promptfoo's columns become graders and variables", async () => {
  const text = 'q,__expected1,__expected2,__metadata:tags[]\nHi,"icontains-any: a, b",Note: this,"x,y"\n';
  expect(await casesIn("a.csv", text, { slices: "tags" })).toMatchObject([
    {
      graders: [
        { type: "script", source: expect.stringContaining('["a","b"].some') },
        { type: "script", source: expect.stringContaining('["Note: this"]') },
      ],
      slices: ["x", "y"],
      vars: { q: "Hi" },
    },
  ]);
});

test.each([
  ["q,__expected\nHi,similar(0.8):Hello\n", ':2: The assertion "similar" cannot be carried over'],
  ["q,__expected\nHi,python: len(output)\n", ':2: The assertion "python" cannot be carried over'],
  ["q,__expected,__threshold\nHi,a,0.5\n", ":2: The column __threshold has no equivalent"],
  ["q,__prefix\nHi,Say\n", ":2: The column __prefix has no equivalent"],
])("what cannot be carried over from %j is refused", async (text, message) => {
  await expect(casesIn("a.csv", text)).rejects.toThrow(message);
});

test("a message that cannot be sent whole is refused", async () => {
  const picture = { role: "user", content: [{ type: "image_url", image_url: {} }] };
  await expect(caseIn({ input: [picture] })).rejects.toThrow("Images");
  await expect(caseIn({ messages: [user, { ...assistant, tool_calls: [{}] }] })).rejects.toThrow("tool calls");
});

test("mapped columns become fields and stay variables", async () => {
  const columns = { input: "question", expected: "answer", kind: "tag" };
  expect(await casesIn("a.csv", "ID,Question,Answer,kind,Bound To\nq,Why?,007,auto,m1\n", columns)).toEqual([
    {
      id: "q",
      input: "Why?",
      expected: "007",
      kind: "regression",
      boundTo: "m1",
      vars: { Question: "Why?", Answer: "007", kind: "auto" },
    },
  ]);
});

test("answers are text as written, while graders and tool results keep their types", async () => {
  const text = `- id: 1
  expected: { total: 1.10, big: 12345678901234567890, ok: true, code: 007 }
  graders: [{ type: number, value: 007, tolerance: 0.5 }, { type: toolCall, name: f, arguments: { n: 1 } }]
  toolResults: [{ name: f, result: { n: 2 } }]
  order: { price: 1.10, count: 2 }
- { id: 2, expected: [007, 1.10, no], slices: [2026, b] }
`;
  expect(await casesIn("a.yaml", text)).toMatchObject([
    {
      expected: '{"total":1.10,"big":12345678901234567890,"ok":true,"code":"007"}',
      graders: [{ value: "007", tolerance: 0.5 }, { arguments: { n: 1 } }],
      toolResults: [{ result: { n: 2 } }],
      vars: { order: { price: "1.10", count: 2 } },
    },
    { expected: ["007", "1.10", "no"], slices: ["2026", "b"] },
  ]);
});

test("a cell is a list of answers only under `expected[]`", async () => {
  const row = '\na,"[""x"",""y""]",b; a\n';
  expect(await casesIn("a.csv", `id,expected,slices${row}`)).toMatchObject([{ expected: '["x","y"]' }]);
  expect(await casesIn("a.csv", `id,expected[],slices${row}`)).toEqual([
    { id: "a", expected: ["x", "y"], slices: ["a", "b"] },
  ]);
});

test("rows with no id that ask the same get their own ids, in one cluster, whatever their order", async () => {
  const rows = [
    { input: "x", expected: "1" },
    { input: "x", expected: "2" },
    { input: "y", expected: "1" },
  ];
  const cases = await casesIn("a.jsonl", rows);
  expect(new Set(cases.map(({ id }) => id)).size).toBe(3);
  expect(cases.map(({ cluster }) => cluster)).toEqual([cases[0].id, cases[0].id, undefined]);
  expect(await casesIn("a.jsonl", rows.toReversed())).toEqual(cases.toReversed());
});

test("a value is inserted once, as it is", () => {
  const input = '{# {{x}} <b>"A&B"</b> $&';
  const testCase = { id: "a", input, vars: { x: "no", "Full Name": "Ada", order: { items: [7] } } };
  expect(render("{{ input }}|{{full_name}}|{{order.items.0}}|{{order}}", testCase)).toBe(
    `${input}|Ada|7|{"items":[7]}`,
  );
  expect(render(literal(`${input} {{{y}}}`), testCase)).toBe(`${input} {{{y}}}`);
});

test("a prompt is sent together with a case's own conversation", () => {
  const testCase = { id: "a", input: [system, user, assistant, { role: "user", content: "And Chile?" }] };
  expect(conversation({ prompt: { system: "Suite.", user: "Q: {{input}}" } }, {}, testCase)).toEqual([
    { role: "system", content: "Suite." },
    system,
    user,
    assistant,
    { role: "user", content: "Q: And Chile?" },
  ]);
});

test("an entry's own prompt comes before the variant", () => {
  const settings = { variants: [{ user: "a {{input}}" }, { user: "b {{input}}" }] };
  const sent = (entry) => conversation(settings, entry, { id: "a", input: "x" }, 1)[0].content;
  expect([sent({}), sent({ prompt: { user: "own {{input}}" } })]).toEqual(["b x", "own x"]);
});

test("schemas that share an id, or refer to themselves, each check their own rule", async () => {
  const tree = await compileSchema({ $id: "s", type: "object", properties: { child: { $ref: "#" } } });
  const text = await compileSchema({ $id: "s", type: "string", format: "date" });
  expect([tree({ child: { child: 1 } }), tree({}), text("2026-03-14")]).toEqual([
    "child.child must be object",
    undefined,
    undefined,
  ]);
  await expect(compileSchema({ type: "text" })).rejects.toThrow("not a valid JSON Schema");
});
