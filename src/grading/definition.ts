import { z } from "zod";
import type { CaseData } from "../core/case.ts";
import { Severity } from "../core/grade.ts";
import type { ToolCall } from "../core/reply.ts";
import type { Answer } from "./extract.ts";
import { Extraction } from "./extract.ts";

/** The keys of every grader. */
export const COMMON_KEYS = {
  errorType: z.string().min(1).max(60).optional().describe("The name of this kind of failure in the report."),
  severity: Severity.default("major"),
  extract: Extraction.optional(),
  not: z.boolean().optional().describe("Pass when the check fails."),
};

/** What a grader found, before its `not`, error type and severity are applied. */
export interface CheckResult {
  pass: boolean;
  reason: string;
  /** There was nothing to check: a failure of type `format`, even under `not`. */
  unreadable?: boolean;
  missed?: boolean;
}

/** A finished trial, as graders see it. */
export interface Subject {
  case: CaseData;
  output: string;
  /** The answers that the suite's cases expect, if they are few. */
  answerSet: string[];
  /** Null where they were not recorded. */
  toolCalls: ToolCall[] | null;
  latencyMs: number | null;
  /** Uncached, so that a repeat is not graded on the cache that an earlier one filled. */
  costUsd: number | null;
  judge(rubric: string, answer: string): Promise<CheckResult>;
}

/** What a grader may ask of the suite that is being loaded. */
export interface SuiteContext {
  /** The names of the declared tools, or undefined if a mistake hides them. */
  tools: string[] | undefined;
  /** A file beside the one that names the grader. Undefined if it cannot be read, which has then been reported. */
  readFile(name: string): Promise<string | undefined>;
}

/** One type of grader. To add one, write it in `graders/` and export it from `registry.ts`. */
export interface GraderType<Schema extends z.ZodObject, Own = z.infer<Schema>> {
  /** Of `type`, `COMMON_KEYS` and its own keys. */
  schema: Schema;
  /** Of its failures, unless the suite names another. */
  errorType: string;
  /** Throws a `GraderError` where there is no verdict. */
  grade(grader: Own, answer: Answer, subject: Subject): CheckResult | Promise<CheckResult>;
  /** Reads in what it names, and says what is wrong with it whatever the case. */
  prepare?(grader: Own, suite: SuiteContext): string[] | Promise<string[]>;
  /** Why it cannot grade this case, given that the variables it uses are defined. */
  caseMistakes?(grader: Own, testCase: CaseData): string[];
  /** Its texts that hold variables. */
  templates?(grader: Own): string[];
  /** For one that is handed all of a case's variables: whether it seems to read this one. */
  readsVariable?(grader: Own, name: string): boolean;
  /** Whether it grades the tool calls, or is handed them and seems to read them. */
  toolCalls?(grader: Own): "graded" | "read" | undefined;
  /** Whether it passes the case's `expected`, and fails other answers. */
  comparesWithExpected?(grader: Own): boolean;
  /** For one that asks the judge: the rubric's template. */
  rubric?(grader: Own): string;
  /** Without what differs from one checkout to another. */
  portable?(grader: Own): Own;
  /** It grades latency, so its trials cannot go in a batch. */
  timed?: boolean;
}

export const defineGrader = <Schema extends z.ZodObject>(type: GraderType<Schema>): GraderType<Schema> => type;
