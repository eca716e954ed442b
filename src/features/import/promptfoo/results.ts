import { z } from "zod";
import type { Fields } from "../../../core/fields.ts";
import { fieldAt, isFields } from "../../../core/fields.ts";
import type { Usage } from "../../../core/reply.ts";
import { FileError } from "../../../files/problems.ts";
import type { Grader } from "../../../grading/grader.ts";
import { comparesText, dependsOnVars, toGraders } from "../../../suite/load/promptfoo-assertion.ts";
import { expectShape, listOf } from "../expect-shape.ts";
import type { Notes } from "../notes.ts";
import { type OldCase, type OldEntry, type OldRun, type OldTrial, stopOf } from "../old-run.ts";
import { safeName } from "./files.ts";
import { messagesIn } from "./prompts.ts";
import { modelNamed } from "./providers.ts";
import { placed, Table, Unplaced } from "./result-places.ts";

const Mapping = z.record(z.string(), z.unknown());
// The scalars of a row of JSON lines arrive as text.
const count = z.coerce.number().nullish();

const Response = z.object({
  output: z.unknown().optional(),
  error: z.unknown().optional(),
  cached: z.boolean().nullish(),
  latencyMs: count,
  finishReason: z.string().nullish(),
  isRefusal: z.boolean().nullish(),
  tokenUsage: z
    .object({
      prompt: count,
      completion: count,
      completionDetails: z
        .object({ reasoning: count, cacheReadInputTokens: count, cacheCreationInputTokens: count })
        .nullish(),
    })
    .nullish(),
});

const Result = z.object({
  promptIdx: count,
  testIdx: count,
  repeatGroupId: z.string().nullish(),
  provider: z.object({ id: z.string(), label: z.string().nullish() }).default({ id: "entry" }),
  prompt: z.object({ raw: z.string(), label: z.string().nullish(), display: z.string().nullish() }),
  vars: Mapping.nullish(),
  testCase: z
    .looseObject({
      vars: Mapping.nullish(),
      assert: z.array(Mapping).nullish(),
      options: Mapping.nullish(),
      metadata: Mapping.nullish(),
    })
    .nullish(),
  response: Response.nullish(),
  success: z.union([z.boolean(), z.stringbool()]),
  failureReason: count,
  latencyMs: count,
  gradingResult: z
    .object({
      componentResults: z.array(z.object({ assertion: Mapping.nullish(), metadata: Mapping.nullish() })).nullish(),
    })
    .nullish(),
});
type Result = z.infer<typeof Result>;

const Summary = z.object({ results: z.array(Result) });
const OlderSummary = z.object({ results: z.array(Unplaced), table: Table });

export const isResult = (row: unknown): boolean =>
  isFields(row) && isFields(row.prompt) && "raw" in row.prompt && "success" in row;

/** The object that lists the results. The oldest versions, and the library, write it with nothing around it. */
export function summaryIn(file: Fields): Fields | undefined {
  if (isFields(file.results)) return "results" in file.results ? file.results : undefined;
  return Array.isArray(file.results) && (isResult(file.results[0]) || "table" in file) ? file : undefined;
}

function resultsIn(summary: Fields, file: string, notes: Notes): Result[] {
  const [first] = listOf(summary.results);
  if (!isFields(first) || "testIdx" in first) return expectShape(Summary, summary, file).results;
  if (!summary.table) {
    const doubt = "The results do not say which test each is of, so those with the same variables count as repeats.";
    notes.add("todo", `${doubt} Check the cases, and which entry is the incumbent.`);
    return expectShape(Summary, summary, file).results;
  }
  const older = expectShape(OlderSummary, summary, file);
  const results = placed(older.results, older.table);
  if (results) return expectShape(Summary, { results }, file).results;
  throw new FileError(file, undefined, "Its `results` and its `table` disagree. Give the file as promptfoo wrote it.");
}

/** promptfoo's `failureReason` for anything other than a failed assertion. */
const ERROR = 2;

/** A reply from promptfoo's cache has no counts. Zero would make its entry look free. */
function usageOf({ tokenUsage }: z.infer<typeof Response>): Usage | undefined {
  if (!tokenUsage?.prompt) return undefined;
  const details = tokenUsage.completionDetails;
  return {
    input: tokenUsage.prompt,
    output: tokenUsage.completion ?? 0,
    cacheRead: details?.cacheReadInputTokens || undefined,
    cacheWrite: details?.cacheCreationInputTokens || undefined,
    reasoning: details?.reasoning || undefined,
  };
}

function trialOf(id: string, result: Result, notes: Notes): OldTrial {
  const { response, gradingResult } = result;
  if (!response || response.error || response.output === undefined || response.output === null) return { id };
  const usage = usageOf(response);
  if (!usage) notes.add("lost", "Costs of replies with no token counts, such as those from promptfoo's cache.", id);
  const reply = {
    output: typeof response.output === "string" ? response.output : JSON.stringify(response.output),
    stop: response.isRefusal ? ("refused" as const) : stopOf(response.finishReason, notes),
    usage,
    latencyMs: (response.cached ? response.latencyMs : result.latencyMs) ?? undefined,
  };
  // promptfoo passes a test that has no assertions, and fails one whose grader broke. Neither is a verdict.
  const checks = gradingResult?.componentResults ?? [];
  const unchecked = !checks.length && !result.testCase?.assert?.length;
  const broken = result.failureReason === ERROR || checks.some(({ metadata }) => metadata?.graderError);
  return { id, reply, pass: unchecked || broken ? undefined : result.success };
}

/** Only comparisons of text are graded again. */
function gradersOf({ testCase, response }: Result, vars: Fields): Grader[] | undefined {
  const { threshold = null, assertScoringFunction, options, assert } = testCase ?? {};
  const rewritten = options?.transform || options?.postprocess || isFields(response?.output);
  if (!testCase || rewritten || threshold !== null || assertScoringFunction) return undefined;
  // What a `file://` or a template stood for was never stored.
  const unresolved = /"file:\/\/|\{\{/.test(JSON.stringify(vars));
  const graders: Grader[] = [];
  for (const assertion of assert ?? []) {
    if (!comparesText(assertion) || (unresolved && dependsOnVars(assertion))) return undefined;
    const translation = toGraders(assertion, { vars });
    if ("unsupported" in translation) return undefined;
    graders.push(...translation.graders);
  }
  return graders;
}

/** One entry for each provider with each prompt. */
export function readPromptfooResults(file: string, value: Fields, name: string, notes: Notes): OldRun {
  const ordered = resultsIn(summaryIn(value) ?? {}, file, notes).toSorted(
    (a, b) => (a.testIdx ?? 0) - (b.testIdx ?? 0) || (a.promptIdx ?? 0) - (b.promptIdx ?? 0),
  );
  const ids = new Map<string, string>();
  const cases = new Map<string, OldCase>();
  const columns = new Map<unknown, OldEntry & { prompt: string }>();

  for (const result of ordered) {
    const { provider, prompt, testCase } = result;
    const vars = testCase?.vars ?? result.vars ?? {};
    // Each repeat has a `testIdx` of its own, and only recent versions say which belong together.
    const key = result.repeatGroupId ?? JSON.stringify([vars, testCase?.assert, testCase?.description]);
    const id = ids.get(key) ?? `test-${ids.size + 1}`;
    ids.set(key, id);
    const graders = gradersOf(result, vars);
    const known = cases.get(id) ?? {
      input: messagesIn(prompt.raw),
      vars: { description: testCase?.description, ...testCase?.metadata, ...vars },
      graders,
    };
    cases.set(id, graders ? known : { ...known, graders });

    const { provider: vendor = "", model = safeName(provider.id) } = modelNamed(provider.id) ?? {};
    // With several providers, the oldest versions put each one's name before the prompt's.
    const template = (prompt.label ?? prompt.display ?? "").replace(`[${provider.id}] `, "");
    const place = result.promptIdx ?? JSON.stringify([provider, template]);
    const label = provider.label || model;
    const column = columns.get(place) ?? { label, provider: vendor, model, prompt: template, trials: [] };
    column.trials.push(trialOf(id, result, notes));
    columns.set(place, column);
  }

  const prompts = [...new Set([...columns.values()].map(({ prompt }) => prompt))];
  if (prompts.length > 1) {
    notes.add("chosen", "Each provider with each prompt is an entry. A case's `input` shows the first prompt.");
    for (const column of columns.values()) column.label += `-prompt-${prompts.indexOf(column.prompt) + 1}`;
  }
  const description = z.string().safeParse(fieldAt(value, "config.description")).data;
  return { tool: "promptfoo", name: description || name, cases, entries: [...columns.values()] };
}
