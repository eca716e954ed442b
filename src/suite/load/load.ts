import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import type { Mistake } from "../../core/errors.ts";
import type { Fields } from "../../core/fields.ts";
import { isFields } from "../../core/fields.ts";
import { LIMITS } from "../../core/limits.ts";
import { kindOf } from "../../entries/entry.ts";
import { type Recordings, readRecordings } from "../../entries/recordings.ts";
import { FILE_LIMITS } from "../../files/limits.ts";
import { FileError, Problems } from "../../files/problems.ts";
import { Spool } from "../../files/spool.ts";
import { readText } from "../../files/text.ts";
import { readDocument } from "../../files/yaml.ts";
import type { Grader } from "../../grading/grader.ts";
import { typeOf, useOfToolCalls } from "../../grading/grader.ts";
import { extractionMistake } from "../../grading/mistakes.ts";
import { promptVariables } from "../../text/template.ts";
import { offersTools } from "../judge-call.ts";
import { Settings, SuiteFile } from "../settings.ts";
import { caseChecker, coverageMistakes, judgeMistakes, toolNames } from "../validate/cases.ts";
import { settingsMistakes } from "../validate/settings.ts";
import { type Draft, draftOf } from "./draft.ts";
import { gatherCases, type PlacedCase } from "./read-cases.ts";
import { parseShape } from "./shape.ts";

/** A suite with no mistakes, and with its scripts read in. */
export interface Suite {
  file: string;
  settings: Settings;
  /** The files that `cases` names. */
  caseFiles: string[];
  columns: SuiteFile["columns"];
  cases: PlacedCase[];
  /** The outputs of recorded entries, by entry id. */
  recorded: Map<string, Recordings>;
  /** The line of a key in the suite file. */
  lineOf(path: readonly PropertyKey[]): number;
}

interface Place {
  file: string;
  line: number;
}

/** Reads a suite and all that it names. Throws one `InputError` with every mistake, each at its file and line. */
export async function loadSuite(file: string): Promise<Suite> {
  const { value, lineOf } = await readDocument(file);
  if (!isFields(value)) throw new FileError(file, 1, "This is not a suite. `bakeoff init` writes one to start from.");
  const problems = new Problems();
  const at = (...path: PropertyKey[]): Place => ({ file, line: lineOf(path) });
  const report = (mistakes: Iterable<Mistake>): void => {
    for (const { path, message } of mistakes) problems.add({ ...at(...path), message });
  };

  const { meant, mistakes } = parseShape(SuiteFile, value);
  const draft = draftOf(meant as Fields);
  report(mistakes);
  report(settingsMistakes(draft));

  const prepare = graderPreparer(draft, problems);
  for (const [index, grader] of draft.graders.entries()) if (grader) await prepare(grader, at("graders", index));
  if (draft.escalation) await prepare(draft.escalation, at("escalation"));

  const before = problems.count;
  const caseFiles = [draft.cases ?? []]
    .flat()
    .flatMap((name, index) => pathFrom(at("cases", index), name, problems) ?? []);
  const sent = (draft.variants ?? [draft.prompt]).flatMap(promptVariables);
  const graders = [...draft.graders, draft.escalation].filter((grader) => grader !== undefined);
  const spool = new Spool();
  const gathering = { columns: draft.columns ?? {}, sent, graders, spool, maxBytes: FILE_LIMITS.spooledBytes };
  const cases = draft.isFaulty("columns") ? [] : await gatherCases(caseFiles, gathering, problems);
  const whole = cases.length > 0 && problems.count === before;

  const check = caseChecker(draft);
  for (const placed of cases) {
    const place = { file: placed.file, line: placed.line };
    for (const grader of placed.outline.graders ?? []) await prepare(grader, place);
    for (const message of check(placed.whole())) problems.add({ ...place, message });
  }
  const outlines = cases.map(({ outline }) => outline);
  report(judgeMistakes(draft, outlines));
  if (whole) report(coverageMistakes(draft, cases));

  const ids = whole ? new Set(outlines.map(({ id }) => id)) : undefined;
  const toolCalls = useOfToolCalls(
    [...graders, ...outlines.flatMap((testCase) => testCase.graders ?? [])],
    offersTools(draft),
  );
  const recorded = new Map<string, Recordings>();
  for (const [index, entry] of draft.entries.entries()) {
    if (!entry?.outputs || !("outputs" in kindOf(entry).keys)) continue;
    const path = pathFrom(at("entries", index, "outputs"), entry.outputs, problems);
    const reading = { seeds: draft.seeds ?? LIMITS.seeds, ids, toolCalls, spool };
    if (path) recorded.set(entry.id, await readRecordings(path, reading, problems));
  }

  problems.throwIfAny();
  return { file, settings: Settings.strip().parse(draft), caseFiles, columns: draft.columns, cases, recorded, lineOf };
}

/** The path of a file that is named at this place, unless there is no such file. */
function pathFrom(place: Place, name: string, problems: Problems): string | undefined {
  const path = isAbsolute(name) ? name : join(dirname(place.file), name);
  const message = /^[a-z][a-z\d+]+:\/\//i.test(name)
    ? "This is a URL, and a suite never fetches one. Download the file, and give its path."
    : existsSync(path)
      ? undefined
      : `There is no file ${path}. Paths are relative to the file that names them.`;
  if (message === undefined) return path;
  problems.add({ ...place, message });
  return undefined;
}

/** Checks a grader and reads in the files that it names, each once. */
function graderPreparer(draft: Draft, problems: Problems): (grader: Grader, place: Place) => Promise<void> {
  const tools = toolNames(draft);
  const texts = new Map<string, string | undefined>();
  return async (grader, place) => {
    async function readFile(name: string): Promise<string | undefined> {
      const path = pathFrom(place, name, problems);
      if (path !== undefined && !texts.has(path)) texts.set(path, await problems.catching(() => readText(path)));
      return path && texts.get(path);
    }
    const own = (await typeOf(grader).prepare?.(grader, { tools, readFile })) ?? [];
    for (const message of [grader.extract && extractionMistake(grader.extract), ...own]) {
      if (message) problems.add({ ...place, message });
    }
  };
}
