import { kindOf } from "../../entries/entry.ts";
import { GRADING_VERSION } from "../../grading/grader.ts";
import type { Batches } from "../../providers/client.ts";
import type { RunSpec } from "../../store/run-spec.ts";
import { readSpec } from "../../store/runs.ts";
import { entryAt, isCalled } from "../../suite/snapshot.ts";
import { haltRun, readLedger } from "../ledger.ts";
import type { Services } from "../services.ts";
import type { LaneState } from "../state.ts";
import { ShardBatch } from "../worker/batch.ts";
import { CALL_TIMEOUT_MS, whoIs } from "../worker/call.ts";
import { LaneWork } from "../worker/lane-work.ts";
import { Lease } from "../worker/lease.ts";
import { budgetPollSeconds, type Round, shardsOf, Tally } from "../worker/round.ts";

/** Left after a call's time-out, to store its reply and give the lease back. */
const WRITE_MARGIN_MS = 30_000;
/** Keeps a lane's history under Step Functions' 25,000 events. Aggregate then starts the stage's lanes afresh. */
export const MAX_ROUNDS = 1500;
const MAX_IDLE_ROUNDS = 5;
const LONGEST_WAIT_SECONDS = 3600;
const RETRY_AFTER_SECONDS = 3;

async function batchesFor({ services, spec, entry }: Round): Promise<Batches | undefined> {
  return spec.batch && isCalled(entry) && kindOf(entry).direct
    ? (await services.providers.client(entry.provider)).batches
    : undefined;
}

async function cancelBatches(round: Round, batches: Batches): Promise<void> {
  if ((await readLedger(round.services.store, round.state.run)).halt?.reason !== "cancelled") return;
  // One that has just ended cannot be cancelled, and need not be.
  await Promise.allSettled(shardsOf(round.state).map((shard) => new ShardBatch(round, batches, shard).cancel()));
}

/** Undefined if the lane could not be had. */
async function takeTurn(round: Round, batches: Batches | undefined): Promise<LaneWork | undefined> {
  const { services, spec, lease } = round;
  if (!(await lease.acquire(spec.snapshot.concurrency))) return undefined;
  const endRound = (): void => lease.endRound();
  const startsCallsFor = services.deadline - CALL_TIMEOUT_MS - WRITE_MARGIN_MS - Date.now();
  const timer = Number.isFinite(startsCallsFor) ? setTimeout(endRound, startsCallsFor) : undefined;
  services.halted?.addEventListener("abort", endRound);
  if (services.halted?.aborted) endRound();
  const work = new LaneWork(round);
  try {
    await work.run(batches);
  } finally {
    clearTimeout(timer);
    services.halted?.removeEventListener("abort", endRound);
    await lease.release();
  }
  return work;
}

async function nextState(round: Round, work: LaneWork): Promise<LaneState> {
  const { services, state, entry, tally, lease } = round;
  const { lane } = state;
  const retryFrom = Math.min(state.retryFrom ?? Infinity, tally.faultFrom);
  const next = {
    ...state,
    retryFrom: Number.isFinite(retryFrom) ? retryFrom : undefined,
    idleRounds: 0,
    waitSeconds: 0,
  };
  if (work.unfinishedFrom === Infinity) {
    // A blip costs nothing to outlast. A provider that answered nothing at all is left to a resume.
    if (state.retrying || next.retryFrom === undefined || tally.calls === 0) return { ...next, status: "done" };
    return {
      ...next,
      lane: { ...lane, from: next.retryFrom },
      retrying: true,
      status: "wait",
      waitSeconds: RETRY_AFTER_SECONDS,
    };
  }
  const idleRounds =
    tally.verdicts + tally.calls > 0 || tally.awaitsBatch || lease.awaitsBatches ? 0 : state.idleRounds + 1;
  if (idleRounds >= MAX_IDLE_ROUNDS) {
    const message = `${whoIs(entry)} got no reply in ${idleRounds} rounds. Check the provider's status and rate limits.`;
    await haltRun(services.store, state, { reason: "no-progress", message });
    return { ...next, status: "stop" };
  }
  const asked = Math.max(work.waitSeconds, lease.awaitsBatches ? budgetPollSeconds(round) : 0);
  const waitSeconds = Math.min(LONGEST_WAIT_SECONDS, asked * 2 ** Math.max(0, idleRounds - 1));
  return {
    ...next,
    lane: { ...lane, from: work.unfinishedFrom },
    idleRounds,
    waitSeconds,
    status: waitSeconds ? "wait" : "continue",
  };
}

export async function workRound(services: Services, spec: RunSpec, before: LaneState): Promise<LaneState> {
  const state = { ...before, rounds: before.rounds + 1 };
  if (state.rounds > MAX_ROUNDS) return { ...state, status: "done" };
  if (spec.snapshot.gradingVersion !== GRADING_VERSION) {
    const message =
      "The workers have another version of the grading code than the run began with. Resume it with a command of their version.";
    await haltRun(services.store, state, { reason: "set-up", message });
    return { ...state, status: "stop" };
  }
  const lease = new Lease(services.store, state, state.lane);
  const entry = entryAt(spec.snapshot, state.lane.entry);
  const round: Round = { services, spec, state, entry, lease, tally: new Tally() };
  const batches = await batchesFor(round);
  const work = await takeTurn(round, batches);
  const { entry: index, seed, part } = state.lane;
  const { verdicts, calls, throttled } = round.tally;
  if (work)
    services.log("lane-round", { run: state.run, entry: index, seed, part, trials: verdicts, calls, throttled });
  if (lease.runIsOver) {
    if (batches) await cancelBatches(round, batches);
    return { ...state, status: "stop" };
  }
  return work ? nextState(round, work) : { ...state, status: "wait", waitSeconds: Math.min(10, state.rounds) };
}

/** The worker step: one round on one lane. */
export const work = async (services: Services, state: LaneState): Promise<LaneState> =>
  workRound(services, await readSpec(services.store, state.run), state);
