import { InputError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import type { RecordedOutput } from "../../core/reply.ts";
import { stopNamed } from "../../entries/recordings.ts";
import { grade } from "../../grading/grade.ts";
import type { Grader } from "../../grading/grader.ts";
import { GraderError, NO_RECORDED_VERDICT } from "../../grading/grader-error.ts";
import { priceOf } from "../../providers/pricing/prices.ts";
import type { Case } from "../../suite/case.ts";
import {
  CASES_FILE,
  type EntryInput,
  type ImportedSuite,
  jsonLines,
  noteIncumbent,
  slugOf,
  uniqueNames,
} from "./draft.ts";
import type { Notes } from "./notes.ts";

export interface OldCase extends Pick<Case, "input" | "expected" | "vars"> {
  /** They need no call. Without them, or if they disagree with the old tool, its recorded verdicts are used. */
  graders?: Grader[];
}

export interface OldTrial {
  id: string;
  /** Absent if the call failed. */
  reply?: Omit<RecordedOutput, "row">;
  /** Absent if the old tool gave no verdict. */
  pass?: boolean;
}

export interface OldEntry {
  label: string;
  provider: string;
  model: string;
  /** The repeats of a case come in their order. */
  trials: OldTrial[];
}

/** A run of another tool. */
export interface OldRun {
  tool: string;
  name: string;
  cases: Map<string, OldCase>;
  entries: OldEntry[];
}

const VERDICT_FILE = "recorded-verdict.js";

const verdictScript = (tool: string): string => `\
// Reads the verdict that ${tool} gave, which is the last line of a recorded output.
// An output without one, such as a live model's, makes an invalid trial and never a failure.
export default function ({ output }) {
  if (output.endsWith("\\n[${tool} verdict: pass]")) return true;
  if (output.endsWith("\\n[${tool} verdict: fail]")) return { pass: false, reason: "${tool} failed this output." };
  throw Object.assign(new Error("${tool} recorded no verdict for this output."), { name: "${NO_RECORDED_VERDICT}" });
}
`;

const STOP_NOTES = {
  truncated: "Replies that were cut off are invalid trials, whatever their old verdict.",
  "cut-off": "Replies that were cut off are invalid trials, whatever their old verdict.",
  refused: "Refusals with no words are failures, whatever their old verdict.",
};

/** A stop reason that is not known to be an ending counts as a cut-off. */
export function stopOf(reason: string | null | undefined, notes: Notes): RecordedOutput["stop"] {
  if (reason && reason !== "unknown") return stopNamed(reason) ?? "truncated";
  notes.add("chosen", "Replies with no recorded stop reason count as finished, though one may have been cut off.");
  return "finished";
}

async function passes(graders: Grader[], id: string, output: string): Promise<boolean | undefined> {
  const judge = (): never => {
    throw new GraderError("An import calls no judge");
  };
  const subject = { case: { id }, output, answerSet: [], toolCalls: [], latencyMs: null, costUsd: null, judge };
  try {
    const grades = await Promise.all(graders.map((grader) => grade(grader, subject)));
    return grades.every((each) => each.grade.pass);
  } catch (error) {
    if (error instanceof GraderError) return undefined;
    throw error;
  }
}

/** A person may have overridden a verdict, or the old tool's version may have graded in another way. */
async function dropDisagreeingGraders({ cases, entries }: OldRun): Promise<void> {
  for (const { id, reply, pass } of entries.flatMap(({ trials }) => trials)) {
    const known = cases.get(id);
    if (!known?.graders || !reply || pass === undefined) continue;
    if ((await passes(known.graders, id, reply.output)) !== pass) known.graders = undefined;
  }
}

/** Numbers the repeats of each case. */
function withSeeds(trials: OldTrial[]): { trials: (OldTrial & { seed: number })[]; usualRepeats: number } {
  const repeats = new Map<string, number>();
  const seeded = trials.map((trial) => {
    const seed = (repeats.get(trial.id) ?? 0) + 1;
    repeats.set(trial.id, seed);
    return { ...trial, seed };
  });
  const counts = [...repeats.values()].sort((a, b) => a - b);
  return { trials: seeded, usualRepeats: counts[counts.length >> 1] ?? 1 };
}

function outputRows(run: OldRun, entry: string, trials: (OldTrial & { seed: number })[], notes: Notes): object[] {
  return trials.flatMap(({ id, seed, reply, pass }) => {
    const place = `${entry} on ${id}`;
    if (!reply) {
      notes.add("lost", "Calls that ended in an error have no row, so they are invalid trials.", place);
      return [];
    }
    if (reply.stop !== "finished") notes.add("chosen", STOP_NOTES[reply.stop], place);
    if (run.cases.get(id)?.graders) return [{ id, seed, ...reply }];
    if (pass === undefined) notes.add("lost", "Outputs with no pass-or-fail verdict are invalid trials.", place);
    const verdict = pass === undefined ? "none" : pass ? "pass" : "fail";
    return [{ id, seed, ...reply, output: `${reply.output}\n\n[${run.tool} verdict: ${verdict}]` }];
  });
}

/** A suite of recorded entries, which reaches a decision with no call. */
export async function draftOldRun(run: OldRun, notes: Notes): Promise<ImportedSuite> {
  if (!run.cases.size) throw new InputError(`This ${run.tool} run holds no outputs. Give one that does.`);
  await dropDisagreeingGraders(run);
  const seeded = run.entries.map((entry) => ({ ...entry, ...withSeeds(entry.trials) }));
  const seeds = Math.min(LIMITS.seeds, ...seeded.map(({ usualRepeats }) => usualRepeats));
  const files: ImportedSuite["files"] = {};
  const entries: EntryInput[] = [];
  const unique = uniqueNames();

  for (const { label, provider, model, trials } of seeded) {
    const id = unique(slugOf(label, "entry"));
    const kept = trials.filter(({ seed }) => seed <= seeds);
    if (kept.length < trials.length) notes.add("lost", `Repeats after number ${seeds}: all cases get the same.`, id);
    const unrun = run.cases.size * seeds - kept.length;
    if (unrun) notes.add("lost", `${id} never ran ${unrun} of its trials, so they are invalid.`);
    if (!kept.some(({ id: name, reply, pass }) => reply && (pass !== undefined || run.cases.get(name)?.graders))) {
      notes.add("todo", `No reply of these entries has a verdict. Have ${run.tool} grade them, and import again.`, id);
    }
    const outputs = `outputs/${id}.jsonl`;
    files[outputs] = jsonLines(outputRows(run, id, kept, notes));
    const price = await priceOf({ provider, model, params: {} });
    if (price) notes.add("chosen", "Costs are the recorded tokens at today's list price.", id);
    else notes.add("lost", "Costs: no list price is known. Give the entry a `price` to have them.", id);
    if (!entries.length) noteIncumbent(id, notes);
    entries.push({ id, role: entries.length ? undefined : "incumbent", provider: "recorded", model, outputs, price });
  }

  const cases = [...run.cases].map(([id, { graders, ...fields }]) => {
    if (graders) return { id, ...fields, graders };
    files[VERDICT_FILE] ??= verdictScript(run.tool);
    notes.add(
      "chosen",
      `Where grading would need a call or cannot be repeated here, ${run.tool}'s own verdict is kept: it is added as ` +
        `the last line of each output, and ${VERDICT_FILE} reads it. These cases cannot grade a new model.`,
      id,
    );
    return { id, ...fields, graders: [{ type: "script", file: VERDICT_FILE, errorType: `failed-in-${run.tool}` }] };
  });
  return {
    suite: { name: slugOf(run.name, "imported"), entries, cases: CASES_FILE, seeds },
    files: { [CASES_FILE]: jsonLines(cases), ...files },
  };
}
