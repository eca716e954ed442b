import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { bakeoff, scratch } from "../support/cli.ts";
import { FIXTURE_MODELS } from "../support/fixture-models.ts";
import { simulate } from "../support/simulated.ts";

// The fixtures were written by version 0.1.0, with simulated models. Never rewrite them: add a migration instead.
const STORE = "test/fixtures/store-v1";
const TRIALS = [
  { passed: 2, failed: 5, invalid: 0 },
  { passed: 7, failed: 0, invalid: 0 },
  { passed: 5, failed: 1, invalid: 1 },
  { passed: 2, failed: 5, invalid: 0 },
];

async function opened() {
  const store = scratch();
  cpSync(STORE, store, { recursive: true });
  const simulator = await simulate(FIXTURE_MODELS, { batchPolls: 0 });
  const say = (line) => bakeoff([...line.split(" "), "--store", store], { env: simulator.env });
  return { store, simulator, say, json: async (line) => (await say(`${line} --json`)).json };
}
const trialsOf = ({ entries }) => entries.map(({ trials }) => trials);

test("runs, reports, transcripts, verdicts and watched suites of format 1 open whole", async () => {
  const { say, json } = await opened();
  expect((await json("runs")).runs).toMatchObject([
    { id: "stopped", status: "stopped" },
    { id: "finished", status: "finished" },
  ]);
  expect(await json("report finished")).toMatchObject(
    JSON.parse(readFileSync(`${STORE}/reports/finished/report.json`, "utf8")),
  );
  const [{ trials }] = (await json("show finished t3 --entry next")).cases;
  expect(trials).toMatchObject([
    { calls: [{ reply: { stop: "tool-call" } }, { reply: { text: "yellow" } }], judgeCalls: [{}] },
  ]);
  expect((await say("export finished --format jsonl")).stdout.trim().split("\n")).toHaveLength(32);
  expect((await json("diagnose finished")).cause.code).toBe("provider-errors");
  expect((await json("watch")).events).toMatchObject([{ suite: "tickets", kind: "unchanged" }]);
});

test("a finished run of format 1 is resumed and regraded without paying an entry again", async () => {
  const { simulator, json } = await opened();
  const resumed = await json("resume finished");
  expect([trialsOf(resumed), resumed.method.judge.calibration.labels]).toEqual([TRIALS, 2]);
  // The judge is now shown the tools' results, so its question has changed.
  expect(simulator.counts().answered).toBe(simulator.counts("sim-judge").answered);
  expect(trialsOf(await json("regrade finished test/fixtures/suite-v1/suite.json"))).toEqual(TRIALS);
  expect(simulator.counts().answered).toBe(simulator.counts("sim-judge").answered);
});

test("a stopped run of format 1 finishes", async () => {
  const { json } = await opened();
  expect(trialsOf(await json("resume stopped --budget 1"))).toEqual(TRIALS);
});

test("a run of an older grading version is graded afresh as a whole, calls no entry for its replies, and says so", async () => {
  const { store, simulator, json, say } = await opened();
  // As a grader of that version might have: every stored verdict is a pass.
  for (const name of readdirSync(`${store}/verdicts/finished`)) {
    const path = `${store}/verdicts/finished/${name}`;
    writeFileSync(path, readFileSync(path, "utf8").replaceAll('"status":"failed"', '"status":"passed"'));
  }
  const report = await json("run test/fixtures/suite-v1/suite.json --id finished --batch");
  expect(trialsOf(report)).toEqual(TRIALS);
  expect(report.decision.summary).toContain("graded afresh");
  expect(simulator.counts().answered).toBe(simulator.counts("sim-judge").answered);
  expect((await say("export finished --format jsonl")).stdout.trim().split("\n")).toHaveLength(32);
});

test("a finished run of an older grading version, with nothing to retry, keeps its verdicts and its report", async () => {
  const { store, json } = await opened();
  const path = `${store}/reports/finished/report.json`;
  const stored = { ...JSON.parse(readFileSync(path, "utf8")), findings: [] };
  writeFileSync(path, JSON.stringify(stored));
  expect(await json("resume finished")).toMatchObject(stored);
});
