import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { localBackend } from "../../src/app/local-backend.ts";
import { watch } from "../../src/features/watch/watch.ts";
import { listRuns, readReport } from "../../src/store/runs.ts";
import { bench } from "../support/runs.ts";
import { able, bodiesOf, ON, rightAnswer } from "../support/simulated.ts";

const DAY = 86_400_000;
const START = Date.parse("2027-03-01T00:00:00Z");

async function watched({ watch: settings, ...options } = {}) {
  const set = await bench({
    models: { old: able(), next: { respond: able(), line: "sonnet", provider: "anthropic" } },
    aliases: { "sim-latest": "sim-old" },
    on: { old: { model: "sim-latest", pinned: false }, next: { ...ON.messages } },
    cases: 10,
    pageSize: 1,
    settings: { seeds: 1, budgetUsd: 1, watch: { monthlyBudgetUsd: 10, lines: ["next"], ...settings } },
    ...options,
  });
  await set.command("push", set.file);
  const mails = [];
  const { services, runner } = localBackend(set.store, set.env, () => () => {});
  const tick = async (days = 0, changes = {}) => {
    const mail = async (sent) => void mails.push(sent);
    return (
      await watch(
        { ...services, mail, ...changes.services },
        { ...runner, ...changes.runner },
        new Date(START + days * DAY),
      )
    ).events;
  };
  const reports = async () =>
    Promise.all((await listRuns(services.store)).reverse().map(({ id }) => readReport(services.store, id)));
  function bump(version) {
    set.simulator.models.set(version, rightAnswer);
    set.simulator.aliases.set("sim-latest", version);
  }
  const release = (id) => set.simulator.models.set(id, { respond: rightAnswer, line: "sonnet", provider: "anthropic" });
  return { ...set, mails, tick, reports, bump, release };
}

test("the first check only records, and a bump starts one run that says what changed", async () => {
  const set = await watched();
  await set.run();
  expect((await set.command("watch")).json.events).toMatchObject([{ kind: "unchanged" }]);

  set.bump("sim-old-2");
  expect((await set.say("watch")).stdout).toContain("sim-latest at openai now serves sim-old-2");
  await set.command("watch");
  const [, rerun, ...others] = await set.reports();
  expect(others).toEqual([]);
  expect(rerun.origin).toMatchObject({ kind: "watch", trigger: expect.stringContaining("sim-old-2") });
  expect(rerun.changes).toMatchObject({
    earlier: "r1",
    entries: [{ servedBefore: ["sim-old"], servedNow: ["sim-old-2"], cases: 10 }, {}],
  });
  expect(JSON.parse(set.read("reports/_suites/tickets/latest.json")).run).toBe(rerun.run);
  expect(set.read("reports/_suites/tickets/history.html")).toMatch(
    new RegExp(`${rerun.run}/report.html.*r1/report.html`, "s"),
  );
});

test("duplicate ticks and an alias that flaps start one run", async () => {
  const set = await watched();
  await set.tick();
  set.bump("sim-old-2");
  await Promise.all([set.tick(), set.tick(), set.tick()]);
  for (const version of ["sim-old", "sim-old-2"]) {
    set.simulator.aliases.set("sim-latest", version);
    await set.tick();
  }
  expect(await set.reports()).toHaveLength(1);
  expect(bodiesOf(set.simulator, "sim-next")).toHaveLength(10);
});

test("a crash between seeing a bump and starting its run loses nothing", async () => {
  const set = await watched();
  await set.tick();
  set.bump("sim-old-2");
  const holder = ({ run }) => JSON.stringify({ run, host: "gone", pid: 1, since: 0 });
  const start = () => Promise.reject(new Error("crashed"));
  expect(await set.tick(0, { runner: { holder, start } })).toMatchObject([{ kind: "error", message: "crashed" }]);
  await set.tick();
  await set.tick();
  expect(await set.reports()).toMatchObject([{ complete: true }]);
});

test("a new model in a watched line runs beside the incumbent, at the catalogue's price", async () => {
  const set = await watched();
  await set.tick();
  set.release("claude-sonnet-5-5");
  set.simulator.models.set("claude-opus-5-5", { respond: rightAnswer, line: "opus", provider: "anthropic" });
  await set.tick();
  const [{ entries }] = await set.reports();
  expect(entries.map(({ id }) => id)).toEqual(["old", "next", "claude-sonnet-5-5"]);
  expect(entries[2]).toMatchObject({
    price: { output: 10 },
    trials: { passed: 10 },
    params: { sent: ON.messages.params },
  });
});

test("a new model with no price, and a retirement, are each mailed once, even after a failed mail", async () => {
  const set = await watched();
  await set.tick();
  set.release("sim-unpriced");
  set.simulator.models.set("sim-old", { respond: able(), retiresAt: "2099-05-01" });
  await set.tick(0, { services: { mail: () => Promise.reject(new Error("no mail")) } });
  await Promise.all([set.tick(1), set.tick(1)]);
  await set.tick(2);
  expect(set.mails.map(({ subject }) => subject)).toEqual([
    expect.stringContaining("sim-unpriced is out, and was not tried"),
    expect.stringContaining("sim-latest retires on 2099-05-01"),
  ]);
  expect(set.mails[1].text).toContain("set `retiring: true`");
  expect(await set.reports()).toEqual([]);
});

test("a new model that rejects a parameter is reported in the rerun's mail", async () => {
  const set = await watched();
  await set.tick();
  set.simulator.models.set("claude-sonnet-5-5", {
    respond: rightAnswer,
    line: "sonnet",
    provider: "anthropic",
    rejects: ["output_config"],
  });
  await set.tick();
  const [{ run, halt, decision }] = await set.reports();
  expect([halt.reason, decision.summary]).toEqual([
    "set-up",
    expect.stringMatching(/claude-sonnet-5-5.*output_config/),
  ]);
  expect(readdirSync(join(set.store, "reports", run))).toContain("email.eml");
});

test("a new model that stops its rerun does not take a bump's rerun with it", async () => {
  const set = await watched();
  await set.tick();
  set.bump("sim-old-2");
  set.simulator.models.set("claude-sonnet-5-5", {
    respond: rightAnswer,
    line: "sonnet",
    provider: "anthropic",
    rejects: ["output_config"],
  });
  for (let ticks = 0; ticks < 3; ticks++) await set.tick();
  expect(await set.reports()).toMatchObject([
    { complete: false },
    { complete: true, origin: { trigger: "sim-latest at openai now serves sim-old-2." } },
  ]);
});

test("one provider that fails does not hide another's bump", async () => {
  let down = false;
  const set = await watched({
    intercept: ({ provider, method }) =>
      down && provider === "anthropic" && method === "GET" ? { fault: "server-error" } : undefined,
  });
  await set.tick();
  down = true;
  set.bump("sim-old-2");
  expect((await set.tick()).map(({ kind }) => kind).sort()).toEqual(["error", "notice", "rerun"]);
});

test("drift is checked at the interval, within the monthly cap", async () => {
  const set = await watched({ watch: { everyDays: 7, monthlyBudgetUsd: 10 } });
  const runsAfter = async (days) => (await set.tick(days)) && (await set.reports()).length;
  const counts = [];
  for (const days of [0, 6, 7, 8]) counts.push(await runsAfter(days));
  expect(counts).toEqual([0, 0, 1, 1]);

  // Leaves too little of the month for another.
  const [{ method }] = await set.reports();
  set.rewrite({ watch: { everyDays: 7, monthlyBudgetUsd: method.costUsd * 4 } });
  await set.command("push", set.file);
  expect([await runsAfter(14), await runsAfter(15)]).toEqual([1, 1]);
  expect(set.mails.map(({ subject }) => subject)).toEqual([expect.stringContaining("waits for the monthly cap")]);
  expect(await runsAfter(31)).toBe(2);
  expect((await set.reports())[1].method.budgetUsd).toBeLessThanOrEqual(method.costUsd * 4);
});
