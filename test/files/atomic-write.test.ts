import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeAtomically } from "../../src/files/atomic-write.ts";
import { scratch } from "../support/cli.ts";

test.each([
  ["cannot be written", { path: "a/b" }],
  ["is new, and its path is taken", { path: "a", isNew: true }],
])("a file that %s is named, and leaves the folder as it was", (_, bad) => {
  const dir = scratch({ a: "old" });
  const files = [bad, { path: "a" }].map((file) => ({ ...file, path: join(dir, file.path), text: "new" }));
  expect(() => writeAtomically(files)).toThrow(expect.objectContaining({ path: files[0].path }));
  expect(readdirSync(dir)).toEqual(["a"]);
  expect(readFileSync(join(dir, "a"), "utf8")).toBe("old");
});
