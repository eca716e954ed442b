import { z } from "zod";
import { servedKey } from "../analysis/decision/earlier-looks.ts";
import type { Results } from "../analysis/results/results.ts";
import { incumbentOf, isChallenger } from "../core/entry.ts";
import { byText, hashOf } from "../core/hash.ts";
import type { Report } from "../core/report.ts";
import { kindOf } from "../entries/entry.ts";
import { countOf, tally } from "../stats/count.ts";
import { collections, slug } from "../store/keys.ts";
import type { RunSpec } from "../store/run-spec.ts";
import { putRecord, type Store } from "../store/store.ts";
import { entryHash } from "../suite/freeze/fingerprint.ts";
import type { FrozenEntry, Snapshot } from "../suite/snapshot.ts";

/** Suites whose samples share this many cases are, in large part, the same cases. */
const SHARED_CASES = 4;

/** One chance that a challenger had to win. The first three are hashes. */
const Look = z.object({
  /** What was asked: this challenger against this incumbent, under this prompt. */
  question: z.string(),
  /** The replies and the grading. The same again is no new chance. */
  evidence: z.string(),
  /** For a late entrant, the incumbent's replies. */
  joined: z.string().nullable(),
  served: z.string(),
  lower: z.number(),
  qualified: z.boolean(),
});
type Look = z.infer<typeof Look>;

const LooksTaken = z.object({
  version: z.literal(1),
  run: z.string(),
  at: z.string(),
  caseSample: z.array(z.string()),
  looks: z.array(Look),
});

const collectionOf = ({ name }: Snapshot): string => collections.looks(slug(name));

/** A run's id, told apart from the deleted runs that had it before. */
export const lookerOf = ({ id, namesakes }: RunSpec): string => (namesakes ? `${id}.${namesakes}` : id);

/** An entry that `add` carries over is not compared anew. */
const isTested = ({ origin }: RunSpec, entry: FrozenEntry): boolean =>
  isChallenger(entry) && !(origin.kind === "add" && entry.replay);

function identify(spec: RunSpec, entry: FrozenEntry): Pick<Look, "question" | "evidence" | "joined"> {
  const { snapshot, origin } = spec;
  const id = lookerOf(spec);
  const { prompt, variants, tools, judge, hashes, gradingVersion } = snapshot;
  const sides = [entry, incumbentOf(snapshot)];
  const replies = sides.map((side) =>
    kindOf(side).paid ? (side.replay?.source ?? side.replay?.run ?? id) : side.hash,
  );
  const short = (value: unknown): string => hashOf(value).slice(0, 16);
  return {
    question: short([prompt, variants, tools, sides.map((side) => entryHash({ ...side, recorded: undefined }))]),
    evidence: short([replies, entry.hash, hashes.generation, hashes.grading, gradingVersion, judge && id]),
    joined: "late" in origin && origin.late.includes(entry.id) ? short(replies[1]) : null,
  };
}

/** Keeps the comparisons that a finished run has made, for later runs on the same cases to count. */
export async function recordLooks(store: Store, spec: RunSpec, results: Results, report: Report): Promise<void> {
  const { snapshot } = spec;
  const looks = results
    .entries((entry) => isTested(spec, entry))
    .flatMap((challenger): Look[] => {
      const entry = results.entry(challenger);
      const main = report.comparisons.find((each) => each.kind === "main" && each.challenger === entry.id);
      if (!main || main.verdict === "invalid") return [];
      const served = servedKey(results, { challenger, against: results.incumbent });
      const qualified = report.entries[challenger]?.standing?.status === "qualifies";
      return [{ ...identify(spec, entry), served, lower: main.difference.lower, qualified }];
    });
  if (looks.length === 0) return;
  const taken = { version: 1, run: spec.id, at: report.createdAt, caseSample: snapshot.caseSample, looks };
  await putRecord(store, collectionOf(snapshot), lookerOf(spec), taken);
}

function countLooks(spec: RunSpec, entry: FrozenEntry, all: Look[], unread: number): FrozenEntry["earlierLooks"] {
  const own = identify(spec, entry);
  const distinct = [...new Map(all.map((look) => [look.evidence, look])).values()];
  const first = distinct.findIndex(({ evidence }) => evidence === own.evidence);
  const earlier = first < 0 ? distinct : distinct.slice(0, first);
  const repeats = earlier.filter(({ question }) => question === own.question);
  // Once it has won, any error has been made, and a rerun only checks the result.
  const won = repeats.filter(({ lower, qualified }) => lower > (qualified ? -spec.snapshot.decision.margin : 0));
  const byServed = tally(
    repeats.map(({ served }) => served).filter((served) => !won.some((look) => look.served === served)),
  );
  const late = own.joined
    ? 1 + countOf(earlier, (look) => look.joined === own.joined && look.question !== own.question)
    : 0;
  return late + unread + byServed.length > 0
    ? { late, byServed: Object.fromEntries(byServed), unread: unread || undefined }
    : undefined;
}

/**
 * A new run's spec, with the looks that its challengers have had in earlier runs of the suite on much the same cases.
 * Those of deleted runs count, and so does a damaged record, since unknown is not none.
 */
export async function withEarlierLooks(store: Store, asked: RunSpec): Promise<RunSpec> {
  const { snapshot } = asked;
  const { caseSample } = snapshot;
  const sharesCases = (other: string[]): boolean =>
    countOf(other, (each) => caseSample.includes(each)) >= Math.min(SHARED_CASES, other.length, caseSample.length);
  const unread: string[] = [];
  const runs: string[] = [];
  const stored = await store.records.list(collectionOf(snapshot), LooksTaken, ({ summary }, id) => {
    unread.push(summary);
    runs.push(id.replace(/\.\d+$/, ""));
  });
  const namesakes = countOf([...runs, ...stored.map(({ run }) => run)], (run) => run === asked.id);
  const spec = { ...asked, namesakes: namesakes || undefined, unreadLooks: unread.length > 0 ? unread : undefined };
  const looks = stored
    .filter((taken) => sharesCases(taken.caseSample))
    .sort((a, b) => byText(a.at, b.at))
    .flatMap((taken) => taken.looks);
  const entries = snapshot.entries.map((entry) =>
    isTested(spec, entry) ? { ...entry, earlierLooks: countLooks(spec, entry, looks, unread.length) } : entry,
  );
  return { ...spec, snapshot: { ...snapshot, entries } };
}

/** What was asked for, apart from the looks, which grow as runs finish. */
export function withoutLooks({ namesakes, unreadLooks, snapshot, ...spec }: RunSpec): RunSpec {
  return { ...spec, snapshot: { ...snapshot, entries: snapshot.entries.map(({ earlierLooks, ...entry }) => entry) } };
}
