import type { Wait } from "../../core/wait.ts";
import { kindOf } from "../../entries/entry.ts";
import { GRADING_VERSION } from "../../grading/grader.ts";
import type { Batches } from "../../providers/client.ts";
import type { RunSpec } from "../../store/run-spec.ts";
import { readSpec } from "../../store/runs.ts";
import { entryAt, isCalled } from "../../suite/snapshot.ts";
import { cancelBatches } from "../cancel-batches.ts";
import { editLedger, haltRun } from "../ledger.ts";
import type { Services } from "../services.ts";
import type { LaneState } from "../state.ts";
import { CALL_TIMEOUT_MS, whoIs } from "../worker/call.ts";
import { LaneWork } from "../worker/lane-work.ts";
import { Lease } from "../worker/lease.ts";
import { budgetPollSeconds, type Round, Tally } from "../worker/round.ts";

/** Left after a call's time-out, to store its reply and give the lease back. */
const WRITE_MARGIN_MS = 30_000;
/** Keeps a lane's history under Step Functions' 25,000 events. Aggregate then starts the stage's lanes afresh. */
export const MAX_ROUNDS = 1500;
const MAX_IDLE_ROUNDS = 5;
/** A server that asks for a long wait is tried sooner, ever less often, since its limit may be lifted. */
const PROBE_SECONDS = { first: 30, most: 900 };
/** About four hours of such tries. */
const MAX_PROBES = 20;
const RETRY_AFTER_SECONDS = 3;

async function batchesFor({ services, spec, entry }: Round): Promise<Batches | undefined> {
  return spec.batch && isCalled(entry) && kindOf(entry).direct
    ? (await services.providers.client(entry.provider)).batches
    : undefined;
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
  const asked = Math.max(work.waitSeconds, lease.awaitsBatches ? budgetPollSeconds(round) : 0);
  const isLong = !tally.awaitsBatch && !lease.awaitsBatches && asked > 2 * PROBE_SECONDS.first;
  if (idleRounds >= (isLong ? MAX_PROBES : MAX_IDLE_ROUNDS)) {
    const message = `${whoIs(entry)} got no reply in ${idleRounds} rounds. Check the provider's status and rate limits.`;
    await haltRun(services.store, state, { reason: "no-progress", message });
    return { ...next, status: "stop" };
  }
  const backoff = 2 ** Math.max(0, idleRounds - 1);
  const waitSeconds = isLong ? Math.min(asked, PROBE_SECONDS.most, PROBE_SECONDS.first * backoff) : asked * backoff;
  const rest = { ...next, lane: { ...lane, from: work.unfinishedFrom }, idleRounds };
  if (waitSeconds === 0) return { ...rest, status: "continue" };
  const cause = lease.awaitsBatches ? "budget" : tally.awaitsBatch ? "batch" : undefined;
  return waiting(round, rest, waitSeconds, cause, asked > waitSeconds ? asked : undefined);
}

/** Tells those who watch the run what the lane waits for. With no `cause`, that is the server that last failed it. */
async function waiting(
  { services, tally }: Round,
  state: LaneState,
  waitSeconds: number,
  cause?: Wait["cause"],
  askedSeconds?: number,
): Promise<LaneState> {
  const { caller, ...why } = (!cause && tally.heldUpBy) || { caller: state.lane.entry, cause: cause ?? "server" };
  await editLedger(services.store, state, (ledger) => {
    ledger.waits[caller] = { ...why, until: Date.now() + 1000 * waitSeconds, askedSeconds };
  });
  return { ...state, status: "wait", waitSeconds };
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
    // The run ends all the same, and `cancel` can try again.
    if (batches) await cancelBatches(services, spec, state.lane).catch(() => {});
    return { ...state, status: "stop" };
  }
  if (work) return nextState(round, work);
  const waitSeconds = Math.min(10, state.rounds);
  return lease.awaitsEarlierWorker
    ? waiting(round, state, waitSeconds, "lease")
    : { ...state, status: "wait", waitSeconds };
}

/** The worker step: one round on one lane. */
export const work = async (services: Services, state: LaneState): Promise<LaneState> =>
  workRound(services, await readSpec(services.store, state.run), state);
