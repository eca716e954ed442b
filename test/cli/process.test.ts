import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { bench, entryIn } from "../support/runs.ts";
import { bodiesOf, rightAnswer } from "../support/simulated.ts";

/** A run of 100 trials in its own process, whose model holds every reply after the first 40 until it is let go. */
async function heldRun() {
  let letGo;
  const gate = new Promise((resolve) => (letGo = resolve));
  let asked = 0;
  const model = async (request) => {
    if (++asked > 40) await gate;
    return rightAnswer(request);
  };
  const set = await bench({ models: { old: model }, cases: 100, settings: { seeds: 1, concurrency: 8 } });
  const args = ["--import", "tsx", "src/cli/bakeoff.ts", "run", ...set.args, "--id", "r1", "--json"];
  const child = spawn(process.execPath, args, { env: set.env });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (text) => (output[name] += text));
  const ended = once(child, "close").then(([code]) => code);
  await expect.poll(() => asked, { timeout: 60_000 }).toBe(48);
  return { ...set, child, output, ended, letGo };
}

test("Ctrl-C stores the replies in flight, reports what there is, and a resume pays for none twice", async () => {
  const run = await heldRun();
  run.child.kill("SIGINT");
  await expect.poll(() => run.output.stderr, { timeout: 20_000 }).toContain("Stopping");
  run.letGo();
  expect(await run.ended).toBe(3);
  const report = JSON.parse(run.output.stdout);
  expect([report.halt.reason, entryIn(report, "old").trials.passed]).toEqual(["cancelled", 48]);

  expect(entryIn((await run.command("resume", "r1")).json, "old").trials.passed).toBe(100);
  expect(bodiesOf(run.simulator)).toHaveLength(100);
});

test("a killed run loses only its calls in flight, and the same command takes it up", async () => {
  const run = await heldRun();
  run.child.kill("SIGKILL");
  await run.ended;
  run.letGo();
  expect((await run.command("runs")).json.runs).toMatchObject([{ id: "r1", status: "interrupted" }]);
  const partial = await run.command("report", "r1");
  expect([partial.code, partial.json.complete, entryIn(partial.json, "old").trials.passed]).toEqual([3, false, 40]);
  expect(JSON.parse(run.read("reports/r1/report.json"))).toEqual(partial.json);

  expect(entryIn((await run.run()).json, "old").trials).toEqual({ passed: 100, failed: 0, invalid: 0 });
  expect(bodiesOf(run.simulator)).toHaveLength(108);
});

test("a second process cannot work the run, but can cancel it", async () => {
  const run = await heldRun();
  for (const refused of [await run.command("resume", "r1"), await run.run()]) {
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("being worked already")]);
  }
  expect((await run.command("cancel", "r1")).code).toBe(0);
  // The run hears of it at its next look at the store.
  await new Promise((resolve) => setTimeout(resolve, 2000));
  run.letGo();
  expect(await run.ended).toBe(3);
  expect((await run.command("runs")).json.runs).toMatchObject([{ status: "stopped", halt: { reason: "cancelled" } }]);
});

test.each(["SIGINT", "SIGHUP"])("%s with nobody left to read stores the replies in flight", async (signal) => {
  const run = await heldRun();
  run.child.stderr.destroy();
  run.child.stdout.destroy();
  run.child.kill(signal);
  await expect
    .poll(() => JSON.parse(run.read("records/ledger-r1/ledger.json")).halt, { timeout: 20_000 })
    .not.toBeNull();
  run.letGo();
  expect(await run.ended).toBe(3);
  expect(entryIn((await run.command("resume", "r1")).json, "old").trials.passed).toBe(100);
  expect(bodiesOf(run.simulator)).toHaveLength(100);
});
