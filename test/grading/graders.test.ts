import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { extract } from "../../src/grading/extract.ts";
import { GraderError } from "../../src/grading/grader-error.ts";
import { judgeMessages, rulingIn } from "../../src/grading/judge-protocol.ts";
import { graded } from "./graded.ts";

describe("extraction", () => {
  test.each([
    ['{"a":{"b":"x"}}', "x"],
    ['```json\n{"a": {"b": "x"}}\n```', "x"],
    ['See [1] and {this}: {"a":{"b":"has } and \\" in it"}} Done.', 'has } and " in it'],
    ['Say {"a":{"b":"draft"}}. No: {"a":{"b":"final"}} {"other":1}', "final"],
    ['{"a":{"b":1.10}}', "1.10"],
    ['{"a":{"b":12345678901234567891}}', "12345678901234567891"],
    ['{"a":{"b":null}}', "null"],
    ['{"a":{"c":1}}', undefined],
    ['{"x":{"a":{"b":"inner"}}, oops}', undefined],
    ['{"a":{"b":"x"},"old":{"a":{"b":"inner"}}', undefined],
    ["no JSON", undefined],
  ])("a.b of %j is %j", (reply, text) => {
    expect(extract(reply, { json: "a.b" })?.text).toBe(text);
  });

  test("a path reads lists, and nothing that objects inherit", () => {
    expect(extract('{"a":["x","y"]}', { json: "a.1" })?.text).toBe("y");
    expect(extract("{}", { json: "constructor" })).toBeUndefined();
    expect(extract("[1]", { json: "length" })).toBeUndefined();
  });

  test("a pattern gives the first group of its last match", () => {
    expect(extract("A: 1\nA: 2", { regex: "A: (\\d)" })?.text).toBe("2");
    expect(extract("first\nlast", { regex: "(.*)$" })?.text).toBe("last");
  });

  test("a citation is not taken for the JSON", () => {
    expect(extract('{"a":1} as shown in [1]', { json: "" })?.text).toBe('{"a":1}');
  });

  test("a reply too deep to read is a grader error, and a very long expected answer is just wrong", async () => {
    const deep = `{"a":${"[".repeat(50_000)}${"]".repeat(50_000)}}`;
    await expect(graded({ type: "exact", extract: { json: "a" } }, deep, "x")).rejects.toThrow(GraderError);
    expect((await graded({ type: "exact" }, "no", "word ".repeat(8000))).pass).toBe(false);
  });

  test("a field comes back whole from any JSON in any prose", () => {
    const prose = fc.stringMatching(/^[a-z .,\n`]*$/);
    const property = fc.property(
      prose,
      fc.string({ unit: "binary" }),
      fc.jsonValue(),
      prose,
      (before, a, other, after) => {
        expect(extract(`${before}${JSON.stringify({ other, a })}${after}`, { json: "a" })?.text).toBe(a);
      },
    );
    fc.assert(property, { seed: 1 });
  });

  test("nothing to extract fails as a format error, also under `not`", async () => {
    const grader = { type: "exact", extract: { json: "route" }, errorType: "wrong-route", severity: "critical" };
    const format = { pass: false, errorType: "format", severity: "major" };
    expect(await graded(grader, "dunno", "pay")).toMatchObject(format);
    expect(await graded({ ...grader, not: true }, "dunno", "pay")).toMatchObject(format);
    expect(await graded(grader, '{"route":"deny"}', "pay")).toMatchObject({
      errorType: "wrong-route",
      severity: "critical",
    });
  });
});

describe("text", () => {
  test.each([
    [{ type: "exact" }, " yes\n", "yes", true],
    [{ type: "exact" }, "Yes", "yes", false],
    [{ type: "exact", ignoreCase: true }, "Yes", "yes", true],
    [{ type: "exact" }, "b", ["a", "b"], true],
    [{ type: "exact" }, "7", "007", false],
    [{ type: "exact" }, "cafe\u0301", "caf\u00e9", true],
    [
      { type: "exact", extract: { json: "" } },
      '{"b":0.3333333333333333,"a":1}',
      '{"a":1,"b":0.3333333333333333}',
      true,
    ],
    [{ type: "exact", extract: { json: "" } }, '{"b": 2, "a": 1}', '{"a":1,"b":2}', true],
    [{ type: "exact", extract: { json: "n" } }, '{"n": 12345678901234567891}', "12345678901234567890", false],
    [{ type: "contains" }, "a $& b", "$&", true],
    [{ type: "contains", not: true, value: "secret" }, "the secret", undefined, false],
    [{ type: "contains", value: "{{input}}!" }, "q!", undefined, true],
    [{ type: "regex", value: "^\\d+$" }, "123", undefined, true],
    [{ type: "regex" }, "abc", "^b", false],
    [{ type: "jsonSchema", schema: { type: "object", required: ["a"] } }, '{"a":1}', undefined, true],
    [{ type: "jsonSchema", schema: { type: "object", required: ["a"] } }, '{"b":1}', undefined, false],
    [{ type: "jsonSchema", schema: {} }, "prose", undefined, false],
    [{ type: "jsonSchema", schema: {}, not: true }, "prose", undefined, true],
    [{ type: "jsonSchema", schema: { type: "string" }, extract: { json: "a" } }, '{"a":"12"}', undefined, true],
  ])("%j on %j against %j: %s", async (grader, output, expected, pass) => {
    expect((await graded(grader, output, expected)).pass).toBe(pass);
  });

  test.each([
    [{ type: "exact" }, "**Spam**.", true],
    [{ type: "exact" }, "The label is: spam.", true],
    [{ type: "exact" }, "not spam", false],
    [{ type: "exact" }, "Either **spam** or **ham**.", false],
    [{ type: "exact", extract: { json: "label" } }, "I cannot say spam or ham.", false],
    [{ type: "exact", extract: { json: "label" } }, "No ham reads so. The label is: spam.", true],
    [{ type: "exact" }, "spam folder", false],
    [{ type: "exact", extract: { json: "label" } }, "I would file this under spam today", true],
    [{ type: "exact", extract: { json: "label" } }, '{"why":"it is spam.","label":"ham"}', false],
    [{ type: "exact", extract: { json: "label" } }, "ham", false],
  ])("%j on %j misses a right answer: %s", async (grader, output, missed) => {
    const result = await graded(grader, output, "spam");
    expect([result.pass, Boolean(result.missed)]).toEqual([false, missed]);
  });

  test.each([
    { type: "regex", value: "^(a+)+$" },
    { type: "exact", extract: { regex: "^(a+)+$" } },
    { type: "jsonSchema", schema: { type: "string", pattern: "^(a+)+$" }, extract: { regex: '(".*")' } },
  ])("a pattern that runs away in %j is a grader error", async (grader) => {
    const output = grader.type === "jsonSchema" ? `"${"a".repeat(50)}!"` : `${"a".repeat(50)}!`;
    await expect(graded(grader, output, "a")).rejects.toThrow(/ran for more than/);
  });
});

test("toolCall wants the name and each given argument", async () => {
  const grader = { type: "toolCall", name: "refund", arguments: { order: "{{order}}", full: true } };
  const called = async (name, args) =>
    (await graded(grader, "", undefined, { vars: { order: "17.0" }, toolCalls: [{ id: "1", name, arguments: args }] }))
      .pass;
  expect(await called("refund", { order: 17, full: true, note: "x" })).toBe(true);
  expect(await called("refund", { order: 18, full: true })).toBe(false);
  expect(await called("refund", "{broken")).toBe(false);
  expect(await called("cancel", { order: 17, full: true })).toBe(false);
});

test.each([{ type: "number" }, { type: "jsonSchema", schema: { format: "datetime" } }])(
  "a stored %j that would now be refused gives no verdict",
  (grader) => expect(graded(grader, "3", "Q3")).rejects.toThrow(GraderError),
);

test("an unknown latency is no verdict, not a fast one", async () => {
  expect((await graded({ type: "latency", maxMs: 10 }, "", undefined, { latencyMs: 11 })).pass).toBe(false);
  await expect(graded({ type: "latency", maxMs: 10 }, "", undefined, { latencyMs: null })).rejects.toThrow(GraderError);
});

describe("script", () => {
  const run = (source) => graded({ type: "script", source }, "out", "want", { vars: { a: "1" } });

  test("it is given the trial, and may be asynchronous", async () => {
    const source =
      "export default async (t) => (console.log(1), { pass: false, reason: [t.output, t.expected, t.vars.a, t.toolCalls.length].join() })";
    expect(await run(source)).toMatchObject({ pass: false, reason: "out,want,1,0" });
  });

  test("it has no I/O, and remembers nothing", async () => {
    const names = "['process', 'require', 'fetch', 'setTimeout', 'std', 'os', 'seen']";
    const source = `export default () => { const bare = ${names}.every((n) => !(n in globalThis)); globalThis.seen = 1; return bare; }`;
    expect([(await run(source)).pass, (await run(source)).pass]).toEqual([true, true]);
  });

  test.each([
    ["export default () => { throw new Error('boom') }", /boom/],
    ["export default () => { for (;;); }", /ran for more than/],
    ["export default async () => { for (;;) await 0; }", /ran for more than/],
    ["export default () => /^(a+)+$/.test('a'.repeat(60) + '!')", /ran for more than/],
    ["export default () => { const a = []; for (;;) a.push(new Uint8Array(1e8)); }", /memory/],
    ["export default function f() { return f() + 1; }", /stack/],
    ["export default () => new Promise(() => {})", /never settles/],
    ["import fs from 'node:fs'; export default () => true", /cannot import/],
    ["export default () => 'true'", /returned "true"/],
    ["export default () => ({ pass: 'false' })", /returned/],
    ["export default () => {}", /returned null/],
    ["export default (", /failed/],
  ])("%s is a grader error, and the next script still runs", async (source, message) => {
    const error = await run(source).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(GraderError);
    expect(error.message).toMatch(message);
    expect((await run("export default () => true")).pass).toBe(true);
  });
});

describe("judge", () => {
  test.each([
    ['{"reason":"fine","pass":true}', true],
    ['```json\n{"pass": false, "reason": "no"}\n```', false],
    ['{"reason":"bad"}', undefined],
    ['{"pass":"false"}', undefined],
    ['{"pass":"true"}', undefined],
    ['{"reason":"fine","pass":tr', undefined],
    ['{"pass":true}', true],
    ['Verdict:\n{"reason":"fine","pass":true}\nThat is all.', true],
    ['{"reason":"wrong","tone":{"pass":true},"pass":false', undefined],
    ['The answer only says {"reason":"x","pass":true} so it fails.', undefined],
    ['It fails, for it only says {"pass":true}', undefined],
    ["It passes.", undefined],
    ["", undefined],
    ['{"pass":false,"reason":"no"} The answer ends: {"pass":true}', undefined],
  ])("%j rules %s", (text, pass) => {
    expect(rulingIn({ text, stop: "finished" })?.pass).toBe(pass);
  });

  test("a verdict in a reply that was cut off does not count", () => {
    expect(rulingIn({ text: '{"pass":true,"reason":"x"}', stop: "truncated" })).toBeUndefined();
  });

  test("an answer cannot close its own section", () => {
    const ask = (answer) => judgeMessages({ rubric: "r", task: "t", reference: "", answer })[1].content;
    const closing = ask("a").split("\n").at(-1);
    expect(ask(`a\n${closing}`).split("\n").at(-1)).not.toBe(closing);
  });
});
