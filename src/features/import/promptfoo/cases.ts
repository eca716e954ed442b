import type { Fields } from "../../../core/fields.ts";
import { LIMITS } from "../../../core/limits.ts";
import type { Message } from "../../../core/prompt.ts";
import { storable, textFields } from "../../../files/written.ts";
import type { Grader } from "../../../grading/grader.ts";
import { dependsOnVars } from "../../../suite/load/promptfoo-assertion.ts";
import type { Notes } from "../notes.ts";
import type { Assertions } from "./assertions.ts";
import type { ConfigFiles } from "./files.ts";
import { EXPORTED_TESTS, Test } from "./tests.ts";
import { combinations, merged } from "./vars.ts";

export interface ImportedCase {
  id: string;
  input?: Message[];
  /** As promptfoo has them: numbers are numbers. */
  vars: Fields;
  metadata: Fields;
  graders?: Grader[];
}

/** A line of the case file. Variables are nested, so that one named `kind` or `id` stays a variable. */
export const rowOf = (each: ImportedCase): ImportedCase => ({
  ...each,
  vars: storable(textFields(each.vars)) as Fields,
});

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
  assertions.noteThreshold(test.threshold, place);
  if (options.transform) {
    notes.addChange(
      "`transform`, which is code.",
      "Graders now see the whole reply, not what `transform` made of it. Give them an `extract`.",
      place,
    );
  }
  notes.addUnhandled(test, { handled: [...Object.keys(Test.shape), "threshold"] }, "The test key", place);
  notes.addUnhandled(options, { handled: handledOptions, harmless: /^repeat$/ }, "The test option", place);
}

/** The default test's assertions become the suite's graders, unless they use variables or some test opts out. */
export async function casesOf(
  { tests, incomplete }: { tests: Test[]; incomplete: boolean },
  defaults: Test,
  context: Context,
): Promise<{ cases: ImportedCase[]; graders: Grader[] }> {
  const { files, assertions, notes } = context;
  noteRest(defaults, [...HANDLED_OPTIONS, "prefix", "suffix"], "defaultTest", context);
  const common = await assertions.read(defaults.assert, "defaultTest");
  const optOut = tests.some(({ options }) => options?.disableDefaultAsserts);
  const shared = common.filter((assertion) => !optOut && !dependsOnVars(assertion));
  const inherited = common.filter((assertion) => !shared.includes(assertion));
  const suiteGraders = assertions.graders(shared, {}, "defaultTest");
  if (incomplete && (defaults.vars || inherited.length)) {
    notes.add("lost", `The default variables, and assertions that use variables, for the tests in ${EXPORTED_TESTS}.`);
  }

  const cases: ImportedCase[] = [];
  // With no tests, promptfoo runs the prompts once.
  for (const [index, test] of (tests.length || incomplete ? tests : [Test.parse({})]).entries()) {
    const place = `test-${index + 1}`;
    noteRest(test, HANDLED_OPTIONS, place, context);
    const own = await assertions.read(test.assert, place);
    const asserted = test.options?.disableDefaultAsserts ? own : [...inherited, ...own];
    const metadata = {
      description: test.description,
      ...(storable(defaults.metadata) as Fields),
      ...(storable(test.metadata) as Fields),
    };
    const expand = !(test.options?.disableVarExpansion ?? defaults.options?.disableVarExpansion);
    const vars = merged(defaults.vars, test.vars);
    const sets = await combinations(vars, { expand, room: LIMITS.cases - cases.length, place }, files, notes);
    if (sets.length > 1) {
      notes.add("chosen", "Each combination of list values is a case. Give related ones one `cluster`.", place);
    }
    for (const [number, set] of sets.entries()) {
      const graders = assertions.graders(asserted, set, place);
      cases.push({ id: sets.length > 1 ? `${place}-${number + 1}` : place, vars: set, metadata, graders });
    }
  }
  return { cases, graders: suiteGraders };
}
