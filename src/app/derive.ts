import { reachOf } from "../analysis/decision/schedule.ts";
import { InputError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import type { Hashes, Origin } from "../core/run.ts";
import { lookerOf } from "../pipeline/looks-taken.ts";
import { checkReplies } from "../pipeline/mend.ts";
import { readResults } from "../pipeline/results.ts";
import { withPricesOf } from "../pipeline/revise.ts";
import type { RunSpec } from "../store/run-spec.ts";
import { readReport, readRun, readSpec } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import type { FrozenEntry, Snapshot } from "../suite/snapshot.ts";
import { list } from "../text/format.ts";
import { asHashedToday } from "./hashed-today.ts";

/** A new run that takes its replies from an earlier one. */
export interface Derived {
  snapshot: Snapshot;
  origin: Origin;
}

const WHAT_DIFFERS: Record<keyof Hashes, string> = {
  generation: "what the models are asked (cases, prompt, tools, token cap or seeds)",
  grading: "the grading (expected answers, graders, rubrics or judge)",
  decision: "the decision plan (`decision`, or the cases' kinds, slices or clusters)",
};

const SECOND_ROUND = "Undo that, or hold a second round in which every entry runs afresh: `bakeoff run SUITE`.";

function refuseChanges(earlier: RunSpec, now: Snapshot, fixed: (keyof Hashes)[]): void {
  const { hashes, entries } = earlier.snapshot;
  const changedEntries = now.entries.filter(({ id, hash, role }) =>
    entries.some((before) => before.id === id && (before.hash !== hash || before.role !== role)),
  );
  const changes = [
    ...fixed.filter((part) => hashes[part] !== now.hashes[part]).map((part) => WHAT_DIFFERS[part]),
    ...changedEntries.map(({ id }) => `entry "${id}"`),
  ];
  if (changes.length > 0)
    throw new InputError(`Since run ${earlier.id}, the suite has changed in ${list(changes)}. ${SECOND_ROUND}`);
}

async function finishedSpec(store: Store, id: string): Promise<RunSpec> {
  if ((await readRun(store, id)).status === "finished") return readSpec(store, id);
  throw new InputError(`Run ${id} has not finished. Finish it first with \`bakeoff resume ${id}\`.`);
}

/** The earlier entries keep their places, since a shard is found by its entry's index. */
async function replaysOf(store: Store, earlier: RunSpec, now: Snapshot, rejudge?: boolean): Promise<FrozenEntry[]> {
  const results = await readResults(store, earlier);
  await checkReplies(store, earlier);
  const source = earlier.namesakes ? lookerOf(earlier) : undefined;
  return withPricesOf(earlier.snapshot, now).entries.map((entry, index) => ({
    ...entry,
    replay: {
      run: earlier.id,
      source: entry.replay?.source ?? entry.replay?.run ?? source,
      ...reachOf(results, index),
      rejudge,
    },
  }));
}

const newcomers = (earlier: RunSpec, now: Snapshot): FrozenEntry[] =>
  now.entries.filter(({ id }) => !earlier.snapshot.entries.some((before) => before.id === id));

const lateIn = ({ origin }: RunSpec): string[] => ("late" in origin ? origin.late : []);

/** The plan may not change: it was registered before anyone saw the replies that are graded again. */
export async function regradeOf(store: Store, run: string, now: Snapshot): Promise<Derived> {
  const earlier = await finishedSpec(store, run);
  refuseChanges(earlier, now, ["generation", "decision"]);
  const [stranger] = newcomers(earlier, now);
  if (stranger)
    throw new InputError(
      `Run ${run} has no replies from "${stranger.id}". Remove it, regrade, then admit it with \`bakeoff add\`.`,
    );
  // The judge's answers to unchanged questions are kept, so that only the change shows, unless it is what is in doubt.
  const moved = (await readReport(store, run)).findings.some(({ code }) => code === "judge-changed");
  const rejudge = moved || now.hashes.grading === earlier.snapshot.hashes.grading;
  return {
    snapshot: { ...now, entries: await replaysOf(store, earlier, now, rejudge) },
    origin: { kind: "regrade", earlier: run, late: lateIn(earlier) },
  };
}

export async function additionTo(store: Store, run: string, now: Snapshot): Promise<Derived> {
  const earlier = await finishedSpec(store, run);
  refuseChanges({ ...earlier, snapshot: await asHashedToday(store, earlier.snapshot, now) }, now, [
    "generation",
    "grading",
    "decision",
  ]);
  const late = newcomers(earlier, now);
  if (late.length === 0)
    throw new InputError(`The suite has no entry that run ${run} lacks. Add the late entrant to its \`entries\`.`);
  if (late.some(({ role }) => role === "incumbent"))
    throw new InputError(`A late entrant cannot be the incumbent. ${SECOND_ROUND}`);
  const entries = [...(await replaysOf(store, earlier, now)), ...late];
  if (entries.length > LIMITS.entries)
    throw new InputError(`A run has at most ${LIMITS.entries} entries. ${SECOND_ROUND}`);
  return {
    snapshot: { ...now, entries },
    origin: { kind: "add", earlier: run, late: [...lateIn(earlier), ...late.map(({ id }) => id)] },
  };
}
