import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { InputError } from "../../core/errors.ts";
import { Message } from "../../core/prompt.ts";
import type { Usage } from "../../core/reply.ts";
import { Grader } from "../../grading/grader.ts";
import type { Case } from "../../suite/case.ts";
import { textCheckSource } from "../../suite/load/promptfoo-scripts.ts";
import { expectShape, listOf } from "./expect-shape.ts";
import type { Notes } from "./notes.ts";
import { type OldCase, type OldRun, type OldTrial, stopOf } from "./old-run.ts";

const Content = z.union([z.string(), z.array(z.object({ type: z.string(), text: z.string().nullish() }))]);
const ChatMessage = z.object({ role: z.string(), content: Content, source: z.string().nullish() });
const tokens = z.number().nullish();

const ModelUsage = z.object({
  input_tokens: z.number().default(0),
  output_tokens: z.number().default(0),
  total_tokens: z.number().default(0),
  input_tokens_cache_read: tokens,
  input_tokens_cache_write: tokens,
  reasoning_tokens: tokens,
});

const Score = z.object({ value: z.unknown(), reason: z.string().nullish() });

const Sample = z.object({
  id: z.union([z.string(), z.number()]).transform(String),
  epoch: z.number().default(1),
  input: z.union([z.string(), z.array(ChatMessage)]),
  choices: z.array(z.string()).nullish(),
  target: z.union([z.string(), z.array(z.string())]).nullish(),
  metadata: z.record(z.string(), z.unknown()).nullish(),
  messages: z.array(ChatMessage).default([]),
  output: z
    .object({
      choices: z.array(z.object({ message: ChatMessage, stop_reason: z.string().nullish() })).default([]),
      completion: z.string().nullish(),
      usage: ModelUsage.nullish(),
      time: z.number().nullish(),
    })
    .nullish(),
  scores: z.record(z.string(), Score).nullish(),
  error: z.unknown().optional(),
  invalidation: z.unknown().optional(),
  limit: z.unknown().optional(),
  attachments: z.record(z.string(), z.string()).default({}),
});
type Sample = z.infer<typeof Sample>;

const Log = z.object({
  status: z.string().optional(),
  eval: z.object({
    task: z.string(),
    model: z.string(),
    config: z.object({ epochs_reducer: z.array(z.string()).nullish() }).nullish(),
    scorers: z.array(z.object({ name: z.string(), options: z.record(z.string(), z.unknown()).nullish() })).nullish(),
  }),
  samples: z.array(Sample).nullish(),
});
type Log = z.infer<typeof Log>;

const PASSES = ["c", "yes", "true", "1"];
const FAILURES = ["i", "n", "p", "no", "false", "0"];

/** Reasoning and media are other parts, and are left out. */
function textOf(content: z.infer<typeof Content>, { attachments }: Sample): string {
  const texts = typeof content === "string" ? [content] : content.flatMap(({ text }) => listOf(text));
  return texts.map((text) => attachments[/^attachment:\/\/([\da-f]+)$/.exec(text)?.[1] ?? ""] ?? text).join("\n");
}

function inputOf(input: Sample["input"], sample: Sample, notes: Notes): Case["input"] {
  if (typeof input === "string") return textOf(input, sample);
  return input.flatMap(({ role, content }) => {
    const message = Message.safeParse({ role, content: textOf(content, sample) });
    if (!message.success || (Array.isArray(content) && content.some(({ type }) => type !== "text"))) {
      notes.add("lost", "Tool messages, images and other media in inputs.", sample.id);
    }
    return listOf(message.data);
  });
}

/** What the model was first sent, which has the solvers' prompts and the choices. Undefined if the log does not say. */
function firstRequest({ messages }: Sample): Sample["input"] | undefined {
  const end = messages.findIndex(({ source }) => source === "generate");
  const [first] = messages;
  if (end === 1 && first?.role === "user" && typeof first.content === "string") return first.content;
  return end > 0 ? messages.slice(0, end) : undefined;
}

const callsOf = ({ messages }: Sample): number => messages.filter(({ source }) => source === "generate").length;

/** Whether `input_tokens` holds the cached ones depends on the provider and Inspect's version. The total tells. */
function usageOf(usage: z.infer<typeof ModelUsage>): Usage | undefined {
  const { input_tokens: input, output_tokens: output, total_tokens: total } = usage;
  if (!input && !output) return undefined;
  const cacheRead = usage.input_tokens_cache_read || undefined;
  const cacheWrite = usage.input_tokens_cache_write || undefined;
  const cached = (cacheRead ?? 0) + (cacheWrite ?? 0);
  const allInput = cached > input || input + cached + output <= total ? input + cached : input;
  const reasoning = usage.reasoning_tokens || undefined;
  return { input: allInput, output: Math.max(output, total - allInput), cacheRead, cacheWrite, reasoning };
}

/** A rating or a fraction has no pass mark in the log, so it gives no verdict. */
function verdictOf({ id, scores }: Sample, notes: Notes): boolean | undefined {
  const marks = Object.entries(scores ?? {}).map(([scorer, { value, reason }]) => {
    if (value === null || reason?.endsWith("_failed")) return undefined;
    const mark = typeof value === "object" ? "" : String(value).toLowerCase().replace(/\.0+$/, "");
    const advice = "Score the logs again as pass or fail, with `inspect score --action overwrite`.";
    if (mark === "p") {
      notes.addChange("Partial credit.", `Inspect gave half a point where the suite gives a failure. ${advice}`, id);
    } else if (!PASSES.includes(mark) && !FAILURES.includes(mark)) {
      const effect = `Scores of \`${scorer}\` have no pass mark, so their trials are invalid.`;
      notes.addChange("Scores that are neither a pass nor a failure.", `${effect} ${advice}`, id);
      return undefined;
    }
    if (/^(?:[01]|true|false)$/.test(mark)) {
      notes.add(
        "chosen",
        "A score of 1 or true is a pass. If it marks a fault, the worse model will look better.",
        scorer,
      );
    }
    return PASSES.includes(mark);
  });
  if (marks.length > 1) notes.add("chosen", "A trial passes only if every scorer passed it.");
  return !marks.length || marks.includes(undefined) ? undefined : marks.every(Boolean);
}

function trialOf(sample: Sample, notes: Notes): OldTrial {
  const { id, output } = sample;
  const [choice] = output?.choices ?? [];
  if (sample.error || sample.invalidation || !output || !choice) return { id };
  // `output` measures the last call only, and the sample's own totals include a grading model's calls.
  const oneCall = callsOf(sample) <= 1;
  if (!oneCall) notes.add("lost", "Usage and latency of samples that took several calls.", id);
  const reply = {
    output: textOf(output.completion || choice.message.content, sample),
    stop: sample.limit ? ("truncated" as const) : stopOf(choice.stop_reason, notes),
    usage: oneCall && output.usage ? usageOf(output.usage) : undefined,
    latencyMs: oneCall && output.time ? Math.round(output.time * 1000) : undefined,
  };
  return { id, reply, pass: verdictOf(sample, notes) };
}

/** `includes` is the one scorer that can be repeated here. */
function gradersOf({ eval: { scorers } }: Log, sample: Sample): Grader[] | undefined {
  const [scorer, ...others] = scorers ?? [];
  const targets = listOf(sample.target);
  if (scorer?.name !== "includes" || others.length || callsOf(sample) > 1) return undefined;
  if (!targets.length) return undefined;
  const source = textCheckSource(scorer.options?.ignore_case === false ? "contains" : "icontains", targets);
  return [Grader.parse({ type: "script", source, errorType: "wrong-answer" })];
}

function caseOf(log: Log, sample: Sample, notes: Notes): OldCase {
  const vars = { ...sample.metadata, choices: sample.choices ?? undefined };
  const expected = sample.target?.length ? sample.target : undefined;
  const input = inputOf(firstRequest(sample) ?? sample.input, sample, notes);
  return { input, expected, vars, graders: gradersOf(log, sample) };
}

/** A suite's pass rate is the mean over seeds. */
function noteReducers({ eval: { config } }: Log, file: string, notes: Notes): void {
  const reducers = config?.epochs_reducer ?? [];
  if (!reducers.length || reducers.includes("mean")) return;
  const effect = `Pass rates are the mean over epochs, where Inspect's accuracy used \`${reducers.join("`, `")}\`.`;
  notes.addChange("The epochs' reducer.", `${effect} Check that the mean suits your decision.`, file);
}

/** One entry for each log. All must be of the same samples and scorers, or their verdicts could not be compared. */
export function readInspectLogs(sources: { file: string; value: unknown }[], notes: Notes): OldRun {
  const run: OldRun = { tool: "inspect", name: "", cases: new Map(), entries: [] };
  let first: { file: string; scorers: unknown } | undefined;
  const inputs = new Map<string, Case["input"]>();
  for (const { file, value } of sources) {
    const log = expectShape(Log, value, file);
    if (!log.samples?.length) throw new InputError(`${file} holds no samples. Give a log that was written with them.`);
    first ??= { file, scorers: log.eval.scorers };
    if (!isDeepStrictEqual(log.eval.scorers, first.scorers)) {
      throw new InputError(
        `${file} and ${first.file} have different scorers. Score both alike with \`inspect score\`.`,
      );
    }
    if (log.status !== "success") notes.add("lost", "Samples that an unfinished run never reached.", file);

    noteReducers(log, file, notes);

    const samples = log.samples.toSorted((a, b) => a.epoch - b.epoch);
    for (const sample of samples) {
      const found = caseOf(log, sample, notes);
      const known = run.cases.get(sample.id) ?? found;
      const input = inputOf(sample.input, sample, notes);
      if (!inputs.has(sample.id)) inputs.set(sample.id, input);
      if (!isDeepStrictEqual(inputs.get(sample.id), input)) {
        throw new InputError(`${file}: sample ${sample.id} has another input elsewhere. Give logs of one dataset.`);
      }
      // Shuffled choices give one sample several targets.
      if (!found.graders || !isDeepStrictEqual(known.expected, found.expected)) known.graders = undefined;
      run.cases.set(sample.id, known);
    }
    const [, provider = "", model = log.eval.model] = /^([^/]+)\/(.+)$/.exec(log.eval.model) ?? [];
    run.name ||= log.eval.task;
    run.entries.push({ label: model, provider, model, trials: samples.map((sample) => trialOf(sample, notes)) });
  }
  notes.add("lost", "Solvers and tools: a case holds the first request of the first log.");
  if (sources.length === 1) {
    notes.add("todo", "A log holds one model. Import it with another's: `bakeoff init DIR --from A.eval B.eval`.");
  }
  return run;
}
