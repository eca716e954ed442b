import type { CaseData } from "../core/case.ts";
import { InputError } from "../core/errors.ts";
import type { Fields } from "../core/fields.ts";
import { fieldAt, fieldOf } from "../core/fields.ts";
import type { Message, Prompt } from "../core/prompt.ts";
import { quoted } from "./abridge.ts";

const ESCAPED_BRACES = '{{"{{"}}';
const PLACEHOLDER = /\{\{(?:"\{\{"|([^{}]+))\}\}/g;

/** The template that renders as exactly this text. */
export const literal = (text: string): string => text.replaceAll("{{", ESCAPED_BRACES);

export const variablesIn = (template: string): string[] =>
  template.includes("{{") ? [...template.matchAll(PLACEHOLDER)].flatMap(([, name]) => name?.trim() ?? []) : [];

export const promptVariables = (prompt: Prompt | undefined): string[] =>
  [prompt?.system, prompt?.user].flatMap((template) => variablesIn(template ?? ""));

/** The turn of a conversation that `{{input}}` stands for: the user's last, or else the last of all. */
export const lastTurn = (messages: Message[]): Message | undefined =>
  messages.findLast(({ role }) => role === "user") ?? messages.at(-1);

/** A column keeps its own name, except that `input` and `expected` are always the case's. */
export function variablesOf({ id, kind, boundTo, slices, cluster, vars, input, expected }: CaseData): Fields {
  const defined = (fields: Fields): Fields =>
    Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
  return {
    ...defined({ id, kind, boundTo, slices, cluster }),
    ...vars,
    ...defined({ input: Array.isArray(input) ? lastTurn(input)?.content : input, expected }),
  };
}

/** The text of a variable, or of a path into one such as `customer.name`. */
export function variable(name: string, testCase: CaseData): string | undefined {
  const plain = name === "input" || name === "expected" ? testCase[name] : testCase.vars?.[name];
  if (typeof plain === "string") return plain;
  const variables = variablesOf(testCase);
  const value = fieldOf(variables, name) ?? fieldAt(variables, name);
  return value === undefined || typeof value === "string" ? value : JSON.stringify(value);
}

/** Inserts each value once, as it is: what a value holds is never read as a template. */
export function render(template: string, testCase: CaseData): string {
  return template.replace(PLACEHOLDER, (_, name: string | undefined) => {
    const text = name === undefined ? "{{" : variable(name.trim(), testCase);
    if (text === undefined) throw new InputError(`The case ${quoted(testCase.id)} has no value for {{${name}}}.`);
    return text;
  });
}
