import { incumbentOf } from "../../core/entry.ts";
import { fieldOf, fold } from "../../core/fields.ts";
import { graderVariables } from "../../grading/grader.ts";
import { isSameModel } from "../../providers/model-ids.ts";
import type { Case, CaseOutline } from "../../suite/case.ts";
import { isCapability } from "../../suite/freeze/order.ts";
import type { Suite } from "../../suite/load/load.ts";
import type { PlacedCase } from "../../suite/load/read-cases.ts";
import { promptVariables } from "../../text/template.ts";
import { openCaseFile } from "./case-file.ts";
import { essenceReader, promptMatcher, promptsOf } from "./known-inputs.ts";
import { CopyIndex } from "./near-copies.ts";
import { isBoundTo } from "./roster.ts";
import { changedSets } from "./sample-file.ts";
import type { Edit } from "./user-files.ts";

interface Place {
  id: string;
  file: string;
  line: number;
}

type Suggestion = { kind: NonNullable<Case["kind"]>; reason: string };

export interface Audit {
  suite: string;
  incumbent: string;
  cases: number;
  kinds: Record<"capability" | "regression" | "untagged", { cases: number; share: number }>;
  suggestions: (Place & Suggestion)[];
  duplicates: (Place & { of: string; exact: boolean; sameAnswer: boolean })[];
  inPrompt: Place[];
  /** Regression cases of a model that is not the incumbent. */
  boundElsewhere: (Place & { boundTo?: string })[];
  labelledByContestant: Place[];
  /** Drawn sets that no longer match their digest. */
  changedSets: string[];
}

/** Fields that tie a case to a failure, and fields that say where a case came from. */
const FAILURE_FIELDS = ["incident", "incident_id", "fix", "prompt_fix", "bug", "postmortem"];
const ORIGIN_FIELDS = ["source", "origin", "provenance"];
const FAILURE_WORDS = /\b(incident|bug|regression|post-?mortem|hotfix)s?\b/i;
const NOTHING = /^(|no|none|false|n\/?a|-|0)$/i;

/** `used` names the fields that the suite asks or grades with, which are part of the task and not its provenance. */
function suggest({ vars = {}, graders = [] }: Case, used: Set<string>): Suggestion {
  const own = graders.flatMap(graderVariables).map(fold);
  const textAt = (name: string): string => {
    const value = used.has(fold(name)) || own.includes(fold(name)) ? "" : (fieldOf(vars, name) ?? "");
    return typeof value === "string" ? value.trim() : JSON.stringify(value);
  };
  const attached = FAILURE_FIELDS.find((name) => !NOTHING.test(textAt(name)));
  if (attached) return { kind: "regression", reason: `its \`${attached}\` field ties it to a failure` };
  const origin = ORIGIN_FIELDS.find((name) => FAILURE_WORDS.test(textAt(name)));
  if (origin) return { kind: "regression", reason: `its \`${origin}\` field names a failure` };
  if (graders.length > 0 && graders.every((grader) => grader.not)) {
    return { kind: "regression", reason: "its own graders only forbid something" };
  }
  return { kind: "capability", reason: "nothing ties it to a failure" };
}

const placeOf = ({ outline: { id }, file, line }: PlacedCase): Place => ({ id, file, line });
const answerOf = ({ expected = [] }: Case): string => [expected].flat().join("\n");

export async function audit({ settings, cases, caseFiles, columns = {} }: Suite): Promise<Audit> {
  const incumbent = incumbentOf(settings);
  const variables = [...promptsOf(settings).flatMap(promptVariables), ...settings.graders.flatMap(graderVariables)];
  const used = new Set([...variables, columns.input ?? "", columns.expected ?? ""].map(fold));
  const those = (holds: (outline: CaseOutline) => boolean): PlacedCase[] =>
    cases.filter(({ outline }) => holds(outline));
  const shareOf = (kind: Case["kind"]): { cases: number; share: number } => {
    const { length } = those((testCase) => testCase.kind === kind);
    return { cases: length, share: length / cases.length };
  };

  const essenceOf = essenceReader(settings, cases);
  const isInPrompt = promptMatcher(settings);
  const earlier = new CopyIndex<PlacedCase>(cases.length);
  const duplicates: Audit["duplicates"] = [];
  const inPrompt: Place[] = [];
  for (const placed of cases) {
    const testCase = placed.whole();
    const text = essenceOf(testCase);
    // A regression case's fix is often an example in the prompt, and it decides nothing.
    if (isCapability(testCase) && isInPrompt(text)) inPrompt.push(placeOf(placed));
    // A harvested case is a copy by design.
    if (text === "" || (!isCapability(testCase) && testCase.vars?.harvestedFrom)) continue;
    const copy = earlier.find(text);
    if (!copy?.exact) earlier.add(text, placed);
    const sameAnswer = copy !== undefined && answerOf(copy.of.whole()) === answerOf(testCase);
    // Variations that share a cluster already count as one unit of evidence.
    if (copy && (copy.exact || testCase.cluster === undefined || testCase.cluster !== copy.of.outline.cluster)) {
      duplicates.push({ ...placeOf(placed), of: copy.of.outline.id, exact: copy.exact, sameAnswer });
    }
  }

  const isContestant = (model: unknown): boolean =>
    typeof model === "string" && settings.entries.some((entry) => isSameModel(entry.model, model));
  return {
    suite: settings.name,
    incumbent: incumbent.model,
    cases: cases.length,
    kinds: { capability: shareOf("capability"), regression: shareOf("regression"), untagged: shareOf(undefined) },
    suggestions: those(({ kind }) => !kind).map((placed) => ({ ...placeOf(placed), ...suggest(placed.whole(), used) })),
    duplicates,
    inPrompt,
    boundElsewhere: those((testCase) => !isCapability(testCase) && !isBoundTo(testCase, incumbent)).map((placed) => ({
      ...placeOf(placed),
      boundTo: placed.outline.boundTo,
    })),
    labelledByContestant: cases.filter(({ whole }) => isContestant(whole().vars?.labelledBy)).map(placeOf),
    changedSets: await changedSets(caseFiles),
  };
}

/** The case files with the suggested kinds written in. A regression case is bound to the incumbent. */
export async function tagged({ cases, columns = {} }: Suite, { suggestions, incumbent }: Audit): Promise<Edit[]> {
  const kinds = new Map(suggestions.map(({ id, kind }) => [id, kind]));
  const edits: Edit[] = [];
  for (const file of new Set(suggestions.map((suggestion) => suggestion.file))) {
    const values = cases
      .filter((placed) => placed.file === file)
      .map(({ outline: { id } }) => {
        const kind = kinds.get(id);
        const binding = kind === "regression" ? { [columns.boundTo ?? "boundTo"]: incumbent } : {};
        return kind && { [columns.kind ?? "kind"]: kind, ...binding };
      });
    edits.push(await (await openCaseFile(file)).withValues(values));
  }
  return edits;
}
