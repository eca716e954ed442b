import { cpSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { bakeoff, scratch } from "../support/cli.ts";
import { bench } from "../support/runs.ts";
import { able } from "../support/simulated.ts";
import { edit, filesIn } from "../support/stored.ts";

const STEADY = { old: able(0.4, { steady: true }), next: able(0.9, { steady: true }) };
const VERDICTS = "verdicts/r1/1-1-0.jsonl";
const TRANSCRIPTS = "transcripts/r1/1-1-0.jsonl";

async function finished(options = {}) {
  const set = await bench({ models: STEADY, cases: 20, settings: { seeds: 1 }, ...options });
  const { json: report } = await set.run();
  const damage = (key, change = () => "") => edit(set.store, key, change);
  const calls = () => set.simulator.counts().answered;
  return { ...set, report, damage, calls };
}
const naming = (key) => ({ code: 2, stderr: expect.stringContaining(key) });
const warnings = ({ findings }) =>
  findings.filter(({ code }) => code === "damaged-store").map(({ message }) => message);

test.each([
  ["emptied", () => ""],
  ["given NUL bytes", (text) => text.slice(0, 100) + "\0".repeat(900) + text.slice(1000)],
  ["cut", (text) => text.slice(0, text.length / 2)],
  ["edited", (text) => text.replace('"passed"', '"failed"')],
  ["short of a line", (text) => text.replace(/.*\n/, "")],
])("a verdict file that is %s is named, spares the next run, and is mended with no call", async (_, change) => {
  const set = await finished();
  set.damage(VERDICTS, change);
  for (const command of [
    ["export", "r1"],
    ["regrade", "r1", set.file],
    ["run", set.file, "--against", "r1"],
  ]) {
    expect(await set.say(...command)).toMatchObject(naming(VERDICTS));
  }
  expect(set.calls()).toBe(40);

  const next = await set.run("r2");
  expect(next).toMatchObject({ code: 0, json: { changes: null } });
  expect(warnings(next.json)).toEqual([expect.stringContaining(VERDICTS)]);

  const resumed = await set.command("resume", "r1");
  expect(resumed.stderr).toContain(VERDICTS);
  expect(resumed.json).toEqual(set.report);
  expect(set.calls()).toBe(80);
  expect((await set.say("export", "r1")).code).toBe(0);
});

test("a reply that has counted is never asked for again", async () => {
  const set = await finished();
  set.damage(TRANSCRIPTS);
  expect(await set.say("show", "r1", "t3")).toMatchObject(naming(TRANSCRIPTS));
  expect(await set.say("regrade", "r1", set.file)).toMatchObject(naming(TRANSCRIPTS));
  expect((await set.command("resume", "r1")).json).toEqual(set.report);
  expect(set.read("reports/r1/report.html")).toContain(TRANSCRIPTS);

  set.damage(VERDICTS);
  expect(await set.say("resume", "r1")).toMatchObject(naming(TRANSCRIPTS));
  expect((await set.command("report", "r1")).json).toEqual(set.report);
  expect(set.calls()).toBe(40);
});

test("an edited blob gives no decision, and a fresh freeze mends it", async () => {
  const set = await finished();
  const blob = filesIn(set.store).find((key) => key.startsWith("blobs/"));
  set.damage(blob, (text) => text.replaceAll('"red"', '"blue"'));
  expect(await set.say("resume", "r1")).toMatchObject(naming(blob));
  expect((await set.run()).json).toEqual(set.report);
  set.damage(blob);
  expect((await set.run("r2")).json.changes.earlier).toBe("r1");
});

test("an edited report is named, stays off the suite's pages, and is made again", async () => {
  const set = await finished();
  set.damage("reports/r1/report.json", (text) => text.replace('"summary": "', '"summary": "Not so. '));
  expect(await set.say("report", "r1")).toMatchObject(naming("reports/r1/report.json"));
  expect((await set.command("resume", "r1")).json).toEqual(set.report);
});

test("an edited spec is named", async () => {
  const set = await finished();
  set.damage("plans/r1.json", (text) => text.replace(/"margin":[\d.]+/, '"margin":0.3'));
  expect(await set.say("resume", "r1")).toMatchObject(naming("plans/r1.json"));
});

test("an empty record is passed over by the list, the next run and its history, and each says so", async () => {
  const set = await finished();
  set.damage("records/runs/r1.json");
  const named = [expect.stringContaining("records/runs/r1.json")];
  expect(warnings((await set.run("r2")).json)).toEqual(named);
  expect((await set.command("runs")).json).toMatchObject({ runs: [{ id: "r2" }], damaged: named });
  expect(set.read("reports/_suites/tickets/history.html")).toContain("records/runs/r1.json");
  set.rewrite({ name: "other" });
  expect(warnings((await set.run("r3")).json)).toEqual([]);
});

test("a gate that would hold a run against a damaged one does not pass", async () => {
  const set = await finished({ models: { old: STEADY.old } });
  set.damage("verdicts/r1/0-1-0.jsonl");
  expect((await set.run("r2", "--require", "no-worse")).code).toBe(3);
});

test("a damaged record of looks counts as a look", async () => {
  const set = await finished({ models: { old: STEADY.old, next: STEADY.old } });
  const copy = `${set.store}-copy`;
  cpSync(set.store, copy, { recursive: true });
  const sound = await bakeoff(["run", set.file, "--id", "r2", "--json", "--store", copy], { env: set.env });
  set.damage("records/looks-tickets/r1.json");
  const { json } = await set.run("r2");
  expect(json.comparisons).toEqual(sound.json.comparisons);
  expect(json.comparisons).not.toEqual(set.report.comparisons);
  expect(warnings(json)).toEqual([expect.stringContaining("looks-tickets/r1.json")]);
});

test("the watcher names a damaged suite and checks the others", async () => {
  const set = await bench({ cases: 3, models: { old: STEADY.old } });
  for (const name of ["one", "two", "three"]) {
    set.rewrite({ name, watch: { monthlyBudgetUsd: 100 } });
    await set.say("push", set.file);
  }
  edit(set.store, "records/suites/one.json", () => "");
  edit(set.store, "suites/two.json", (text) => text.slice(0, 99));
  expect((await set.command("watch")).json.events).toMatchObject([
    { suite: "one", kind: "error", message: expect.stringContaining("records/suites/one.json") },
    { suite: "three", kind: "unchanged" },
    { suite: "two", kind: "error", message: expect.stringContaining("suites/two.json") },
  ]);
});

test("with its damaged record removed, a run is taken up again under its id with no call", async () => {
  const set = await finished();
  rmSync(`${set.store}/records/runs/r1.json`);
  expect((await set.run()).json.comparisons).toEqual(set.report.comparisons);
  expect(set.calls()).toBe(40);
});

test("a verdict file of the first release that has lost its end is named", async () => {
  const store = scratch();
  cpSync("test/fixtures/store-v1", store, { recursive: true });
  edit(store, "verdicts/finished/1-1-0.jsonl", (text) => text.slice(0, text.length / 2));
  expect(await bakeoff(["export", "finished", "--store", store])).toMatchObject(
    naming("verdicts/finished/1-1-0.jsonl"),
  );
});
