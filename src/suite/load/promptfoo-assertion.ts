import { z } from "zod";
import type { Fields } from "../../core/fields.ts";
import { isFields } from "../../core/fields.ts";
import { structureIn } from "../../files/json.ts";
import { asWritten } from "../../files/written.ts";
import { Grader } from "../../grading/grader.ts";
import { quoted } from "../../text/abridge.ts";
import { variablesIn } from "../../text/template.ts";
import { readCode } from "./promptfoo-code.ts";
import {
  IS_JSON_SOURCE,
  javascriptSource,
  jsonEqualsSource,
  type TextCheck,
  textCheckSource,
} from "./promptfoo-scripts.ts";
import { commaSeparated, filledIn, respelt } from "./promptfoo-text.ts";

/** Each of the `differences` is a way in which the graders may not pass what the assertion passed. */
export type Translation = { graders: Grader[]; differences: string[] } | { unsupported: string };

/** What an assertion is given besides the reply. */
export interface TestData {
  /** With the types that the file gave them. */
  vars: Fields;
  /** The provider was asked for a JSON schema, so promptfoo parses its replies first. */
  parsed?: boolean;
}

/** Graders before their defaults are filled in, or the reason why there can be none. */
type Draft = Fields[] | string;

interface Assertion extends TestData {
  /** A number or boolean is its text here. */
  value: unknown;
  threshold: number | undefined;
  not: true | undefined;
  config: unknown;
  differences: string[];
}

const NEEDS_TEXT = "it needs text as its value";
const KEYS = ["type", "value", "threshold", "weight", "metric", "config", "provider"]
  // People write these for themselves, and promptfoo reads none.
  .concat("description", "reason", "name", "label", "comment");
/** Their values stay templates, so that one rubric serves every case. */
const RUBRICS = ["llm-rubric", "factuality"];
const DRAFT_7 = "http://json-schema.org/draft-07/schema#";

const withText =
  (translate: (text: string, assertion: Assertion) => Draft) =>
  (assertion: Assertion): Draft =>
    typeof assertion.value === "string" && assertion.value !== "" ? translate(assertion.value, assertion) : NEEDS_TEXT;

const withList =
  (translate: (texts: string[], assertion: Assertion) => Draft) =>
  (assertion: Assertion): Draft => {
    const { value } = assertion;
    const items = typeof value === "string" ? commaSeparated(value) : value;
    const texts = z.array(z.string().min(1)).min(1).safeParse(items).data;
    return texts ? translate(texts, assertion) : NEEDS_TEXT;
  };

const script = (source: string, not?: true): Fields[] => [{ type: "script", source, not }];

const textCheck = (check: TextCheck, texts: string[], { not, parsed }: Assertion, all?: true): Draft => [
  { type: "script", source: textCheckSource(check, texts, { all, parsed }), not, errorType: "wrong-answer" },
];

const containsFamily = (check: TextCheck): Record<string, (assertion: Assertion) => Draft> => ({
  [check]: withText((text, assertion) => textCheck(check, [text], assertion)),
  [`${check}-any`]: withList((texts, assertion) => textCheck(check, texts, assertion)),
  [`${check}-all`]: withList((texts, assertion) => textCheck(check, texts, assertion, true)),
});

function isPattern(text: string): boolean {
  try {
    return Boolean(new RegExp(text));
  } catch {
    return false;
  }
}

const FACTUALITY = `Pass if the answer is factually consistent with the statement below: it may say less, say more, \
or differ in ways that do not matter to the facts. Fail if the two disagree.

Statement: `;

const TRANSLATIONS: Record<string, (assertion: Assertion) => Draft> = {
  equals: (assertion) => {
    const { value, not } = assertion;
    if (typeof value === "string") return textCheck("equals", [value], assertion);
    if (value === undefined || value === null) return NEEDS_TEXT;
    if (variablesIn(JSON.stringify(value)).length > 0) return "its JSON value holds variables";
    return script(jsonEqualsSource(value), not);
  },
  ...containsFamily("contains"),
  ...containsFamily("icontains"),
  "starts-with": withText((text, assertion) => textCheck("starts-with", [text], assertion)),
  regex: withText((pattern, assertion) =>
    isPattern(pattern) ? textCheck("regex", [pattern], assertion) : "its pattern is not valid",
  ),
  // The `jsonSchema` grader alone would be weaker, since it also takes JSON in a code fence.
  "is-json": ({ value, not }) => {
    if (!value) return script(IS_JSON_SOURCE, not);
    const schema = typeof value === "string" ? structureIn(value) : value;
    if (!isFields(schema)) return "its schema must be written as an object";
    if (not) return "a negated schema has no equivalent";
    return [...script(IS_JSON_SOURCE), { type: "jsonSchema", schema: { $schema: DRAFT_7, ...schema } }];
  },
  javascript: withText((text, { threshold, not, config, vars, parsed, differences }) => {
    const code = readCode(text);
    if (typeof code === "string") return code;
    if (code.hasPartialResult) differences.push("promptfoo fails a `{ pass }` that lacks `score` or `reason`");
    // A case's own variables are all text, so the script carries those that it reads.
    const read = Object.entries(vars).filter(([name]) => code.variables?.includes(name) ?? true);
    const context = { vars: Object.fromEntries(read), config };
    return script(javascriptSource(code.body, { threshold, not, context, parsed }));
  }),
  "llm-rubric": withText((rubric, { threshold, not, differences }) => {
    if (threshold) differences.push("the judge gives no score, so the threshold is only written into the rubric");
    const bar = threshold ? `\n\nPass only an answer that earns at least ${threshold} on a scale from 0 to 1.` : "";
    return [{ type: "judge", rubric: rubric + bar, not }];
  }),
  factuality: withText((statement, { not }) => [{ type: "judge", rubric: FACTUALITY + statement, not }]),
  latency: ({ threshold, not }) => (threshold ? [{ type: "latency", maxMs: threshold, not }] : "it needs a threshold"),
  cost: ({ threshold, not }) =>
    threshold === undefined ? "it needs a threshold" : [{ type: "cost", maxUsd: threshold, not }],
};

function draftOf(fields: Fields, type: string, test: TestData, differences: string[]): Draft {
  const name = type.replace(/^not-/, "");
  const translate = Object.hasOwn(TRANSLATIONS, name) ? TRANSLATIONS[name] : undefined;
  if (!translate) return "no grader does the same";
  const option = Object.keys(fields).find((key) => fields[key] && !KEYS.includes(key));
  if (option) return `it has a ${option}`;
  const threshold = fields.threshold === undefined ? undefined : Number(fields.threshold);
  if (Number.isNaN(threshold)) return "its threshold is not a number";

  const list = Array.isArray(fields.value) ? fields.value : undefined;
  const places: [object, string | number][] = list?.map((_, index) => [list, index]) ?? [[fields, "value"]];
  const items: unknown[] = [];
  for (const [parent, key] of places) {
    // A list that must be equalled is JSON, whose numbers stay numbers.
    const item = list && name === "equals" ? list[Number(key)] : asWritten(parent, key);
    if (typeof item !== "string") {
      items.push(item);
      continue;
    }
    if (/^(file:\/\/|package:)/.test(item)) return "its value is in another file";
    const filled = filledIn(item, RUBRICS.includes(name) ? undefined : test.vars);
    if ("mistake" in filled) return filled.mistake;
    items.push(filled.text);
    differences.push(...respelt(parent, key), ...filled.differences);
  }
  const not = name !== type || undefined;
  return translate({ ...test, value: list ? items : items[0], threshold, not, config: fields.config, differences });
}

/** Whether its graders can differ from one test to another. */
export const dependsOnVars = ({ type, value }: Fields): boolean =>
  !RUBRICS.includes(String(type).replace(/^not-/, "")) && /\{\{|\bvars\b/.test(JSON.stringify(value ?? ""));

/** Whether it only compares text: with no call, no measurement and none of the user's code. */
export const comparesText = ({ type }: Fields): boolean =>
  /^(not-)?(equals|i?contains(-any|-all)?|starts-with|regex)$/.test(String(type));

/** An assertion of weight 0 is measured, and never fails its test. */
export const isWeightless = ({ weight }: Fields): boolean => Number(weight ?? 1) === 0;

/** The graders that together pass what one promptfoo assertion passes in one test, or why there are none. */
export function toGraders(assertion: unknown, test: TestData): Translation {
  if (!isFields(assertion) || typeof assertion.type !== "string") return { unsupported: "An assertion has no type." };
  const differences: string[] = [];
  if (isWeightless(assertion)) return { graders: [], differences };
  const draft = draftOf(assertion, assertion.type, test, differences);
  const errorType = typeof assertion.metric === "string" ? assertion.metric.slice(0, 60) || undefined : undefined;
  const parsed =
    typeof draft === "string"
      ? undefined
      : z
          .array(Grader)
          .safeParse(
            JSON.parse(
              JSON.stringify(draft.map((grader) => ({ ...grader, errorType: errorType ?? grader.errorType }))),
            ),
          );
  if (parsed?.data) return { graders: parsed.data, differences };
  const reason = parsed ? "its value is out of range" : draft;
  return { unsupported: `The assertion ${quoted(assertion.type)} cannot be carried over: ${reason}.` };
}

/** promptfoo's other types. A cell that starts with one is that assertion, not an answer to compare with. */
const OTHER_TYPES =
  /^(agent-rubric|answer-relevance|bleu|classifier|(contains|is)-(json|sql|xml|html|refusal|valid-[a-z-]+)|context-[a-z]+|conversation-relevance|finish-reason|g-eval|gleu|guardrails|levenshtein|meteor|model-graded-[a-z]+|moderation|perplexity(-score)?|pi|python|rouge-[nls]|ruby|search-rubric|select-best|similar|skill-used|tool-call-f1|trace-[a-z-]+|trajectory:[a-z-]+|webhook|word-count)$/;

const SHORTHANDS: Record<string, string> = { fn: "javascript", eval: "javascript", grade: "llm-rubric" };

/** The assertion in an `__expected` cell: `type: value`, `type(threshold)`, or else the answer itself. */
export function assertionInCell(cell: string): Fields {
  const [, not = "", name = "", threshold, value] =
    /^(not-)?((?:trajectory:)?[a-z][a-z\d-]*)(?:\((\d+(?:\.\d+)?)\))?(?::(.*))?$/s.exec(cell.trim()) ?? [];
  const type = value !== undefined && Object.hasOwn(SHORTHANDS, name) ? String(SHORTHANDS[name]) : name;
  if (!Object.hasOwn(TRANSLATIONS, type) && !OTHER_TYPES.test(type)) return { type: "equals", value: cell.trim() };
  const text = value?.trim();
  // A cell's list is split before its variables are filled in.
  return { type: not + type, value: (/-(any|all)$/.test(type) && text && commaSeparated(text)) || text, threshold };
}
