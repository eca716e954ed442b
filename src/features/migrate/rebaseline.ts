import { readFile } from "node:fs/promises";
import { basename, dirname, extname, isAbsolute, join } from "node:path";
import { incumbentOf, isSystem } from "../../core/entry.ts";
import { ConflictError } from "../../core/errors.ts";
import type { Report } from "../../core/report.ts";
import { Hashes } from "../../core/run.ts";
import type { Entry } from "../../entries/entry.ts";
import type { Recordings } from "../../entries/recordings.ts";
import type { RunSpec } from "../../store/run-spec.ts";
import type { Store } from "../../store/store.ts";
import { readTrials } from "../../store/verdicts.ts";
import type { CaseOutline } from "../../suite/case.ts";
import { freeze } from "../../suite/freeze/freeze.ts";
import { isCapability } from "../../suite/freeze/order.ts";
import type { Suite } from "../../suite/load/load.ts";
import type { Snapshot } from "../../suite/snapshot.ts";
import { list } from "../../text/format.ts";
import { openCaseFile } from "./case-file.ts";
import { caseLine } from "./case-line.ts";
import { isBoundTo } from "./roster.ts";
import { editSuite } from "./suite-edits.ts";
import type { Edit } from "./user-files.ts";

interface Named {
  id: string;
  model: string;
  system: boolean;
}

const named = (entry: Entry): Named => ({ id: entry.id, model: entry.model, system: isSystem(entry) });

export interface Rebaseline {
  incumbent: Named;
  previous: Named;
  /** The winner's prompt variant, which is now the first. */
  variant: string | null;
  /** If the two paths are the same, the file held nothing else, and the suite just stops listing it. */
  archived: { from: string; to: string; cases: number }[];
  harvested: { file: string; cases: number } | null;
  /** In the order to write them. The suite runs after each one, and a repeat makes the rest. */
  edits: Edit[];
}

const HASH_WORDS = {
  generation: "inputs or prompts",
  grading: "answers or graders",
  decision: "decision plan or case tags",
};

/** What the file says that the run was not frozen from. Prices play no part. */
async function differences(suite: Suite, run: Snapshot, pair: Entry[]): Promise<string[]> {
  const { snapshot } = await freeze(suite, async () => ({ input: 0, output: 0 }));
  const hashIn = ({ entries }: Snapshot, id: string): string | undefined =>
    entries.find((entry) => entry.id === id)?.hash;
  return [
    ...Hashes.keyof().options.flatMap((name) => (snapshot.hashes[name] === run.hashes[name] ? [] : HASH_WORDS[name])),
    ...pair.flatMap(({ id }) => (hashIn(snapshot, id) === hashIn(run, id) ? [] : `the entry ${id}`)),
    ...(pair.some(({ id }) => id === incumbentOf(snapshot).id) ? [] : ["the incumbent"]),
  ];
}

/** The capability cases that the winner failed on most seeds, with its chosen prompt: id and error type. */
async function failuresOf(store: Store, spec: RunSpec, winner: Entry, variant: number): Promise<Map<string, string>> {
  const failed = new Map<string, string[]>();
  for await (const { row, entry, verdict } of readTrials(store, spec)) {
    if (entry.id !== winner.id || verdict.status !== "failed") continue;
    if (!isCapability(row) || (row.variant ?? variant) !== variant) continue;
    failed.set(row.id, [
      ...(failed.get(row.id) ?? []),
      verdict.grades.find(({ pass }) => !pass)?.errorType ?? "failed",
    ]);
  }
  const most = [...failed].filter(([, errors]) => errors.length > spec.snapshot.seeds / 2);
  return new Map(most.map(([id, [errorType = ""]]) => [id, errorType]));
}

const sibling = (path: string, mark: string, extension = extname(path)): string =>
  join(dirname(path), `${basename(path, extname(path))}.${mark}${extension}`);

interface Archive {
  moved: Rebaseline["archived"][number];
  /** A file that holds nothing else needs neither. */
  copy?: Edit;
  cut?: Edit;
}

async function archives(
  { cases, caseFiles }: Suite,
  goes: (testCase: CaseOutline) => boolean,
  run: string,
): Promise<Archive[]> {
  const found: Archive[] = [];
  for (const from of caseFiles) {
    const going = cases.filter(({ file }) => file === from).map((placed) => goes(placed.outline));
    const { length } = going.filter(Boolean);
    if (length === going.length) found.push({ moved: { from, to: from, cases: length } });
    else if (length > 0) {
      const [file, to] = [await openCaseFile(from), sibling(from, `archived-${run}`)];
      found.push({
        moved: { from, to, cases: length },
        copy: { path: to, after: (await file.without((row) => !going[row])).after, sources: [from] },
        cut: await file.without((row) => going[row] === true),
      });
    }
  }
  return found;
}

const isCopied = async ({ copy }: Archive): Promise<boolean> =>
  copy !== undefined && copy.after === (await readFile(copy.path, "utf8").catch(() => undefined));

/** A recorded entry's outputs for the new set of cases. `sources` gives the id that each was recorded under. */
function recordedLines({ recorded }: Suite, entry: Entry, sources: Map<string, string>): string {
  const linesOf = (outputs: Recordings[number], at: number): string[] =>
    [...sources].flatMap(([id, source]) => {
      const output = outputs.get(source)?.whole();
      return output ? `${JSON.stringify({ id, seed: at + 1, ...output })}\n` : [];
    });
  return (recorded.get(entry.id) ?? []).flatMap(linesOf).join("");
}

/** Works out the change, and writes nothing. */
export async function rebaseline(store: Store, spec: RunSpec, report: Report, suite: Suite): Promise<Rebaseline> {
  const { id: run, snapshot } = spec;
  const winner = snapshot.entries.find(({ id }) => id === report.decision.entry);
  if (!winner)
    throw new ConflictError(
      `Run ${run} has no winner: its outcome is ${report.decision.outcome}. The incumbent stays.`,
    );
  const previous = incumbentOf(snapshot);
  const current = incumbentOf(suite.settings);
  const differing = await differences(suite, snapshot, [winner, previous]);
  const isSwitched = current.id === winner.id && current.model === winner.model;
  if (differing.length > 0 && !isSwitched) {
    throw new ConflictError(
      `${suite.file} differs from what run ${run} was frozen from, in ${list(differing)}. Give the file as it was, or run it again.`,
    );
  }

  const variant = report.entries.find(({ id }) => id === winner.id)?.tuning?.chosen ?? null;
  const goes = (testCase: CaseOutline): boolean =>
    previous.model !== winner.model && !isCapability(testCase) && isBoundTo(testCase, previous);
  const roles = { incumbent: named(winner), previous: named(previous), variant };
  const moves = await archives(suite, goes, run);
  // The suite file has been written before. Only cutting out the very cases that were copied can be left to do.
  if (differing.length > 0) {
    const copied = await Promise.all(moves.map(isCopied));
    const left = moves.filter((_, at) => copied[at]);
    const edits = left.flatMap(({ cut }) => cut ?? []);
    return { ...roles, archived: left.map(({ moved }) => moved), harvested: null, edits };
  }

  const archived = moves.map(({ moved }) => moved);
  const firstVariant = Math.max(0, snapshot.variants?.findIndex(({ id }) => id === variant) ?? 0);
  const failures = await failuresOf(store, spec, winner, firstVariant);
  const kept = suite.cases.filter(({ outline }) => !goes(outline));
  const recordedAs = new Map(kept.map(({ outline: { id } }) => [id, id]));
  const harvestedBefore = new Set(
    kept.map(({ outline, whole }) => outline.boundTo === winner.model && whole().vars?.harvestedFrom),
  );
  const lines = kept
    .filter(({ outline: { id } }) => failures.has(id) && !harvestedBefore.has(id))
    .map((placed, at) => {
      const testCase = placed.whole();
      const id = `${run}-failure-${at + 1}`;
      recordedAs.set(id, testCase.id);
      const notes = { harvestedFrom: testCase.id, incident: `${failures.get(testCase.id)} in run ${run}` };
      return caseLine({ ...testCase, id, kind: "regression", boundTo: winner.model }, suite.columns, notes);
    });
  const beside = (name: string): string => (isAbsolute(name) ? name : join(dirname(suite.file), name));
  const addedCaseFile = lines.length > 0 ? `regressions.${run}.jsonl` : undefined;
  const added: Edit[] = addedCaseFile
    ? [{ path: beside(addedCaseFile), after: lines.join(""), sources: suite.caseFiles }]
    : [];

  const entries = suite.settings.entries.map((entry, at) => {
    const values: Record<string, string> = {};
    if (!isSwitched && entry.id === winner.id) values.role = "incumbent";
    if (!isSwitched && entry.id === previous.id) values.role = "challenger";
    if (entry.outputs && (addedCaseFile || archived.length > 0)) {
      values.outputs = sibling(entry.outputs, `${run}-${at + 1}`, ".jsonl");
      const after = recordedLines(suite, entry, recordedAs);
      added.push({ path: beside(values.outputs), after, sources: [beside(entry.outputs)] });
    }
    return values;
  });
  const droppedCaseFiles = archived.flatMap(({ from, to }) => (from === to ? suite.caseFiles.indexOf(from) : []));
  const edited = await editSuite(suite.file, { entries, firstVariant, addedCaseFile, droppedCaseFiles });
  const [copies, cuts] = [moves.flatMap(({ copy }) => copy ?? []), moves.flatMap(({ cut }) => cut ?? [])];
  return {
    ...roles,
    archived,
    harvested: addedCaseFile ? { file: beside(addedCaseFile), cases: lines.length } : null,
    edits: [...copies, ...added, edited, ...cuts].filter(({ before, after }) => before !== after),
  };
}
