import { existsSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openSuite } from "../../src/app/suites.ts";
import { hashOf } from "../../src/core/hash.ts";
import { saveBlobs } from "../../src/store/blobs.ts";
import { directoryStore } from "../../src/store/directory.ts";
import { keys } from "../../src/store/keys.ts";
import { blobName } from "../../src/suite/freeze/blob.ts";
import { bakeoff, scratch } from "../support/cli.ts";

/** Forty of these are more than a suite keeps in memory, so all that follows them is read back from disk. */
const passage = (at) => `Passage ${at}: ${"a “long” line\n".repeat(60_000)}`;
const question = (at) => `Question ${at}: ${"x".repeat(840_000)}`;
const upTo = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const model = (id, role, more) => ({
  id,
  role,
  provider: "openai",
  model: id,
  price: { input: 1, output: 2 },
  ...more,
});
const recorded = (id, role) => ({ id, role, provider: "recorded", model: id, outputs: `${id}.jsonl` });
const SETTINGS = { name: "large", decision: { statement: "Pick one." }, seeds: 1, graders: [{ type: "contains" }] };

test("a suite that overflows to disk is frozen as one that is held in memory was", async () => {
  const dir = scratch({
    "suite.json": {
      ...SETTINGS,
      maxOutputTokens: 10,
      budgetUsd: 1,
      cases: ["long.jsonl", "twins.csv", "chat.jsonl"],
      variants: [
        { id: "plain", user: "{{input}}" },
        { id: "polite", user: "Please: {{input}}" },
      ],
      entries: [
        model("old", "incumbent"),
        model("own", "challenger", { prompt: { system: "Answer {{expected}}." } }),
        recorded("next", "challenger"),
      ],
    },
    "long.jsonl": upTo(40, (at) => ({ id: `c${at}`, input: `Q${at}`, expected: "yes", context: passage(at) })),
    "twins.csv": "input,expected,amount\nTwin,z,007\nTwin,a,1.10\n答え,b,\n",
    "chat.jsonl": upTo(9, (at) => ({
      messages: [{ role: "user", content: `Turn ${at} \ud83d` }],
      expected: ["yes", "ja"],
      kind: at === 0 ? "regression" : undefined,
      graders: [{ type: "script", file: "calls.js" }],
    })),
    "calls.js": "export default ({ toolCalls }) => toolCalls.length === 0;",
    "next.jsonl": [
      { id: "c0", output: "yes", latencyMs: 5 },
      { id: "c1", output: "", toolCalls: [{ name: "look", arguments: { at: 1 } }] },
    ],
  });
  const { hashes, chunks, entries, labels } = (await openSuite(join(dir, "suite.json"))).snapshot;
  const own = entries.map(({ hash, recorded }) => [hash, recorded]);
  expect(hashOf([hashes, chunks, own, labels])).toBe(
    "b90b2423128c0a31eb9d5872c8ece7e6a1a996600bd7482795cc0b05228a5967",
  );
});

function recordedSuite() {
  const answers = (right) => upTo(44, (at) => ({ id: `c${at}`, output: at < right ? `answer-${at}.` : "none" }));
  const settings = { ...SETTINGS, cases: "cases.jsonl" };
  const entries = [recorded("old", "incumbent"), recorded("next", "challenger")];
  const dir = scratch({
    "suite.json": { ...settings, entries },
    "cases.jsonl": upTo(44, (at) => ({ id: `c${at}`, input: question(at), expected: `answer-${at}.` })),
    "old.jsonl": answers(11),
    "next.jsonl": answers(44).map((row) => ({ ...row, output: `${"Thinking. ".repeat(2000)}${row.output}` })),
  });
  const [file, store] = [join(dir, "suite.json"), join(dir, "store")];
  return { dir, file, store, command: (...args) => bakeoff([...args, "--store", store]) };
}

test("`plan` stores nothing, and `run` grades each long output against its own case", async () => {
  const { file, store, command } = recordedSuite();
  expect((await command("plan", file, "--json")).json.trials).toBe(88);
  expect(existsSync(store)).toBe(false);

  await command("run", file, "--id", "r1");
  const { stdout } = await command("export", "r1", "--format", "jsonl");
  const verdicts = stdout.trim().split("\n").map(JSON.parse);
  const passedBy = (id) => verdicts.filter(({ entry, status }) => entry === id && status === "passed");
  expect(
    passedBy("old")
      .map((verdict) => verdict.case)
      .sort(),
  ).toEqual(upTo(11, (at) => `c${at}`).sort());
  expect(passedBy("next")).toHaveLength(44);
});

test("what is stored is what was checked, though the file has changed since", async () => {
  const { dir, file, store } = recordedSuite();
  const frozen = await openSuite(file);
  writeFileSync(join(dir, "cases.jsonl"), "");
  await saveBlobs(directoryStore(store), frozen);
  const [name] = frozen.snapshot.chunks;
  expect(blobName([await directoryStore(store).files.get(keys.blob(name))])).toBe(name);
});

test.each([
  ["cases.jsonl", 8193, /larger than 8192 MB/],
  ["cases.json", 129, /larger than 128 MB.*save its rows as JSONL/],
])("%s of %d MB is refused unread", async (cases, megabytes, message) => {
  const entries = [recorded("old", "incumbent")];
  const dir = scratch({ "suite.json": { ...SETTINGS, cases, entries }, [cases]: "" });
  truncateSync(join(dir, cases), megabytes * 2 ** 20);
  await expect(openSuite(join(dir, "suite.json"))).rejects.toThrow(message);
});

test("a chunk too large to be read back is refused", () => {
  expect(() => blobName(Array(501).fill("x".repeat(2 ** 20)))).toThrow(/come to more than 500 MB/);
});
