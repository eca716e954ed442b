import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openBackend } from "../../src/app/backend.ts";
import { deleteFrom } from "../../src/app/delete.ts";
import { deleteRuns } from "../../src/index.ts";
import { bakeoff, jsonl, scratch } from "../support/cli.ts";
import { bench } from "../support/runs.ts";
import { able, tickets } from "../support/simulated.ts";
import { edit, filesIn, filesWith } from "../support/stored.ts";

const SECRET = "Mrs Okonkwo";
const STEADY = able(0.5, { steady: true });

/** A run `r1` on ordinary cases, and a later one, `private`, whose cases name a customer. */
async function twoRuns(options = {}) {
  const set = await bench({ models: { old: STEADY, next: STEADY }, cases: 6, settings: { seeds: 1 }, ...options });
  await set.run();
  const cases = tickets(6).map((each) => ({ ...each, input: `${SECRET}: ${each.input}` }));
  writeFileSync(join(set.dir, "cases.jsonl"), jsonl(cases));
  await set.run("private");
  const ids = async () => (await set.command("runs")).json.runs.map(({ id }) => id).sort();
  return { ...set, ids, copies: () => filesWith(set.store, SECRET) };
}

/** The backend, with `before` called ahead of each of its removals. */
async function watched(set, before) {
  const backend = await openBackend({ store: set.store }, set.env, () => () => {});
  const guard =
    (method) =>
    async (...args) => {
      await before(...args);
      return method(...args);
    };
  const { files, records, removeVerdicts } = backend.store;
  const store = {
    ...backend.store,
    files: { ...files, remove: guard(files.remove) },
    records: { ...records, remove: guard(records.remove) },
    removeVerdicts: guard(removeVerdicts),
  };
  return { ...backend, store };
}

test("a run goes with every copy of its text, and the suite's pages fall back to the run before", async () => {
  const set = await twoRuns();
  writeFileSync(
    join(set.store, "reports/_suites/tickets/latest.html.0f8fad5b-d9cb-469f-a165-70867728950e.tmp"),
    SECRET,
  );
  expect(set.copies()).toContain("reports/private/email.eml");
  const { code, stderr } = await set.say("delete", "private");
  expect(code).toBe(0);
  expect(stderr).toContain("run private (tickets");
  expect(set.copies()).toEqual([]);
  expect(filesIn(set.store).filter((key) => key.includes("private"))).toEqual([
    "records/deletions/private.json",
    "records/looks-tickets/private.json",
  ]);
  expect(JSON.parse(set.read("reports/_suites/tickets/latest.json")).run).toBe("r1");
  expect(set.read("reports/_suites/tickets/history.html")).not.toContain("private");
  expect((await set.say("show", "r1", "t1")).code).toBe(0);
  expect((await set.say("delete", "private")).stdout).toBe("There is nothing to delete.\n");
});

test("cases that another run or a pushed suite uses stay until that goes too", async () => {
  const set = await twoRuns();
  await set.run("twin");
  await set.say("push", set.file);
  await set.say("delete", "private");
  expect((await set.say("show", "twin", "t1")).stdout).toContain(SECRET);
  await deleteRuns({ runs: ["twin"] }, { store: set.store });
  expect(set.copies()).toEqual([expect.stringMatching(/^blobs/)]);
  await set.say("delete", "--pushed", "tickets");
  expect(set.copies()).toEqual([]);
  expect(await set.ids()).toEqual(["r1"]);
});

test("on a terminal it asks first, and a dry run only lists", async () => {
  const set = await twoRuns();
  const before = filesIn(set.store);
  const answer = (text, ...flags) =>
    bakeoff(["delete", "private", "--store", set.store, ...flags], { ask: async () => text });
  expect((await answer("")).stdout).toContain("Nothing was deleted");
  expect((await answer("y", "--dry-run")).stdout).toContain("run private");
  expect(filesIn(set.store)).toEqual(before);
  expect((await answer("y")).stdout).toContain("Deleted run private");
});

test.each([
  [[]],
  [["r1", "typo"]],
  [["../r1"]],
  [["--older-than", ""]],
  [["r1", "--older-than", "1"]],
  [["--pushed", "none"]],
])("delete %j is refused, and removes nothing", async (args) => {
  const set = await bench({ cases: 1 });
  await set.run();
  const before = filesIn(set.store);
  expect((await set.say("delete", ...args)).code).toBe(2);
  expect(filesIn(set.store)).toEqual(before);
});

test("a run that another came from is refused by name, and kept by age", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() - 10 * 86_400_000, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const set = await twoRuns();
  vi.useRealTimers();
  await set.say("regrade", "private", set.file, "--id", "again");
  expect(await set.say("delete", "private")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("needed by again"),
  });
  expect((await set.command("delete", "--older-than", "11")).json.runs).toEqual([]);
  expect((await set.command("delete", "--older-than", "9")).json).toMatchObject({
    runs: [{ id: "r1" }],
    kept: [expect.stringContaining("needed by again")],
  });
  await set.say("delete", "private", "again");
  expect(filesIn(set.store).filter((key) => !/^(\.gitignore|records\/(deletions|looks|locks))/.test(key))).toEqual([]);
});

test.each([
  ["its folders", ["transcripts/private", "verdicts/private", "reports/private"], ["private"]],
  ["its record and its plan", ["records/runs/private.json", "plans/private.json"], ["--older-than", "30"]],
  ["all under its name", null, ["private"]],
])("a run is cleared away after %s went by hand", async (_, keys, args) => {
  const set = await twoRuns();
  for (const key of keys ?? filesIn(set.store).filter((each) => each.includes("private")))
    rmSync(join(set.store, key), { recursive: true });
  expect((await set.say("delete", ...args)).code).toBe(0);
  expect(set.copies()).toEqual([]);
  expect(await set.ids()).toEqual(["r1"]);
});

test("a damaged run can be deleted, and until then keeps the cases that it may use", async () => {
  const set = await twoRuns();
  await set.run("twin");
  edit(set.store, "plans/twin.json", () => "");
  edit(set.store, "records/runs/twin.json", () => "");
  expect((await set.command("delete", "private")).json.kept).toEqual([expect.stringContaining("plans/twin.json")]);
  await set.say("delete", "twin");
  expect(set.copies()).toEqual([]);
});

test("wherever it is cut short, the other run opens and the same command finishes the work", async () => {
  const set = await twoRuns();
  const whole = `${set.store}-whole`;
  cpSync(set.store, whole, { recursive: true });
  for (let allowed = 0, finished = false; !finished; allowed++) {
    rmSync(set.store, { recursive: true });
    cpSync(whole, set.store, { recursive: true });
    let left = allowed;
    const dying = await watched(set, () => (left-- > 0 ? undefined : Promise.reject(new Error("Killed."))));
    finished = await deleteFrom(dying, { runs: ["private"] }).catch(
      (error) => void expect(error.message).toBe("Killed."),
    );
    expect((await set.say("show", "r1", "t1")).code).toBe(0);
    if (!finished) expect((await set.say("resume", "private")).code).toBe(2);
    expect((await set.say("delete", "private")).code).toBe(0);
    expect(set.copies()).toEqual([]);
    expect(JSON.parse(set.read("reports/_suites/tickets/latest.json")).run).toBe("r1");
  }
});

test("a run that starts on the same cases in the middle of a deletion keeps them", async () => {
  const set = await twoRuns();
  let starting;
  const backend = await watched(set, async (key) => {
    if (!key.startsWith("blobs/")) return;
    starting = set.run("late");
    await expect.poll(() => filesIn(join(set.store, "plans")), { timeout: 60_000 }).toContain("late.json");
  });
  await deleteFrom(backend, { runs: ["private"] });
  expect((await starting).code).toBe(0);
  expect((await set.say("show", "late", "t1")).stdout).toContain(SECRET);
});

test("a live run is refused, and outlasts the deletion of all others", async () => {
  let hold;
  const held = (request) => Promise.resolve(hold).then(() => STEADY(request));
  const set = await twoRuns({ models: { old: STEADY, next: held } });
  let release;
  hold = new Promise((resolve) => (release = resolve));
  const running = set.run("live");
  await expect.poll(set.ids, { timeout: 60_000 }).toContain("live");
  expect(await set.say("delete", "live")).toMatchObject({ code: 2, stderr: expect.stringContaining("at work") });
  await set.say("delete", "--older-than", "0");
  release();
  expect((await running).code).toBe(0);
  expect(await set.ids()).toEqual(["live"]);
});

test("deleting a run buys no fresh look, even under the same id", async () => {
  const options = { models: { old: STEADY, next: STEADY }, cases: 20, settings: { seeds: 1 } };
  const [keeping, deleting] = [await bench(options), await bench(options)];
  const lowers = { keeping: [], deleting: [] };
  for (const id of ["a", "b", "c"]) {
    lowers.keeping.push((await keeping.run(id)).json.comparisons[0].difference.lower);
    lowers.deleting.push((await deleting.run("same")).json.comparisons[0].difference.lower);
    await deleting.say("delete", "same");
  }
  expect(new Set(lowers.keeping).size).toBe(3);
  expect(lowers.deleting).toEqual(lowers.keeping);
});

test("a store of the first release is emptied of its text, calibration and batches included", async () => {
  const store = scratch();
  cpSync("test/fixtures/store-v1", store, { recursive: true });
  await bakeoff(["delete", "finished", "stopped", "--pushed", "tickets", "--store", store]);
  expect(filesIn(store).filter((key) => !/^(\.gitignore|records\/(deletions|locks|watches))/.test(key))).toEqual([]);
});
