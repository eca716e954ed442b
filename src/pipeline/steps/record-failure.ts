import type { Halt } from "../../core/run.ts";
import { readRun } from "../../store/runs.ts";
import { updateRun } from "../control.ts";
import { haltRun } from "../ledger.ts";
import type { Services } from "../services.ts";
import type { Attempt } from "../state.ts";
import { notify } from "./notify.ts";

/** Marks and mails an attempt that failed, timed out or was aborted, and stops any worker that outlived it. */
export async function recordFailure(services: Services, attempt: Attempt, cause: string): Promise<void> {
  const { store, log } = services;
  const run = await readRun(store, attempt.run);
  if (run.attempt !== attempt.attempt) return;
  if (run.status === "running") {
    const halt: Halt = { reason: "failed", message: cause };
    await haltRun(store, attempt, halt);
    await updateRun(store, attempt, { status: "failed", halt });
    log("run-failed", { run: run.id });
  }
  await notify(services, attempt);
}
