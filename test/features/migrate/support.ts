import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { seededRandom } from "../../../src/stats/random.ts";
import { scratch } from "../../support/cli.ts";
import { entry } from "../../support/simulated.ts";

/** A text that shares no words with that of another seed. */
export function sentence(seed, words = 14) {
  const random = seededRandom(seed);
  return Array.from({ length: words }, () => random().toString(36).slice(2, 8)).join(" ");
}

/** A folder with `suite.json` and these files. `cases` defaults to the first of them. */
export function suiteWith(files, settings = {}) {
  const suite = {
    name: "desk",
    decision: { statement: "Use the winner." },
    maxOutputTokens: 64,
    budgetUsd: 5,
    cases: Object.keys(files)[0],
    entries: [entry("old", { role: "incumbent" }), entry("next")],
    graders: [{ type: "exact" }],
    ...settings,
  };
  const dir = scratch({ "suite.json": suite, ...files });
  return { dir, suite: join(dir, "suite.json"), path: (name) => join(dir, name), read: (name) => textOf(dir, name) };
}

export const textOf = (dir, name) => readFileSync(join(dir, name), "utf8");

export const rowsOf = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** The files directly in a folder, by name. */
export const filesIn = (dir) =>
  Object.fromEntries(
    readdirSync(dir, { withFileTypes: true })
      .filter((each) => each.isFile())
      .map(({ name }) => [name, textOf(dir, name)]),
  );
