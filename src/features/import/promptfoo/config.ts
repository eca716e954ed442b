import { z } from "zod";
import type { Fields } from "../../../core/fields.ts";
import { isFields } from "../../../core/fields.ts";
import { LIMITS } from "../../../core/limits.ts";
import { FileError } from "../../../files/problems.ts";
import { asksJudge } from "../../../grading/grader.ts";
import { render, variable, variablesIn } from "../../../text/template.ts";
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
import { type CaseRow, type Context, casesOf } from "./cases.ts";
import { ConfigFiles } from "./files.ts";
import { type ChatPrompt, promptOf, readPrompts } from "./prompts.ts";
import { type PromptfooProvider, readProviders } from "./providers.ts";
import { EXPORTED_TESTS, readTests, Test } from "./tests.ts";
import { varsOf } from "./vars.ts";

const MAX_VARIANTS = 8;

const RunOptions = z
  .looseObject({ repeat: z.int().positive().optional(), maxConcurrency: z.int().positive().optional() })
  .nullish();
const Scenario = z.object({ config: z.unknown(), tests: z.unknown() });

const HANDLED_KEYS = ["description", "prompts", "providers", "targets", "tests", "scenarios", "defaultTest"]
  .concat("evaluateOptions", "commandLineOptions", "assertionTemplates", "$schema")
  // These only say how promptfoo shows and keeps its results.
  .concat("outputPath", "sharing", "writeLatestResults", "tags", "metadata");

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
        const vars = { ...(await varsOf(base, files)), ...(await varsOf(test, files)) };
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
    notes.add("lost", `Providers after number ${LIMITS.entries}, the limit on entries.`, label);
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

/** promptfoo renders a variable that a test lacks as nothing. One that no test has is left as the mistake it is. */
function fillGaps(cases: CaseRow[], prompts: ChatPrompt[], notes: Notes): void {
  const names = prompts.flatMap(({ messages }) => messages.flatMap(({ content }) => variablesIn(content)));
  for (const name of new Set(names)) {
    if (!cases.some(({ vars }) => Object.hasOwn(vars, name))) continue;
    for (const { id, vars } of cases) {
      if (isFields(vars[name]) || Array.isArray(vars[name])) {
        notes.add("chosen", `The prompt gets \`${name}\` as JSON.`, id);
      } else if (!Object.hasOwn(vars, name)) {
        vars[name] = "";
        notes.add("chosen", `\`${name}\` is empty where a test had none.`, id);
      }
    }
  }
}

/** A longer conversation fits no `prompt`, so each case gets it in full as its `input`. */
function writeIntoCases({ messages }: ChatPrompt, cases: CaseRow[], notes: Notes): void {
  notes.add("chosen", "The prompt has several turns, so it is written out in each case's `input`.");
  for (const row of cases) {
    const scope = { id: row.id, vars: row.vars };
    const missing = messages
      .flatMap(({ content }) => variablesIn(content))
      .find((name) => variable(name, scope) === undefined);
    if (missing)
      notes.add("todo", `The prompt's {{${missing}}} has no value, so these cases have no \`input\`.`, row.id);
    else row.input = messages.map(({ role, content }) => ({ role, content: render(content, scope) }));
    if (Object.hasOwn(row.vars, "input"))
      notes.add("chosen", "In graders, {{input}} is now the last question.", row.id);
  }
}

function placePrompts(
  prompts: ChatPrompt[],
  cases: CaseRow[],
  notes: Notes,
): Pick<ImportedSuite["suite"], "prompt" | "variants"> {
  const [first] = prompts;
  if (first && !prompts.some(promptOf)) {
    if (prompts.length > 1)
      notes.add("lost", "Prompts of several turns after the first. Import each as its own suite.");
    writeIntoCases(first, cases, notes);
    return {};
  }
  const unique = uniqueNames();
  const variants = prompts.flatMap((each, index) => {
    const id = unique(slugOf(each.label ?? "", `prompt-${index + 1}`));
    const prompt = promptOf(each);
    if (!prompt) notes.add("lost", "Prompts of several turns, which cannot be variants. Import each on its own.", id);
    return prompt ? [{ id, ...prompt }] : [];
  });
  if (variants.length < 2) return { prompt: prompts.map(promptOf).find(Boolean) };
  for (const { id } of variants.slice(MAX_VARIANTS)) notes.add("lost", `Prompts after number ${MAX_VARIANTS}.`, id);
  notes.add("chosen", "The prompts are `variants`: a fifth of the cases pick each entry's best, and the rest decide.");
  return { variants: variants.slice(0, MAX_VARIANTS) };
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
  notes.addUnhandled(options, ["repeat", "maxConcurrency", "showProgressBar", "cache"], "The run option");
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
  const context = { files, notes, assertions: new Assertions(config, files, notes) };
  notes.addUnhandled(config, HANDLED_KEYS, "The config key");

  const providers = await readProviders(config.providers ?? config.targets, files, notes);
  const defaults = expectShape(Test, (await files.inline(config.defaultTest))[0] ?? {}, file);
  const { tests, incomplete } = await allTests(config, context);
  // With no tests, promptfoo runs the prompts once.
  const { cases, graders } = await casesOf(tests.length || incomplete ? tests : [{}], defaults, context);
  if (incomplete && defaults.vars) notes.add("lost", `The default variables, for the tests in ${EXPORTED_TESTS}.`);

  const prompts = await readPrompts(config.prompts ?? "{{prompt}}", defaults.options ?? {}, files, notes);
  if (!prompts.length) notes.add("todo", "No prompt could be carried over. Write `prompt`.");
  fillGaps(cases, prompts, notes);
  const needsJudge = [{ graders }, ...cases].some((owner) => owner.graders?.some(asksJudge));
  const caseFiles = [...(cases.length ? [CASES_FILE] : []), ...(incomplete ? [EXPORTED_TESTS] : [])];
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
  return { suite, files: cases.length ? { [CASES_FILE]: jsonLines(cases) } : {} };
}
