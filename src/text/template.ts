import type { CaseData } from "../core/case.ts";
import { InputError } from "../core/errors.ts";
import type { Fields } from "../core/fields.ts";
import { fieldOf, keyOf } from "../core/fields.ts";
import { isObject } from "../core/json.ts";
import type { Message, Prompt } from "../core/prompt.ts";
import { quoted } from "./abridge.ts";
import { jsonField } from "./json-tree.ts";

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

/** A path goes on into a text that holds JSON, as an object `expected` and a table's cell do. */
function textAt(value: unknown, path: string[]): string | undefined {
  const [name, ...rest] = path;
  if (name === undefined) return typeof value === "string" ? value : JSON.stringify(value);
  if (typeof value === "string") return jsonField(value, path, keyOf)?.text;
  return isObject(value) ? textAt(fieldOf(value, name), rest) : undefined;
}

/** The text of a variable, or of a path into one such as `customer.name`. */
export function variable(name: string, testCase: CaseData): string | undefined {
  const plain = name === "input" || name === "expected" ? testCase[name] : testCase.vars?.[name];
  if (typeof plain === "string") return plain;
  const variables = variablesOf(testCase);
  return textAt(variables, [name]) ?? textAt(variables, name.split("."));
}

/** Inserts each value once, as it is or as `written` spells it: what a value holds is never read as a template. */
export function render(template: string, testCase: CaseData, written = (text: string): string => text): string {
  return template.replace(PLACEHOLDER, (_, name: string | undefined) => {
    const text = name === undefined ? "{{" : variable(name.trim(), testCase);
    if (text === undefined) throw new InputError(`The case ${quoted(testCase.id)} has no value for {{${name}}}.`);
    return written(text);
  });
}
