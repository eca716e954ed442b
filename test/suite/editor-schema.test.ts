import { expect, test } from "vitest";
import { z } from "zod";
import { compileSchema } from "../../src/grading/json-schema.ts";
import { SuiteFile } from "../../src/suite/settings.ts";

const schema = { title: "bakeoff suite", ...z.toJSONSchema(SuiteFile, { io: "input", target: "draft-7" }) };

test("suite.schema.json is current (`npx vitest run editor-schema -u` rewrites it)", async () => {
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot("../../suite.schema.json");
});

test("an editor accepts a suite that leaves defaults out, and marks an unknown key", async () => {
  const check = await compileSchema(schema);
  const suite = {
    name: "a",
    decision: { statement: "Switch." },
    cases: "cases.csv",
    entries: [{ id: "a", provider: "openai", model: "m" }],
  };
  expect(check(suite)).toBeUndefined();
  expect(check({ ...suite, seed: 1 })).toContain('"seed"');
});
