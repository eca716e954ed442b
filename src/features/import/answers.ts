import type { Case } from "../../suite/case.ts";
import { quoted } from "../../text/abridge.ts";
import type { ImportedSuite } from "./draft.ts";
import { listOf } from "./expect-shape.ts";

export interface Grading {
  grader: NonNullable<ImportedSuite["suite"]["graders"]>[number];
  /** Asks for the answer in the form that the grader reads. */
  request?: string;
  /** The request names all the answers, which tells the model its task. */
  listsLabels?: boolean;
}

export const answersOf = (cases: Case[]): string[] =>
  cases.flatMap(({ expected }) => listOf(expected)).map((answer) => answer.trim());

export const most = <T>(items: T[], holds: (item: T) => boolean): boolean =>
  items.filter(holds).length > items.length / 2;

/** Two answers that a grader would take for one. Those that one case accepts are meant to be. */
export function twinsIn(
  cases: Case[],
  keyOf: (answer: string) => string,
  spelling = (answer: string): string => answer,
): string | undefined {
  const firsts = new Map<string, string>();
  for (const [answer] of cases.map((each) => answersOf([each]))) {
    if (answer === undefined) continue;
    const first = firsts.get(keyOf(answer)) ?? answer;
    if (spelling(first) !== spelling(answer)) return `${quoted(first)} and ${quoted(answer)}`;
    firsts.set(keyOf(answer), first);
  }
  return undefined;
}
