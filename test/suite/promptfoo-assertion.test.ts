import { expect, test } from "vitest";
import { grade } from "../../src/grading/grade.ts";
import { assertionInCell, toGraders } from "../../src/suite/load/promptfoo-assertion.ts";

async function passes(assertion, output) {
  const subject = {
    case: { id: "a", vars: { city: "St. Ives" } },
    output,
    answerSet: [],
    toolCalls: [],
    latencyMs: 300,
    costUsd: 0.01,
  };
  const graded = await Promise.all(toGraders(assertion).graders.map((grader) => grade(grader, subject)));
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
  [assertionInCell("latency(200)"), "", false],
  [assertionInCell("cost(0.02)"), "", true],
  [assertionInCell("fn: output === 'a'"), "a", true],
  [assertionInCell("grade"), "grade", true],
])("%j on %j gives %j", async (assertion, output, pass) => {
  expect(await passes(assertion, output)).toBe(pass);
});

test("a rubric keeps its threshold and its metric", () => {
  expect(toGraders({ type: "llm-rubric", value: "Polite?", threshold: 0.8, metric: "tone" }).graders).toMatchObject([
    { type: "judge", rubric: expect.stringMatching(/^Polite\?.*0\.8/s), errorType: "tone" },
  ]);
});

test.each([
  [{ type: "constructor" }, "no grader does the same"],
  [{ type: "contains", value: "" }, "needs text"],
  [{ type: "contains", value: "a", transform: "output.trim()" }, "transform"],
  [{ type: "equals", value: "{{ a | upper }}" }, "template logic"],
  [assertionInCell("file://check.js"), "another file"],
  [{ type: "javascript", value: "context.prompt.length > 1" }, "context.prompt"],
  [{ type: "latency" }, "threshold"],
])("%j is not carried over, and the reason is given", (assertion, reason) => {
  expect(toGraders(assertion)).toEqual({ unsupported: expect.stringContaining(reason) });
});
