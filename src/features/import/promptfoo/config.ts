import { z } from "zod";
import type { Fields } from "../../../core/fields.ts";
import { isFields } from "../../../core/fields.ts";
import { LIMITS } from "../../../core/limits.ts";
import { FileError } from "../../../files/problems.ts";
import { asksJudge } from "../../../grading/grader.ts";
import {
  CASES_FILE,
  type EntryInput,
  type ImportedSuite,
  jsonLines,
  noteIncumbent,
  slugOf,
  uniqueNames,
} from "../draft.ts";
import { expectShape, listOf } from "../expect-shape.ts";
import type { Notes } from "../notes.ts";
import { STARTER_ENTRIES, STARTER_LIMITS, starterJudge } from "../starter.ts";
import { Assertions } from "./assertions.ts";
import { type Context, casesOf, rowOf } from "./cases.ts";
import { ConfigFiles } from "./files.ts";
import { placePrompts } from "./place-prompts.ts";
import { readPrompts } from "./prompts.ts";
import { type PromptfooProvider, readProviders, repliesAreParsed } from "./providers.ts";
import { EXPORTED_TESTS, readTest, readTests } from "./tests.ts";
import { merged } from "./vars.ts";

const RunOptions = z
  .looseObject({ repeat: z.int().positive().optional(), maxConcurrency: z.int().positive().optional() })
  .nullish();
const Scenario = z.object({ config: z.unknown(), tests: z.unknown().optional() });

const HANDLED_KEYS = ["description", "prompts", "providers", "targets", "tests", "scenarios", "defaultTest"]
  .concat("evaluateOptions", "commandLineOptions", "assertionTemplates", "$schema")
  // These only say how promptfoo shows and keeps its results.
  .concat("outputPath", "sharing", "writeLatestResults", "tags", "metadata");
/** A filter or a template that is used is reported there. */
const HARMLESS_KEY = /^(env|tracing|derivedMetrics|nunjucksFilters|definitions|\$defs|x-.*)$/;
const RUN_OPTIONS = {
  handled: ["repeat", "maxConcurrency", "showProgressBar", "cache"],
  harmless: /^(delay|timeoutMs|maxEvalTimeMs|verbose|share|write|table\w*|progressBar|output|envPath|watch)$/,
};

/** A scenario is each of its tests with each of its configs laid under it. */
async function allTests(config: Fields, { files, notes }: Context): ReturnType<typeof readTests> {
  const found = await readTests(config.tests, files, notes);
  for (const item of await files.inline(config.scenarios)) {
    const scenario = expectShape(Scenario, item, files.config);
    const bases = await readTests(scenario.config, files, notes);
    const own = await readTests(scenario.tests ?? [{ vars: {} }], files, notes);
    found.incomplete ||= bases.incomplete || own.incomplete;
    if (bases.tests.length * own.tests.length > LIMITS.cases) {
      throw new FileError(files.config, undefined, `A scenario makes more than ${LIMITS.cases} cases. Shorten it.`);
    }
    for (const base of bases.tests) {
      for (const test of own.tests) {
        const vars = merged(base.vars, test.vars);
        const assert = [...listOf(base.assert), ...listOf(test.assert)];
        const options = { ...base.options, ...test.options };
        found.tests.push({ ...base, ...test, vars, assert, options, metadata: { ...base.metadata, ...test.metadata } });
      }
    }
  }
  return found;
}

function entriesOf(providers: PromptfooProvider[], notes: Notes): EntryInput[] {
  const unique = uniqueNames();
  const entries = providers.slice(0, LIMITS.entries).map(
    ({ label, model }, index): EntryInput => ({
      id: unique(slugOf(label, "entry")),
      role: index ? undefined : "incumbent",
      ...model,
    }),
  );
  for (const { label } of providers.slice(LIMITS.entries)) {
    const loss = `Providers after number ${LIMITS.entries}, the limit on entries.`;
    notes.addChange(loss, "Choose which providers compete: some were left out.", label);
  }
  const [incumbent] = entries;
  if (!incumbent) {
    notes.add("todo", "No provider could be carried over, so `entries` are examples. Name your own models.");
    return STARTER_ENTRIES;
  }
  noteIncumbent(incumbent.id, notes);
  if (entries.length === 1) notes.add("todo", `Add an entry for ${incumbent.id} to be compared with.`);
  return entries;
}

async function judgeOf(
  entries: EntryInput[],
  { assertions, files, notes }: Context,
): Promise<ImportedSuite["suite"]["judge"]> {
  const named = new Map(assertions.judges.map((each) => [JSON.stringify(each), (isFields(each) && each.text) || each]));
  const [judge, ...others] = await readProviders([...named.values()], files, notes);
  for (const { label } of others) notes.add("lost", "Grading providers after the first: a suite has one judge.", label);
  return judge ? { ...judge.model, maxOutputTokens: judge.maxOutputTokens } : starterJudge(entries, notes);
}

function limitsOf(
  config: Fields,
  providers: PromptfooProvider[],
  { files, notes }: Context,
): Partial<ImportedSuite["suite"]> {
  const options = {
    ...expectShape(RunOptions, config.evaluateOptions, files.config),
    ...expectShape(RunOptions, config.commandLineOptions, files.config),
  };
  notes.addUnhandled(options, RUN_OPTIONS, "The run option");
  const caps = providers.map(({ maxOutputTokens }) => maxOutputTokens ?? STARTER_LIMITS.maxOutputTokens);
  const maxOutputTokens = caps.length ? Math.max(...caps) : STARTER_LIMITS.maxOutputTokens;
  for (const { label, maxOutputTokens: own } of providers) {
    if (!own)
      notes.add("chosen", `Every entry needs a token cap, so those that had none get ${maxOutputTokens}.`, label);
    else if (own < maxOutputTokens) notes.add("lost", `Lower token caps: all entries get ${maxOutputTokens}.`, label);
  }
  const seeds = Math.min(options.repeat ?? STARTER_LIMITS.seeds, LIMITS.seeds);
  if (seeds < (options.repeat ?? 0)) notes.add("lost", `Repeats after number ${seeds}.`);
  const concurrency = options.maxConcurrency && Math.min(options.maxConcurrency, LIMITS.concurrency);
  return { ...STARTER_LIMITS, seeds, maxOutputTokens, concurrency };
}

export async function draftPromptfooConfig(
  file: string,
  config: Fields,
  name: string,
  notes: Notes,
): Promise<ImportedSuite> {
  const files = new ConfigFiles(file);
  notes.addUnhandled(config, { handled: HANDLED_KEYS, harmless: HARMLESS_KEY }, "The config key");

  const providers = await readProviders(config.providers ?? config.targets, files, notes);
  const context = {
    files,
    notes,
    assertions: new Assertions(config, repliesAreParsed(providers, notes), files, notes),
  };
  const defaults = await readTest((await files.inline(config.defaultTest))[0] ?? {}, file);
  const found = await allTests(config, context);
  const { cases, graders } = await casesOf(found, defaults, context);

  const prompts = await readPrompts(config.prompts ?? "{{prompt}}", defaults.options ?? {}, files, notes);
  if (!prompts.length) notes.add("todo", "No prompt could be carried over. Write `prompt`.");
  const needsJudge = [{ graders }, ...cases].some((owner) => owner.graders?.some(asksJudge));
  const caseFiles = [...(cases.length ? [CASES_FILE] : []), ...(found.incomplete ? [EXPORTED_TESTS] : [])];
  const entries = entriesOf(providers, notes);
  const suite = {
    name: slugOf(typeof config.description === "string" ? config.description : "", name),
    entries,
    cases: caseFiles.length > 1 ? caseFiles : String(caseFiles[0]),
    ...placePrompts(prompts, cases, notes),
    graders: graders.length ? graders : undefined,
    judge: needsJudge ? await judgeOf(entries, context) : undefined,
    ...limitsOf(config, providers, context),
  };
  return { suite, files: cases.length ? { [CASES_FILE]: jsonLines(cases.map(rowOf)) } : {} };
}
