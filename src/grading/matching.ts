import { z } from "zod";
import type { CaseData } from "../core/case.ts";
import { quoted } from "../text/abridge.ts";
import { render, variablesIn } from "../text/template.ts";
import { COMMON_KEYS } from "./definition.ts";
import { composed, withoutLookalikes } from "./lookalikes.ts";
import { escaped } from "./pattern.ts";

/** The keys of a grader that holds the answer against some values. */
export const MATCHING_KEYS = {
  ...COMMON_KEYS,
  value: z
    .union([z.string(), z.array(z.string()).min(1)])
    .optional()
    .describe("A template, or a list of which any one will do. Default: the case's `expected`."),
};

interface Matching {
  type: string;
  value?: string | string[];
  not?: boolean;
}

export const anyOf = (wanted: string[]): string => wanted.map(quoted).join(" or ");

/**
 * Brings a text and the value that it is held against to one spelling. A value with no letter or digit, such as a curly
 * quote that a reply must not hold, is about its very characters.
 */
export function folding(value: string, { ignoreCase }: { ignoreCase?: boolean }): (text: string) => string {
  const isWords = /[\p{L}\p{N}\p{So}]/u.test(withoutLookalikes(value));
  return (text) => {
    const plain = isWords ? withoutLookalikes(text) : composed(text);
    // Lower case spells a Greek sigma by its place in the word, and leaves a second dot on a Turkish İ.
    return ignoreCase ? plain.toLowerCase().replaceAll("ς", "σ").replaceAll("i\u0307", "i") : plain;
  };
}

const templatesOf = ({ value = [] }: Matching): string[] => [value].flat();

/** Within a pattern, a variable stands for its very text. A variable alone is the case's own pattern. */
const filled = ({ type }: Matching, template: string, testCase: CaseData): string =>
  render(template, testCase, type === "regex" && !/^\{\{[^{}]+\}\}$/.test(template) ? escaped : undefined);

export const wantedBy = (grader: Matching, testCase: CaseData): string[] =>
  grader.value === undefined
    ? [testCase.expected ?? []].flat()
    : templatesOf(grader).map((template) => filled(grader, template, testCase));

export const emptyMistake = (type: string, value: string): string | undefined =>
  value.trim() === ""
    ? `The expected answer is empty, so \`${type}\` cannot tell answers apart. Fill it in.`
    : undefined;

export const usesExpected = ({ value, not }: Matching): boolean => value === undefined && !not;

/** The members that all such graders share. `valueMistake` says why answers cannot be held against a value. */
export function matchingChecks(valueMistake: (value: string) => string | undefined): {
  templates(grader: Matching): string[];
  prepare(grader: Matching): string[];
  caseMistakes(grader: Matching, testCase: CaseData): string[];
} {
  const isFixed = (template: string): boolean => variablesIn(template).length === 0;
  const mistakesIn = (values: string[]): string[] => values.flatMap((value) => valueMistake(value) ?? []);
  return {
    templates: templatesOf,
    prepare: (grader) =>
      mistakesIn(
        templatesOf(grader)
          .filter(isFixed)
          .map((value) => filled(grader, value, { id: "" })),
      ),
    caseMistakes(grader, testCase) {
      if (grader.value !== undefined) {
        return mistakesIn(
          templatesOf(grader).flatMap((value) => (isFixed(value) ? [] : filled(grader, value, testCase))),
        );
      }
      if (testCase.expected !== undefined) return mistakesIn(wantedBy(grader, testCase));
      return [
        `The case has no \`expected\` for the \`${grader.type}\` grader. Add it, or name its column: \`columns: { expected: NAME }\`.`,
      ];
    },
  };
}
