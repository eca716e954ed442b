import { yamlText } from "../../files/yaml.ts";
import { printable } from "../../text/printable.ts";
import type { ImportedSuite } from "./draft.ts";

export const SCHEMA_FILE = "suite.schema.json";

const DECISION = `# Settle this before you see any result. It is frozen with the run.
decision:
  statement: Deploy the winner in place of the incumbent.
  margin: 0 # how much worse a cheaper entry may be, such as 0.02
  # minPassRate: 0.8 # a winner's lower bound must reach it`;

/** In the order in which they are written. */
const COMMENTS: [key: keyof ImportedSuite["suite"], comment: string][] = [
  ["entries", "The incumbent is the model that you use today. Other roles: challenger (default), cheap, baseline."],
  ["cases", "A file or a list of files: JSONL, JSON, YAML, CSV, TSV or XLSX."],
  ["columns", "Case fields, and the columns that hold them."],
  ["prompt", "Every field of a case is a {{variable}}."],
  ["variants", "Each entry competes with the prompt that suits it best, chosen on held-out cases."],
  ["graders", "A trial passes when all of these pass, and all of its case's own graders."],
  ["judge", "Grades the rubrics. Choose a model that is not an entry."],
  ["seeds", "Independent repeats of each case."],
  ["maxOutputTokens", "One cap for every entry. Reasoning counts against it."],
  ["budgetUsd", "The run stops before it spends more."],
  ["concurrency", "Most calls in flight per entry."],
];

/** Notes quote the user's files, so every character that could end a comment starts a new one. */
const commented = (text: string): string =>
  printable(text)
    .split(/[\n\u2028\u2029]/)
    .map((line) => `# ${line}`.trimEnd())
    .join("\n");

/** The suite file, with `paragraphs` as comments at its end, where they move no line that a message names. */
export function suiteText({ suite, toFillIn }: ImportedSuite, paragraphs: string[]): string {
  const open: Partial<ImportedSuite["suite"]> = toFillIn ?? {};
  return [
    `# yaml-language-server: $schema=${SCHEMA_FILE}\n${yamlText({ name: suite.name })}`,
    `${DECISION}\n`,
    ...COMMENTS.flatMap(([key, comment]) => {
      const [set, unset] = [suite, open].map((part) => (part[key] === undefined ? "" : yamlText({ [key]: part[key] })));
      // Under a key that is set already, only the members are added.
      const stub = unset && `${commented((set ? unset.replace(/.*\n/, "") : unset).trimEnd())}\n`;
      return set || stub ? [`# ${comment}\n${set}${stub}`] : [];
    }),
    ...paragraphs.map((paragraph) => `${commented(paragraph)}\n`),
  ].join("\n");
}
