import pMap from "p-map";
import { DamageError, unless } from "../core/errors.ts";
import type { Run } from "../core/run.ts";
import { Transcript, Verdict } from "../core/trial.ts";
import { sum } from "../stats/sum.ts";
import { checkBlobs } from "../store/blobs.ts";
import { collections, shardName } from "../store/keys.ts";
import { type Manifest, readManifest, repliesBehind } from "../store/manifest.ts";
import { isCurrent, type RunSpec } from "../store/run-spec.ts";
import type { Shard, Store, Transcripts } from "../store/store.ts";
import { lacksReplies, transcriptId } from "../store/transcript-id.ts";
import { allShards, lossCheckOf } from "../store/verdicts.ts";
import { plural } from "../text/format.ts";
import { readLedger, verdictsCounted } from "./ledger.ts";
import { recountLedger } from "./recount-ledger.ts";

const RESTORE = { remedy: "Restore it from a backup, or start a new run." };

interface Mending {
  damage: DamageError[];
  /** Trials that have a verdict, or a reply to give them one. */
  trials: number;
  /** Removes what is damaged, so that its trials are due again. */
  apply(): Promise<void>;
}

/** Reads the replies that the workers will: those of trials that have no grade. */
async function checkUngraded(
  transcripts: Transcripts,
  graded: Verdict[],
): Promise<{ sound: number; damaged: Map<string, DamageError> }> {
  const rows = new Set(graded.map(({ row }) => row));
  const sound = new Set<string>();
  const damaged = new Map<string, DamageError>();
  const check = async (id: string): Promise<void> => {
    try {
      await transcripts.get(id, Transcript);
      sound.add(transcriptId.isJudge(id) ? `judge ${transcriptId.rowOf(id)}` : id);
    } catch (error) {
      if (!(error instanceof DamageError)) throw error;
      damaged.set(id, error);
    }
  };
  const ids = transcripts.ids().filter((id) => !rows.has(transcriptId.rowOf(id)));
  await pMap(ids, check, { concurrency: 8 });
  return { sound: sound.size, damaged };
}

async function examine(store: Store, run: Run, spec: RunSpec, shard: Shard, manifest?: Manifest): Promise<Mending> {
  const stored = store.verdicts(shard);
  const damage: DamageError[] = [];
  const verdicts = (await stored.all(Verdict, (each) => damage.push(each))).filter((each) => isCurrent(spec, each));
  if (damage.length === 0) damage.push(...(await lossCheckOf(store, run, manifest)(shard, verdicts)));

  const transcripts = await store.transcripts(shard);
  const ids = new Set(transcripts.ids());
  const graded = verdicts.filter(({ status }) => status !== "invalid");
  const { sound, damaged } = await checkUngraded(transcripts, graded).finally(() => transcripts.close());
  const unbacked = verdicts.filter((verdict) => lacksReplies(verdict, ids)).map(({ row }) => row);

  // A reply that has counted cannot be asked for again: another answer could change the decision.
  const counted = manifest?.shards[shardName(shard)]?.[3];
  const left = sound + sum(graded.map(repliesBehind));
  const isLost =
    counted === undefined ? run.status === "finished" && damage.length > 0 && damaged.size > 0 : left < counted;
  if (isLost) {
    const fault = `it has lost replies, and ${stored.locate()} has no grades for them`;
    throw new DamageError(transcripts.locate(), fault, RESTORE);
  }

  damage.push(...damaged.values());
  if (unbacked.length > 0)
    damage.push(
      new DamageError(transcripts.locate(), `it has lost the replies of ${plural(unbacked.length, "trial")}`),
    );
  return {
    damage,
    trials: new Set([
      ...verdicts.map(({ row }) => row),
      ...[...ids].filter((id) => !damaged.has(id)).map(transcriptId.rowOf),
    ]).size,
    async apply() {
      // A power cut can keep a verdict and lose its reply. That trial runs again, like the others of its last second.
      await stored.discard(Verdict, run.status === "running" ? unbacked : []);
      for (const id of damaged.keys()) await transcripts.discard(id);
    },
  };
}

/**
 * Clears away damage so that a resume can make it good: a verdict is graded again from its stored replies, and a reply
 * that never counted is asked for again. Returns what it found. Where that cannot be done, it throws and changes nothing.
 */
export async function mendRun(store: Store, run: Run, spec: RunSpec): Promise<DamageError[]> {
  await checkBlobs(store, spec.snapshot);
  const manifest = await readManifest(store, run.id).catch(unless(DamageError));
  const mendings = await pMap(allShards(spec), (shard) => examine(store, run, spec, shard, manifest), {
    concurrency: 8,
  });
  const ledger = await readLedger(store, run.id).catch(unless(DamageError));
  const trials = sum(mendings.map((each) => each.trials));
  // With no manifest, the ledger's count still shows that a finished run has lost trials whole.
  if (!manifest && run.status === "finished" && ledger && trials < verdictsCounted(ledger)) {
    const fault = `it holds replies for ${trials} of the run's ${plural(verdictsCounted(ledger), "trial")}`;
    throw new DamageError(store.files.locate(`transcripts/${run.id}`), fault, RESTORE);
  }
  for (const { damage, apply } of mendings) if (damage.length > 0) await apply();
  const lacksLedger = !ledger || (ledger.attempt === 0 && trials > 0);
  return [...mendings.flatMap(({ damage }) => damage), ...(lacksLedger ? [await rebuildLedger(store, run, spec)] : [])];
}

/** What was billed is counted again from the stored replies. What was presumed, and a raised cap, are lost. */
async function rebuildLedger(store: Store, { id, attempt, createdAt }: Run, spec: RunSpec): Promise<DamageError> {
  await store.records.remove(collections.ledger(id));
  await recountLedger(store, { run: id, attempt }, spec, createdAt);
  return new DamageError(
    store.files.locate(`records/${collections.ledger(id)}/ledger.json`),
    "it is missing or unreadable",
  );
}

/** For a run whose replies another is to take over. */
export async function checkReplies(store: Store, spec: RunSpec): Promise<void> {
  async function check(shard: Shard): Promise<void> {
    const transcripts = await store.transcripts(shard);
    transcripts.close();
    const ids = new Set(transcripts.ids());
    const verdicts = await store.verdicts(shard).all(Verdict);
    if (verdicts.some((verdict) => lacksReplies(verdict, ids)))
      throw new DamageError(transcripts.locate(), "it has lost replies", RESTORE);
  }
  await pMap(allShards(spec), check, { concurrency: 8 });
}
