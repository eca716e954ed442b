import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../core/errors.ts";
import { haltRun } from "./ledger.ts";
import type { Services } from "./services.ts";
import { type Attempt, type Lane, LaneState, RunState } from "./state.ts";
import { aggregate } from "./steps/aggregate.ts";
import { layOutLanes } from "./steps/lay-out-lanes.ts";
import { notify } from "./steps/notify.ts";
import { preflight } from "./steps/preflight.ts";
import { recordFailure } from "./steps/record-failure.ts";
import { work } from "./steps/work.ts";

async function driveLane(services: Services, { run, attempt }: Attempt, lane: Lane): Promise<void> {
  let state = LaneState.parse({ run, attempt, lane });
  do {
    if (state.status === "wait")
      await sleep(state.waitSeconds * 1000, undefined, { signal: services.halted }).catch(() => {});
    state = await work(services, state);
  } while (state.status === "continue" || state.status === "wait");
}

/** One lane's failure stops the others, but only after they have stored their replies in flight. */
async function fanOut(services: Services, state: RunState): Promise<void> {
  const lanes = state.lanes.map((lane) =>
    driveLane(services, state, lane).catch(async (error: unknown) => {
      await haltRun(services.store, state, { reason: "failed", message: messageOf(error) });
      throw error;
    }),
  );
  await Promise.allSettled(lanes);
  await Promise.all(lanes);
}

/** The state machine, on a laptop. Like it, this only branches on the status that a step returns. */
export async function drive(services: Services, attempt: Attempt): Promise<void> {
  try {
    let state = RunState.parse(attempt);
    do {
      state = await layOutLanes(services, state);
      do state = await preflight(services, state);
      while (state.status === "continue");
      if (state.status === "done") await fanOut(services, state);
      state = await aggregate(services, state);
    } while (state.status === "continue");
    await notify(services, state);
  } catch (error) {
    await recordFailure(services, attempt, messageOf(error));
  }
}
