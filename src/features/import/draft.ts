import type { z } from "zod";
import type { SuiteFile } from "../../suite/settings.ts";
import type { Notes } from "./notes.ts";

type SuiteInput = z.input<typeof SuiteFile>;
export type EntryInput = SuiteInput["entries"][number];

/** A suite before it is written. */
export interface ImportedSuite {
  suite: Omit<SuiteInput, "decision">;
  /** Keys that are written as comments, for the user to complete. Until then the suite is not worth checking. */
  toFillIn?: Pick<SuiteInput, "columns" | "graders">;
  /** The text of each file that goes beside it, by relative path. */
  files: Record<string, string>;
}

export const CASES_FILE = "cases.jsonl";

export const noteIncumbent = (id: string, notes: Notes): void =>
  notes.add("chosen", `${id} came first, so it is the incumbent. Move \`role\` if you use another today.`);

export const jsonLines = (rows: unknown[]): string => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

/** Leaves room under the limit of 80 for a number that makes the name unique. */
const MAX_NAME_LENGTH = 60;

/** A name that is safe in a path and easy to type. */
export const slugOf = (text: string, fallback: string): string =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}.]+/gu, "-")
    .slice(0, MAX_NAME_LENGTH)
    .replace(/^[-.]+|[-.]+$/g, "") || fallback;

/** Returns a function that gives back each name, numbered if it has been given before. */
export function uniqueNames(): (name: string) => string {
  const taken = new Set<string>();
  return (name) => {
    let unique = name;
    for (let count = 2; taken.has(unique); count++) unique = `${name}-${count}`;
    taken.add(unique);
    return unique;
  };
}
