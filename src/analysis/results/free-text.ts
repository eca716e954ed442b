import type { CaseData } from "../../core/case.ts";

const FEWEST_WORDS = 5;
/** Enough to tell prose by, however long the answer is. */
const MOST_CHARS = 400;

/** Scripts that put no spaces between words have about two characters to each. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{1,2}|\p{L}[\p{L}\p{M}]*/gu;

/** Whether the expected answer could be worded in many ways: not a label, JSON, or the case's own words rearranged. */
export function isFreeText({ expected, input, vars }: CaseData): boolean {
  if (typeof expected !== "string" || /^\s*[[{]/.test(expected)) return false;
  const words = expected.slice(0, MOST_CHARS).toLowerCase().match(WORD) ?? [];
  if (words.length < FEWEST_WORDS) return false;
  const others = Object.values(vars ?? {}).filter((value) => value !== expected);
  const asked = JSON.stringify([input, others]).toLowerCase();
  return words.some((word) => !asked.includes(word));
}
