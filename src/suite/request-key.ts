import { hash } from "node:crypto";
import type { CaseData } from "../core/case.ts";
import { kindOf } from "../entries/entry.ts";
import { promptVariables, variable } from "../text/template.ts";
import type { Settings } from "./settings.ts";

/** A shorter variable is more likely a tag, such as a time or a user, than a part of the task. */
const SHORTEST_CONTEXT = 41;
/** So is an address, a path or an id, however long. */
const ONE_WORD = /^"[!-~]*"$/;

const isContext = (value: unknown): boolean => {
  const text = JSON.stringify(value);
  return text.length >= SHORTEST_CONTEXT && !ONE_WORD.test(text);
};

/**
 * Makes the function that gives cases the same key if they ask the same, spacing aside. It gives none to a case that
 * does not say what it asks.
 */
export function requestKeyFor({
  prompt,
  variants = [],
  entries,
}: Settings): (testCase: CaseData) => string | undefined {
  const names = [...new Set([prompt, ...variants, ...entries.map((entry) => entry.prompt)].flatMap(promptVariables))];
  const isKnown = names.length > 0 || entries.some((entry) => kindOf(entry).prompted);
  return (testCase) => {
    const { input, toolResults, expected, vars = {} } = testCase;
    if (input === undefined && names.length === 0) return undefined;
    // Of outputs that were recorded, only the case shows what may have been sent.
    const context = isKnown
      ? names.map((name) => variable(name, testCase))
      : [expected, Object.values(vars).filter(isContext)];
    const spaced = (_: string, value: unknown): unknown =>
      typeof value === "string" ? value.replace(/\s{2,}|[^\S ]/g, " ").trim() : value;
    return hash("sha1", JSON.stringify([input, context, toolResults], spaced), "base64");
  };
}
