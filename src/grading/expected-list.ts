/** A list in `expected` holds accepted answers. Its author may have meant the one list that a JSON field should hold. */

import { isDeepStrictEqual } from "node:util";
import type { CaseData } from "../core/case.ts";
import { tryJson } from "../core/json.ts";
import type { Answer, Extraction } from "./extract.ts";
import { GraderError } from "./grader-error.ts";

interface Comparing {
  value?: string | string[];
  extract?: Extraction;
}

const ADVICE = 'To ask for the whole list, give the grader `value: "{{expected}}"`.';
const PLURAL = /(?<![siu]|alia|serie|specie|new)s$|list$/i;

/** The field and the list, unless the suite has said which it means. */
function inDoubt(
  { value, extract }: Comparing,
  { expected }: CaseData,
): { field: string; items: string[] } | undefined {
  if (value !== undefined || !extract || !("json" in extract) || !Array.isArray(expected)) return undefined;
  return expected.some((item) => /^\s*\[/.test(item)) ? undefined : { field: extract.json, items: expected };
}

/** Before a run, only the field's name can tell. */
export function listMistake(grader: Comparing, testCase: CaseData): string | undefined {
  const { field = "" } = inDoubt(grader, testCase) ?? {};
  const cause = `\`${field}\` sounds like a list, but of a list in \`expected\` any one item passes.`;
  return PLURAL.test(field)
    ? `${cause} ${ADVICE} For any one, list them as the \`value\` of a case's grader.`
    : undefined;
}

/** To fail a reply that gives the very list would favour an entry that gives only a part of it. */
export function refuseWholeList(grader: Comparing, testCase: CaseData, answer: Answer): void {
  const { items = [] } = inDoubt(grader, testCase) ?? {};
  const given = items.length > 1 && answer.isJson && tryJson(answer.text)?.value;
  if (!Array.isArray(given)) return;
  const texts = given.map((item) => (typeof item === "string" ? item : JSON.stringify(item)));
  if (isDeepStrictEqual(texts.sort(), items.toSorted())) {
    throw new GraderError(`The reply lists all of \`expected\`, of which any one item passes. ${ADVICE}`);
  }
}
