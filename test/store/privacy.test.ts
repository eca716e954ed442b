import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bakeoff, scratch } from "../support/cli.ts";
import { bench } from "../support/runs.ts";
import { filesIn } from "../support/stored.ts";

const isOpen = (path) => (statSync(path).mode & 0o077) !== 0;
const openIn = (root) => ["", ...readdirSync(root, { recursive: true })].filter((key) => isOpen(join(root, key)));

function staged(dir) {
  const git = (...args) => execFileSync("git", args, { cwd: dir, env: { PATH: process.env.PATH }, stdio: "pipe" });
  git("init");
  git("add", "-A");
  return git("ls-files").toString().trim().split("\n");
}

test("a new store is private and stays out of git, but a file that the user adds to it does not", async () => {
  const set = await bench({ cases: 3 });
  await set.run();
  expect(openIn(set.store)).toEqual([]);
  writeFileSync(join(set.store, "notes.txt"), "mine");
  expect(staged(set.dir)).toEqual(["cases.jsonl", "store/notes.txt", "suite.json"]);
});

test("so is a store of the first release, as soon as it is opened", async () => {
  const dir = scratch({ "mine.txt": "" });
  cpSync("test/fixtures/store-v1", join(dir, "store"), { recursive: true });
  await bakeoff(["runs", "--store", join(dir, "store")]);
  expect(openIn(join(dir, "store"))).toEqual([]);
  expect(staged(dir)).toEqual(["mine.txt"]);
});

test("reading creates no store, and leaves a folder that is none as it is", async () => {
  const dir = scratch({ "reports/q3/report.md": "mine" });
  for (const store of [dir, join(dir, "store")]) await bakeoff(["runs", "--store", store]);
  expect(filesIn(dir)).toEqual(["reports/q3/report.md"]);
  expect(existsSync(join(dir, "store"))).toBe(false);
});

test("in a folder with the user's own things, only the store's are closed, ignored or deleted", async () => {
  const mine = {
    ".gitignore": "node_modules\n",
    "plans/roadmap.json": "{}",
    "reports/q3/summary.md": "mine",
    "suites/other.json": '{"name":"other"}',
    "transcripts/interviews/monday.txt": "mine",
  };
  const set = await bench({ cases: 3, files: mine });
  const say = (...args) => bakeoff([...args, "--store", set.dir], { env: set.env });
  const modes = () => ["", "plans", ...Object.keys(mine)].map((key) => statSync(join(set.dir, key)).mode);
  const [own, before] = [filesIn(set.dir), modes()];
  await say("run", set.file, "--id", "r1");
  await say("push", set.file);

  const isIgnoreFile = (key) => key.endsWith("/.gitignore");
  expect(filesIn(set.dir).filter((key) => !own.includes(key) && isOpen(join(set.dir, key)))).toEqual([]);
  expect(modes()).toEqual(before);
  expect(staged(set.dir).filter((key) => !isIgnoreFile(key))).toEqual(own);

  const { json } = await say("delete", "--older-than", "0", "--pushed", "tickets", "--json");
  expect(json).toMatchObject({ runs: [{ id: "r1" }], kept: [] });
  for (const [key, text] of Object.entries(mine)) expect(readFileSync(join(set.dir, key), "utf8")).toBe(text);
});
