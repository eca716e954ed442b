import { nextStage, scheduleOf } from "../../analysis/decision/schedule.ts";
import type { Halt } from "../../core/run.ts";
import { shardName } from "../../store/keys.ts";
import { type Manifest, saveManifest, tallyOf } from "../../store/manifest.ts";
import { readSpec } from "../../store/runs.ts";
import { updateRun } from "../control.ts";
import { endLapsedLeases } from "../lapsed-leases.ts";
import { currentLedger, editLedger, sumOverLanes } from "../ledger.ts";
import { publishSuitePages } from "../publish.ts";
import { purposeOf } from "../purpose.ts";
import { readResults } from "../results.ts";
import type { Services } from "../services.ts";
import type { RunState } from "../state.ts";

const STALLED: Halt = {
  reason: "no-progress",
  message: "Some trials have no verdict, and another pass gave them none.",
};

/** Holds the stored verdicts against the plan, and either chooses what runs next or writes the report. */
export async function aggregate({ store, log }: Services, state: RunState): Promise<RunState> {
  const { halt } = await currentLedger(store, state);
  await endLapsedLeases(store, state, Date.now());
  const spec = await readSpec(store, state.run);
  const shards: Manifest["shards"] = {};
  const results = await readResults(store, spec, (shard, verdicts) => (shards[shardName(shard)] = tallyOf(verdicts)));
  const verdicts = results.verdictCount;
  await editLedger(store, state, (ledger) => {
    ledger.uncounted = verdicts - sumOverLanes(ledger, ({ done }) => done);
  });

  const stage = state.stage && nextStage(results, state.stage);
  const gotSomewhere = stage?.index !== state.stage?.index || verdicts !== state.verdicts;
  if (stage && !halt && gotSomewhere) return { ...state, status: "continue", stage, lanes: [], verdicts };

  const { complete } = scheduleOf(results);
  const cause = halt ?? (stage ? STALLED : null);
  const { result, reports } = await purposeOf(spec).publish(store, spec, results, cause);
  await saveManifest(store, spec.id, { attempt: state.attempt, shards, reports });
  const status = complete ? "finished" : "stopped";
  // A bad key that a resume runs into is worth telling, even where the earlier verdicts make a whole report.
  const ended = { status, halt: complete && cause?.reason !== "set-up" ? null : cause, result } as const;
  await updateRun(store, state, ended);
  if (result) await publishSuitePages(store, spec.snapshot.name);
  log(`run-${status}`, {
    run: state.run,
    verdicts,
    outcome: result?.outcome ?? null,
    halt: ended.halt?.reason ?? null,
  });
  return { ...state, status: "done", lanes: [], verdicts };
}
