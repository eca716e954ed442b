import { fold } from "../../core/fields.ts";
import { structureIn } from "../../files/json.ts";
import type { Grader } from "../../grading/grader.ts";
import { typeOf } from "../../grading/grader.ts";
import { quoted } from "../../text/abridge.ts";
import { editDistance } from "../../text/spelling.ts";
import type { Case } from "../case.ts";
import type { Columns } from "../settings.ts";

/** The fields that a case can lack without any other check noticing. */
const FIELDS = ["expected", "kind", "boundTo", "slices", "cluster", "graders", "toolResults"] as const;

/** One slip from a field's name, but words in their own right. */
const WORDS = /^(slice[dr]?|slides|spl?ices|sluices|clutter|grades)$/;

const swaps = (word: string): string[] =>
  [...word.slice(1)].map((next, at) => word.slice(0, at) + next + word.charAt(at) + word.slice(at + 2));

/** Two letters swapped or, in a longer name, one wrong after the first: `king` and `roundTo` are no slips. */
const isSlip = (name: string, field: string): boolean =>
  swaps(field).includes(name) || (field.length > 5 && name[0] === field[0] && editDistance(name, field) === 1);

const fieldMeant = (name: string): (typeof FIELDS)[number] | undefined =>
  WORDS.test(name) || /[^a-z]/.test(name) ? undefined : FIELDS.find((field) => isSlip(name, fold(field)));

/** A prompt or a grader, with the variables of its templates. */
interface Reader {
  names: string[];
  grader?: Grader;
}

const reads = ({ names, grader }: Reader, name: string): boolean =>
  (grader && typeOf(grader).readsVariable?.(grader, name)) ??
  names.some((used) => fold(used.split(".")[0] ?? "") === fold(name));

/** Makes the check for variables that were all but surely meant as fields of the case. */
export function spellingChecker(columns: Columns = {}): (testCase: Case, readers: Reader[]) => string[] {
  const guesses = new Map<string, keyof Columns | undefined>(
    Object.values(columns).map((name) => [fold(name), undefined]),
  );
  return (testCase, readers) =>
    Object.entries(testCase.vars ?? {}).flatMap(([name, value]) => {
      if (!guesses.has(fold(name))) guesses.set(fold(name), fieldMeant(fold(name)));
      const field = guesses.get(fold(name));
      if (!field || columns[field] || testCase[field] !== undefined) return [];
      // With plain text in it, a column named `grader` says who labelled the case.
      if (field === "graders" && typeof value === "string" && structureIn(value) === undefined) return [];
      if (readers.some((reader) => reads(reader, name))) return [];
      const keep = `If not, add \`columns: { ${field}: ${field} }\` to the suite.`;
      return `Nothing reads the field ${quoted(name)}. Did you mean \`${field}\`? ${keep}`;
    });
}
