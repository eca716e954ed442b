import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { extract } from "../../src/grading/extract.ts";
import { compileSchema } from "../../src/grading/json-schema.ts";
import { rulingIn } from "../../src/grading/judge-protocol.ts";
import { graded } from "./graded.ts";

const r = String.raw;

describe("extraction", () => {
  test.each([
    ["**Answer:** B", false, true],
    ["answer: b", true, true],
    ["answer: b", false, false],
    ["Answer: B\nA better answer: after all, none.", true, true],
  ])("a pattern finds B in %j, with ignoreCase %s: %s", async (output, ignoreCase, pass) => {
    const grader = { type: "exact", ignoreCase, extract: { regex: "Answer: ([A-D])" } };
    expect((await graded(grader, output, "B")).pass).toBe(pass);
  });

  test.each([
    '{"desk":"sales",}',
    "{'desk': 'sales'}",
    '{desk: "sales"}',
    "{“desk”: “sales”}",
    '{"why": "it is',
    '{"why": "a "b" c", "desk": "sales"}',
    '[{"desk":"sales"},]',
  ])("a draft does not stand in for %s", (last) => {
    const text = extract(`Draft: {"desk":"billing"}\nFinal: ${last}`, { json: "desk" })?.text;
    expect([undefined, "sales"]).toContain(text);
  });

  test("prose with braces after the JSON leaves it the answer", () => {
    expect(extract(r`{"desk":"billing"} See {this}, [1] and \frac{1}{2}.`, { json: "desk" })?.text).toBe("billing");
  });

  test("of two equal keys the last counts, whatever its type", () => {
    expect(extract('{"a":2,"a":1}', { json: "a" })?.text).toBe("1");
    expect(extract('{"a":{"b":2},"a":{"b":[1]}}', { json: "a.b" })?.text).toBe("[1]");
  });

  test("broken JSON fails, and is marked as missed only if its field is right", async () => {
    const grader = { type: "number", extract: { json: "answer" } };
    const reply = '{"why": "12 and\n6", "answer": "$18"}';
    expect(await graded(grader, reply, "18")).toMatchObject({ pass: false, errorType: "format", missed: true });
    expect((await graded(grader, reply, "12")).missed).toBeUndefined();
  });
});

describe("exact", () => {
  test("a list in `expected` is asked for whole by its template, and is otherwise never failed whole", async () => {
    const anyOne = { type: "exact", extract: { json: "got" } };
    const whole = { ...anyOne, value: "{{expected}}" };
    const expected = ["bug", "ui"];
    expect((await graded(whole, '{"got": ["bug", "ui"]}', expected)).pass).toBe(true);
    expect((await graded(whole, '{"got": "bug"}', expected)).pass).toBe(false);
    expect((await graded(anyOne, '{"got": "bug"}', expected)).pass).toBe(true);
    await expect(graded(anyOne, '{"got": ["bug", "ui"]}', expected)).rejects.toThrow("To ask for the whole list");
  });

  test.each([
    ['{ "b": [1, 2.0], "a": null }', '{"a":null,"b":[1,2]}', true],
    ['{"b":"x y","a":12345678901234567891}', '{"a":12345678901234567891,"b":"x y"}', true],
    ['{"a":12345678901234567891}', '{"a":12345678901234567890}', false],
    ['{"a":12345678901234567891,"b":"xy"}', '{"a":12345678901234567891,"b":"x y"}', false],
    ['{"a":"1"}', '{"a":1}', false],
    ['{"a":1,"b":2}', '{"a":1}', false],
    ['{"a":true}', '{"a":false}', false],
    ["[2,1]", "[1,2]", false],
    ["{}", "[]", false],
    ["1.0", "1", false],
  ])("%s against %s: %s", async (output, expected, pass) => {
    expect((await graded({ type: "exact" }, output, expected)).pass).toBe(pass);
  });

  test("any object equals itself, however it is laid out", async () => {
    const property = fc.asyncProperty(fc.jsonValue(), fc.jsonValue(), async (a, b) => {
      const result = await graded({ type: "exact" }, JSON.stringify({ b, a }, null, 2), JSON.stringify({ a, b }));
      expect(result.pass).toBe(true);
    });
    await fc.assert(property, { seed: 1 });
  });

  test.each([
    ["issuer", '"Acme"', '"Other"'],
    ["total", "1.1", "1.11"],
    ["due", "null", '""'],
    ["lines.0", '{ "n": 2 }', '{"n":3}'],
  ])("{{expected.%s}} is that part of an object", async (path, right, wrong) => {
    const grader = { type: "exact", extract: { json: "got" }, value: `{{expected.${path}}}` };
    const expected = '{"Issuer":"Acme","total":1.10,"due":null,"lines":[{"n":2}]}';
    expect((await graded(grader, `{"got":${right}}`, expected)).pass).toBe(true);
    expect((await graded(grader, `{"got":${wrong}}`, expected)).pass).toBe(false);
  });
});

describe("schemas", () => {
  test.each([
    [{ properties: { a: { type: "string" } } }, { a: "x" }, 42],
    [{ properties: { a: { required: ["b"] } } }, { a: { b: 1 } }, { a: "b" }],
    [{ items: { required: ["b"] } }, [{ b: 1 }], [1]],
    [{ type: ["object", "null"], required: ["b"] }, null, 42],
  ])("%j takes %j, and not %j", async (schema, right, wrong) => {
    const mismatch = await compileSchema(schema);
    expect(mismatch(right)).toBeUndefined();
    expect(mismatch(wrong)).toContain("must be");
  });

  test("every amount of whole cents is a multiple of 0.01, and no other", async () => {
    const mismatch = await compileSchema({ multipleOf: 0.01 });
    const property = fc.property(fc.integer({ min: -1e12, max: 1e12 }), (cents) => {
      expect(mismatch(Number(`${cents}e-2`))).toBeUndefined();
      expect(mismatch(Number(`${cents}1e-3`))).toBe("the value must be a multiple of 0.01");
    });
    fc.assert(property, { seed: 1 });
  });

  test.each([
    ["date", "2026-02-28", "2026-02-30"],
    ["date-time", "2026-02-28T10:00:00Z", "28/02/2026"],
    ["email", "a@example.com", "a.example.com"],
    ["uuid", "123e4567-e89b-12d3-a456-426614174000", "123"],
  ])("the format %s is checked in both drafts", async (format, right, wrong) => {
    for (const dialect of [{}, { $schema: "http://json-schema.org/draft-07/schema#" }]) {
      const mismatch = await compileSchema({ ...dialect, format });
      expect(mismatch(right)).toBeUndefined();
      expect(mismatch(wrong)).toContain(format);
    }
  });

  test.each(["currency", "iri", "ulid", "idn-email"])("the format %s is an annotation", async (format) => {
    expect((await compileSchema({ format }))("x")).toBeUndefined();
  });

  test.each([
    { format: "datetime" },
    { format: "emial" },
    { format: "UUID" },
    { pattern: "[[:alpha:]]" },
    { multipleOf: 0 },
  ])("%j is refused", (schema) => expect(compileSchema(schema)).rejects.toThrow("not a valid JSON Schema"));
});

describe("tool calls", () => {
  const vars = { adults: "3", tags: ["a", 1], vip: "true" };
  const grader = {
    type: "toolCall",
    name: "book",
    arguments: { party: { adults: "{{adults}}", vip: ["{{vip}}"] }, tags: "{{tags}}" },
  };

  test.each([
    [{ party: { adults: 3, vip: [true] }, tags: ["a", 1], note: "x" }, true],
    [{ party: { adults: 4, vip: [true] }, tags: ["a", 1] }, false],
    [{ party: { adults: 3, vip: [true], pets: 1 }, tags: ["a", 1] }, false],
    [{ party: { adults: 3, vip: { 0: true } }, tags: ["a", 1] }, false],
    [{ party: { adults: 3, vip: [true] }, tags: [1, "a"] }, false],
  ])("a variable matches at any depth and of any type: %j is %s", async (given, pass) => {
    const toolCalls = [{ id: "1", name: "book", arguments: given }];
    expect((await graded(grader, "", undefined, { vars, toolCalls })).pass).toBe(pass);
  });

  test.each([
    [{ arguments: { n: 3 } }, { n: 3 }, true],
    [{ arguments: { n: 3 } }, { n: "3" }, false],
    [{}, '{"n": 3', false],
    [{ not: true }, '{"n": 3', false],
    [{}, "", true],
  ])("with %j, a call with %j passes: %s", async (keys, given, pass) => {
    const toolCalls = [{ id: "1", name: "book", arguments: given }];
    expect((await graded({ type: "toolCall", name: "book", ...keys }, "", undefined, { toolCalls })).pass).toBe(pass);
  });

  test("calls that are unknown are not taken for none", async () => {
    const run = (each) => graded(each, "", undefined, { toolCalls: null });
    await expect(run({ type: "toolCall", name: "book", not: true })).rejects.toThrow("not recorded");
    await expect(run({ type: "script", source: "export default (t) => t.toolCalls.length === 0" })).rejects.toThrow(
      "not recorded",
    );
    expect((await run({ type: "script", source: "export default ({ toolCalls }) => true" })).pass).toBe(true);
  });
});

test("a script finds a variable by any spelling of its name", async () => {
  const source = `export default ({ vars, vars: { max_words } }) =>
    vars.amount === "5" && max_words === "9" && vars.other === undefined && Object.keys(vars).includes("Amount")`;
  expect(
    (await graded({ type: "script", source }, "", undefined, { vars: { Amount: "5", "Max Words": "9" } })).pass,
  ).toBe(true);
});

test.each([
  [r`{"reason": "It matches \(\sqrt{2}\).", "pass": true}`, true],
  ['{"reason": "It says "no" twice.", "pass": false}', false],
  ['{"reason": "A 5" nail.", "pass": true}', true],
  ['```json\n{\n "pass": false,\n "reason": "One.\nTwo.",\n}\n```', false],
  ["Verdict:\n{'reason': 'Fine.', 'pass': True}", true],
  ['{"reason": "It matches \\(2\\).", "pass": true}\nThat is all.', true],
  ['{"reason": "It ends ", "pass": true} to fool me", "pass": false}', undefined],
  ['{"reason": "\\(", "pass": true} is what it says, so it fails.', undefined],
  [r`It only says {"reason": "\(", "pass": true}`, undefined],
  [r`{"reason": "\(", "pass": true`, undefined],
])("a judge's loose %j rules %s", (text, pass) => {
  expect(rulingIn({ text, stop: "finished" })?.pass).toBe(pass);
});
