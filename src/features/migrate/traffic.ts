import { InputError } from "../../core/errors.ts";
import type { Fields } from "../../core/fields.ts";
import { fieldOf, fold, isFields } from "../../core/fields.ts";
import { isInstruction } from "../../core/prompt.ts";
import type { FileRow } from "../../files/file-row.ts";
import { structureIn } from "../../files/json.ts";
import { FileError } from "../../files/problems.ts";
import { caseMistakes, graderVariables } from "../../grading/grader.ts";
import type { Case } from "../../suite/case.ts";
import { isChat } from "../../suite/load/chat.ts";
import type { Suite } from "../../suite/load/load.ts";
import { caseOf } from "../../suite/load/normalise-case.ts";
import { quoted } from "../../text/abridge.ts";
import { promptVariables, variable } from "../../text/template.ts";
import { promptsOf } from "./known-inputs.ts";
import { type DateOrder, startOf } from "./timestamp.ts";

export interface TrafficShape {
  /** In milliseconds. */
  after: number;
  dates?: DateOrder;
  /** The log's own names for these columns. */
  time?: string;
  input?: string;
  slice?: string;
  /** The column of ground truth. Without it, cases have no `expected`. */
  label?: string;
}

/** A request as a case with no id, or why it makes none. One that only lacks a sound label has its `slices`. */
export type Request =
  | Case
  | { skipped: "earlier"; slices?: never }
  | { skipped: "unusable"; line: number; reason: string; slices?: string[] };

const TIME_COLUMNS = ["timestamp", "time", "date", "created_at", "created", "ts", "datetime", "@timestamp"];
export const LOGGED_ANSWER =
  /predict(ed|ion)|^(llm|gpt|claude|incumbent|generated)|^(model|ai|bot)label$|^(model|logged|assistant|ai|bot|raw)?(output|response|completion|reply|answer)(text|content)?$/;

function refuseLoggedAnswer(name: string): void {
  if (!LOGGED_ANSWER.test(fold(name))) return;
  throw new InputError(
    `In a traffic log, ${quoted(name)} is taken for the model's own answer, and a test against that would reward ` +
      "agreement with the incumbent. Give --label a column of ground truth, or use --labeller. " +
      "If this column is ground truth, rename it.",
  );
}

/** The log's columns that the suite's prompts and graders use, besides a case's own. */
function variablesNeeded({ settings, columns = {} }: Suite): string[] {
  const own = ["id", "input", "expected", "kind", "slices", "cluster", ...Object.values(columns)].map(fold);
  const further = (names: string[]): string[] => names.filter((name) => !own.includes(fold(name)));
  const sent = further(promptsOf(settings).flatMap(promptVariables));
  const graded = further(settings.graders.flatMap(graderVariables)).filter((name) => !sent.includes(name));
  graded.forEach(refuseLoggedAnswer);
  return [...new Set([...sent, ...graded])];
}

const roleOf = (turn: Fields): string => fold(String(fieldOf(turn, "role")));
const hasInstructions = ({ input }: Case): boolean => Array.isArray(input) && input.some(isInstruction);

/** Whether instructions come from the suite's prompts, and not with each case. */
const suppliesInstructions = ({ settings, cases }: Suite): boolean =>
  promptsOf(settings).some(({ system }) => system) && !cases.some((placed) => hasInstructions(placed.whole()));

/** What follows the user's last turn is the incumbent's answer, and the logged instructions are its prompt. */
function question(input: unknown, dropsInstructions: boolean): unknown {
  const value = typeof input === "string" ? structureIn(input) : input;
  const turns = isFields(value) ? fieldOf(value, "messages") : value;
  if (!isChat(turns)) return input;
  const last = turns.findLastIndex((turn) => roleOf(turn) === "user");
  if (last < 0) return undefined;
  return turns.slice(0, last + 1).filter((turn) => !(dropsInstructions && isInstruction({ role: roleOf(turn) })));
}

/** Why the suite could not load this case with its label, if it could not. */
export const labelMistake = ({ settings }: Suite, labelled: Case): string | undefined =>
  settings.graders.flatMap((grader) => caseMistakes(grader, labelled))[0];

const lacks = (name = "", option = ""): string =>
  `It has no ${quoted(name)}.${option && ` If the log has another name for it, give that with ${option}.`}`;

/** Reads a log's rows as cases for this suite. It copies only what the suite needs, so no logged answer gets in. */
export function requestReader(file: string, suite: Suite, shape: TrafficShape): (row: FileRow) => Request {
  const { columns = {}, cases } = suite;
  if (suite.settings.graders.length === 0) {
    throw new InputError(`Nothing would grade a drawn case, as ${suite.file} has no \`graders\` of its own. Add one.`);
  }
  if (shape.label) refuseLoggedAnswer(shape.label);
  const needed = variablesNeeded(suite);
  const dropsInstructions = suppliesInstructions(suite);
  const needsInput = cases.every((placed) => placed.whole().input !== undefined) || needed.length === 0;
  const names = (given: string | undefined, ...usual: (string | undefined)[]): string[] =>
    given ? [given] : usual.filter((name) => name !== undefined);
  const timeNames = names(shape.time, ...TIME_COLUMNS);
  const inputNames = names(shape.input, columns.input, "input", "messages");
  const sliceNames = names(shape.slice, columns.slices, "slices", "slice");

  return ({ line, fields, blank }) => {
    const first = (choices: string[]): unknown => {
      for (const name of choices) {
        const value = fieldOf(fields, name);
        if (value !== undefined && (typeof value !== "string" || value.trim())) return value;
      }
      return undefined;
    };
    const unusable = (reason: string, slices?: string[]): Request => ({ skipped: "unusable", line, reason, slices });

    const time = first(timeNames);
    if (time === undefined) return unusable(lacks(timeNames[0], "--time"));
    try {
      if (startOf(String(time), shape.dates) <= shape.after) return { skipped: "earlier" };
    } catch (error) {
      throw error instanceof InputError ? new FileError(file, line, error.message) : error;
    }

    const input = question(first(inputNames), dropsInstructions);
    if (input === undefined && needsInput) return unusable(lacks(inputNames[0], "--input"));
    const vars: [string, unknown][] = [];
    for (const name of needed) {
      // Of a path such as `ticket.text`, only its end is copied: the logged answer may lie beside it.
      const value =
        fieldOf(fields, name) ??
        variable(name, { id: "", vars: fields }) ??
        (blank?.some((empty) => fold(empty) === fold(name)) ? "" : undefined);
      if (value === undefined) return unusable(lacks(name));
      vars.push([name, value]);
    }
    try {
      // Under the suite's own column names, which its prompts may use as variables.
      const row = {
        [columns.input ?? "input"]: input,
        [columns.expected ?? "expected"]: shape.label && first([shape.label]),
        [columns.slices ?? "slices"]: first(sliceNames),
        [columns.cluster ?? "cluster"]: first([columns.cluster ?? "cluster"]),
        vars: Object.fromEntries(vars),
      };
      const drawn = caseOf(row, columns, {});
      if (!shape.label) return drawn;
      const mistake = drawn.expected === undefined ? lacks(shape.label, "--label") : labelMistake(suite, drawn);
      return mistake ? unusable(mistake, drawn.slices ?? []) : drawn;
    } catch (error) {
      if (error instanceof InputError) return unusable(error.message);
      throw error;
    }
  };
}
