import { setTimeout as sleep } from "node:timers/promises";
import { plannedTrials } from "../../analysis/decision/schedule.ts";
import { isTuned } from "../../analysis/decision/tuning.ts";
import type { Answering } from "../../analysis/findings/same-model.ts";
import { sameModelFault } from "../../analysis/findings/same-model.ts";
import { overshootOf } from "../../analysis/findings/spending.ts";
import { substitution } from "../../analysis/findings/substitution.ts";
import { rowsBetween } from "../../analysis/results/case-table.ts";
import { DamageError, InputError, unless } from "../../core/errors.ts";
import type { Model } from "../../core/model.ts";
import type { Verdict } from "../../core/trial.ts";
import { MICROS_PER_USD, Transcript } from "../../core/trial.ts";
import { kindOf } from "../../entries/entry.ts";
import { asksJudge } from "../../grading/grader.ts";
import { sum } from "../../stats/sum.ts";
import { readSnapshotRows } from "../../store/blobs.ts";
import type { Ledger } from "../../store/ledger.ts";
import type { RunSpec } from "../../store/run-spec.ts";
import { readSpec } from "../../store/runs.ts";
import { transcriptId } from "../../store/transcript-id.ts";
import { readVerdicts } from "../../store/verdicts.ts";
import { gradersOf } from "../../suite/case.ts";
import { chunkOf, entryAt, isCalled, rowCount, type Snapshot } from "../../suite/snapshot.ts";
import { moneyUsed, sentence, usd } from "../../text/format.ts";
import { cancelBatches } from "../cancel-batches.ts";
import { currentLedger, haltRun, spendingOf } from "../ledger.ts";
import { connectAll } from "../providers.ts";
import type { Services } from "../services.ts";
import { type Lane, LaneState, type RunState } from "../state.ts";
import { haltFor } from "../worker/call.ts";
import { workRound } from "./work.ts";

/** Cases to try before giving up on a model: the first may be too long, blocked or cut off. */
const MOST_CASES = 5;
const MOST_ROUNDS = 5;

/** An entry or the judge, with the trials that try it. */
interface Target {
  model: Model;
  lane: Lane;
  rows: number[];
  /** Whether this verdict shows a reply, and whether it shows an error, from the one who is checked. */
  answered(verdict: Verdict): boolean;
  errorCause: "provider-error" | "judge-error";
}

/** Runs real trials one at a time until one gets a reply. False if the invocation's time ran out first. */
async function run(services: Services, spec: RunSpec, state: RunState, target: Target): Promise<boolean> {
  let rejections = 0;
  let blanks = 0;
  for (const row of target.rows) {
    const lane = { ...target.lane, from: row, to: row + 1 };
    const after = await workRound(
      services,
      { ...spec, batch: false },
      LaneState.parse({ ...state, lane, status: undefined }),
    );
    if (after.status !== "done") return false;
    const verdicts = await readVerdicts(services.store, spec, { ...lane, run: state.run, chunk: chunkOf(row) });
    const verdict = verdicts.find((verdict) => verdict.row === row);
    if (verdict && target.answered(verdict)) return true;
    if (verdict?.invalid?.cause !== target.errorCause) continue;
    const { failure, message } = verdict.invalid;
    if (failure === "transient") return true;
    if (!failure && ++blanks === MOST_CASES) {
      await haltRun(services.store, state, {
        reason: "judge",
        message: `${message} If it always replies so, name another judge and start a new run.`,
      });
      return false;
    }
    // One rejection may belong to its case. Two, or a server that is not there, belong to the set-up.
    if (failure === "unreachable" || (failure === "rejected" && (++rejections === 2 || target.rows.length === 1))) {
      await haltRun(services.store, state, haltFor(target.model, { message }));
      return false;
    }
  }
  return true;
}

async function judgedRows({ store }: Services, { snapshot }: RunSpec, { from, to }: Lane): Promise<number[]> {
  const rows: number[] = [];
  for await (const [index, row] of readSnapshotRows(store, snapshot)) {
    if (index >= to || rows.length === MOST_CASES) break;
    if (index >= from && gradersOf(snapshot, row).some(asksJudge)) rows.push(index);
  }
  return rows;
}

/** The rows that each entry can run before any stage has ended. With prompts to choose, those are the tuning rows. */
function openingLanes(snapshot: Snapshot): Lane[] {
  const { tuning } = snapshot.rows;
  return snapshot.entries.map((entry, index) => {
    const rows = isTuned(snapshot, entry)
      ? { from: 0, to: tuning }
      : { from: tuning, to: entry.replay?.rows ?? rowCount(snapshot) };
    return { entry: index, seed: 1, part: 0, parts: 1, slots: 1, ...rows };
  });
}

async function answeringOn({ store }: Services, spec: RunSpec, lane: Lane): Promise<Answering> {
  const entry = entryAt(spec.snapshot, lane.entry);
  const shard = { ...lane, run: entry.replay?.run ?? spec.id, chunk: chunkOf(lane.from) };
  const transcripts = await store.transcripts(shard);
  const id = transcripts.ids().find((each) => !transcriptId.isJudge(each));
  const first = await Promise.resolve(
    id ? transcripts.get(id, Transcript).catch(unless(DamageError)) : undefined,
  ).finally(() => transcripts.close());
  return { entry, served: first?.reply.servedModel ?? undefined };
}

class SetUpError extends InputError {
  constructor(
    message: string,
    readonly entry?: string,
  ) {
    super(message);
  }
}

function stopOn(fault: { cause: string; fix: string } | undefined, entry?: string): void {
  if (fault) throw new SetUpError(`${sentence(fault.cause)} ${fault.fix}`, entry);
}

async function checkAll(services: Services, spec: RunSpec, state: RunState): Promise<boolean> {
  const { snapshot } = spec;
  await connectAll(services.providers, snapshot);
  const lanes = openingLanes(snapshot);
  const targets = lanes.flatMap((lane): Target[] => {
    const entry = entryAt(snapshot, lane.entry);
    if (!isCalled(entry)) return [];
    const rows = rowsBetween(lane.from, Math.min(lane.from + MOST_CASES, lane.to));
    return [{ model: entry, lane, rows, answered: ({ calls }) => calls > 0, errorCause: "provider-error" }];
  });
  const running = targets.map((target) => run(services, spec, state, target));
  // No failure may end the step while another entry's paid reply is still to be stored.
  await Promise.allSettled(running);
  if ((await Promise.all(running)).includes(false)) return false;

  const answering = await Promise.all(lanes.map((lane) => answeringOn(services, spec, lane)));
  for (const [index, { entry, served }] of answering.entries()) {
    if (isCalled(entryAt(snapshot, index)) && kindOf(entry).direct) stopOn(substitution(entry, served), entry.id);
  }
  stopOn(sameModelFault(answering));

  const lane = targets[0]?.lane ?? lanes[0];
  if (!snapshot.judge || !lane) return true;
  const rows = await judgedRows(services, spec, lane);
  const answered = (verdict: Verdict): boolean =>
    verdict.judge !== undefined && verdict.invalid?.cause !== "judge-error";
  if (!(await run(services, spec, state, { model: snapshot.judge, lane, rows, answered, errorCause: "judge-error" })))
    return false;
  const verdicts = await readVerdicts(services.store, spec, { ...lane, run: spec.id, chunk: chunkOf(rows[0] ?? 0) });
  stopOn(substitution(snapshot.judge, verdicts.find(answered)?.judge?.served[0]));
  return true;
}

/** A bill above the reservation stops the run if bills like it would use up the budget. A resume goes on regardless. */
function stopOnOvershoot({ snapshot }: RunSpec, before: Ledger, after: Ledger): void {
  const spending = spendingOf(after);
  const overshoot = spending.overshoots.find(({ caller }) => !before.bills[caller]?.overshoot);
  const trialsOf = (caller: string): number =>
    plannedTrials(snapshot) / (caller === "judge" ? 1 : snapshot.entries.length);
  const wholeUsd =
    sum(Object.entries(after.bills).map(([caller, { dearest }]) => dearest * trialsOf(caller))) / MICROS_PER_USD;
  if (!overshoot || wholeUsd <= spending.budgetUsd) return;
  throw new SetUpError(
    `${overshootOf(snapshot, overshoot)} At that rate the run would cost ${usd(wholeUsd)}, which is over its budget of ` +
      `${usd(spending.budgetUsd)}. It has used ${moneyUsed(spending)}. A resume goes on up to the budget, and \`--budget\` raises it.`,
    snapshot.entries[Number(overshoot.caller)]?.id,
  );
}

/** Finds a bad key, model, parameter or bill before the fan-out. Its calls are the run's own first trials. */
export async function preflight(services: Services, state: RunState): Promise<RunState> {
  const { store } = services;
  const before = await currentLedger(store, state);
  let checked = true;
  if (before.halt) await cancelBatches(services, await readSpec(store, state.run));
  else if (state.stage?.index === 0 && state.preflights < MOST_ROUNDS) {
    if (state.preflights > 0) await sleep(2000 * state.preflights);
    const spec = await readSpec(store, state.run);
    try {
      checked = await checkAll(services, spec, state);
      stopOnOvershoot(spec, before, await currentLedger(store, state));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const entry = error instanceof SetUpError ? error.entry : undefined;
      await haltRun(store, state, { reason: "set-up", message: error.message, entry });
    }
  }
  if ((await currentLedger(store, state)).halt) return { ...state, status: "stop" };
  return checked ? { ...state, status: "done" } : { ...state, status: "continue", preflights: state.preflights + 1 };
}
