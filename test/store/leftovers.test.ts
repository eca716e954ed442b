import { existsSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { bench } from "../support/runs.ts";

test("a user's files that look like the store's keep their modes, and are not deleted", async () => {
  const set = await bench({ cases: 5 });
  const names = [
    "transcripts/support/2026-01-05.jsonl",
    "transcripts/calls/1-2-3.jsonl",
    "verdicts/court/12-3-2026.jsonl",
    "reports/q3/report.md",
    "records/customers/acme.json",
    `blobs/${"a".repeat(64)}.png`,
  ];
  const paths = names.map((name) => join(set.store, name));
  for (const path of paths) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, '{"said":"Hello."}\n', { mode: 0o640 });
  }
  await set.run();
  expect(statSync(join(set.store, "transcripts/r1")).mode & 0o777).toBe(0o700);
  expect((await set.command("delete", "--older-than", "0")).json.runs).toMatchObject([{ id: "r1" }]);
  expect(paths.map((path) => existsSync(path) && statSync(path).mode & 0o777)).toEqual(names.map(() => 0o640));
});

test("a new run does not take over the replies of one that was removed by hand", async () => {
  const set = await bench({ cases: 5 });
  await set.run();
  for (const key of ["plans/r1.json", "records/runs/r1.json"]) rmSync(join(set.store, key));
  set.rewrite({ prompt: { system: "Name another colour." } });
  expect(await set.run()).toMatchObject({ code: 2, stderr: expect.stringContaining("bakeoff delete r1") });
  await set.command("delete", "r1");
  await set.run();
  expect(set.simulator.counts().answered).toBe(60);
});

test("a finished run that has lost a shard and its manifest buys no new replies", async () => {
  const set = await bench({ cases: 5 });
  await set.run();
  for (const key of ["transcripts/r1/1-1-0.jsonl", "verdicts/r1/1-1-0.jsonl", "records/manifests/r1.json"])
    writeFileSync(join(set.store, key), "");
  expect(await set.command("resume", "r1")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("25 of the run's 30"),
  });
  expect(set.simulator.counts().answered).toBe(30);
});
