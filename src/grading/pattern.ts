import { messageOf } from "../core/errors.ts";
import { quoted } from "../text/abridge.ts";
import { withoutLookalikes } from "./lookalikes.ts";

/** An escape, or a whole character class. */
const PART = /\\[\s\S]|\[(?:\\[\s\S]|[^\]\\])*\]/g;

const WORD = String.raw`[\p{L}\p{M}\p{N}_]`;
const WORD_EDGE = `(?:(?<=${WORD})(?!${WORD})|(?<!${WORD})(?=${WORD}))`;

/** The pattern that matches just this text. */
export const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** The Unicode flag refuses a backslash before a character that needs none, as in `\-` and `\"`. */
const strictly = (pattern: string): string =>
  pattern.replace(/\\(.)/gsu, (whole, char: string) =>
    /[\w\\^$.*+?()[\]{}|/]/.test(char) && char !== "_" ? whole : `\\u{${char.codePointAt(0)?.toString(16)}}`,
  );

/** JavaScript's `\b` knows only ASCII words, so it could never follow "café" or "да". */
const withWordEdges = (pattern: string): string =>
  /(?![a-z])\p{LC}|\p{sc=Arabic}|\p{sc=Hebrew}|\p{sc=Devanagari}/iu.test(pattern)
    ? pattern.replace(PART, (part) => (part === "\\b" ? WORD_EDGE : part))
    : pattern;

/** With the Unicode flag, unless it is written for UTF-16 units, or has a lone brace that the flag forbids. */
export function compilePattern(pattern: string, flags = ""): RegExp {
  const needsUnicode = /\\[pPu]\{/.test(pattern.replaceAll("\\\\", ""));
  try {
    if (needsUnicode || !/\\u(?:d[89a-f]|ffff)/i.test(pattern))
      return new RegExp(withWordEdges(strictly(pattern)), `${flags}u`);
  } catch (error) {
    if (needsUnicode) throw error;
  }
  return new RegExp(pattern, flags);
}

/** What a pattern is tried on: the text, then the text without lookalikes, unless the pattern tells them apart. */
export function textsFor(pattern: string, text: string): string[] {
  const namesCharacters = /\\[uxpP]| -~|!-~/.test(pattern) || withoutLookalikes(pattern) !== pattern;
  return namesCharacters ? [text] : [...new Set([text, withoutLookalikes(text)])];
}

/** Other dialects' syntax that JavaScript accepts with another meaning, so that it would never match. */
function foreignSyntax(pattern: string): string | undefined {
  const letter = [...pattern.matchAll(/\\(?:[pP]\{|([\s\S]))/g)].find(([, char = ""]) =>
    /[AZzhHRKQEGXNaepP]/.test(char),
  );
  if (letter) {
    const advice = { A: "Write ^.", Z: "Write $.", z: "Write $." }[letter[1] ?? ""] ?? "For a backslash, write two.";
    return `has ${letter[0]}, which JavaScript reads as the letter. ${advice}`;
  }
  if (/\[:(?:alpha|alnum|digit|x?digit|upper|lower|space|blank|punct|word|print):\]/.test(pattern))
    return "has a POSIX class, which JavaScript lacks. Write \\p{L}, \\d, \\s or a range.";
  const bare = pattern.replace(PART, "_");
  if (/\{,\d+\}/.test(bare)) return "has a count with no lower bound. Write {0,n}.";
  if (/\$[\d.]/.test(bare.replace(/\$\.[*?]/g, "")))
    return "goes on after $, which is the end of the text. For a dollar sign, write \\$ or use `contains`.";
  if (/^\/\^.*\/[a-z]*$|^\/.*\$\/[a-z]*$|^\/.+\/(?:i|gi|ig)$/s.test(bare))
    return "stands between slashes. Leave them out, and for the flag i set `ignoreCase`.";
  return pattern.includes("\b")
    ? "holds a backspace. For \\b, write \\\\b in JSON, or use single quotes in YAML."
    : undefined;
}

export function patternMistake(pattern: string): string | undefined {
  try {
    compilePattern(pattern);
  } catch (error) {
    const cause = messageOf(error).split(": ").at(-1);
    return `${quoted(pattern)} is not a valid regular expression in JavaScript: ${cause}.`;
  }
  const foreign = foreignSyntax(pattern);
  return foreign && `The pattern ${quoted(pattern)} ${foreign}`;
}

/** A suite that an earlier release stored was not checked as one is now. */
export function checkedPattern(pattern: string, flags = ""): RegExp {
  const mistake = patternMistake(pattern);
  if (mistake) throw new Error(mistake);
  return compilePattern(pattern, flags);
}
