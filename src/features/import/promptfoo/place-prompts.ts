import { asWritten } from "../../../files/written.ts";
import { placeOf, respelt } from "../../../suite/load/promptfoo-text.ts";
import { render, variable, variablesIn } from "../../../text/template.ts";
import { type ImportedSuite, slugOf, uniqueNames } from "../draft.ts";
import type { Notes } from "../notes.ts";
import { type ImportedCase, rowOf } from "./cases.ts";
import { type ChatPrompt, looksLikeChat, notePromptLoss, promptOf } from "./prompts.ts";

const MAX_VARIANTS = 8;

const variablesOf = ({ messages }: ChatPrompt): string[] => messages.flatMap(({ content }) => variablesIn(content));

/** Makes each variable of the prompts read as it does in promptfoo, or says how it differs. */
function alignVariables(prompts: ChatPrompt[], cases: ImportedCase[], notes: Notes): void {
  for (const name of new Set(prompts.flatMap(variablesOf))) {
    const known = cases.some(({ vars }) => placeOf(name, vars) || Object.hasOwn(vars, name));
    const check = (difference: string, id: string): void =>
      notes.add("todo", `Check the prompt's {{${name}}}: ${difference}.`, id);
    for (const each of cases) {
      const { id, vars, metadata } = each;
      const place = placeOf(name, vars);
      const value = place && asWritten(...place);
      if (typeof value === "object" && value) check("it is sent as JSON, which it was not in promptfoo", id);
      else if (place && value !== null) for (const difference of respelt(...place)) check(difference, id);
      else if (known && !name.includes(".")) {
        vars[name] = "";
        notes.add("chosen", `\`${name}\` is empty where a test had none.`, id);
      } else if (variable(name, { id, vars: { ...metadata, ...rowOf(each).vars } }) !== undefined) {
        // A name that finds no value here either is a mistake, which loading the suite reports.
        check("no variable has that very name, so promptfoo sent nothing for it", id);
      }
    }
  }
}

/** A variable may hold a whole conversation, which promptfoo then sends as one. */
function noteChatsInVariables(prompts: ChatPrompt[], cases: ImportedCase[], notes: Notes): void {
  for (const { messages } of prompts) {
    const name = messages.length === 1 && /^\s*\{\{\s*([^{}\s]+)\s*\}\}/.exec(messages[0]?.content ?? "")?.[1];
    for (const { id, vars } of name ? cases : []) {
      if (!looksLikeChat(variable(String(name), { id, vars }) ?? "")) continue;
      notes.add("todo", `{{${name}}} holds a conversation, which is sent as text. Make it the case's \`input\`.`, id);
    }
  }
}

/** A longer conversation fits no `prompt`, so each case gets it in full as its `input`. */
function writeIntoCases(prompt: ChatPrompt, cases: ImportedCase[], notes: Notes): void {
  notes.add("chosen", "The prompt has several turns, so it is written out in each case's `input`.");
  for (const each of cases) {
    const scope = { id: each.id, vars: rowOf(each).vars };
    const missing = variablesOf(prompt).find((name) => variable(name, scope) === undefined);
    if (missing)
      notes.add("todo", `The prompt's {{${missing}}} has no value, so these cases have no \`input\`.`, each.id);
    else each.input = prompt.messages.map(({ role, content }) => ({ role, content: render(content, scope) }));
    if (Object.hasOwn(each.vars, "input"))
      notes.add("chosen", "In rubrics, {{input}} is now the last question.", each.id);
  }
}

/** The prompts go into the suite, or else into its cases. */
export function placePrompts(
  prompts: ChatPrompt[],
  cases: ImportedCase[],
  notes: Notes,
): Pick<ImportedSuite["suite"], "prompt" | "variants"> {
  alignVariables(prompts, cases, notes);
  noteChatsInVariables(prompts, cases, notes);
  const [first] = prompts;
  if (first && !prompts.some(promptOf)) {
    if (prompts.length > 1) notePromptLoss("Prompts of several turns after the first.", undefined, notes);
    writeIntoCases(first, cases, notes);
    return {};
  }
  const unique = uniqueNames();
  const variants = prompts.flatMap((each, index) => {
    const id = unique(slugOf(each.label ?? "", `prompt-${index + 1}`));
    const prompt = promptOf(each);
    if (!prompt) notePromptLoss("Prompts of several turns, which cannot be variants.", id, notes);
    return prompt ? [{ id, ...prompt }] : [];
  });
  if (variants.length < 2) return { prompt: prompts.map(promptOf).find(Boolean) };
  for (const { id } of variants.slice(MAX_VARIANTS)) notePromptLoss(`Prompts after number ${MAX_VARIANTS}.`, id, notes);
  notes.add("chosen", "The prompts are `variants`: a fifth of the cases pick each entry's best, and the rest decide.");
  return { variants: variants.slice(0, MAX_VARIANTS) };
}
