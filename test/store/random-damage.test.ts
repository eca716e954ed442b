import { cpSync, existsSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openSuite } from "../../src/app/suites.ts";
import { startRun } from "../../src/pipeline/control.ts";
import { localRunner } from "../../src/pipeline/local-runner.ts";
import { openProviders } from "../../src/pipeline/providers.ts";
import { saveBlobs } from "../../src/store/blobs.ts";
import { directoryStore } from "../../src/store/directory.ts";
import { mortal } from "../support/recovery-contract.ts";
import { bench } from "../support/runs.ts";
import { able, ticketOf } from "../support/simulated.ts";
import { edit, filesIn } from "../support/stored.ts";

const SEED = Number(process.env.DAMAGE_SEED ?? 1);
const ROUNDS = Number(process.env.DAMAGE_ROUNDS ?? 40);

/** Each takes a file's text and a place in it. */
const HARMS = {
  empty: () => "",
  cut: (text, at) => text.slice(0, at),
  zeros: (text, at) => text.slice(0, at) + "\0".repeat(Math.min(700, text.length - at)) + text.slice(at + 700),
  flip: (text, at) => text.slice(0, at) + String.fromCharCode(text.charCodeAt(at) ^ 1) + text.slice(at + 1),
  digit: (text, at) => text.slice(0, at) + text.slice(at).replace(/\d/, (digit) => (Number(digit) + 1) % 10),
  word: (text) => text.replace(/"passed"|"red"|"switch"/g, (word) => (word === '"passed"' ? '"failed"' : '"stay"')),
  line: (text, at) => text.slice(0, at) + text.slice(at).replace(/\n.*/, ""),
};

const WRITES = { transcript: 16, "judge's reply": 16, verdict: 16, ledger: 8, reports: 3, runs: 2, manifests: 1 };

const round = fc.record({
  death: fc.option(
    fc
      .constantFrom(...Object.keys(WRITES))
      .chain((kind) =>
        fc.record({ kind: fc.constant(kind), nth: fc.integer({ min: 1, max: WRITES[kind] }), landed: fc.boolean() }),
      ),
    { freq: 2 },
  ),
  harms: fc.array(fc.record({ harm: fc.constantFrom(...Object.keys(HARMS)), file: fc.nat(9999), at: fc.nat(9999) }), {
    minLength: 1,
    maxLength: 3,
  }),
});

const figuresOf = ({ decision, entries, comparisons }) => ({
  decision: [decision.outcome, decision.entry],
  entries: entries.map(({ trials, passRate, costUsd }) => ({ trials, passRate, costUsd })),
  comparisons,
});

test("after a death and damage at random, a resume gives the same report, or an error that names the file", {
  timeout: 0,
}, async () => {
  const judge = (request) => JSON.stringify({ reason: "Read it.", pass: ticketOf(request) % 5 !== 0 });
  const set = await bench({
    models: { old: able(0.3, { steady: true }), next: able(0.9, { steady: true }), judge },
    cases: 8,
    settings: { seeds: 1, graders: [{ type: "exact" }, { type: "judge", rubric: "It names a colour." }] },
  });
  const clean = figuresOf((await set.run()).json);
  const whole = `${set.store}-whole`;
  cpSync(set.store, whole, { recursive: true });
  const frozen = await openSuite(set.file);

  async function runUntil(death) {
    const { store, life } = mortal(directoryStore(set.store), death);
    const providers = openProviders(store, async () => set.env);
    const services = { store, providers, async mail() {}, log() {}, deadline: Infinity, maxLanes: Infinity };
    const holder = () => JSON.stringify({ run: "r1", host: hostname(), pid: process.pid, since: 0 });
    await saveBlobs(store, frozen);
    const spec = { id: "r1", snapshot: frozen.snapshot, origin: { kind: "manual" }, batch: false };
    await startRun(store, { ...localRunner(services, () => () => {}), holder }, spec).catch(() => {});
    expect(life.dead).toBe(true);
  }

  const outcomes = { same: 0, named: 0 };
  for (const { death, harms } of fc.sample(round, { seed: SEED, numRuns: ROUNDS, unbiased: true })) {
    rmSync(set.store, { recursive: true });
    if (death) await runUntil(death);
    else cpSync(whole, set.store, { recursive: true });
    const files = filesIn(set.store).filter((key) => key !== ".gitignore");
    const harmed = harms.map(({ harm, file, at }) => {
      const key = files[file % files.length];
      edit(set.store, key, (text) => HARMS[harm](text, Math.floor((text.length * at) / 10_000)));
      return key;
    });

    const story = JSON.stringify({ death, harms, harmed });
    const paid = set.simulator.counts().answered;
    const isBegun = existsSync(join(set.store, "records/runs/r1.json"));
    for (const command of death
      ? [isBegun ? ["resume", "r1"] : ["run", set.file, "--id", "r1"]]
      : [
          ["report", "r1"],
          ["resume", "r1"],
        ]) {
      const result = await set.command(...command);
      const isNamed = result.code === 2 && harmed.some((key) => result.stderr.includes(key));
      if (!isNamed) expect(result.code, story + result.stderr).toBe(0);
      if (!isNamed) expect(figuresOf(result.json), story).toEqual(clean);
      outcomes[isNamed ? "named" : "same"]++;
    }
    if (!death) expect(set.simulator.counts().answered, story).toBe(paid);
  }
  expect(outcomes.named).toBeGreaterThan(0);
  expect(outcomes.same).toBeGreaterThan(ROUNDS / 2);
});
