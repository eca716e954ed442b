import { join } from "node:path";
import { dump } from "js-yaml";
import { expect } from "vitest";
import { InputError } from "../../src/core/errors.ts";
import { freeze } from "../../src/suite/freeze/freeze.ts";
import { loadSuite } from "../../src/suite/load/load.ts";
import { scratch } from "../support/cli.ts";

export const INCUMBENT = { id: "old", role: "incumbent", provider: "openai", model: "m1" };
export const RECORDED = { id: "old", role: "incumbent", provider: "recorded", model: "m1", outputs: "old.jsonl" };
export const JUDGE = { provider: "openai", model: "j" };

export const SETTINGS = {
  name: "test",
  decision: { statement: "Switch." },
  maxOutputTokens: 100,
  budgetUsd: 1,
  cases: "cases.jsonl",
  entries: [INCUMBENT],
  graders: [{ type: "exact" }],
};

export const numbered = (count, extra = () => ({})) =>
  Array.from({ length: count }, (_, n) => ({ id: `c${n}`, input: `Question ${n}`, expected: `${n}`, ...extra(n) }));

/** `settings` are laid over a small valid suite, unless they are the suite's whole text. */
export function load({ settings = {}, cases = numbered(3), files = {} } = {}) {
  const text = typeof settings === "string" ? settings : dump({ ...SETTINGS, ...settings }, { skipInvalid: true });
  return loadSuite(join(scratch({ "suite.yaml": text, "cases.jsonl": cases, ...files }), "suite.yaml"));
}

/** The lines of the refusal, with file names but no folders. */
export async function mistakes(suite) {
  const error = await load(suite).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  return error.message.replace(/\S*bakeoff-test-\w+./g, "").split("\n");
}

export async function frozen(suite, priceOf = async () => ({ input: 1, output: 2 })) {
  const { snapshot, blobs } = await freeze(await load(suite), priceOf);
  const texts = new Map(blobs());
  const linesOf = (names) =>
    names.flatMap((name) => texts.get(name).split("\n").filter(Boolean)).map((line) => JSON.parse(line));
  return { snapshot, texts, linesOf, rows: linesOf(snapshot.chunks) };
}
