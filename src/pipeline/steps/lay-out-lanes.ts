import { firstStage } from "../../analysis/decision/schedule.ts";
import type { Stage } from "../../analysis/decision/stage.ts";
import { readSpec } from "../../store/runs.ts";
import { chunkOf, type Snapshot } from "../../suite/snapshot.ts";
import { currentLedger } from "../ledger.ts";
import type { Services } from "../services.ts";
import type { Lane, RunState } from "../state.ts";

/** Each call in flight holds a socket or two, and a Lambda has 1,024. */
const MAX_SLOTS = 256;

/** Entries alternate, so that they run side by side even when only a few lanes work at once. */
function lanesOf({ seeds, concurrency }: Snapshot, { from, to, entries }: Stage, maxLanes: number): Lane[] {
  const chunks = chunkOf(to - 1) - chunkOf(from) + 1;
  const parts = Math.min(chunks, Math.ceil(concurrency / seeds / MAX_SLOTS));
  const atOnce = Math.min(seeds * parts, maxLanes, concurrency);
  return Array.from({ length: seeds * parts }, (_, at) => {
    const share = Math.floor(concurrency / atOnce) + (atOnce === seeds * parts && at < concurrency % atOnce ? 1 : 0);
    const place = { seed: (at % seeds) + 1, part: Math.floor(at / seeds), parts, from, to };
    return entries.map((entry) => ({ ...entry, ...place, slots: Math.min(share, MAX_SLOTS) }));
  }).flat();
}

/** Lays out the lanes of the stage that Aggregate chose, or of the first. */
export async function layOutLanes({ store, maxLanes }: Services, state: RunState): Promise<RunState> {
  await currentLedger(store, state);
  const { snapshot } = await readSpec(store, state.run);
  const stage = state.stage ?? firstStage(snapshot);
  return { ...state, status: "done", stage, lanes: lanesOf(snapshot, stage, maxLanes) };
}
