import { fieldOf, isFields } from "../../core/fields.ts";
import type { Prompt } from "../../core/prompt.ts";
import { structureIn } from "../../files/json.ts";
import { escaped } from "../../grading/pattern.ts";
import type { Case } from "../../suite/case.ts";
import { isMedia } from "../../suite/load/chat.ts";
import { quoted } from "../../text/abridge.ts";
import { literal, variable } from "../../text/template.ts";
import { answersOf, type Grading, most } from "./answers.ts";
import { type CaseColumns, isMaterial } from "./case-columns.ts";
import { LETTER } from "./choose-grading.ts";
import { listOf } from "./expect-shape.ts";
import type { Notes } from "./notes.ts";

/** All the text that a case's model is sent. */
type Asking = (each: Case) => string;

/** In fewer of the questions, a column's name comes up by chance. */
const MENTIONED_SHARE = 0.2;
const isChoiceLetter = (answer: string): boolean => LETTER.test(answer) && !/[K-Z]/.test(answer);
const AS_CHOICES = "Give each case a list named `choices`, and the right one's letter or text as `target`.";

/** The letter with which a choice opens, as in "(A) otter", if it is the one for its place. */
function labelOf(choice: string, index: number): string[] {
  const letter = String.fromCharCode(65 + index);
  return /^\(?([A-Z])[).: ]/.exec(choice)?.[1] === letter ? [letter] : [];
}

/** A list, a cell that holds one as JSON, or an object whose members are the choices. */
function choicesIn(value: unknown): string[] {
  const choices = (typeof value === "string" && structureIn(value)) || value;
  if (!isFields(choices))
    return listOf(choices)
      .map(String)
      .flatMap((choice, index) => [choice, ...labelOf(choice, index)]);
  return Object.entries(choices).flatMap(([key, each]) => [key, ...listOf(each).map(String)]);
}

/** What the model is told about the choices, if each answer is one that it can see. */
function choiceRequest(cases: Case[], { choices, lettered }: CaseColumns, notes: Notes): string[] {
  if (!choices && !lettered.length) return [];
  const offered = ({ vars = {} }: Case): string[] =>
    choices ? choicesIn(vars[choices]) : lettered.map(([letter]) => letter);
  const answers = answersOf(cases);
  // A small number may be a choice's position, even where it is also a choice.
  const visible =
    cases.every((each) => answersOf([each]).every((answer) => offered(each).includes(answer))) &&
    !answers.every((answer) => /^\d$/.test(answer));
  if (!visible) {
    const position = answers.every((answer) => /^\d+$/.test(answer))
      ? ", and a position may count from 0 or from 1"
      : "";
    notes.add("todo", `The expected answers are not the choices as the model sees them${position}. ${AS_CHOICES}`);
    return [];
  }
  if (!choices) return ["Reply with only the letter of the right choice."];
  const isLetter = answers.every((answer) => /^[A-Z\d]$/.test(answer));
  return [`Reply with only the ${isLetter ? "label" : "text"} of the right choice.`];
}

/** Says where the choices that the answers stand for are not set out as such. */
function noteHiddenChoices(
  cases: Case[],
  { input, choices, lettered }: CaseColumns,
  textOf: Asking,
  notes: Notes,
): void {
  const holdsParts = (each: Case): boolean => {
    const parts = structureIn(variable("input", each) ?? "");
    return isFields(parts) && (input !== undefined || ["choices", "options"].some((name) => fieldOf(parts, name)));
  };
  const lacksLetter = (each: Case): boolean =>
    answersOf([each]).some(
      (answer) => !new RegExp(`(?<![a-z])${answer.match(/[A-Z]/)}(?:[).:、．\\]]| [-=])`, "i").test(textOf(each)),
    );
  if (cases.some(holdsParts)) {
    const name = input ?? "input";
    const advice = `Put its parts into \`prompt.user\`, as {{${name}.NAME}}. For a multiple choice: ${AS_CHOICES}`;
    notes.add("todo", `\`${name}\` is an object, and would be sent as JSON. ${advice}`);
  } else if (!choices && !lettered.length && answersOf(cases).every(isChoiceLetter) && most(cases, lacksLetter)) {
    notes.add(
      "todo",
      `The expected answers are letters, but the questions do not say what they stand for. ${AS_CHOICES}`,
    );
  }
}

/** Says which unsent columns the questions speak of, as in "According to the notes". */
function noteMentions(cases: Case[], { remarks }: CaseColumns, textOf: Asking, notes: Notes): void {
  for (const name of remarks) {
    const words = escaped(name.replace(/s$/i, "")).replaceAll("_", "[ _]");
    const mention = new RegExp(`\\b(?:the|th[eo]se|this|following|attached|given) ${words}s?\\b(?! of\\b)`, "i");
    if (cases.filter((each) => mention.test(textOf(each))).length < cases.length * MENTIONED_SHARE) continue;
    notes.add(
      "todo",
      `Questions speak of \`${name}\`, which is not sent. If they need it, put {{${name}}} into \`prompt.user\`.`,
    );
  }
}

/** Says where the model may be sent less than the whole question. */
function noteGaps(cases: Case[], columns: CaseColumns, sent: string[], told: boolean, notes: Notes): void {
  const { input, unknown, remarks, replies } = columns;
  for (const name of [...remarks, ...replies].filter((each) => each !== "metadata")) {
    notes.add("chosen", "Other columns reach a model only as a {{variable}} of `prompt`.", name);
  }
  // Until `input` is named, every column is yet to be placed.
  if (unknown.length && cases.some((each) => each.input !== undefined)) {
    const advice = "Put each one that is part of the question into `prompt.user`, as a {{variable}}.";
    notes.add("todo", `These columns are not sent: ${unknown.map(quoted).join(", ")}. ${advice}`);
  }
  for (const name of ["input", ...sent]) {
    const isFile = (text = ""): boolean => !/\s/.test(text) && isMedia(text);
    if (!cases.some((each) => isFile(variable(name, each)))) continue;
    notes.add("todo", `\`${name}\` names files, and only their names are sent. Put their text in its place.`);
  }
  const asks = most(cases, (each) => /[?？؟]/.test(variable("input", each) ?? ""));
  const unasked = input && isMaterial(input) && !told && !(asks && columns.expected?.toLowerCase() !== "label");
  if (unasked) notes.add("todo", `Nothing tells the model what to do with \`${input}\`. Say it in \`prompt.system\`.`);
}

/** A prompt that sends every column which is known to be part of the question. */
export function promptFor(cases: Case[], columns: CaseColumns, grading: Grading | undefined, notes: Notes): Prompt {
  const { system, before, after, choices, lettered } = columns;
  const section = (name: string): string => `${name}:\n{{${name}}}`;
  const parts = [
    ...before.map(section),
    before.length && columns.input ? `${columns.input}:\n{{input}}` : "{{input}}",
    ...[...after, ...listOf(choices)].map(section),
    lettered.map(([letter, name]) => `${letter}) {{${name}}}`).join("\n"),
    ...choiceRequest(cases, columns, notes),
  ].filter(Boolean);
  const sent = [...listOf(system), ...before, ...after, ...listOf(choices), ...lettered.map(([, name]) => name)];
  for (const name of sent) notes.add("chosen", "`prompt` sends further columns as part of the question.", name);

  const instructed =
    Boolean(system) || cases.some(({ input }) => Array.isArray(input) && input.some(({ role }) => role === "system"));
  noteGaps(cases, columns, sent, instructed || sent.length > 0 || Boolean(grading?.listsLabels), notes);
  const textOf: Asking = (each) =>
    [
      ...[each.input ?? []].flat().map((turn) => (typeof turn === "string" ? turn : turn.content)),
      ...sent.map((name) => variable(name, each)),
    ].join("\n");
  noteHiddenChoices(cases, columns, textOf, notes);
  noteMentions(cases, columns, textOf, notes);
  const request = instructed || !grading?.request ? undefined : literal(grading.request);
  if (request) notes.add("chosen", "A system prompt asks for the answer in that form. Put your own in its place.");
  return { system: system ? `{{${system}}}` : request, user: parts.length > 1 ? parts.join("\n\n") : undefined };
}
