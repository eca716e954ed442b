import type { Fields } from "../../../core/fields.ts";
import { LIMITS } from "../../../core/limits.ts";
import { FILE_LIMITS, TOO_LONG } from "../../../files/limits.ts";
import { FileError } from "../../../files/problems.ts";
import { asWritten, put } from "../../../files/written.ts";
import { filledIn, hasLogic, placeOf } from "../../../suite/load/promptfoo-text.ts";
import { variablesIn } from "../../../text/template.ts";
import type { Notes } from "../notes.ts";
import { type ConfigFiles, isFileRef, isOpaque } from "./files.ts";

/** How many variables in a row promptfoo follows, each named in the value of the one before. */
const MAX_DEPTH = 6;

/** Unlike a spread, it remembers how each number was spelt. */
export function merged(...sources: (Fields | null | undefined)[]): Fields {
  const all: Fields = {};
  const latest = new Map(sources.flatMap((source) => Object.keys(source ?? {}).map((name) => [name, source ?? {}])));
  for (const [name, source] of latest) {
    const written = asWritten(source, name);
    put(all, name, source[name], typeof written === "string" ? written : undefined);
  }
  return all;
}

/** A value may name other variables, which promptfoo fills in before it renders the prompt. */
function resolved(given: Fields, place: string, files: ConfigFiles, notes: Notes): Fields {
  const vars = merged(given);
  const names = Object.keys(vars).filter((name) => typeof vars[name] === "string");
  for (const name of names) vars[name] = String(vars[name]).replace(/\n$/, "");
  for (const name of names.filter((each) => /\{[{%#]/.test(String(vars[each])))) {
    let text = String(vars[name]);
    for (let depth = 0; depth < MAX_DEPTH; depth++) {
      const filled = filledIn(text, vars);
      if ("mistake" in filled) break;
      text = filled.text;
      if (text.length > FILE_LIMITS.lineBytes) throw new FileError(files.config, undefined, `${place}: ${TOO_LONG}`);
    }
    if (hasLogic(text) || variablesIn(text).some((used) => placeOf(used, vars))) {
      const advice = `The variable \`${name}\` is sent with its Nunjucks as written. Put the finished text in its place.`;
      notes.addChange("Nunjucks inside a variable's value.", advice, place);
    }
    vars[name] = text;
  }
  return vars;
}

/** One set of variables for each combination of the lists of text, and of the files that a glob finds. */
export async function combinations(
  vars: Fields,
  { expand, room, place }: { expand: boolean; room: number; place: string },
  files: ConfigFiles,
  notes: Notes,
): Promise<Fields[]> {
  let sets: Fields[] = [{}];
  for (const [name, value] of Object.entries(vars)) {
    const isChoice = expand && Array.isArray(value) && typeof value[0] === "string";
    if (!isChoice && typeof value !== "string") {
      if (JSON.stringify(value).includes('"file://')) {
        notes.add("todo", `The variable \`${name}\` names a file inside a list or object. Give its text.`, place);
      }
      continue;
    }
    const choices: unknown[] = [];
    for (const choice of isChoice ? value : [value]) {
      if (typeof choice === "string" && /^(file:\/\/|package:)/.test(choice) && isOpaque(choice)) {
        notes.add("todo", `The variable \`${name}\` comes from code or media. Give each case its text.`, place);
        choices.push(undefined);
      } else choices.push(...(isFileRef(choice) ? await files.texts(choice) : [choice]));
    }
    if (sets.length * choices.length > room) {
      throw new FileError(files.config, undefined, `Its tests make more than ${LIMITS.cases} cases. Shorten ${place}.`);
    }
    sets = sets.flatMap((set) => choices.map((choice) => ({ ...set, [name]: choice })));
  }
  return sets.map((set) => resolved(merged(vars, set), place, files, notes));
}
