import { Transcript } from "../../core/trial.ts";
import { kindOf } from "../../entries/entry.ts";
import type { NewReply } from "../../entries/kind.ts";
import type { ModelCall } from "../../providers/client.ts";
import { ProviderError } from "../../providers/client.ts";
import type { Shard, Transcripts } from "../../store/store.ts";
import { transcriptId } from "../../store/transcript-id.ts";
import type { FrozenEntry } from "../../suite/snapshot.ts";
import { callModel } from "./call.ts";
import type { Round } from "./round.ts";
/** A reply that a trial needs. With neither `call` nor `make`, only a stored one will do. */
export interface Wanted extends NewReply {
  id: string;
  /** It may wait for a batch. */
  batchable?: boolean;
}

/** Gives undefined where it has no such reply, and the next source is asked. */
export type ReplySource = (wanted: Wanted) => Promise<Transcript | undefined>;

export type ViaBatch = (id: string, call: ModelCall) => Promise<Transcript>;

function fromEarlierRun(entry: FrozenEntry, earlier: Transcripts): ReplySource {
  const { run, rejudge } = entry.replay ?? {};
  const ids = new Set(earlier.ids().filter((id) => !(rejudge && transcriptId.isJudge(id))));
  return async ({ id }) => {
    if (ids.has(id)) return earlier.get(id, Transcript);
    if (transcriptId.isJudge(id) || !kindOf(entry).paid) return undefined;
    throw new ProviderError("case", `Run ${run} got no reply here. Resume that run before this one.`);
  };
}

/** A shard's replies: its own, or else those of the first source that has them. Each is stored before it is used. */
export async function openReplies(
  round: Round,
  shard: Shard,
  viaBatch?: ViaBatch,
): Promise<{ get: ReplySource; close(): void }> {
  const {
    services: { store },
    entry,
  } = round;
  const own = await store.transcripts(shard);
  const ownIds = new Set(own.ids());
  const earlier = entry.replay && (await store.transcripts({ ...shard, run: entry.replay.run }));
  // The cheapest first.
  const sources: ReplySource[] = [
    ...(earlier ? [fromEarlierRun(entry, earlier)] : []),
    async ({ make }) => make?.(),
    async ({ id, call, batchable }) => (call && batchable ? viaBatch?.(id, call) : undefined),
    async ({ call }) => call && callModel(round, call),
  ];

  return {
    async get(wanted) {
      if (ownIds.has(wanted.id)) return own.get(wanted.id, Transcript);
      for (const source of sources) {
        const transcript = await source(wanted);
        if (!transcript) continue;
        const kept = await own.add(wanted.id, transcript);
        ownIds.add(wanted.id);
        return kept === transcript ? transcript : Transcript.parse(kept);
      }
      return undefined;
    },
    close() {
      own.close();
      earlier?.close();
    },
  };
}
