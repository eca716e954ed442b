import type { Fields } from "../../../core/fields.ts";
import { LIMITS } from "../../../core/limits.ts";
import type { Message } from "../../../core/prompt.ts";
import { storable } from "../../../files/written.ts";
import type { Grader } from "../../../grading/grader.ts";
import type { Notes } from "../notes.ts";
import type { Assertions } from "./assertions.ts";
import type { ConfigFiles } from "./files.ts";
import { Test } from "./tests.ts";
import { combinations, varsOf } from "./vars.ts";

/** A line of the case file. Variables are nested, so that one named `kind` or `id` stays a variable. */
export interface CaseRow {
  id: string;
  input?: Message[];
  vars: Fields;
  metadata?: unknown;
  graders?: Grader[];
}

export interface Context {
  files: ConfigFiles;
  assertions: Assertions;
  notes: Notes;
}

const HANDLED_OPTIONS = ["provider", "disableVarExpansion", "disableDefaultAsserts", "runSerially", "transform"];

/** Reports what a test, or the default test, has beyond variables and assertions. */
function noteRest(test: Test, handledOptions: string[], place: string, { assertions, notes }: Context): void {
  const options = test.options ?? {};
  if (options.provider) assertions.judges.push(options.provider);
  if (test.threshold !== undefined && test.threshold !== null) assertions.noteThreshold(place);
  if (options.transform) {
    notes.add("lost", "`transform`, which is code.", place);
    notes.add(
      "todo",
      "Graders now see the whole reply, not what `transform` made of it. Give them an `extract`.",
      place,
    );
  }
  notes.addUnhandled(test, [...Object.keys(Test.shape), "threshold"], "The test key", place);
  notes.addUnhandled(options, handledOptions, "The test option", place);
}

/** The default test's assertions become the suite's graders, unless some test opts out of them. */
export async function casesOf(
  tests: Test[],
  defaults: Test,
  context: Context,
): Promise<{ cases: CaseRow[]; graders: Grader[] }> {
  const { files, assertions, notes } = context;
  noteRest(defaults, [...HANDLED_OPTIONS, "prefix", "suffix"], "defaultTest", context);
  const defaultVars = await varsOf(defaults, files);
  const defaultGraders = await assertions.graders(defaults.assert, "defaultTest");
  const shared = !tests.some(({ options }) => options?.disableDefaultAsserts);

  const cases: CaseRow[] = [];
  for (const [index, test] of tests.entries()) {
    const place = `test-${index + 1}`;
    noteRest(test, HANDLED_OPTIONS, place, context);
    const inherited = shared || test.options?.disableDefaultAsserts ? [] : defaultGraders;
    const graders = [...inherited, ...(await assertions.graders(test.assert, place))];
    const metadata = {
      description: test.description,
      ...(storable(defaults.metadata) as Fields),
      ...(storable(test.metadata) as Fields),
    };
    const expand = !(test.options?.disableVarExpansion ?? defaults.options?.disableVarExpansion);
    const vars = { ...defaultVars, ...(await varsOf(test, files)) };
    const sets = await combinations(vars, { expand, room: LIMITS.cases - cases.length, place }, files, notes);
    if (sets.length > 1) {
      notes.add("chosen", "Each combination of list values is a case. Give related ones one `cluster`.", place);
    }
    for (const [number, set] of sets.entries()) {
      cases.push({ id: sets.length > 1 ? `${place}-${number + 1}` : place, vars: set, metadata, graders });
    }
  }
  return { cases, graders: shared ? defaultGraders : [] };
}
