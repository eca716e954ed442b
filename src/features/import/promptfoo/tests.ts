import { z } from "zod";
import type { Fields } from "../../../core/fields.ts";
import { isFields } from "../../../core/fields.ts";
import { readRows } from "../../../files/rows.ts";
import { textFields } from "../../../files/written.ts";
import { readDocument } from "../../../files/yaml.ts";
import { assertionInCell } from "../../../suite/load/promptfoo-assertion.ts";
import { fromPromptfoo } from "../../../suite/load/promptfoo-row.ts";
import { expectShape, listOf } from "../expect-shape.ts";
import type { Notes } from "../notes.ts";
import { type ConfigFiles, isDocument, isOpaque, safeName } from "./files.ts";

/** Not a record, whose copy would forget how its numbers were spelt. */
const Mapping = z.custom<Fields>(isFields, "Expected a set of keys");

export const Test = z.looseObject({
  description: z.coerce.string().optional(),
  vars: z.union([Mapping, z.string(), z.array(z.string())]).nullish(),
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

function testIn(item: unknown, file: string): Test {
  const flat = isFields(item) && !Object.keys(Test.shape).some((key) => key in item);
  return flat ? testInRow(textFields(item)) : expectShape(Test, item, file);
}

async function testsInFile(path: string): Promise<Test[]> {
  if (isDocument(path)) return listOf((await readDocument(path)).value).map((item) => testIn(item, path));
  const tests: Test[] = [];
  for await (const { fields, blank } of readRows(path)) {
    tests.push(blank ? testInRow(fields, blank) : testIn(fields, path));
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
    if (typeof reference !== "string") tests.push([testIn(item, files.config)]);
    else if (/^(?!file:)[a-z]+:\/\//.test(reference) || isOpaque(reference)) {
      incomplete = true;
      const cause = isOpaque(reference)
        ? "are made by code, which is never run"
        : "are at a URL, which is never fetched";
      notes.add("todo", `Tests ${cause}. Save them beside the suite as ${EXPORTED_TESTS}.`, safeName(reference));
    } else for (const path of await files.paths(reference)) tests.push(await testsInFile(path));
  }
  return { tests: tests.flat(), incomplete };
}
