import { ConflictError, DamageError, NotFoundError, unless } from "../../core/errors.ts";
import { byText } from "../../core/hash.ts";
import { RunId } from "../../core/ids.ts";
import { cancelsBatches } from "../../pipeline/cancel-batches.ts";
import { isWorking } from "../../pipeline/control.ts";
import { readLedger } from "../../pipeline/ledger.ts";
import type { Runner } from "../../pipeline/services.ts";
import { readDeletion } from "../../store/deletions.ts";
import { slug } from "../../store/keys.ts";
import type { Store } from "../../store/store.ts";
import { list } from "../../text/format.ts";
import { type FoundRun, type HashUser, hashesIn, survey } from "./survey.ts";

export interface Wanted {
  runs: string[];
  /** Runs that began before this time, in epoch milliseconds. */
  before?: number;
  /** The names of pushed suites to withdraw. */
  pushed: string[];
  /** No run but these, which the user has agreed to. */
  only?: string[];
}

export interface Choice {
  /** Newest first, so that a run never outlives the one that it came from. */
  runs: FoundRun[];
  pushed: string[];
  /** The keys of blobs and calibrations that nothing else uses. */
  shared: string[];
  /** Suites' pages to make anew, or where no run is left and so the name is null, to remove. */
  pages: { slug: string; suite: string | null }[];
  /** What stays though it may be wanted gone, and why. A sentence each. */
  kept: string[];
}

/** A finished run's report already holds its comparison with the `--against` run. */
function needs({ record, spec }: FoundRun, id: string): boolean {
  const origin = record?.origin ?? spec?.origin;
  return (
    (origin && "earlier" in origin && origin.earlier === id) || (spec?.against === id && record?.status !== "finished")
  );
}

/** Its batches would go on being billed, with no record left to cancel them by. */
async function hasBatchesOut(store: Store, id: string): Promise<boolean> {
  const ledger = await readLedger(store, id).catch(unless(DamageError));
  return Object.keys(ledger?.openBatches ?? {}).length > 0 && !cancelsBatches(ledger?.halt);
}

/** Takes out of `going` each run that must stay, and returns the reasons by its id. */
async function holdBack(
  store: Store,
  runner: Runner,
  all: FoundRun[],
  going: Set<FoundRun>,
): Promise<Map<string, string>> {
  const reasons = new Map<string, string>();
  for (const run of going) {
    if (!run.record || !((await isWorking(runner, run.record)) || (await hasBatchesOut(store, run.id)))) continue;
    reasons.set(run.id, `Run ${run.id} is at work. Wait for it, or stop it with \`bakeoff cancel ${run.id}\`.`);
    going.delete(run);
  }
  for (let before = Infinity; going.size < before; ) {
    before = going.size;
    for (const run of going) {
      const others = all.filter((other) => !going.has(other) && needs(other, run.id)).map(({ id }) => id);
      if (others.length === 0 || run.unfinished || run.isLeftover) continue;
      reasons.set(run.id, `Run ${run.id} is needed by ${list(others)}. Delete them together.`);
      going.delete(run);
    }
  }
  return reasons;
}

/** A damaged spec may be restored, so what it may have named stays: all but what is known to be another suite's. */
function unusedOf(shared: string[], going: HashUser[], staying: HashUser[]): Pick<Choice, "shared" | "kept"> {
  const used = new Set(staying.flatMap(({ hashes }) => [...hashes]));
  const unnamed = shared.filter((key) => !hashesIn(key).some((hash) => used.has(hash)));
  const damaged = staying.filter(({ damage }) => damage);
  const apart = going.filter(({ suite }) => damaged.every((other) => other.suite !== null && other.suite !== suite));
  const isFree = (key: string): boolean => apart.some(({ hashes }) => hashesIn(key).some((hash) => hashes.has(hash)));
  if (damaged.length === 0 || unnamed.every(isFree)) return { shared: unnamed, kept: [] };
  return {
    shared: unnamed.filter(isFree),
    kept: damaged.map(
      ({ damage }) => `${damage?.summary} Frozen cases that it may use stay until it is restored or deleted.`,
    ),
  };
}

function pagesOf(present: string[], going: FoundRun[], staying: FoundRun[]): Choice["pages"] {
  const suitesOf = (runs: FoundRun[]): Map<string, string> =>
    new Map(runs.flatMap(({ suite }) => (suite === null ? [] : [[slug(suite), suite]])));
  const [touched, left] = [suitesOf(going), suitesOf(staying)];
  const anyMayQuote = going.some(({ suite }) => suite === null);
  const stale = present.filter((each) => anyMayQuote || touched.has(each) || !left.has(each));
  // A deletion that was cut short may have removed pages that it had still to make anew.
  const remade = [...touched.keys()].filter((each) => left.has(each));
  return [...new Set([...stale, ...remade])].map((each) => ({ slug: each, suite: left.get(each) ?? null }));
}

/** What to remove. Throws if a run that is named is unknown, at work, or needed by one that stays. */
export async function choose(store: Store, runner: Runner, wanted: Wanted): Promise<Choice> {
  const found = await survey(store);
  for (const id of wanted.runs) {
    if (found.runs.some((run) => run.id === id) || (RunId.safeParse(id).success && (await readDeletion(store, id))))
      continue;
    throw new NotFoundError(`There is no run "${id}" in this store. \`bakeoff runs\` lists them.`);
  }
  for (const name of wanted.pushed) {
    if (!found.pushed.has(slug(name))) throw new NotFoundError(`No suite named "${name}" has been pushed.`);
  }

  const { before = -Infinity, only } = wanted;
  const isWanted = ({ id, createdAt, isLeftover, unfinished }: FoundRun): boolean =>
    wanted.runs.includes(id) || isLeftover || unfinished !== undefined || Date.parse(createdAt ?? "") < before;
  const going = new Set(found.runs.filter((run) => isWanted(run) && (!only || only.includes(run.id))));
  const reasons = await holdBack(store, runner, found.runs, going);
  const refusals = wanted.runs.flatMap((id) => reasons.get(id) ?? []);
  if (refusals.length > 0) throw new ConflictError([...refusals, "Nothing was deleted."].join("\n"));

  const runs = [...going].sort((one, other) => byText(other.createdAt ?? "", one.createdAt ?? ""));
  const staying = found.runs.filter((run) => !going.has(run));
  const ageless = staying
    .filter(({ createdAt }) => createdAt === null && wanted.before !== undefined)
    .map(({ id }) => `Run ${id} has no sound record, so its age is unknown. Name it to delete it.`);
  const withdrawn = wanted.pushed.map(slug);
  const pushedThat = (goes: boolean): HashUser[] =>
    [...found.pushed].flatMap(([each, user]) => (withdrawn.includes(each) === goes ? [user] : []));
  const { shared, kept } = unusedOf(found.shared, [...runs, ...pushedThat(true)], [...staying, ...pushedThat(false)]);
  return {
    runs,
    pushed: wanted.pushed,
    shared,
    pages: pagesOf(found.pages, runs, staying),
    kept: [...reasons.values(), ...ageless, ...kept],
  };
}
