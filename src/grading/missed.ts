/**
 * Signs that a failed reply holds the right answer in a form that its grader does not read. They never change a
 * verdict. They let the analysis tell a change of format from a loss of skill.
 */

import { withoutLookalikes } from "./lookalikes.ts";
import { withoutMarkup } from "./markup.ts";
import { escaped } from "./pattern.ts";

/** A longer answer is never just dropped into a sentence, and would make a pattern too large to compile. */
const isPhrase = (wanted: string): boolean => wanted.trim() !== "" && wanted.length <= 200;

/** As a reader sees it. */
const rendered = (text: string): string => withoutMarkup(withoutLookalikes(text));

const literal = (text: string): string => escaped(withoutLookalikes(text).trim());

/** The letter case of "A" or "no" carries too much of its meaning to ignore. */
const flagsFor = (wanted: string): string => (wanted.trim().length > 2 ? "imu" : "mu");

const withoutFormatting = (text: string): string =>
  rendered(text)
    .toLowerCase()
    .replace(/```\w*|[\s*_`"'«»「」]/g, "")
    .replace(/[.!。]$/, "")
    .replace(/^[([]([^,]*)[)\]]$/, "$1");

/** The same but for letter case, spacing, quotes, brackets, markup and a full stop. */
export const sameButForForm = (answer: string, wanted: string): boolean =>
  withoutFormatting(answer) === withoutFormatting(wanted);

/** Anywhere, as whole words. */
const mentions = (text: string, wanted: string): boolean =>
  isPhrase(wanted) &&
  new RegExp(`(?<![\\p{L}\\p{N}_-])${literal(wanted)}(?![\\p{L}\\p{N}_-]|[.,]\\d)`, flagsFor(wanted)).test(text);

/** Set apart as an answer is, so that "not spam" does not state "spam". */
function states(text: string, wanted: string): boolean {
  const before = "(?:^|[:=>*\"'`({[]|\\b(?:is|are|be|to|as)) {0,3}";
  const after = " {0,3}(?:$|[.;!*\"'`)}\\]<](?!\\d)| [(–—-])";
  return isPhrase(wanted) && new RegExp(`${before}${literal(wanted)}${after}`, flagsFor(wanted)).test(text);
}

/** A reply that also offers another of the suite's answers has hedged, not answered. */
function alone(
  offers: (text: string, answer: string) => boolean,
  text: string,
  wanted: string[],
  answerSet: string[],
): boolean {
  const isRival = (answer: string): boolean => !wanted.some((one) => mentions(one, answer));
  // Emphasis sets an answer apart, so the text is read both with its markup and without.
  const texts = [...new Set([withoutLookalikes(text), rendered(text)])];
  const isOffered = (answer: string): boolean => texts.some((each) => offers(each, answer));
  return wanted.some(isOffered) && !answerSet.some((answer) => isRival(answer) && isOffered(answer));
}

export const statesAlone = (text: string, wanted: string[], answerSet: string[]): boolean =>
  alone(states, text, wanted, answerSet);

export const mentionsAlone = (text: string, wanted: string[], answerSet: string[]): boolean =>
  alone(mentions, text, wanted, answerSet) || statesAlone(text, wanted, answerSet);
