import type { DecisionPlan } from "../../core/decision-plan.ts";
import { DEFAULT_GUARD_MARGIN } from "../../core/decision-plan.ts";
import { byText, hashOf } from "../../core/hash.ts";
import type { Hashes } from "../../core/run.ts";
import type { Entry } from "../../entries/entry.ts";
import { kindOf } from "../../entries/entry.ts";
import { GRADING_VERSION, graderVariables, portable, rubricsOf, typeOf } from "../../grading/grader.ts";
import { JUDGE_INSTRUCTION } from "../../grading/judge-protocol.ts";
import { modelIdentity } from "../../providers/request.ts";
import { messagesOf } from "../../text/conversation.ts";
import { variable } from "../../text/template.ts";
import type { KeptCase } from "../case.ts";
import type { Settings } from "../settings.ts";
import type { FrozenEntry, KeptRow } from "../snapshot.ts";
import { isCapability } from "./order.ts";

/** An entry's own prompt may use variables that no other hash covers, so with `rows` it is hashed as rendered. */
export function entryHash(entry: Entry & Pick<FrozenEntry, "recorded">, rows: KeptRow[] = []): string {
  const { prompt, tools, harness, recorded } = entry;
  const own = { ...kindOf(entry).identity(entry), prompt, tools, harness: harness || undefined, recorded };
  return hashOf(own, prompt ? rows : [], (row) => messagesOf(prompt, row.whole()));
}

function generationHash(
  { prompt, variants, tools, maxSteps, maxOutputTokens, seeds }: Settings,
  rows: KeptRow[],
): string {
  const prompts = variants?.map(({ system, user }) => ({ system, user })) ?? [prompt ?? {}];
  return hashOf({ prompts, tools, maxSteps, maxOutputTokens, seeds }, rows, ({ whole }) => {
    const row = whole();
    return [row.id, row.variant, row.toolResults, prompts.map((each) => messagesOf(each, row))];
  });
}

const judging = ({ judge }: Settings): unknown =>
  judge && { model: modelIdentity(judge), maxOutputTokens: judge.maxOutputTokens, instruction: JUDGE_INSTRUCTION };

/** `cases` are in the order of their ids. */
export function gradingHash(settings: Settings, cases: KeptCase[]): string {
  const shared = [...settings.graders, ...(settings.escalation ? [settings.escalation] : [])];
  const sharedNames = shared.flatMap(graderVariables);
  const head = {
    version: GRADING_VERSION,
    graders: settings.graders.map(portable),
    escalation: settings.escalation && portable(settings.escalation),
    judge: judging(settings),
  };
  return hashOf(head, cases, ({ whole }) => {
    const testCase = whole();
    const { id, expected = [], graders = [], vars } = testCase;
    const values = [...sharedNames, ...graders.flatMap(graderVariables)].map((name) => variable(name, testCase));
    const readsAll = [...shared, ...graders].some((grader) => typeOf(grader).readsVariable);
    return [
      id,
      typeof expected === "string" ? [expected] : expected,
      graders.map(portable),
      values,
      readsAll ? vars : undefined,
    ];
  });
}

/** A key that is newer than a suite does not change its fingerprint. */
const withoutLaterDefaults = ({ guardMargin, retiring, ...plan }: DecisionPlan): unknown => ({
  ...plan,
  guardMargin: guardMargin === DEFAULT_GUARD_MARGIN ? undefined : guardMargin,
  retiring: retiring || undefined,
});

export function hashesOf(settings: Settings, cases: KeptCase[], rows: KeptRow[]): Hashes {
  // By id, so that these two stay the same when a new kind or cluster moves the rows.
  const sorted = cases.toSorted((a, b) => byText(a.outline.id, b.outline.id));
  return {
    generation: generationHash(settings, rows),
    grading: gradingHash(settings, sorted),
    decision: hashOf(withoutLaterDefaults(settings.decision), sorted, ({ outline }) => {
      const { id, boundTo, slices, cluster } = outline;
      return [id, isCapability(outline), boundTo, slices, cluster];
    }),
  };
}

export function judgeHashOf(settings: Settings): string | undefined {
  return settings.judge && hashOf([judging(settings), rubricsOf(settings.graders)]);
}
