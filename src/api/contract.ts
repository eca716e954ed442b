import { z } from "zod";
import { RunId } from "../core/ids.ts";
import { Report } from "../core/report.ts";
import { Run } from "../core/run.ts";
import { Wait } from "../core/wait.ts";
import { Settings } from "../suite/settings.ts";

export const RunSummary = Run.omit({ version: true, holder: true });
export type RunSummary = z.infer<typeof RunSummary>;

export const ERROR_STATUS = {
  "bad-request": 400,
  "not-found": 404,
  conflict: 409,
  "too-large": 422,
  internal: 500,
} as const;

export const ErrorBody = z.object({
  error: z.object({ code: z.enum(Object.keys(ERROR_STATUS)), message: z.string().describe("The cause.") }),
});

export interface Route {
  method: "GET" | "POST";
  path: string;
  summary: string;
  request: z.ZodObject<Partial<Record<"path" | "query" | "header" | "body", z.ZodObject>>>;
  status: 200 | 202;
  response: z.ZodType;
}

const path = z.object({ run: RunId });

/** The one description of the API: the gateway's routes, the checks on each request and the OpenAPI file. */
export const ROUTES = {
  startRun: {
    method: "POST",
    path: "/runs",
    summary: "Start a run of a pushed suite",
    request: z.object({
      header: z.object({
        "idempotency-key": z
          .string("Send a text that is unique to this run, such as your CI job's id")
          .min(1)
          .max(256)
          .describe("A repeat of the request returns the same run. The same key with another body is a 409."),
      }),
      body: z.strictObject({
        suite: Settings.shape.name.describe("The name of a suite published with `bakeoff push`."),
        batch: z.boolean().default(false).describe("Use the vendors' Batch APIs."),
      }),
    }),
    status: 202,
    response: RunSummary,
  },
  listRuns: {
    method: "GET",
    path: "/runs",
    summary: "List runs, newest first",
    request: z.object({
      query: z.strictObject({
        suite: Settings.shape.name.optional().describe("Only this suite's runs."),
        limit: z.coerce.number().int().min(1).max(100).default(20),
        after: RunId.optional().describe("The `next` of the page before."),
      }),
    }),
    status: 200,
    response: z.object({
      runs: z.array(RunSummary),
      next: RunId.nullable().describe("Null on the last page."),
      damaged: z.array(z.string()).optional().describe("Names each run's record that was passed over as damaged."),
    }),
  },
  getRun: {
    method: "GET",
    path: "/runs/{run}",
    summary: "Get a run's status and progress",
    request: z.object({ path }),
    status: 200,
    response: RunSummary.extend({
      progress: z.object({
        done: z.int().describe("Trials with a verdict."),
        planned: z.int(),
        spentUsd: z.number().describe("All that counts against the budget: what was billed, and what is presumed."),
        billedUsd: z.number(),
        presumedUsd: z.number().describe("For replies that were lost, or that stated no usage."),
        waits: z.array(
          Wait.extend({
            entry: z.string().nullable().describe("Null for the judge."),
            until: z.string().describe("When it tries again, as an ISO time."),
          }),
        ),
      }),
    }),
  },
  getReport: {
    method: "GET",
    path: "/runs/{run}/report",
    summary: "Get the last report of a run",
    request: z.object({ path }),
    status: 200,
    response: Report,
  },
  cancelRun: {
    method: "POST",
    path: "/runs/{run}/cancel",
    summary: "Stop a run, keeping what it has",
    request: z.object({ path }),
    status: 202,
    response: RunSummary,
  },
  resumeRun: {
    method: "POST",
    path: "/runs/{run}/resume",
    summary: "Finish a run from its frozen suite",
    request: z.object({
      path,
      body: z.strictObject({ budgetUsd: z.number().positive().optional().describe("A new cap on the whole run.") }),
    }),
    status: 202,
    response: RunSummary,
  },
} satisfies Record<string, Route>;

export type Operation = keyof typeof ROUTES;
export type RequestOf<Name extends Operation> = z.infer<(typeof ROUTES)[Name]["request"]>;
export type ResponseOf<Name extends Operation> = z.infer<(typeof ROUTES)[Name]["response"]>;
