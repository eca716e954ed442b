import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { openSuite } from "../../src/app/suites.ts";
import { resumeRun, startRun } from "../../src/pipeline/control.ts";
import { endLapsedLeases } from "../../src/pipeline/lapsed-leases.ts";
import { readLedger, spendingOf, spentOf } from "../../src/pipeline/ledger.ts";
import { localRunner } from "../../src/pipeline/local-runner.ts";
import { openProviders } from "../../src/pipeline/providers.ts";
import { LaneState, RunState } from "../../src/pipeline/state.ts";
import { layOutLanes } from "../../src/pipeline/steps/lay-out-lanes.ts";
import { work } from "../../src/pipeline/steps/work.ts";
import { saveBlobs } from "../../src/store/blobs.ts";
import { readReport, readRun } from "../../src/store/runs.ts";
import { able, ON, simulatedSuite, ticketOf } from "./simulated.ts";

const CASES = 12;
/** Two entries and two seeds, and a judge's call for each. */
const CALLS = CASES * 2 * 2 * 2;

const judge = ({ input }) => JSON.stringify({ reason: "Read it.", pass: ticketOf({ input }) % 5 !== 0 });

/** `store`, in a process that dies at the `nth` write of a kind, before or after it lands. */
export function mortal(store, { kind, nth, landed }) {
  const life = { dead: false, lostReplies: 0 };
  let seen = 0;
  const guard =
    (kindOf, method) =>
    async (...args) => {
      const now = kindOf(...args);
      const fatal = !life.dead && now === kind && ++seen === nth;
      life.dead ||= fatal;
      if (!life.dead) return method(...args);
      if (fatal && landed) await method(...args);
      else if (now === "transcript" || now === "judge's reply") life.lostReplies++;
      throw new Error("The process has died.");
    };
  const wrap = (part, kinds) => ({
    ...part,
    ...Object.fromEntries(Object.entries(kinds).map(([name, kindOf]) => [name, guard(kindOf, part[name].bind(part))])),
  });
  const folder = (key) => key.split(/[/-]/)[0];
  return {
    life,
    store: {
      files: wrap(store.files, { put: folder, create: folder }),
      records: wrap(store.records, { update: folder }),
      transcripts: async (shard) =>
        wrap(await store.transcripts(shard), { add: (id) => (id.includes("judge") ? "judge's reply" : "transcript") }),
      verdicts: (shard) => wrap(store.verdicts(shard), { put: () => "verdict" }),
    },
  };
}

/** Whatever goes wrong, a run ends with the clean run's result, and pays for no stored reply again. */
export function recoveryContract(name, open) {
  async function setUp({ trouble = (_request) => undefined, settings = {} } = {}) {
    const troubled = (respond) => async (request) => trouble(request) ?? respond(request);
    const { simulator, file } = await simulatedSuite({
      models: {
        old: troubled(able(0.4, { steady: true })),
        next: troubled(able(0.9, { steady: true })),
        judge: troubled(judge),
      },
      on: { next: ON.messages },
      cases: CASES,
      settings: {
        name: `recovery-${randomUUID()}`,
        seeds: 2,
        concurrency: 4,
        graders: [{ type: "exact" }, { type: "judge", rubric: "It names a colour." }],
        ...settings,
      },
    });
    const store = await open();
    const frozen = await openSuite(file);
    const id = `r${randomUUID()}`;
    const mails = [];
    const servicesOn = (store, more = {}) => ({
      store,
      providers: openProviders(store, async () => simulator.env),
      mail: async (mail) => void mails.push(mail),
      log: () => {},
      deadline: Infinity,
      maxLanes: Infinity,
      ...more,
    });
    const runnerOn = (store) => localRunner(servicesOn(store), () => () => {});
    async function start(on = store, runner = runnerOn(on)) {
      await saveBlobs(on, frozen);
      await startRun(on, runner, { id, snapshot: frozen.snapshot, origin: { kind: "manual" }, batch: false });
    }
    const resume = (options?) => resumeRun(store, runnerOn(store), id, options);
    async function result() {
      const { decision, entries, comparisons } = await readReport(store, id);
      const figures = entries.map(({ trials, passRate, costUsd }) => ({ trials, passRate, costUsd }));
      return { outcome: decision.outcome, figures, comparisons };
    }
    return { simulator, store, id, mails, servicesOn, runnerOn, start, resume, result };
  }

  let clean;
  async function cleanResult() {
    if (clean) return clean;
    const run = await setUp();
    await run.start();
    expect(run.simulator.counts().answered).toBe(CALLS);
    clean = await run.result();
    expect(clean.figures.map(({ trials }) => trials.passed + trials.failed)).toEqual([2 * CASES, 2 * CASES]);
    return clean;
  }

  describe(name, () => {
    const writes = [
      ["blobs", 1],
      ["plans", 1],
      ["runs", 1],
      ["ledger", 1],
      ["ledger", 5],
      ["ledger", 20],
      ["transcript", 1],
      ["transcript", 20],
      ["judge's reply", 20],
      ["verdict", 20],
      ["reports", 2],
      ["manifests", 1],
      ["runs", 2],
      ["runs", 3],
    ];
    const crashes = writes.flatMap(([kind, nth]) => [false, true].map((landed) => ({ kind, nth, landed })));

    test.each(crashes)("a crash at write $nth to $kind (landed: $landed)", async (crash) => {
      const run = await setUp();
      const { life, store } = mortal(run.store, crash);
      // A dead process works nothing, whatever this one remembers of it.
      const dying = {
        ...run.runnerOn(store),
        holder: () => JSON.stringify({ run: run.id, host: "gone", pid: 1, since: 0 }),
      };
      await run.start(store, dying).catch((error) => expect(error.message).toContain("died"));
      expect(life.dead).toBe(true);
      await run.store.records.update("heartbeats", run.id, { parse: Number }, () => 0);

      const begun = await readRun(run.store, run.id).catch(() => undefined);
      await (begun ? run.resume() : run.start());

      expect(await run.result()).toEqual(await cleanResult());
      expect(run.simulator.counts().answered).toBe(CALLS + life.lostReplies);
      expect(run.mails.length).toBeGreaterThan(0);
      const { method } = await readReport(run.store, run.id);
      const { billedUsd } = spendingOf(await readLedger(run.store, run.id));
      expect(billedUsd).toBeGreaterThanOrEqual(method.costUsd - 1e-6);
      if (life.lostReplies === 0) expect(billedUsd).toBeCloseTo(method.costUsd, 5);
    });

    test("throttling, server faults and dropped connections change nothing", async () => {
      const faults = ["throttled", "server-error", "overloaded", "dropped", "cut-body", "failed"];
      const trouble = (request) =>
        request.attempt === 0 && ticketOf(request) < faults.length ? { fault: faults[ticketOf(request)] } : undefined;
      const run = await setUp({ trouble });
      await run.start();
      expect(await run.result()).toEqual(await cleanResult());
      expect((await readReport(run.store, run.id)).entries.map(({ retries }) => retries)).toEqual([6, 6]);
    });

    test("duplicate workers, and workers that run out of time, repeat no call", async () => {
      const run = await setUp();
      await run.start(run.store, {
        holder: () => JSON.stringify({ run: run.id, host: "gone", pid: 1, since: 0 }),
        start() {},
      });
      const attempt = { run: run.id, attempt: 1 };
      const { lanes } = await layOutLanes(run.servicesOn(run.store), RunState.parse(attempt));
      const statuses = new Set();
      let window = 0;
      async function invokeUntilDone(lane) {
        for (let state = LaneState.parse({ ...attempt, lane }); state.status !== "done"; ) {
          // An invocation may start calls until 11.5 minutes before its deadline.
          const deadline = Date.now() + 690_000 + (window += 2);
          state = await work(run.servicesOn(run.store, { deadline }), { ...state, idleRounds: 0 });
          statuses.add(state.status);
          await new Promise((resolve) => setTimeout(resolve, 20));
        }
      }
      await Promise.all([...lanes, ...lanes].map(invokeUntilDone));
      expect([...statuses].sort()).toEqual(["continue", "done", "wait"]);

      await run.resume();
      expect(await run.result()).toEqual(await cleanResult());
      expect(run.simulator.counts().answered).toBe(CALLS);
    });

    test("the cap holds across workers, the judge and a lost lease, and a higher one finishes the run", async () => {
      const budgetUsd = 0.03;
      const run = await setUp({ settings: { budgetUsd } });
      await run.start();
      const stopped = await readReport(run.store, run.id);
      expect(stopped).toMatchObject({ complete: false, halt: { reason: "budget" }, decision: { outcome: "invalid" } });
      expect(stopped.findings.map(({ code }) => code)).toContain("budget-exhausted");
      expect(stopped.method.costUsd).toBeGreaterThan(budgetUsd / 2);
      expect(stopped.method.costUsd).toBeLessThanOrEqual(budgetUsd);

      await endLapsedLeases(run.store, { run: run.id, attempt: 1 }, Infinity);
      expect(spentOf(await readLedger(run.store, run.id))).toBeLessThanOrEqual(budgetUsd * 1e6);
      await run.resume();
      expect((await readReport(run.store, run.id)).method.costUsd).toBeLessThanOrEqual(budgetUsd);

      await run.resume({ budgetUsd: 5 });
      expect(await run.result()).toEqual(await cleanResult());
      expect(run.simulator.counts().answered).toBe(CALLS);
    });
  });
}
