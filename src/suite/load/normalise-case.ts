import { z } from "zod";
import { InputError } from "../../core/errors.ts";
import type { Fields } from "../../core/fields.ts";
import { fieldOf, fold, isFields, keyOf } from "../../core/fields.ts";
import { byText } from "../../core/hash.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Message } from "../../core/prompt.ts";
import { parseJson, structureIn } from "../../files/json.ts";
import { asWritten, jsonText, nullsIn, storable, textFields } from "../../files/written.ts";
import { type Grader, graderVariables } from "../../grading/grader.ts";
import { quoted } from "../../text/abridge.ts";
import { didYouMean } from "../../text/spelling.ts";
import { lastTurn } from "../../text/template.ts";
import { Case } from "../case.ts";
import type { Columns } from "../settings.ts";
import { chatMessages, isChat, multipleChoice } from "./chat.ts";
import { fromPromptfoo } from "./promptfoo-row.ts";
import { parseShape } from "./shape.ts";

type Field = keyof Columns;

/** Each field of a case, and the names under which a file may hold it. */
const NAMES: Record<Field, string[]> = {
  id: ["id"],
  input: ["input", "messages"],
  expected: ["expected", "expected[]", "ideal", "target"],
  kind: ["kind"],
  boundTo: ["boundTo"],
  slices: ["slices", "slice"],
  cluster: ["cluster"],
  graders: ["graders"],
  toolResults: ["toolResults"],
};

export interface Reading {
  /** The variables that the suite's prompts use. */
  sent?: string[];
  /** Only for a row of a table: its empty cells. */
  blank?: string[];
  /** The row's fields that are null. */
  nulls?: string[];
  /** The suite's own. */
  graders?: Grader[];
}

const Structured = z.strictObject({ graders: Case.shape.graders, toolResults: Case.shape.toolResults });

/**
 * One row, in our shape or another tool's, as a case. Its id is empty if the row has none. Throws an `InputError`
 * that names no place.
 */
export function caseOf(row: Fields, columns: Columns, reading: Reading): Case {
  const { sent = [], blank } = reading;
  const { fields, graders: asserted } = fromPromptfoo(row);
  const { found, keys, vars } = sortFields(fields, columns);
  // A table cannot tell empty text from no value. In a prompt, an empty cell means the former.
  for (const name of blank ?? []) {
    if (!isOwnName(name) && sent.some((used) => fold(used) === fold(name))) vars[name] ??= "";
  }

  let input = inputOf(found.input, blank !== undefined || keys.input === "messages");
  let expected = expectedOf(keys.expected?.endsWith("[]") ? listOf(found.expected, "expected") : found.expected);
  if (Array.isArray(input) && input.at(-1)?.role === "assistant" && keys.input !== "input") {
    const answer = input.pop()?.content;
    expected ??= answer;
  }
  const choices = keys.expected === "target" ? structured(fieldOf(fields, "choices")) : undefined;
  if (Array.isArray(choices) && choices.length > 0) {
    const question = multipleChoice(textsOf(choices), expected);
    expected = question.expected;
    if (sent.includes("choices")) vars.choices = question.options;
    else input = appended(input, question.options);
  }

  const boundTo = nameOf(found.boundTo, "boundTo");
  const slices = found.slices === undefined ? [] : [...new Set(slicesOf(found.slices))].sort();
  const { graders = [], toolResults } = structuredFields(found);
  // A null is no value, unless something asks for it: it is then the JSON that a reply would hold.
  const nulls = [...(reading.nulls ?? []), ...["vars", "metadata"].flatMap((name) => nullsIn(membersAt(fields, name)))];
  const readers = nulls.length > 0 ? [...(reading.graders ?? []), ...graders, ...asserted] : [];
  for (const name of nulls) {
    const isNamed = (other: string): boolean => fold(other) === fold(name);
    if (namesOf("expected", columns).some(isNamed) && readers.some(acceptsNull)) expected ??= "null";
    if (!isOwnName(name) && [...sent, ...readers.flatMap(graderVariables)].some(isNamed)) vars[name] ??= "null";
  }
  return withoutGaps({
    id: nameOf(found.id, "id") ?? "",
    input,
    expected,
    kind: caseKindOf(nameOf(found.kind, "kind")) ?? (boundTo ? "regression" : undefined),
    boundTo,
    slices,
    cluster: nameOf(found.cluster, "cluster"),
    graders: [...graders, ...asserted],
    toolResults,
    vars: Object.fromEntries(Object.entries(vars).sort(([a], [b]) => byText(a, b))),
  });
}

/** Elsewhere, a null `expected` is a case that nobody has labelled yet. */
const acceptsNull = (grader: Grader): boolean =>
  grader.type === "exact" &&
  "json" in (grader.extract ?? {}) &&
  (grader.value === undefined || graderVariables(grader).includes("expected"));

function namesOf(field: Field, columns: Columns): string[] {
  const column = columns[field];
  return column === undefined ? NAMES[field] : [column];
}

function membersAt(fields: Fields, name: string): Fields {
  const value = structured(fieldOf(fields, name));
  return isFields(value) ? value : {};
}

const isOwnName = (name: string): boolean => Object.keys(NAMES).some((field) => fold(field) === fold(name));

/** Finds the case's own fields. All others are variables, as are the members of `vars` and `metadata`. */
function sortFields(
  fields: Fields,
  columns: Columns,
): { found: Partial<Record<Field, unknown>>; keys: Partial<Record<Field, string>>; vars: Fields } {
  const nested = (name: string): Fields => textFields(membersAt(fields, name));
  const metadata = Object.entries(nested("metadata")).filter(([name]) => keyOf(fields, name) === undefined);
  const given = nested("vars");
  const all: Fields = { ...Object.fromEntries(metadata), ...fields, ...given };
  const taken = new Set(["__proto__", isFields(fields.vars) ? "vars" : ""]);
  const found: Partial<Record<Field, unknown>> = {};
  const keys: Partial<Record<Field, string>> = {};

  for (const field of Object.keys(NAMES) as Field[]) {
    const column = columns[field];
    for (const name of namesOf(field, columns)) {
      const source = column === undefined ? fields : all;
      const key = keyOf(source, name);
      if (key === undefined) continue;
      found[field] = source[key];
      keys[field] = fold(name);
      // Another name for a field stays a variable, unless it holds a conversation, which may end in the answer.
      const own = fold(name).replace("[]", "") === fold(field) || fold(name) === "messages";
      if (own && !Object.hasOwn(given, key)) taken.add(key);
      break;
    }
  }
  const vars: Fields = {};
  for (const key of Object.keys(all)) if (!taken.has(key)) vars[key] = storable(all[key]);
  return { found, keys, vars };
}

const structured = (value: unknown): unknown => (typeof value === "string" ? (structureIn(value) ?? value) : value);

const textOf = (value: unknown): string => (typeof value === "string" ? value : jsonText(value));
const textsOf = (list: unknown[]): string[] => list.map((_, index) => textOf(asWritten(list, index)));

function inputOf(value: unknown, mayBeJson: boolean): Case["input"] {
  if (value === undefined) return undefined;
  const turns = mayBeJson ? structured(value) : value;
  if (isChat(turns)) return chatMessages(turns);
  if (Array.isArray(value) && (value.length === 0 || value.some((turn) => isChat([turn])))) {
    throw new InputError("A conversation needs at least one message, and each needs a `role` and `content`.");
  }
  return textOf(value);
}

function expectedOf(value: unknown): Case["expected"] {
  if (value === undefined) return undefined;
  return Array.isArray(value) ? textsOf(value) : textOf(value);
}

function appended(input: Case["input"], text: string): string | Message[] {
  if (!Array.isArray(input)) return input === undefined ? text : `${input}\n\n${text}`;
  const last = lastTurn(input);
  return input.map((turn) => (turn === last ? { ...turn, content: `${turn.content}\n\n${text}` } : turn));
}

function nameOf(value: unknown, field: string): string | undefined {
  if (value === undefined) return undefined;
  if (typeof value === "string" && value.length <= LIMITS.nameChars) return value.trim() || undefined;
  throw new InputError(`\`${field}\` must be text of at most ${LIMITS.nameChars} characters.`);
}

function caseKindOf(written: string | undefined): Case["kind"] {
  const { data, success } = Case.shape.kind.safeParse(written?.toLowerCase());
  if (success) return data;
  const hint = didYouMean(written ?? "", ["capability", "regression"]);
  throw new InputError(
    `\`kind\` must be capability or regression, not ${quoted(written ?? "")}.${hint} If the column means something else, name another under \`columns\`.`,
  );
}

function slicesOf(value: unknown): string[] {
  const list = structured(value);
  const names = Array.isArray(list)
    ? list.map((_, index) => asWritten(list, index))
    : typeof list === "string"
      ? list.split(/[,;|\n]/)
      : [list];
  return names.flatMap((name) => nameOf(name, "slices") ?? []);
}

/** A list, or a cell that holds one as JSON. One item may stand alone. */
function listOf(value: unknown, field: string): unknown[] | undefined {
  if (value === undefined || (typeof value === "string" && value.trim() === "")) return undefined;
  try {
    const parsed = typeof value === "string" ? parseJson(value) : value;
    return Array.isArray(parsed) ? parsed : [parsed];
  } catch (error) {
    throw error instanceof InputError ? new InputError(`\`${field}\` must be a JSON list. ${error.message}`) : error;
  }
}

function structuredFields(found: Partial<Record<Field, unknown>>): z.infer<typeof Structured> {
  if (found.graders === undefined && found.toolResults === undefined) return {};
  const lists = { graders: listOf(found.graders, "graders"), toolResults: listOf(found.toolResults, "toolResults") };
  const { data, mistakes } = parseShape(Structured, lists);
  if (data && mistakes.length === 0) return data;
  throw new InputError(mistakes.map(({ message }) => message).join(" "));
}

/** Leaves out what is undefined or an empty list, so that a case has one form however it was written. */
function withoutGaps(testCase: Case): Case {
  const present = (value: unknown): boolean =>
    typeof value === "object" ? Object.keys(value ?? {}).length > 0 : value !== undefined;
  return Object.fromEntries(Object.entries(testCase).filter(([, value]) => present(value))) as Case;
}
