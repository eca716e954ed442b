import fc from "fast-check";
import { dump } from "js-yaml";
import { expect, test } from "vitest";
import { InputError } from "../../src/core/errors.ts";
import { FORMATS } from "../files/formats.ts";
import { frozen, load, numbered, RECORDED, SETTINGS } from "./suites.ts";

const EXTENSIONS = Object.keys(FORMATS);
const TRICKY = [
  "007",
  "1.10",
  "no",
  "null",
  "2026-03-14",
  ",",
  ";",
  "|",
  "\t",
  '"',
  "\n",
  " ",
  "{{x}}",
  "語",
  "😀",
  "\\",
];

const text = fc
  .array(fc.oneof(fc.constantFrom(...TRICKY), fc.string({ maxLength: 4 })), { minLength: 1, maxLength: 5 })
  .map((parts) => parts.join(""))
  .filter((joined) => joined.trim() !== "");

const label = text.map((name) => name.trim());

const anyCase = fc.record(
  {
    id: label,
    input: fc.oneof(
      text,
      fc.array(fc.record({ role: fc.constantFrom("system", "user"), content: text }), { minLength: 1 }),
    ),
    expected: text,
    kind: fc.constant("capability"),
    slices: fc.uniqueArray(label, { minLength: 1, maxLength: 3 }).map((names) => names.sort()),
    cluster: label,
    graders: fc.nat().map((tolerance) => [{ type: "number", value: "007", tolerance, severity: "minor" }]),
    note: text,
  },
  { requiredKeys: ["id", "input", "expected"] },
);
const anyCases = fc.uniqueArray(anyCase, { minLength: 1, maxLength: 6, selector: ({ id }) => id });

const saved = (extension, content) => ({
  settings: { cases: `a.${extension}` },
  files: { [`a.${extension}`]: content },
});

test.each(EXTENSIONS)("cases survive a round trip through %s", async (extension) => {
  const property = fc.asyncProperty(anyCases, async (rows) => {
    const { cases } = await load(saved(extension, FORMATS[extension](rows)));
    expect(cases.map((placed) => placed.whole())).toEqual(
      rows.map(({ note, ...rest }) => ({ ...rest, vars: note && { note } })),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test("a snapshot depends on neither the format nor the order of rows or keys", async () => {
  const property = fc.asyncProperty(anyCases, fc.constantFrom(...EXTENSIONS), async (rows, extension) => {
    const turned = rows.toReversed().map((row) => Object.fromEntries(Object.entries(row).reverse()));
    const other = await frozen(saved(extension, FORMATS[extension](turned)));
    expect(other.snapshot).toEqual((await frozen({ cases: rows })).snapshot);
  });
  await fc.assert(property, { seed: 2, numRuns: 40 });
});

async function loadsOrIsRefused(suite) {
  const outcome = await frozen(suite).catch((error) => error);
  if (outcome instanceof Error && !(outcome instanceof InputError)) throw outcome;
  return outcome instanceof InputError || outcome.rows.length > 0;
}

const junk = fc.oneof(fc.constantFrom(..."[]{}\"':,-&*!|#\n\t").map(Buffer.from), fc.uint8Array({ maxLength: 3 }));
const edits = fc.array(fc.tuple(fc.nat(), fc.nat(8), junk), { minLength: 1, maxLength: 3 });
const mangled = (content, changes) =>
  changes.reduce((bytes, [place, cut, added]) => {
    const at = place % bytes.length;
    return Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + cut)]);
  }, Buffer.from(content));

test.each(EXTENSIONS)("a mangled %s file loads or is refused as bad input", async (extension) => {
  const content = FORMATS[extension](numbered(3, () => ({ slices: ["a"], graders: [{ type: "number" }] })));
  const property = fc.asyncProperty(edits, (changes) => loadsOrIsRefused(saved(extension, mangled(content, changes))));
  await fc.assert(property, { seed: 3, numRuns: 100 });
});

test("a mangled suite file loads or is refused as bad input", async () => {
  const content = dump(SETTINGS);
  const property = fc.asyncProperty(edits, (changes) =>
    loadsOrIsRefused({ files: { "suite.yaml": mangled(content, changes) } }),
  );
  await fc.assert(property, { seed: 4, numRuns: 150 });
});

const KEYS = `id input expected kind slices graders toolResults messages target choices metadata vars assert __expected
  type value role content name schema extract usage seed output stop prompt variants tools judge entries decision columns
  cases escalation watch constructor toString __proto__`.split(/\s+/);
const WORDS = [
  "exact",
  "regex",
  "jsonSchema",
  "contains-all",
  "is-json",
  "equals",
  "user",
  "assistant",
  "",
  "[",
  "{{a}}",
];
const { anyFields } = fc.letrec((tie) => ({
  anyFields: fc.array(fc.tuple(fc.constantFrom(...KEYS), tie("value")), { maxLength: 3 }).map(Object.fromEntries),
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, true, 0, -1.5, ...WORDS),
    fc.array(tie("value"), { maxLength: 2 }),
    tie("anyFields"),
  ),
}));

test.each([
  ["suite", (fields) => ({ settings: JSON.stringify({ ...SETTINGS, ...fields }) })],
  ["case", (fields) => ({ cases: numbered(1, () => fields) })],
  [
    "output",
    (fields) => ({ settings: { entries: [RECORDED] }, files: { "old.jsonl": [{ id: "c0", output: "", ...fields }] } }),
  ],
])("a %s with values of the wrong shape loads or is refused as bad input", async (_, suiteWith) => {
  await fc.assert(
    fc.asyncProperty(anyFields, (fields) => loadsOrIsRefused(suiteWith(fields))),
    { seed: 5, numRuns: 200 },
  );
});
