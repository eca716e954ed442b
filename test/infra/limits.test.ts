import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { MOST_LANES } from "../../infra/bakeoff.ts";
import { plannedTrials } from "../../src/analysis/decision/schedule.ts";
import { RunState } from "../../src/pipeline/state.ts";
import { layOutLanes } from "../../src/pipeline/steps/lay-out-lanes.ts";
import { MAX_ROUNDS } from "../../src/pipeline/steps/work.ts";
import { heartbeatMs } from "../../src/pipeline/worker/lease.ts";
import { shardsOf } from "../../src/pipeline/worker/round.ts";
import { directoryStore } from "../../src/store/directory.ts";
import { keys, shardPath } from "../../src/store/keys.ts";
import { Ledger } from "../../src/store/ledger.ts";
import { CHUNK_ROWS, Snapshot } from "../../src/suite/snapshot.ts";
import { scratch } from "../support/cli.ts";

const AWS = { payloadBytes: 256 * 1024, historyEvents: 25_000, itemBytes: 400_000, partitionWriteUnits: 1000 };
/** What a visit to each type of state adds to a history, and what each retry of a task does. */
const EVENTS = { Task: 5, Map: 6, Choice: 2, Wait: 2, Pass: 2, retry: 3 };

const definition = JSON.parse(readFileSync("statemachines/bakeoff.asl.json", "utf8"));
const { Lanes } = definition.States;
const eventsOf = ({ States }) => Object.values(States).reduce((sum, { Type }) => sum + EVENTS[Type], 0);
const bytesOf = (value) => Buffer.byteLength(JSON.stringify(value));
const run = "r".repeat(64);

async function planned({ entries, seeds, concurrency, maxLanes }) {
  const rows = 1_000_000 / entries / seeds;
  const snapshot = Snapshot.parse({
    version: 1,
    name: "million",
    decision: { statement: "Switch." },
    seeds,
    concurrency,
    entries: Array.from({ length: entries }, (_, at) => ({
      id: `e${at}`,
      role: at ? "challenger" : "incumbent",
      provider: "openai",
      model: "m",
      hash: "",
    })),
    rows: { tuning: 0, regression: 0, capability: rows },
    chunks: Array(Math.ceil(rows / CHUNK_ROWS)).fill("blob"),
    looks: [{ rows, units: rows, share: 1 }],
    hashes: { generation: "", grading: "", decision: "" },
    fingerprint: "",
  });
  expect(plannedTrials(snapshot)).toBe(1_000_000);
  const store = directoryStore(scratch());
  await store.files.put(
    keys.spec(run),
    JSON.stringify({ version: 1, id: run, snapshot, origin: { kind: "manual" }, batch: false }),
  );
  return layOutLanes({ store, maxLanes }, RunState.parse({ run, attempt: 1 }));
}

test("a lane's history holds its most rounds, each with a wait and a retry", () => {
  expect(Lanes.ItemProcessor.ProcessorConfig.Mode).toBe("DISTRIBUTED");
  expect((MAX_ROUNDS + 1) * (eventsOf(Lanes.ItemProcessor) + EVENTS.retry)).toBeLessThan(AWS.historyEvents);
});

describe.each([
  { entries: 2, seeds: 1, concurrency: 1, maxLanes: Lanes.MaxConcurrency },
  { entries: 5, seeds: 4, concurrency: 32, maxLanes: Lanes.MaxConcurrency },
  { entries: 2, seeds: 1, concurrency: 1024, maxLanes: MOST_LANES },
  { entries: 20, seeds: 1, concurrency: 1024, maxLanes: MOST_LANES },
  { entries: 20, seeds: 20, concurrency: 1024, maxLanes: MOST_LANES },
])("1,000,000 trials of $entries entries and $seeds seeds, $concurrency at once", (shape) => {
  test("every payload fits", async () => {
    const state = await planned(shape);
    const laneOutput = Object.values(Lanes.ItemProcessor.States).find(({ End }) => End).Result;
    expect(Lanes.ResultPath).toBeNull();
    expect(bytesOf(state) + bytesOf(state.lanes.map(() => laneOutput))).toBeLessThan(AWS.payloadBytes);
  });

  test("the run's history fits, even if every call takes a whole invocation", async () => {
    const { lanes } = await planned(shape);
    const rounds = lanes.map((lane) => (shardsOf({ run, lane }).length * CHUNK_ROWS) / lane.slots);
    const passes = Math.ceil(Math.max(...rounds) / MAX_ROUNDS);
    expect(passes * eventsOf(definition)).toBeLessThan(AWS.historyEvents);
  });

  test("each partition of verdicts has one writer, who cannot outpace it at 2 KB a verdict and 1 s a call", async () => {
    const { lanes } = await planned(shape);
    const partitions = lanes.flatMap((lane) => shardsOf({ run, lane }).map(shardPath));
    expect(new Set(partitions).size).toBe(partitions.length);
    expect(partitions.length * CHUNK_ROWS).toBeGreaterThanOrEqual(1_000_000);
    expect(2 * Math.max(...lanes.map(({ slots }) => slots))).toBeLessThan(AWS.partitionWriteUnits);
  });

  test("the ledger fits one item, and its heartbeats one partition, though each be written twice", async () => {
    const { lanes } = await planned(shape);
    const working = Math.min(lanes.length, shape.maxLanes);
    const accounts = lanes.map(({ entry, seed, part, slots }, at) => {
      const lease = at < working ? { owner: "0".repeat(13), until: Date.now(), slots, rows: [498_765, 499_000] } : null;
      return [`${entry}-${seed}-${part}`, { entry, spent: 1e10, held: 1e9, done: 500_000, lease }];
    });
    const blank = { version: 1, attempt: 1, cap: 1e12, halt: null, uncounted: 0, openBatches: {}, spentOnBatches: 0 };
    const bytes = bytesOf(Ledger.parse({ ...blank, lanes: Object.fromEntries(accounts) }));
    expect(bytes).toBeLessThan(AWS.itemBytes);
    const beatsPerSecond = (1000 * working) / heartbeatMs(working);
    expect(2 * beatsPerSecond * Math.ceil(bytes / 1024)).toBeLessThan(AWS.partitionWriteUnits);
  });
});
