import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { extract } from "../../src/grading/extract.ts";
import { withoutLookalikes } from "../../src/grading/lookalikes.ts";
import { patternMistake } from "../../src/grading/pattern.ts";
import { graded } from "./graded.ts";

const r = String.raw;
const passes = async (grader, output, expected?) => (await graded(grader, output, expected)).pass;

describe("lookalikes", () => {
  test.each([
    ["25\u202fkg", "25 kg", true],
    ["KT\u201190", "KT-90", true],
    ["acme:\u200bcore", "acme:core", true],
    ["\ufeffco\u00adop", "coop", true],
    ["don’t", "don't", true],
    ["don't", "don’t", true],
    ["1990–1995", "1990-1995", true],
    ["ＡＢ１", "AB1", true],
    ["ﬁle", "file", true],
    ["5 µm", "5 μm", true],
    ["❤\ufe0f", "❤", true],
    ["10²", "102", false],
    ["resume", "résumé", false],
    ["a—b", "a-b", false],
    ["Вот", "Bot", false],
  ])("%j against %j: %s", async (output, expected, pass) => {
    for (const type of ["exact", "contains"]) expect(await passes({ type }, output, expected), type).toBe(pass);
  });

  test.each(["’", "–", "\u200b", "\u00a0"])("a ban on %j is about that very character", async (value) => {
    expect(await passes({ type: "contains", not: true, value }, "It's 1-2 days.")).toBe(true);
    expect(await passes({ type: "contains", not: true, value }, `a${value}b`)).toBe(false);
  });

  test("letter case is ignored in Greek and Turkish too", async () => {
    expect(await passes({ type: "contains", ignoreCase: true }, "οδοστρωμα", "ΟΔΟΣ")).toBe(true);
    expect(await passes({ type: "exact", ignoreCase: true }, "İzmir", "izmir")).toBe(true);
  });

  test("folding twice is folding once", () => {
    const property = fc.property(fc.string({ unit: "grapheme" }), (text) => {
      expect(withoutLookalikes(withoutLookalikes(text))).toBe(withoutLookalikes(text));
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("wrappers", () => {
  test.each(["$B$", "(B)", "**B.**", "B)", "[B]", "`B`", r`\boxed{\text{B}}`, r`\(\textbf{(B)}\)`, "（Ｂ）", '"B".'])(
    "%j is the choice B, and no other",
    async (output) => {
      expect(await passes({ type: "exact" }, output, "B")).toBe(true);
      expect(await passes({ type: "exact" }, output, "(B)")).toBe(true);
      expect(await passes({ type: "exact" }, output, "A")).toBe(false);
      expect(await passes({ type: "exact" }, output, "b")).toBe(false);
    },
  );

  test.each(["A or B", "not B", "B-", "B+", "AB", "(A)(B)"])("%j is not the choice B", async (output) => {
    expect(await passes({ type: "exact" }, output, "B")).toBe(false);
  });

  test.each([
    [r`\boxed{42}`, "42"],
    [r`$\text{spam}$`, "spam"],
    ["(spam)", "spam"],
    ["The answer is $B$.", "B"],
    ["B) Paris", "(B)"],
    ['```json\n{"a": 1}\n```', '{"a":1}'],
  ])("%j is not exactly %j, but is marked as missed", async (output, expected) => {
    expect(await graded({ type: "exact" }, output, expected)).toMatchObject({ pass: false, missed: true });
  });

  test.each([
    ["in **New** York", "New York", true],
    [r`$25\text{ kg}$`, "25 kg", true],
    [r`set my\_var`, "my_var", true],
    ["**bold**", "**bold**", true],
    ["2*3*4", "234", false],
    ["a_b_c", "abc", false],
    ["$5 or $6", "5 or 6", false],
  ])("%j holds %j: %s", async (output, expected, pass) => {
    expect(await passes({ type: "contains" }, output, expected)).toBe(pass);
  });
});

describe("patterns", () => {
  test.each([
    [r`\p{Emoji_Presentation}`, "Done 😀", true],
    [r`^\p{L}+$`, "Zoë", true],
    [r`^\p{L}+\-\"\d$`, 'é-"1', true],
    [r`^[\w\-]+$`, "a-b", true],
    ["^[😀-😎]$", "😃", true],
    ["^.$", "😀", true],
    [r`[\uD83C-\uDBFF][\uDC00-\uDFFF]`, "😀", true],
    [r`[\u0080-\uFFFF]`, "😀", true],
    [r`^{"a"}$`, '{"a"}', true],
    [r`\b(да|нет)\b`, "Ответ: да.", true],
    [r`\bда\b`, "когда", false],
    [r`\bcafé\b`, "un café noir", true],
    [r`KT-\d+`, "KT\u201190", true],
    ["^[ -~]+$", "KT\u201190", false],
    [r`^[\x00-\x7F]+$`, "don’t", false],
    [r`C:\\Apps`, r`C:\Apps`, true],
    ["/api/users/", "GET /api/users/7", true],
  ])("%s on %j: %s", async (value, output, pass) => {
    expect(patternMistake(value)).toBeUndefined();
    expect(await passes({ type: "regex", value }, output)).toBe(pass);
  });

  test.each([
    r`\Ayes`,
    r`yes\Z`,
    r`a\hb`,
    r`\Qa.b\E`,
    r`\pL`,
    r`\p{Nope}`,
    "[[:alpha:]]+",
    "a{,3}",
    "/^yes$/",
    "/yes/i",
    "\byes",
    "(?P<a>x)",
  ])("%j is refused, and gives no verdict", async (value) => {
    expect(patternMistake(value)).toBeDefined();
    await expect(graded({ type: "regex", value }, "yes")).rejects.toThrow("The pattern");
  });

  test("an extraction is read as a grader's pattern is", () => {
    expect(extract("Name: Zoë", { regex: r`Name: (\p{L}+)` })?.text).toBe("Zoë");
    expect(extract("Answer:\u00a0B", { regex: "Answer: (.)" })?.text).toBe("B");
  });

  test("a match but for markup or a line end is marked as missed", async () => {
    expect(await graded({ type: "regex", value: "^yes$" }, "**yes**\n")).toMatchObject({ pass: false, missed: true });
  });
});

test.each(["1", "1,", "$", "*a", "{", r`\boxed{`, r`\text{`, "\u0301\u0316", '"answer":"', "the answer is 1 ", "CO2 "])(
  "a long run of %j is graded at once",
  async (unit) => {
    const output = unit.repeat(200_000 / unit.length);
    const started = performance.now();
    for (const type of ["number", "exact", "contains"]) await graded({ type }, output, "7");
    await graded({ type: "exact", extract: { json: "a" } }, `{"a":1}${output}`, "7");
    // Quadratic work would take a minute.
    expect(performance.now() - started).toBeLessThan(4000);
  },
);

test.each([
  ["^{{expected}}$", "3.14", "3.14", "3x14"],
  ["^{{expected}}$", "C++ ($5)", "C++ ($5)", "C"],
  ["{{expected}}", "^3.14$", "3x14", "3.145"],
])("the pattern %j with %j passes %j and fails %j", async (value, expected, right, wrong) => {
  expect((await graded({ type: "regex", value }, right, expected)).pass).toBe(true);
  expect((await graded({ type: "regex", value }, wrong, expected)).pass).toBe(false);
});
