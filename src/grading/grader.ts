import { z } from "zod";
import type { CaseData } from "../core/case.ts";
import { variablesIn } from "../text/template.ts";
import type { GraderType } from "./definition.ts";
import * as registry from "./registry.ts";

type Schema = (typeof registry)[keyof typeof registry]["schema"];

export const Grader = z.discriminatedUnion(
  "type",
  Object.values(registry).map(({ schema }) => schema) as [Schema, ...Schema[]],
);
export type Grader = z.infer<typeof Grader>;

/** Part of the grading hash. Raise it whenever a change to the grading code can change a verdict. */
export const GRADING_VERSION = 2;

const TYPES = new Map<string, GraderType<Schema, Grader>>(
  Object.values(registry).map((type) => [type.schema.shape.type.value, type]),
);

export const typeOf = ({ type }: Grader): GraderType<Schema, Grader> => TYPES.get(type) as GraderType<Schema, Grader>;

export const graderVariables = (grader: Grader): string[] =>
  typeOf(grader).templates?.(grader).flatMap(variablesIn) ?? [];

export const caseMistakes = (grader: Grader, testCase: CaseData): string[] =>
  typeOf(grader).caseMistakes?.(grader, testCase) ?? [];

export const comparesWithExpected = (grader: Grader): boolean => typeOf(grader).comparesWithExpected?.(grader) ?? false;

export const portable = (grader: Grader): Grader => typeOf(grader).portable?.(grader) ?? grader;

/** The most that any of them needs of a trial's tool calls. The judge is shown them if the suite has tools. */
export function useOfToolCalls(graders: Grader[], hasTools: boolean): "graded" | "read" | undefined {
  const uses = graders.map((grader) => (hasTools && asksJudge(grader) ? "read" : typeOf(grader).toolCalls?.(grader)));
  return uses.includes("graded") ? "graded" : uses.find(Boolean);
}

/** Of a grader, or of the one that gave a grade. */
export const asksJudge = ({ type }: { type: string }): boolean => TYPES.get(type)?.rubric !== undefined;

export const rubricsOf = (graders: Grader[]): string[] =>
  graders.flatMap((grader) => typeOf(grader).rubric?.(grader) ?? []);
