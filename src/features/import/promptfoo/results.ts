import { z } from "zod";
import type { Fields } from "../../../core/fields.ts";
import type { Usage } from "../../../core/reply.ts";
import type { Grader } from "../../../grading/grader.ts";
import { graderVariables } from "../../../grading/grader.ts";
import { toGraders } from "../../../suite/load/promptfoo-assertion.ts";
import { variable } from "../../../text/template.ts";
import { expectShape } from "../expect-shape.ts";
import type { Notes } from "../notes.ts";
import { type OldCase, type OldEntry, type OldRun, type OldTrial, stopOf } from "../old-run.ts";
import { safeName } from "./files.ts";
import { messagesIn } from "./prompts.ts";
import { modelNamed } from "./providers.ts";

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
  provider: z.object({ id: z.string(), label: z.string().nullish() }),
  prompt: z.object({ raw: z.string(), label: z.string().nullish() }),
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

const ResultsFile = z.object({
  results: z.object({ results: z.array(Result) }),
  config: z.object({ description: z.string().nullish() }).nullish(),
});

/** promptfoo's `failureReason` for anything other than a failed assertion. */
const ERROR = 2;
const STRIPPED = "[output stripped]";

/** Graders that need no call, no code and no measurement, and that judge text just as promptfoo does. */
const REPEATABLE: Grader["type"][] = ["contains", "regex", "exact"];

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

function gradersOf({ testCase, response, gradingResult }: Result, vars: Fields): Grader[] | undefined {
  const overridden = gradingResult?.componentResults?.some(({ assertion }) => assertion?.type === "human");
  if (!testCase || overridden || response?.output === STRIPPED) return undefined;
  if (typeof testCase.threshold === "number" || testCase.assertScoringFunction || testCase.options?.transform)
    return undefined;
  const graders: Grader[] = [];
  for (const assertion of testCase.assert ?? []) {
    const translation = toGraders(assertion);
    if ("unsupported" in translation || assertion.weight === 0) return undefined;
    graders.push(...translation.graders);
  }
  // The case's own `input` would hide a variable of that name, and a `file://` value was never stored.
  const usable = (name: string): boolean =>
    name !== "input" && !/^file:\/\/|\{\{|\n$/.test(variable(name, { id: "", vars }) ?? "{{");
  // `exact` trims the answer, and `equals` does not.
  if (graders.some(({ type }) => type === "exact") && /^\s|\s$/.test(String(response?.output))) return undefined;
  const repeatable = graders.every(
    (grader) => REPEATABLE.includes(grader.type) && graderVariables(grader).every(usable),
  );
  return repeatable ? graders : undefined;
}

/** One entry for each provider with each prompt. */
export function readPromptfooResults(file: string, value: unknown, name: string, notes: Notes): OldRun {
  const { results, config } = expectShape(ResultsFile, value, file);
  const ordered = results.results.toSorted(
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
    const place = result.promptIdx ?? JSON.stringify([provider, prompt.label]);
    const label = provider.label || model;
    const column = columns.get(place) ?? { label, provider: vendor, model, prompt: prompt.label ?? "", trials: [] };
    column.trials.push(trialOf(id, result, notes));
    columns.set(place, column);
  }

  const prompts = [...new Set([...columns.values()].map(({ prompt }) => prompt))];
  if (prompts.length > 1) {
    notes.add("chosen", "Each provider with each prompt is an entry. A case's `input` shows the first prompt.");
    for (const column of columns.values()) column.label += `-prompt-${prompts.indexOf(column.prompt) + 1}`;
  }
  return { tool: "promptfoo", name: config?.description || name, cases, entries: [...columns.values()] };
}
