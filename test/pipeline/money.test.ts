import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { endLapsedLeases } from "../../src/pipeline/lapsed-leases.ts";
import { readLedger } from "../../src/pipeline/ledger.ts";
import { readProgress } from "../../src/pipeline/progress.ts";
import { directoryStore } from "../../src/store/directory.ts";
import { billedBench, usdFor } from "../support/billing-server.ts";
import { bench, entryIn } from "../support/runs.ts";
import { ON, rightAnswer } from "../support/simulated.ts";

const LONG = { timeout: 60_000 };
const progressOf = (set) => readProgress(directoryStore(set.store), "r1");
const codesOf = ({ findings }) => findings.map(({ code }) => code);
const fail = (response, status, headers = {}) => response.writeHead(status, headers).end("Bad gateway");

function runInChild(set, ...flags) {
  const args = ["--import", "tsx", "src/cli/bakeoff.ts", "run", ...set.args, "--id", "r1", ...flags];
  const child = spawn(process.execPath, args, { env: set.env });
  onTestFinished(() => void child.kill("SIGKILL"));
  const run = { stderr: "", kill: () => child.kill("SIGKILL") && once(child, "close") };
  child.stderr.on("data", (text) => (run.stderr += text));
  return run;
}

/** As if its process had last been heard from, in another container, this long ago. */
async function moveHolder(set, agoMs) {
  const { records } = directoryStore(set.store);
  const holder = JSON.stringify({ run: "r1", host: "another", pid: 1, since: 0 });
  await records.update("runs", "r1", z.any(), (run) => ({ ...run, holder }));
  await records.update("heartbeats", "r1", z.any(), () => Date.now() - agoMs);
}

describe("a killed run", () => {
  // Eight calls in flight reserve most of the budget.
  async function killed(tokensOf = (_nth) => 10, { at = 100, cases = 200 } = {}) {
    const isHeld = (nth) => nth > at && nth <= at + 8;
    const set = await billedBench((nth, { reply }) => isHeld(nth) || reply(tokensOf(nth)), {
      cases,
      settings: { budgetUsd: 0.75 },
    });
    const child = runInChild(set);
    await expect.poll(() => set.bill.calls, LONG).toBe(at + 8);
    await child.kill();
    return set;
  }

  test.each([
    [100, 200],
    [998, 1100],
  ])("after %i replies counts what was billed, presumes its lost replies, and finishes", async (at, cases) => {
    const set = await killed(undefined, { at, cases });
    const { code, json } = await set.run();
    expect(code).toBe(0);
    expect(json.method.presumedUsd).toBeCloseTo(8 * usdFor(10), 8);
    expect(codesOf(json)).toContain("presumed-spend");
    expect((await progressOf(set)).billedUsd).toBeCloseTo(set.bill.usd, 8);
    expect(set.read("reports/r1/report.html")).toContain("$0.0011 presumed");
  });

  test("is not locked out by one runaway reply", async () => {
    const set = await killed((nth) => (nth === 1 ? 15_999 : 10));
    await directoryStore(set.store).records.update("ledger-r1", "ledger", z.any(), (ledger) => {
      ledger.lanes["0-1-0"].done = 100;
      return ledger;
    });
    const { code, json } = await set.run();
    expect(code).toBe(0);
    expect(json.method.presumedUsd).toBeGreaterThan(usdFor(15_999));
    expect(json.method.presumedUsd).toBeLessThan(2 * usdFor(15_999));
  });

  test("in another container is waited for, which resume says, and then goes on", async () => {
    const set = await killed();
    await moveHolder(set, 24_000);
    const { code, stderr } = await set.command("resume", "r1");
    expect(stderr).toMatch(/last process is silent\. Waiting until \d\d:\d\d:\d\d UTC/);
    expect(code).toBe(0);
  });
});

test("a worker that slept past its lease puts its totals right, and nothing stays presumed", async () => {
  let wake;
  const asleep = new Promise((resolve) => (wake = resolve));
  const set = await billedBench(async (nth, { reply }) => (nth > 50 ? asleep.then(() => reply()) : reply()));
  const running = set.run();
  await expect.poll(() => set.bill.calls, LONG).toBe(58);
  const store = directoryStore(set.store);
  const endLease = () => endLapsedLeases(store, { run: "r1", attempt: 1 }, Infinity).then(() => progressOf(set));
  await expect.poll(async () => (await endLease()).presumedUsd, LONG).toBeGreaterThan(0);
  wake();
  expect((await running).code).toBe(0);
  expect(await progressOf(set)).toMatchObject({ presumedUsd: 0, billedUsd: expect.closeTo(set.bill.usd, 8) });
  expect(set.bill.calls).toBe(200);
});

describe("an outage", () => {
  test.each([
    ["mid-run", 50],
    ["from the first call", 0],
  ])("of 502s %s presumes no more than the calls that were under way", async (_, from) => {
    const handle = (nth, { reply, response }) => (nth > from && nth <= from + 30 ? fail(response, 502) : reply());
    const { code, json } = await (await billedBench(handle, { settings: { budgetUsd: 0.6 } })).run();
    expect(code).toBe(0);
    expect(json.method.presumedUsd).toBeLessThanOrEqual(11 * usdFor(10));
  });

  test("of dropped connections stays within the budget, and a resume writes it off", async () => {
    let down = true;
    const handle = (nth, { reply, body, response }) => (nth > 5 && down ? body(200) && response.destroy() : reply(200));
    const set = await billedBench(handle, { cases: 20, settings: { budgetUsd: 0.04, maxOutputTokens: 256 } });
    const { json } = await set.run();
    expect(json.halt.reason).toBe("budget");
    expect(set.bill.usd).toBeLessThanOrEqual(0.04);
    expect(json.decision.summary).toMatch(/\$0\.0045 billed and \$0\.03\d presumed.*writes off/);
    down = false;
    expect(entryIn((await set.command("resume", "r1")).json, "old").trials.passed).toBe(20);
  });
});

describe("a server that bills past the cap", () => {
  const settings = { budgetUsd: 1, maxOutputTokens: 100 };

  test("stops at its first reply if the budget will not do, and a resume keeps to the budget", async () => {
    const set = await billedBench((_, { reply }) => reply(10_000), { settings });
    const { code, stderr } = await set.run();
    expect([code, set.bill.calls]).toEqual([2, 1]);
    expect(stderr).toContain("the run would cost $8.02, which is over its budget of $1.00");
    const { json } = await set.command("resume", "r1");
    expect(json.halt.reason).toBe("budget");
    expect(codesOf(json)).toContain("overshoot");
    expect(set.bill.usd).toBeGreaterThan(0.8);
    expect(set.bill.usd).toBeLessThanOrEqual(1);
  });

  test("once, by most of the budget, still finishes a run that the budget covers", async () => {
    const set = await billedBench((nth, { reply }) => reply(nth === 20 ? 150_000 : 10), {
      settings: { ...settings, seeds: 2 },
      cases: 40,
    });
    expect(entryIn((await set.run()).json, "old").trials.passed).toBe(80);
  });

  test("goes on if the budget covers it", async () => {
    const set = await billedBench((_, { reply }) => reply(1000), { settings });
    expect(entryIn((await set.run()).json, "old").trials.passed).toBe(200);
  });

  test("and so passes the budget, makes no further call, and the report says by how much", async () => {
    const set = await billedBench((nth, { reply }) => reply(nth < 20 ? 10 : 300_000), {
      settings: { ...settings, concurrency: 1 },
    });
    const { json } = await set.run();
    expect(set.bill.calls).toBe(20);
    expect(json.findings).toContainEqual(
      expect.objectContaining({ code: "over-budget", message: expect.stringContaining("$0.20 over its budget") }),
    );
  });
});

test("a reply with no usage is presumed at its worst case, and is not called billed", async () => {
  const set = await billedBench((_, { reply }) => reply(10, { usage: undefined }), { cases: 10 });
  expect((await set.run()).json.method).toMatchObject({ costUsd: null, presumedUsd: expect.closeTo(0.655, 1) });
  expect((await progressOf(set)).billedUsd).toBe(0);
});

test("a failure that states its usage is billed", async () => {
  const failed = { choices: [{ finish_reason: "error" }] };
  const handle = (nth, { reply }) => (nth % 4 === 0 ? reply(3500, failed) : reply());
  const set = await billedBench(handle, { settings: { budgetUsd: 0.2, maxOutputTokens: 4000 } });
  const { json } = await set.run();
  expect(json.halt.reason).toBe("budget");
  expect(codesOf(json)).toContain("unused-spend");
  expect(Number(/--budget ([\d.]+)/.exec(json.decision.summary)[1])).toBeGreaterThan(66 * usdFor(3500));
  expect(set.bill.usd).toBeLessThanOrEqual(0.2);
  expect(await progressOf(set)).toMatchObject({ presumedUsd: 0, billedUsd: expect.closeTo(set.bill.usd, 8) });
});

test("an answer of no tokens has an unknown cost", async () => {
  const set = await billedBench((_, { reply }) => reply(0), { cases: 3 });
  expect((await set.run()).json.method.costUsd).toBeNull();
});

test("a budget that stops a retry is named, with the cap that would do", async () => {
  let down = true;
  const handle = (nth, { reply, response }) => (down && nth > 2 ? fail(response, 400) : reply(200));
  const set = await billedBench(handle, { cases: 20, settings: { budgetUsd: 0.01, maxOutputTokens: 256 } });
  await set.run();
  down = false;
  const [, budget] = /reached its budget, with trials still to retry.*--budget ([\d.]+)/.exec(
    (await set.command("resume", "r1")).json.decision.summary,
  );
  expect((await set.command("resume", "r1", "--budget", budget)).code).toBe(0);
});

test.each([
  ["is removed", rmSync],
  ["is emptied", (path) => writeFileSync(path, "")],
])("a ledger that %s is counted again from the replies", async (_, damage) => {
  const set = await billedBench((_, { reply }) => reply(200), { settings: { budgetUsd: 0.05, maxOutputTokens: 256 } });
  await set.run();
  damage(`${set.store}/records/ledger-r1/ledger.json`);
  expect((await set.command("resume", "r1")).stderr).toContain("ledger.json");
  expect(set.bill.usd).toBeLessThanOrEqual(0.05);
});

test("a corrected price gives back the budget that the mistyped one used", async () => {
  const set = await billedBench((_, { reply }) => reply(), {
    entry: { price: { input: 100, output: 400 } },
    settings: { budgetUsd: 1, maxOutputTokens: 20 },
  });
  expect((await set.run()).json.halt.reason).toBe("budget");
  set.rewrite({ entries: [{ ...set.suite.entries[0], price: { input: 1, output: 4 } }] });
  expect((await set.run()).code).toBe(0);
  expect((await progressOf(set)).billedUsd).toBeCloseTo(set.bill.usd, 8);
});

describe("preflight", () => {
  test.each([
    ["a page", "<html>Sign in</html>", 'it begins "<html>Sign in</html>"'],
    ["another API's JSON", '{"result":"red"}', "this API's shape"],
  ])("stops where the reply is %s", async (_, text, cause) => {
    const set = await billedBench((_, { response }) => response.end(text));
    const { code, stderr } = await set.run();
    expect([code, set.bill.calls]).toEqual([2, 2]);
    expect(stderr).toContain(cause);
  });

  test("stops where another model answers", async () => {
    const set = await billedBench((_, { reply }) => reply(10, { model: "sim-other" }));
    const { code, stderr } = await set.run();
    expect([code, set.bill.calls]).toEqual([2, 1]);
    expect(stderr).toContain("answered for old with sim-other, not sim-old");
  });

  test("stops where another model answers for the judge", async () => {
    const judge = () => ({ text: '{"reason":"Fine.","pass":true}', servedAs: "sim-other" });
    const settings = { graders: [{ type: "judge", rubric: "It names a colour." }] };
    const set = await bench({ models: { old: rightAnswer, judge }, settings });
    expect((await set.run()).stderr).toContain("answered for the judge with sim-other");
    expect(set.simulator.counts().answered).toBe(2);
  });
});

describe("a reply", () => {
  test.each([
    ["gzip", gzipSync],
    ["deflate", deflateSync],
    ["br", brotliCompressSync],
  ])("in %s is read", async (encoding, compress) => {
    const handle = (_, { body, response }) => response.setHeader("content-encoding", encoding).end(compress(body()));
    const set = await billedBench(handle, { cases: 5 });
    expect(entryIn((await set.run()).json, "old").trials.passed).toBe(5);
  });

  test.each([
    ["as sent", (response, text) => response.end(text)],
    ["once unpacked", (response, text) => response.setHeader("content-encoding", "gzip").end(gzipSync(text))],
  ])("over the limit %s voids its trial, and is not asked for again", async (_, send) => {
    const handle = (nth, { reply, response }) => (nth === 3 ? send(response, " ".repeat(17 * 2 ** 20)) : reply());
    const set = await billedBench(handle, { cases: 5 });
    await set.run();
    const invalid = (await set.trials("old")).flatMap(({ verdict }) => verdict.invalid?.message ?? []);
    expect(invalid).toEqual(["The reply is over the limit of 16 MB."]);
    expect(set.bill.calls).toBe(5);
  });
});

test("a run that is told to wait a day says so, and tries again within a minute", async () => {
  const handle = (nth, { reply, response }) => (nth > 3 ? fail(response, 429, { "retry-after": "86400" }) : reply());
  const set = await billedBench(handle);
  const child = runInChild(set);
  const told = /Entry old waits for its provider's rate limit, and tries again at [\d:]+ UTC.*asked for 1,440 minutes/;
  await expect.poll(() => child.stderr, LONG).toMatch(told);
  const [wait] = (await progressOf(set)).waits;
  expect(Date.parse(wait.until) - Date.now()).toBeLessThan(60_000);
});

test("cancel reaches the batches of a run whose process has died, or says that it could not", async () => {
  let locked = false;
  const set = await bench({
    models: { old: rightAnswer, next: rightAnswer },
    on: { next: ON.messages },
    settings: { seeds: 1 },
    batchPolls: 1000,
    intercept: () => (locked ? { status: 401 } : undefined),
  });
  const child = runInChild(set, "--batch");
  const store = directoryStore(set.store);
  const submitted = async () => (await store.records.list("batches-r1", z.any())).filter(({ open }) => open?.id);
  await expect.poll(submitted, LONG).toHaveLength(2);
  await expect.poll(() => child.stderr, LONG).toContain("waits for a batch");
  await child.kill();

  expect(await set.command("delete", "r1")).toMatchObject({ code: 2, stderr: expect.stringContaining("cancel r1") });
  locked = true;
  expect(await set.command("cancel", "r1")).toMatchObject({ code: 2, stderr: expect.stringContaining("go on") });
  locked = false;
  set.simulator.requests.length = 0;
  expect((await set.command("cancel", "r1")).code).toBe(0);
  expect(set.simulator.requests.filter(({ path }) => path.endsWith("/cancel"))).toHaveLength(2);
  expect((await readLedger(store, "r1")).halt.reason).toBe("cancelled");
  expect((await set.command("delete", "r1")).code).toBe(0);
});

describe("plan", () => {
  const judge = () => '{"reason":"Fine.","pass":true}';
  const settings = { maxOutputTokens: 4000, graders: [{ type: "judge", rubric: "It names a colour." }] };

  test("goes by the suite's last run", async () => {
    const set = await bench({ models: { old: rightAnswer, next: rightAnswer, judge }, cases: 20, settings });
    const assumed = (await set.command("plan", set.file)).json.likelyUsd;
    const { costUsd } = (await set.run()).json.method;
    expect(assumed).toBeGreaterThan(3 * costUsd);
    expect((await set.command("plan", set.file)).json.likelyUsd).toBeCloseTo(costUsd, 4);
  });

  test("follows a longer prompt, and says for whom it only assumes", async () => {
    const set = await bench({ models: { old: rightAnswer }, cases: 20, settings: { maxOutputTokens: 4000 } });
    const { costUsd } = (await set.run()).json.method;
    const entries = [
      ...set.suite.entries,
      { ...set.suite.entries[0], id: "new", role: "challenger", model: "sim-new" },
    ];
    set.rewrite({ entries, prompt: { system: "Name the colour. ".repeat(300) } });
    const [old] = (await set.command("plan", set.file)).json.entries;
    expect(old.likelyUsd / costUsd).toBeGreaterThan(3);
    expect(old.likelyUsd / costUsd).toBeLessThan(7);
    expect((await set.say("plan", set.file)).stdout.replace(/\s+/g, " ")).toContain("of run r1. For new, it assumes");
  });
});
