import { expect, test } from "vitest";
import { grade } from "../../src/grading/grade.ts";
import { runScript } from "../../src/grading/sandbox.ts";
import { assertionInCell, toGraders } from "../../src/suite/load/promptfoo-assertion.ts";
import { SANDBOX_GLOBALS } from "../../src/suite/load/promptfoo-code.ts";

const vars = { city: "St. Ives", words: "red, blue", list: ["red", "blue"], count: 3, urgent: false, none: null };

async function passes(assertion, output, parsed = false) {
  const subject = {
    case: { id: "a" },
    output,
    answerSet: [],
    toolCalls: [],
    latencyMs: 300,
    costUsd: 0.01,
  };
  const graded = await Promise.all(
    toGraders(assertion, { vars, parsed }).graders.map((grader) => grade(grader, subject)),
  );
  return graded.every((result) => result.grade.pass);
}

test.each([
  [{ type: "equals", value: 42 }, "42", "42.0"],
  [{ type: "equals", value: { a: 1, b: [2] } }, '{"b": [2], "a": 1}', '{"a": "1", "b": [2]}'],
  [{ type: "contains", value: "{{city}}" }, "in St. Ives", "in st. ives"],
  [{ type: "icontains-all", value: ["a", "B"] }, "A b", "A"],
  [{ type: "contains-any", value: '"1,000", x' }, "1,000", "1"],
  [{ type: "icontains-all", value: ["{{city}}", 7] }, "st. ives 7", "7"],
  [{ type: "starts-with", value: "a.{{" }, "a.{{ b", "ax{{ b"],
  [{ type: "starts-with", value: "{{city}}" }, "St. Ives!", "StX Ives"],
  [{ type: "equals", value: "yes" }, "yes", "**yes**"],
  [{ type: "equals", value: "yes" }, "yes", "yes\n"],
  [{ type: "contains", value: "don't" }, "I don't", "I don’t"],
  [{ type: "contains", value: "\n" }, "a\nb", "a b"],
  [{ type: "contains-all", value: "{{words}}" }, "blue and red", "red"],
  [{ type: "contains-any", value: "{{list}}" }, "blue", "green"],
  [{ type: "contains-any", value: '"say ""a""", b' }, 'say "a"', "say a"],
  [{ type: "javascript", value: "Number(output) === context.vars.count" }, "3", "4"],
  [{ type: "javascript", value: "JSON.parse(output) === context.vars['urgent']" }, "false", '"false"'],
  [{ type: "javascript", value: "const { vars } = context; JSON.parse(output) === vars.none" }, "null", "0"],
  [{ type: "javascript", value: "output.length === {{count}}" }, "abc", "ab"],
  [{ type: "javascript", value: "Promise.resolve(output === 'a context')" }, "a context", "b"],
  [{ type: "javascript", value: "const URL = 'a;b'; output === URL" }, "a;b", "a"],
  [{ type: "regex", value: "^\\d+$" }, "12", "12a"],
  [{ type: "is-json" }, "[1]", "```json\n[1]\n```"],
  [{ type: "javascript", value: "output.includes(context.vars.city);" }, "St. Ives", "Bath"],
  [{ type: "javascript", value: "output.length / 10", threshold: 0.5 }, "12345", "1234"],
  [{ type: "javascript", value: "const n = Number(output); n > 1" }, "2", "1"],
  [{ type: "javascript", value: "const n = Number(output);\nreturn { pass: n > 1, score: 1 };" }, "2", "1"],
])("%j passes %j and fails %j, and its `not-` form the reverse", async (assertion, good, bad) => {
  const negated = { ...assertion, type: `not-${assertion.type}` };
  expect([await passes(assertion, good), await passes(assertion, bad)]).toEqual([true, false]);
  expect([await passes(negated, good), await passes(negated, bad)]).toEqual([false, true]);
});

test.each([
  [{ type: "is-json", value: { required: ["a"] } }, "{}", false],
  [{ type: "is-json", value: { required: ["a"] } }, '{"a": 1}', true],
  [{ type: "javascript", value: "JSON.parse(output).ok" }, "prose", false],
  [{ type: "not-javascript", value: "JSON.parse(output).ok" }, "prose", false],
  [{ type: "is-json", value: { items: [{ type: "number" }] } }, '[1, "a"]', true],
  [{ type: "not-javascript", value: "Number(output)" }, "prose", false],
  [{ type: "equals", value: "never", weight: 0 }, "a", true],
  [assertionInCell("latency(200)"), "", false],
  [assertionInCell("cost(0.02)"), "", true],
  [assertionInCell("fn: output === 'a'"), "a", true],
  [assertionInCell("grade"), "grade", true],
])("%j on %j gives %j", async (assertion, output, pass) => {
  expect(await passes(assertion, output)).toBe(pass);
});

test.each([
  [{ type: "javascript", value: "output.team === 'billing'" }, '{"team": "billing"}', true],
  [{ type: "javascript", value: "output === 'prose'" }, "prose", true],
  [{ type: "contains", value: '"team":"billing"' }, '{"team": "billing"}', true],
  [{ type: "not-contains", value: "é" }, '{"team": "\\u00e9"}', false],
])("where promptfoo parses replies, %j on %j gives %j", async (assertion, output, pass) => {
  expect(await passes(assertion, output, true)).toBe(pass);
});

test("every global that imported code may use is in the sandbox", async () => {
  const source = `export default () => ${JSON.stringify(SANDBOX_GLOBALS)}.every((name) => name in globalThis);`;

  expect(await runScript(source, { vars: {} })).toMatchObject({ pass: true });
});

test("a rubric keeps its threshold and its metric", () => {
  expect(
    toGraders({ type: "llm-rubric", value: "Polite?", threshold: 0.8, metric: "tone" }, { vars }).graders,
  ).toMatchObject([{ type: "judge", rubric: expect.stringMatching(/^Polite\?.*0\.8/s), errorType: "tone" }]);
});

test.each([
  [{ type: "constructor" }, "no grader does the same"],
  [{ type: "contains", value: "" }, "needs text"],
  [{ type: "contains", value: "a", transform: "output.trim()" }, "transform"],
  [{ type: "equals", value: "{{ a | upper }}" }, "template logic"],
  [assertionInCell("file://check.js"), "another file"],
  [{ type: "javascript", value: "context.prompt.length > 1" }, "context.prompt"],
  [{ type: "javascript", value: "const { test } = context;\nreturn true;" }, "context.test"],
  [{ type: "javascript", value: "Object.keys(context).length" }, "all of context"],
  ...["Intl", "URL", "Buffer", "TextEncoder", "structuredClone", "atob", "require", "process", "globalThis"].map(
    (name) => [
      { type: "javascript", value: `output === \`\${${name}}\`` },
      `"${name}", which the sandbox does not have`,
    ],
  ),
  [{ type: "javascript", value: "output === (1000).toLocaleString('en')" }, "toLocaleString"],
  [{ type: "javascript", value: "output ===" }, "not valid JavaScript"],
  [{ type: "contains", value: "{{City}}" }, "no value for {{City}}"],
  [{ type: "contains", value: "a", normalizeUnicode: true }, "normalizeUnicode"],
  [{ type: "regex", value: "(" }, "not valid"],
  [{ type: "latency" }, "threshold"],
])("%j is not carried over, and the reason is given", (assertion, reason) => {
  expect(toGraders(assertion, { vars })).toEqual({ unsupported: expect.stringContaining(reason) });
});
