import { z } from "zod";
import type { Fields } from "../../../core/fields.ts";
import { isFields } from "../../../core/fields.ts";
import { readRows } from "../../../files/rows.ts";
import { readText } from "../../../files/text.ts";
import { textFields } from "../../../files/written.ts";
import { readDocument } from "../../../files/yaml.ts";
import { assertionInCell } from "../../../suite/load/promptfoo-assertion.ts";
import { fromPromptfoo } from "../../../suite/load/promptfoo-row.ts";
import { expectShape, listOf } from "../expect-shape.ts";
import type { Notes } from "../notes.ts";
import { ConfigFiles, isDocument, isFileRef, isOpaque, safeName } from "./files.ts";
import { merged } from "./vars.ts";

/** Not a record, whose copy would forget how its numbers were spelt. */
const Mapping = z.custom<Fields>(isFields, "Expected a set of keys");

export const Test = z.looseObject({
  description: z.coerce.string().optional(),
  vars: Mapping.nullish(),
  assert: z.unknown().optional(),
  options: Mapping.nullish(),
  metadata: Mapping.nullish(),
});
export type Test = z.infer<typeof Test>;

/** Where the user is asked to put the tests that are at a URL or made by code. */
export const EXPORTED_TESTS = "exported-tests.csv";

/** A row of a table, whose columns are variables unless they start with `__`. */
function testInRow(row: Fields, blank: string[] = []): Test {
  const special = (name: string): boolean => name.startsWith("__");
  const columns = Object.entries(row);
  const assert = columns
    .filter(([name]) => name.startsWith("__expected"))
    .map(([name, cell]) => {
      const assertion = assertionInCell(String(cell));
      return {
        ...assertion,
        metric: row.__metric,
        threshold: row[`__config:${name}:threshold`] ?? assertion.threshold,
      };
    });
  const metadataColumns = Object.fromEntries(columns.filter(([name]) => name.startsWith("__metadata:")));
  const cells = [...blank.map((name) => [name, ""] as const), ...columns];
  const { __description: description, __threshold: threshold, __prefix: prefix, __suffix: suffix } = row;
  return Test.parse({
    vars: Object.fromEntries(cells.filter(([name]) => !special(name))),
    metadata: fromPromptfoo(metadataColumns).fields.metadata,
    description,
    assert,
    threshold,
    options: textFields({ prefix: prefix ?? null, suffix: suffix ?? null }),
    ...("__providerOutput" in row && { providerOutput: true }),
  });
}

/** Its variables may be kept in files of their own, which lie beside the `file` that holds the test. */
export async function readTest(item: unknown, file: string): Promise<Test> {
  const references = isFields(item) && z.array(z.string()).safeParse([item.vars].flat()).data;
  if (!references) return expectShape(Test, item, file);
  const documents: unknown[] = [];
  for (const reference of references) documents.push(...(await new ConfigFiles(file).contents(reference)));
  return expectShape(Test, { ...item, vars: merged(...documents.filter(isFields)) }, file);
}

async function testIn(item: unknown, file: string): Promise<Test> {
  const flat = isFields(item) && !Object.keys(Test.shape).some((key) => key in item);
  return flat ? testInRow(textFields(item)) : readTest(item, file);
}

/** promptfoo trims a text file that a config's assertion names, but not one that a file of tests names. */
async function withWholeTexts(test: Test, files: ConfigFiles): Promise<Test> {
  const direct = listOf(test.assert).filter(isFields);
  for (const assertion of [...direct, ...direct.flatMap(({ assert }) => listOf(assert).filter(isFields))]) {
    const [path] =
      isFileRef(assertion.value) && /\.txt$/i.test(assertion.value) ? await files.paths(assertion.value) : [];
    if (path) assertion.value = await readText(path);
  }
  return test;
}

async function testsInFile(path: string, files: ConfigFiles): Promise<Test[]> {
  const tests: Test[] = [];
  const read = async (item: unknown): Promise<Test> => withWholeTexts(await testIn(item, path), files);
  if (isDocument(path)) {
    for (const item of listOf((await readDocument(path)).value)) tests.push(await read(item));
    return tests;
  }
  for await (const { fields, blank } of readRows(path)) {
    tests.push(blank ? testInRow(fields, blank) : await read(fields));
  }
  return tests;
}

/** The tests that can be read with no call and no code, and whether others are left for the user to export. */
export async function readTests(
  source: unknown,
  files: ConfigFiles,
  notes: Notes,
): Promise<{ tests: Test[]; incomplete: boolean }> {
  const tests: Test[][] = [];
  let incomplete = false;
  for (const item of listOf(source)) {
    const reference = isFields(item) && typeof item.path === "string" ? item.path : item;
    if (typeof reference !== "string") tests.push([await testIn(item, files.config)]);
    else if (/^(?!file:)[a-z]+:\/\//.test(reference) || isOpaque(reference)) {
      incomplete = true;
      const cause = isOpaque(reference)
        ? "are made by code, which is never run"
        : "are at a URL, which is never fetched";
      notes.add("todo", `Tests ${cause}. Save them beside the suite as ${EXPORTED_TESTS}.`, safeName(reference));
    } else {
      for (const path of await files.paths(reference)) tests.push(await testsInFile(path, files));
    }
  }
  return { tests: tests.flat(), incomplete };
}
