import { z } from "zod";
import { DecisionPlan } from "../core/decision-plan.ts";
import { Name } from "../core/ids.ts";
import { LIMITS } from "../core/limits.ts";
import { Model } from "../core/model.ts";
import { Prompt, Tool } from "../core/prompt.ts";
import { Entry } from "../entries/entry.ts";
import { Grader } from "../grading/grader.ts";
import { ApiName } from "../providers/lookup.ts";

export const Judge = Model.extend({ api: ApiName, maxOutputTokens: z.int().positive().default(2048) });
export type Judge = z.infer<typeof Judge>;

export const Watch = z.strictObject({
  monthlyBudgetUsd: z.number().positive().describe("The most that this suite's reruns may spend in a month."),
  lines: z.array(Name).default([]).describe("Ids of entries whose line is watched for new models."),
  everyDays: z.number().positive().optional().describe("Rerun at this interval, to catch drift."),
  batch: z.boolean().default(false).describe("Rerun through the vendors' Batch APIs."),
});
export type Watch = z.infer<typeof Watch>;

/** What a suite file says, apart from where its cases are. */
export const Settings = z.strictObject({
  name: Name,
  decision: DecisionPlan,
  seeds: z.int().min(1).max(LIMITS.seeds).default(3).describe("Independent repeats of each case."),
  maxOutputTokens: z.int().positive().optional().describe("One cap for every entry."),
  budgetUsd: z.number().positive().optional().describe("A hard cap on the run, judge included."),
  concurrency: z.int().min(1).max(LIMITS.concurrency).default(32).describe("Most calls in flight per entry."),
  prompt: Prompt.optional(),
  variants: z
    .array(Prompt.extend({ id: Name }))
    .min(2)
    .max(8)
    .optional()
    .describe("Prompts to choose from, in place of `prompt`. Each entry competes with its best."),
  tuningShare: z.number().gt(0).max(0.5).default(0.2).describe("The share of cases held out to choose variants."),
  tools: z.array(Tool).default([]),
  maxSteps: z.int().min(1).max(50).default(8).describe("Most model calls in one trial's tool loop."),
  entries: z.array(Entry).min(1).max(LIMITS.entries),
  judge: Judge.optional(),
  graders: z.array(Grader).default([]),
  escalation: Grader.optional().describe("A reply that passes this check counts as an escalation."),
  notify: z.array(z.email()).max(50).default([]),
  watch: Watch.optional(),
});
export type Settings = z.infer<typeof Settings>;

const column = z.string().min(1).optional();

export const Columns = z.strictObject({
  id: column,
  input: column,
  expected: column,
  kind: column,
  boundTo: column,
  slices: column,
  cluster: column,
  graders: column,
  toolResults: column,
});
export type Columns = z.infer<typeof Columns>;

export const SuiteFile = Settings.extend({
  cases: z.union([z.string(), z.array(z.string()).min(1)]).describe("A file or a list of files."),
  columns: Columns.optional().describe("Case fields and the columns that hold them."),
  $schema: z.string().optional().describe("For editors."),
});
export type SuiteFile = z.infer<typeof SuiteFile>;
