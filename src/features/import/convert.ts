import { basename, dirname, extname, resolve } from "node:path";
import { InputError, messageOf } from "../../core/errors.ts";
import type { Fields } from "../../core/fields.ts";
import { isFields } from "../../core/fields.ts";
import { TOO_MANY } from "../../files/limits.ts";
import { FileError } from "../../files/problems.ts";
import { readRows } from "../../files/rows.ts";
import { readText } from "../../files/text.ts";
import { readDocument } from "../../files/yaml.ts";
import { draftCaseFile } from "./case-file.ts";
import { type ImportedSuite, slugOf } from "./draft.ts";
import { readInspectLogs } from "./inspect-log.ts";
import type { Notes } from "./notes.ts";
import { draftOldRun } from "./old-run.ts";
import { draftPromptfooConfig } from "./promptfoo/config.ts";
import { isResult, readPromptfooResults, summaryIn } from "./promptfoo/results.ts";
import { parsePythonJson } from "./python-json.ts";

interface Source {
  file: string;
  /** Empty for a file of rows. */
  value: Fields;
}

/** How a log that is too large to parse begins, and what to do about it. */
const SHRINKING: [head: RegExp, advice: string][] = [
  [
    /"eval"\s*:\s*\{/,
    "Remove the samples' events, which are not read, or give the log as `.eval`: `inspect log convert --to eval`.",
  ],
  [/"results"\s*:\s*\{/, "Have promptfoo write one result a line: `promptfoo eval -o results.jsonl`."],
];

const isInspectLog = ({ eval: spec }: Fields): boolean => isFields(spec) && "task" in spec;
const isConfig = (value: Fields): boolean =>
  ["providers", "targets", "prompts", "defaultTest"].some((key) => key in value);

async function jsonIn(file: string): Promise<unknown> {
  const text = await readText(file);
  try {
    return parsePythonJson(text);
  } catch (error) {
    const advice =
      messageOf(error).startsWith(TOO_MANY) && SHRINKING.find(([head]) => head.test(text.slice(0, 1000)))?.[1];
    if (advice) throw new FileError(file, undefined, `${TOO_MANY} ${advice}`);
    // It may be JSON lines. If not, the reader of cases says where the mistake is.
    return undefined;
  }
}

/** promptfoo can also save its results one to a line. */
async function resultLinesIn(file: string): Promise<Fields | undefined> {
  const results: Fields[] = [];
  for await (const { fields } of readRows(file)) {
    if (!results.length && !isResult(fields)) return undefined;
    results.push(fields);
  }
  return results.length ? { results } : undefined;
}

async function valueIn(file: string, extension: string): Promise<unknown> {
  if (extension === ".eval") return (await import("./inspect-archive.ts")).readInspectArchive(file);
  if (extension === ".json") return jsonIn(file);
  if (extension === ".jsonl") return resultLinesIn(file);
  return /^\.ya?ml$/.test(extension) ? (await readDocument(file)).value : undefined;
}

async function readSource(file: string): Promise<Source> {
  const extension = extname(file).toLowerCase();
  if (/^\.([cm]?[jt]s|py)$/.test(extension)) {
    throw new FileError(file, undefined, "This is code, which is never run. Give its YAML form, or a run's results.");
  }
  const value = await valueIn(file, extension);
  if (Array.isArray(value) && isResult(value[0])) return { file, value: { results: value } };
  return { file, value: isFields(value) ? value : {} };
}

/** A suite for `dir` from another tool's files, whose kind is told by what they hold. */
export async function convert(files: string[], dir: string, notes: Notes): Promise<ImportedSuite> {
  const sources: Source[] = [];
  for (const file of new Set(files)) sources.push(await readSource(file));
  if (sources.every(({ value }) => isInspectLog(value))) return draftOldRun(readInspectLogs(sources, notes), notes);

  const [source, ...others] = sources;
  if (!source || others.length) throw new InputError("Only Inspect logs can be imported together. Give one --from.");
  const { file, value } = source;
  const name = slugOf(basename(dirname(resolve(file))), "imported");
  if (summaryIn(value)) return draftOldRun(readPromptfooResults(file, value, name, notes), notes);
  if (isConfig(value)) return draftPromptfooConfig(file, value, name, notes);
  if ("entries" in value && "decision" in value) {
    throw new FileError(file, undefined, "This is a suite already. Check it with `bakeoff plan`.");
  }
  return draftCaseFile(file, value, dir, notes);
}
