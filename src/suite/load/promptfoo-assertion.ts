import { z } from "zod";
import type { Fields } from "../../core/fields.ts";
import { isFields } from "../../core/fields.ts";
import { structureIn } from "../../files/json.ts";
import { asWritten } from "../../files/written.ts";
import { Grader } from "../../grading/grader.ts";
import { quoted } from "../../text/abridge.ts";
import { literal, variablesIn } from "../../text/template.ts";
import { IS_JSON_SOURCE, javascriptSource, jsonEqualsSource, textCheckSource } from "./promptfoo-scripts.ts";

export type Translation = { graders: Grader[] } | { unsupported: string };

/** Graders before their defaults are filled in, or the reason why there can be none. */
type Draft = Fields[] | string;

interface Assertion {
  /** A number or boolean is its text here. */
  value: unknown;
  threshold: number | undefined;
  not: true | undefined;
  config: unknown;
}

const NEEDS_TEXT = "it needs text as its value";

const withText =
  (translate: (text: string, assertion: Assertion) => Draft) =>
  (assertion: Assertion): Draft =>
    typeof assertion.value === "string" && assertion.value !== "" ? translate(assertion.value, assertion) : NEEDS_TEXT;

function listOf(value: unknown): string[] | undefined {
  const items = Array.isArray(value)
    ? value.map((_, index) => asWritten(value, index))
    : typeof value === "string"
      ? [...value.matchAll(/"([^"]*)"|[^,\s][^,]*/g)].map(([item, inQuotes]) => inQuotes ?? item.trim())
      : [];
  return z.array(z.string().min(1)).min(1).safeParse(items).data;
}

const script = (source: string, not?: true): Draft => [{ type: "script", source, not }];

function containsFamily(prefix: string, ignoreCase?: true): Record<string, (assertion: Assertion) => Draft> {
  return {
    [prefix]: withText((value, { not }) => [{ type: "contains", value, ignoreCase, not }]),
    [`${prefix}-any`]: ({ value, not }) => {
      const values = listOf(value);
      return values ? [{ type: "contains", value: values, ignoreCase, not }] : NEEDS_TEXT;
    },
    [`${prefix}-all`]: ({ value, not }) => {
      const values = listOf(value);
      if (!values) return NEEDS_TEXT;
      // "Not all of them" is no list of graders that must each pass.
      if (not) return script(textCheckSource("includes", values, ignoreCase), not);
      return values.map((item) => ({ type: "contains", value: item, ignoreCase }));
    },
  };
}

const FACTUALITY = `Pass if the answer is factually consistent with the statement below: it may say less, say more, \
or differ in ways that do not matter to the facts. Fail if the two disagree.

Statement: `;

const TRANSLATIONS: Record<string, (assertion: Assertion) => Draft> = {
  equals: ({ value, not }) => {
    if (typeof value === "string") return [{ type: "exact", value, not }];
    if (value === undefined || value === null) return NEEDS_TEXT;
    if (variablesIn(JSON.stringify(value)).length > 0) return "its JSON value holds variables";
    return script(jsonEqualsSource(value), not);
  },
  ...containsFamily("contains"),
  ...containsFamily("icontains", true),
  "starts-with": withText((value, { not }) =>
    variablesIn(value).length > 0
      ? script(textCheckSource("startsWith", [value]), not)
      : [{ type: "regex", value: literal(`^${value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}`), not }],
  ),
  regex: withText((value, { not }) => [{ type: "regex", value, not }]),
  // The `jsonSchema` grader alone would be weaker, since it also takes JSON in a code fence.
  "is-json": ({ value, not }) => {
    if (!value) return script(IS_JSON_SOURCE, not);
    if (!isFields(value)) return "its schema must be written as an object";
    if (not) return "a negated schema has no equivalent";
    return [
      { type: "script", source: IS_JSON_SOURCE },
      { type: "jsonSchema", schema: value },
    ];
  },
  javascript: withText((code, { threshold, not, config }) => {
    if (variablesIn(code).length > 0) return "its code holds {{variables}}; read them from context.vars";
    const outside = /\b(?:require\s*\(|import\s*\(|fetch\s*\(|process\.\w|context\??\.(?!vars\b|config\b)\w+)/.exec(
      code,
    );
    if (outside) return `its code uses ${quoted(outside[0])}, which the sandbox does not have`;
    return script(javascriptSource(code, { threshold, negated: Boolean(not), config }));
  }),
  "llm-rubric": withText((rubric, { threshold, not }) => {
    const bar = threshold ? `\n\nPass only an answer that earns at least ${threshold} on a scale from 0 to 1.` : "";
    return [{ type: "judge", rubric: rubric + bar, not }];
  }),
  factuality: withText((statement, { not }) => [{ type: "judge", rubric: FACTUALITY + statement, not }]),
  latency: ({ threshold, not }) => (threshold ? [{ type: "latency", maxMs: threshold, not }] : "it needs a threshold"),
  cost: ({ threshold, not }) =>
    threshold === undefined ? "it needs a threshold" : [{ type: "cost", maxUsd: threshold, not }],
};

function draftOf(fields: Fields, type: string): Draft {
  const name = type.replace(/^not-/, "");
  const translate = Object.hasOwn(TRANSLATIONS, name) ? TRANSLATIONS[name] : undefined;
  if (!translate) return "no grader does the same";
  const option = ["transform", "contextTransform", "rubricPrompt"].find((key) => fields[key]);
  if (option) return `it has a ${option}`;

  const value = asWritten(fields, "value");
  for (const text of [value].flat().filter((item) => typeof item === "string")) {
    if (/^(file:\/\/|package:)/.test(text)) return "its value is in another file";
    if (name !== "javascript" && /\{%|\{\{[^{}]*[|(["'+]/.test(text)) return "its value uses template logic";
  }
  const threshold = fields.threshold === undefined ? undefined : Number(fields.threshold);
  if (Number.isNaN(threshold)) return "its threshold is not a number";
  return translate({ value, threshold, not: name !== type || undefined, config: fields.config });
}

/** The graders that together pass what one promptfoo assertion passes, or why there are none. */
export function toGraders(assertion: unknown): Translation {
  if (!isFields(assertion) || typeof assertion.type !== "string") return { unsupported: "An assertion has no type." };
  const draft = draftOf(assertion, assertion.type);
  const errorType = typeof assertion.metric === "string" ? assertion.metric.slice(0, 60) || undefined : undefined;
  const parsed =
    typeof draft === "string"
      ? undefined
      : z.array(Grader).safeParse(JSON.parse(JSON.stringify(draft.map((grader) => ({ ...grader, errorType })))));
  if (parsed?.data) return { graders: parsed.data };
  const reason = parsed ? "its value is out of range" : draft;
  return { unsupported: `The assertion ${quoted(assertion.type)} cannot be carried over: ${reason}.` };
}

/** promptfoo's other types. A cell that starts with one is that assertion, not an answer to compare with. */
const OTHER_TYPES =
  /^(answer-relevance|bleu|classifier|(contains|is)-(json|sql|xml|html|refusal|valid-[a-z-]+)|context-[a-z]+|conversation-relevance|finish-reason|g-eval|gleu|guardrails|levenshtein|meteor|model-graded-[a-z]+|moderation|perplexity(-score)?|python|rouge-[nls]|ruby|search-rubric|select-best|similar|tool-call-f1|trace-[a-z-]+|webhook|word-count)$/;

const SHORTHANDS: Record<string, string> = { fn: "javascript", eval: "javascript", grade: "llm-rubric" };

/** The assertion in an `__expected` cell: `type: value`, `type(threshold)`, or else the answer itself. */
export function assertionInCell(cell: string): Fields {
  const [, not = "", name = "", threshold, value] =
    /^(not-)?([a-z][a-z\d-]*)(?:\((\d+(?:\.\d+)?)\))?(?::(.*))?$/s.exec(cell.trim()) ?? [];
  const type = value !== undefined && Object.hasOwn(SHORTHANDS, name) ? String(SHORTHANDS[name]) : name;
  if (!Object.hasOwn(TRANSLATIONS, type) && !OTHER_TYPES.test(type)) return { type: "equals", value: cell.trim() };
  const text = value?.trim();
  return { type: not + type, value: (type === "is-json" && text && structureIn(text)) || text, threshold };
}
