import type { Mistake } from "../../core/errors.ts";
import { fold } from "../../core/fields.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Prompt } from "../../core/prompt.ts";
import { kindOf } from "../../entries/entry.ts";
import type { Grader } from "../../grading/grader.ts";
import { asksJudge, caseMistakes, graderVariables } from "../../grading/grader.ts";
import { undeclaredTool } from "../../grading/mistakes.ts";
import { quoted } from "../../text/abridge.ts";
import { didYouMean } from "../../text/spelling.ts";
import { promptVariables, variable, variablesOf } from "../../text/template.ts";
import type { Case, CaseOutline, KeptCase } from "../case.ts";
import { isCapability, unitOf } from "../freeze/order.ts";
import type { Draft } from "../load/draft.ts";
import type { Columns } from "../settings.ts";
import { spellingChecker } from "./misspelt-field.ts";
import { required } from "./settings.ts";

/** The names of the tools that some entry is given, or undefined if a mistake hides them. */
export function toolNames(draft: Draft): string[] | undefined {
  if (draft.isFaulty("tools") || draft.isFaulty("entries")) return undefined;
  return [draft, ...draft.entries].flatMap((owner) => owner?.tools ?? []).map(({ name }) => name);
}

const namesIn = (fields: object): string => Object.keys(fields).slice(0, 20).map(quoted).join(", ");

function undefinedVariable(name: string, user: string, testCase: Case): string {
  const advice = /^[\p{L}\p{N}_. -]+$/u.test(name)
    ? `Its fields are ${namesIn(variablesOf(testCase))}.`
    : 'For the braces themselves, write {{"{{"}}.';
  return `The case has no value for {{${name.slice(0, 60)}}}, which ${user} uses. ${advice}`;
}

/** Other tools put the file in its place. Here the model would get the address, and fail or guess. */
function fileMistake(name: string, text: string | undefined): string[] {
  if (!text || !/^\s*(file:\/\/[^\n]*\.\w{1,5}(:\w+)?\s*$|data:[\w.+-]+\/[\w.+-]+;base64,)/i.test(text)) return [];
  return [`\`${name}\` stands for a file, and only text is sent. Put the file's text in its place.`];
}

/** Makes the check of one case against the suite's prompts, graders and tools. */
export function caseChecker(draft: Draft): (testCase: Case) => string[] {
  const entries = draft.entries.filter((entry) => entry !== undefined);
  const shared = draft.variants ?? [draft.prompt];
  const prompts: [string, Prompt | undefined][] = [
    ["the prompt", draft.prompt],
    ...(draft.variants ?? []).map((each): [string, Prompt] => [`the variant ${quoted(each.id)}`, each]),
    ...entries.map(({ id, prompt }): [string, Prompt | undefined] => [`the prompt of ${quoted(id)}`, prompt]),
  ];
  const uses = prompts.map(([user, prompt]) => ({ user, names: promptVariables(prompt) }));
  const faulty = draft.isFaulty("prompt") || draft.isFaulty("variants");
  const sent = entries.flatMap((entry) =>
    faulty || !kindOf(entry).prompted ? [] : entry.prompt ? [entry.prompt] : shared,
  );
  const needsInput = sent.some((prompt) => prompt?.user === undefined);
  const dropsInput = sent.some((prompt) => prompt?.user !== undefined && promptVariables(prompt).length === 0);
  const sentNames = [...new Set(sent.flatMap(promptVariables))].filter((name) => name !== "input");
  const withNames = (grader: Grader): { grader: Grader; names: string[] } => ({
    grader,
    names: graderVariables(grader),
  });
  const suiteGraders = [...draft.graders, draft.escalation].filter((grader) => grader !== undefined).map(withNames);
  const ungraded = draft.graders.length === 0 && !draft.isFaulty("graders");
  const tools = toolNames(draft);
  const misspeltFields = spellingChecker(draft.columns);

  return (testCase) => {
    const { input, graders = [], toolResults = [] } = testCase;
    const missing = (user: string, names: string[]): string[] =>
      names
        .filter((name) => variable(name, testCase) === undefined)
        .map((name) => undefinedVariable(name, user, testCase));

    const mistakes = uses.flatMap(({ user, names }) => missing(user, names));
    if (needsInput && (input === undefined || (typeof input === "string" && input.trim() === ""))) {
      const hint = testCase.vars ? ` Its other fields are ${namesIn(testCase.vars)}.` : "";
      mistakes.push(
        `The case has no \`input\`. Add it, write \`prompt.user\`, or name its column: \`columns: { input: NAME }\`.${hint}`,
      );
    }
    const turns = Array.isArray(input) ? input.map(({ content }) => content) : [variable("input", testCase)];
    if (sent.length > 0) mistakes.push(...turns.flatMap((text) => fileMistake("input", text)));
    mistakes.push(...sentNames.flatMap((name) => fileMistake(name, variable(name, testCase))));
    if (dropsInput && input !== undefined) {
      mistakes.push("The case's `input` would not be sent, as `prompt.user` holds no variable. Put {{input}} in it.");
    }
    if (ungraded && graders.length === 0) {
      mistakes.push("No grader can grade this case. Give it or the suite one, such as `graders: [{ type: exact }]`.");
    }
    const allGraders = [...suiteGraders, ...graders.map(withNames)];
    mistakes.push(...misspeltFields(testCase, [...uses, ...allGraders]));
    for (const { grader, names } of allGraders) {
      const absent = missing(`a \`${grader.type}\` grader`, names);
      mistakes.push(...(absent.length > 0 ? absent : caseMistakes(grader, testCase)));
    }
    return [...mistakes, ...toolResults.flatMap(({ name }) => undeclaredTool(name, tools) ?? [])];
  };
}

export const needsJudge = ({ graders }: Pick<Draft, "graders">, cases: CaseOutline[]): boolean =>
  graders.some((grader) => grader && asksJudge(grader)) || cases.some((testCase) => testCase.graders?.some(asksJudge));

export function* judgeMistakes(draft: Draft, cases: CaseOutline[]): Generator<Mistake> {
  if (!needsJudge(draft, cases)) return;
  const index = draft.graders.findIndex((grader) => grader && asksJudge(grader));
  const path = index < 0 ? ["cases"] : ["graders", index];
  yield* required(draft, "judge", path, "a grader needs one and there is no default", "{ provider: …, model: … }");
  if (draft.entries.every((entry) => entry && !kindOf(entry).paid)) {
    yield* required(draft, "budgetUsd", draft.judge ? ["judge"] : path, "the judge is a paid model", "10");
  }
}

/** Mistakes of the cases as a whole. */
export function* coverageMistakes(draft: Draft, cases: KeptCase[]): Generator<Mistake> {
  const capability = cases.map(({ outline }) => outline).filter(isCapability);
  if (capability.length === 0) {
    yield { path: ["cases"], message: "There are no capability cases, and only they can decide. Add some." };
  } else if (draft.variants && new Set(capability.map(unitOf)).size < 2) {
    yield { path: ["variants"], message: "Variants need at least two capability cases, in different clusters." };
  }

  const slices = new Set(capability.flatMap((testCase) => testCase.slices ?? []));
  for (const [index, slice] of (draft.decision.ignoreSlices ?? []).entries()) {
    const path = ["decision", "ignoreSlices", index];
    if (draft.decision.guardSlices?.includes(slice))
      yield { path, message: `The slice ${quoted(slice)} is a guard too. List it once.` };
    else if (!slices.has(slice))
      yield { path, message: `The slice ${quoted(slice)} has no capability cases.${didYouMean(slice, [...slices])}` };
  }
  for (const [index, slice] of (draft.decision.guardSlices ?? []).entries()) {
    if (slices.has(slice)) continue;
    const message = `The guard slice ${quoted(slice)} has no capability cases.${didYouMean(slice, [...slices])}`;
    yield { path: ["decision", "guardSlices", index], message };
  }

  yield* columnMistakes(draft, cases);

  const tuning = (draft.tuningShare ?? 0) * ((draft.variants?.length ?? 1) - 1) * capability.length;
  const trials = Math.ceil(cases.length + tuning) * (draft.seeds ?? 1) * draft.entries.length;
  if (trials > LIMITS.trials) {
    const message = `The run has ${trials} trials, and the limit is ${LIMITS.trials}. Use fewer cases, seeds or entries.`;
    yield { path: ["cases"], message };
  }
}

/** A misspelt column of kinds or clusters would otherwise change the decision unseen. */
function* columnMistakes({ columns = {} }: Draft, cases: KeptCase[]): Generator<Mistake> {
  for (const [field, column] of Object.entries(columns) as [keyof Columns, string][]) {
    const filled = (testCase: Case): boolean =>
      (field !== "id" && testCase[field] !== undefined) || variable(column, testCase) !== undefined;
    if (fold(column) === fold(field) || cases.some(({ whole }) => filled(whole()))) continue;
    const hint = didYouMean(column, Object.keys(cases[0]?.whole().vars ?? {}));
    yield { path: ["columns", field], message: `No case has a value in the column ${quoted(column)}.${hint}` };
  }
}
