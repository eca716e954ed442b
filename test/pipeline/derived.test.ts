import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { describe, expect, test } from "vitest";
import { jsonl } from "../support/cli.ts";
import { alarms, bench, entryIn } from "../support/runs.ts";
import { able, bodiesOf, entry, rightAnswer, ticketOf, tickets } from "../support/simulated.ts";

const JUDGED = [{ type: "judge", rubric: "It names the reference's colour." }];
const fairJudge = ({ input }) => {
  const section = (name) => new RegExp(`<${name} .*\\n(.*)`).exec(input)[1];
  return JSON.stringify({ reason: "Compared.", pass: section("answer") === section("reference") });
};

describe("regrade", () => {
  test("grades the stored replies again, calls no entry, and shows what the change alone did", async () => {
    const shouting = (request) => ({ text: rightAnswer(request).toUpperCase(), delayMs: 5 });
    const set = await bench({ models: { old: rightAnswer, next: shouting }, cases: 30 });
    const first = (await set.run()).json;
    const calls = bodiesOf(set.simulator).length;
    set.rewrite({ graders: [{ type: "exact", ignoreCase: true }] });
    for (const name of Object.keys(set.env)) delete set.env[name];

    const { code, json } = await set.command("regrade", "r1", set.file, "--id", "r2");
    expect([code, bodiesOf(set.simulator).length]).toEqual([0, calls]);
    expect(entryIn(json, "next")).toMatchObject({
      trials: { passed: 90 },
      latencyMs: entryIn(first, "next").latencyMs,
    });
    expect(json.changes).toMatchObject({
      earlier: "r1",
      differingHashes: ["grading"],
      entries: [
        { id: "old", fixed: { count: 0 } },
        { id: "next", fixed: { count: 30 }, difference: { estimate: 1 } },
      ],
    });
    expect((await set.command("report", "r1")).json).toEqual(first);
  });

  test("of a run with provider errors is mended by resuming that run, then itself", async () => {
    let down = true;
    const next = (request) => (down && ticketOf(request) === 1 ? { fault: "blocked" } : rightAnswer(request));
    const set = await bench({ models: { old: rightAnswer, next }, cases: 4, settings: { seeds: 1 } });
    await set.run();
    const { json } = await set.command("regrade", "r1", set.file, "--id", "r2");
    expect(json.findings[0]).toMatchObject({
      code: "provider-errors",
      message: expect.stringContaining("Resume that run"),
    });
    down = false;
    await set.command("resume", "r1");
    expect(entryIn((await set.command("resume", "r2")).json, "next").trials.passed).toBe(4);
  });

  test("of an old run does not make it the suite's latest", async () => {
    const set = await bench({ cases: 3 });
    await set.run("january");
    await set.run("february");
    await set.command("regrade", "january", set.file);
    expect(JSON.parse(set.read("reports/_suites/tickets/latest.json")).run).toBe("february");
    expect((await set.run("march")).json.changes.earlier).toBe("february");
  });

  test("asks the judge only what it has not answered", async () => {
    const set = await bench({
      models: { old: able(), next: able(), judge: fairJudge },
      cases: 5,
      settings: { graders: JUDGED },
    });
    await set.run();
    set.rewrite({ graders: [...JUDGED, { type: "contains" }] });
    await set.command("regrade", "r1", set.file);
    expect(bodiesOf(set.simulator, "sim-judge")).toHaveLength(30);
    set.rewrite({ graders: [{ type: "judge", rubric: "Another rubric." }] });
    await set.command("regrade", "r1", set.file);
    expect(bodiesOf(set.simulator, "sim-judge")).toHaveLength(60);
  });

  test.each([
    [{ prompt: { system: "Something else." } }, /what the models are asked/],
    [{ decision: { statement: "Sort tickets with the winner.", margin: 0.3 } }, /the decision plan/],
    [{ entries: [entry("old", { role: "incumbent" }), entry("next", { params: {} })] }, /entry "next"/],
  ])("refuses a suite changed by %j", async (change, message) => {
    const set = await bench({ cases: 3 });
    await set.run();
    set.rewrite(change);
    expect(await set.command("regrade", "r1", set.file)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
  });
});

describe("add", () => {
  async function withLateEntrant(options = {}) {
    const set = await bench({ models: { old: able(0.5), next: able(0.5), judge: fairJudge }, cases: 40, ...options });
    const first = (await set.run()).json;
    set.simulator.models.set("sim-late", rightAnswer);
    set.simulator.requests.length = 0;
    const entries = [entry("late"), ...set.suite.entries];
    set.rewrite({ entries });
    return { ...set, first, entries };
  }

  test("calls only the entrant, counts its comparison, and says that it came late", async () => {
    const set = await withLateEntrant({ settings: { graders: JUDGED } });
    const { json } = await set.command("add", "r1", set.file, "--id", "r2");
    expect(["old", "next", "late", "judge"].map((id) => bodiesOf(set.simulator, `sim-${id}`).length)).toEqual([
      0, 0, 120, 120,
    ]);
    expect(json).toMatchObject({ fingerprint: set.first.fingerprint, decision: { outcome: "switch", entry: "late" } });
    expect(json.entries.map(({ late }) => late)).toEqual([false, false, true]);
    expect(entryIn(json, "next").trials).toEqual(entryIn(set.first, "next").trials);
    expect([set.first.comparisons[0].confidence, json.comparisons[0].confidence]).toEqual([0.95, 0.975]);
    expect(entryIn((await set.command("regrade", "r2", set.file)).json, "late").late).toBe(true);
  });

  test("goes no further than an incumbent that stopped early", async () => {
    const set = await withLateEntrant({
      models: { old: able(0.3), next: able(0.95) },
      cases: 300,
      settings: { decision: { earlyStop: true } },
    });
    const { code, json } = await set.command("add", "r1", set.file);
    expect(entryIn(set.first, "old").cases).toBeLessThan(300);
    expect([code, entryIn(json, "late").cases, bodiesOf(set.simulator, "sim-old")]).toEqual([
      0,
      entryIn(set.first, "old").cases,
      [],
    ]);
  });

  test("refuses, with no call, once the cases or the grading have changed", async () => {
    const set = await withLateEntrant();
    set.rewrite({ entries: set.entries, graders: JUDGED });
    expect((await set.command("add", "r1", set.file)).stderr).toMatch(/the grading.*second round/);
    set.rewrite({ entries: set.entries });
    writeFileSync(join(set.dir, "cases.jsonl"), jsonl(tickets(41)));
    expect((await set.command("add", "r1", set.file)).stderr).toMatch(/what the models are asked/);
    expect(set.simulator.requests).toEqual([]);
  });

  test("a judge that has moved since voids every comparison", async () => {
    const set = await withLateEntrant({ settings: { graders: JUDGED } });
    set.simulator.models.set("sim-judge", (request) => ({
      text: fairJudge(request),
      servedAs: "sim-judge-2027-01-01",
    }));
    const { code, json } = await set.command("add", "r1", set.file);
    expect([code, alarms(json)]).toEqual([3, expect.arrayContaining(["judge-changed"])]);
  });
});

describe("calibrate", () => {
  const lenient = (request) => (ticketOf(request) < 10 ? '{"reason":"Fine.","pass":true}' : fairJudge(request));

  test("a sheet is drawn blind, and its labels give the agreement that the report then shows", async () => {
    const half = (request) => (ticketOf(request) % 2 ? rightAnswer(request) : "=1+1");
    const set = await bench({
      models: { old: half, next: half, judge: lenient },
      cases: 40,
      settings: { graders: JUDGED },
    });
    await set.run();
    const sheet = parse((await set.say("calibrate", "r1")).stdout, { columns: true, bom: true });
    expect(new Set(sheet.map(({ id }) => id)).size).toBe(40);
    expect(new Set(sheet.map(({ pass }) => pass))).toEqual(new Set([""]));
    expect(sheet.map(({ answer }) => answer)).toContain("'=1+1");

    const file = join(set.dir, "labels.csv");
    writeFileSync(
      file,
      stringify(
        sheet.map((row) => ({ ...row, pass: row.answer === row.reference ? "Yes" : "no" })),
        { header: true },
      ),
    );
    const { json } = await set.command("calibrate", "r1", file);
    expect(json).toMatchObject({
      labels: 40,
      kappa: { estimate: 0.75 },
      falsePassRate: { estimate: 0.25 },
      falseFailRate: { estimate: 0 },
    });
    expect(JSON.parse(set.read("reports/r1/report.json")).method.judge.calibration).toEqual(json);
    expect((await set.run("r2")).json.method.judge.calibration).toEqual(json);
  });

  test("every bad label is named by its line", async () => {
    const files = { "labels.csv": "id,entry,pass\nt0,old,yes\n t0 ,next,yes\nt1,old,maybe\nt9,old,no\n" };
    const set = await bench({
      models: { old: able(), next: able(), judge: fairJudge },
      cases: 3,
      settings: { graders: JUDGED },
      files,
    });
    await set.run();
    const { code, stderr } = await set.command("calibrate", "r1", join(set.dir, "labels.csv"));
    expect([code, stderr]).toEqual([2, expect.stringMatching(/csv:3: .*line 2.*csv:4: .*yes or no.*csv:5: .*"t9"/s)]);
  });
});
