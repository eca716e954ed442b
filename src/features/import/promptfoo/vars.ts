import type { Fields } from "../../../core/fields.ts";
import { isFields } from "../../../core/fields.ts";
import { LIMITS } from "../../../core/limits.ts";
import { FileError } from "../../../files/problems.ts";
import { jsonText, storable, textFields } from "../../../files/written.ts";
import { render, variable, variablesIn } from "../../../text/template.ts";
import { listOf } from "../expect-shape.ts";
import type { Notes } from "../notes.ts";
import { type ConfigFiles, isFileRef, isOpaque } from "./files.ts";
import type { Test } from "./tests.ts";

/** A test's variables, which may be kept in files of their own. Scalars are text, as written. */
export async function varsOf({ vars }: Test, files: ConfigFiles): Promise<Fields> {
  if (isFields(vars)) return textFields(vars);
  const documents: unknown[] = [];
  for (const reference of listOf(vars)) documents.push(...(await files.contents(reference)));
  return Object.fromEntries(documents.filter(isFields).flatMap((each) => Object.entries(textFields(each))));
}

/** A value may name other variables, which promptfoo fills in before it renders the prompt. */
function resolved(vars: Fields, place: string, notes: Notes): Fields {
  const scope = { id: place, vars };
  return Object.fromEntries(
    Object.entries(vars).map(([name, value]) => {
      if (typeof value !== "string") return [name, storable(value)];
      const known = variablesIn(value).every((used) => variable(used, scope) !== undefined);
      const text = (known ? render(value, scope) : value).replace(/\n$/, "");
      if (/\{[{%]/.test(text)) notes.add("lost", "Nunjucks inside a variable's value: it is sent as written.", place);
      return [name, text];
    }),
  );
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
    const choices: unknown[] = [];
    for (const choice of isChoice ? value : [value]) {
      if (typeof choice === "string" && /^(file:\/\/|package:)/.test(choice) && isOpaque(choice)) {
        notes.add("todo", `The variable \`${name}\` comes from code or media. Give each case its text.`, place);
        choices.push(undefined);
      } else if (!isFileRef(choice)) choices.push(choice);
      else
        for (const data of await files.contents(choice)) choices.push(typeof data === "string" ? data : jsonText(data));
    }
    if (sets.length * choices.length > room) {
      throw new FileError(files.config, undefined, `Its tests make more than ${LIMITS.cases} cases. Shorten ${place}.`);
    }
    sets = sets.flatMap((set) => choices.map((choice) => ({ ...set, [name]: choice })));
  }
  return sets.map((set) => resolved(set, place, notes));
}
