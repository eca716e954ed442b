import { tryJson } from "../core/json.ts";

/** Each false start costs a scan of the text, so their number is bounded. */
const MAX_FALSE_STARTS = 100;

/** Just past the bracket that closes the one at `start`, or 0. */
function closingOf(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let at = start; at < text.length; at++) {
    const char = text[at];
    if (inString) {
      if (char === "\\") at++;
      else if (char === '"') inString = false;
    } else if (char === '"') inString = true;
    else if (char === "{" || char === "[") depth++;
    else if ((char === "}" || char === "]") && --depth === 0) return at + 1;
  }
  return 0;
}

/** The reply less the code fence around it, if it has one. */
export const unfenced = (reply: string): string =>
  reply
    .trim()
    .replace(/^```\w*|```$/g, "")
    .trim();

export interface FoundJson {
  source: string;
  value: unknown;
  start: number;
}

/** The outermost JSON objects and arrays in a reply, fenced or amid prose, in order. */
export function jsonIn(text: string): FoundJson[] {
  const found: FoundJson[] = [];
  const opening = /\{\s*["}]|\[\s*(?:[-\d"{[\]]|true|false|null)/g;
  let falseStarts = 0;
  for (let match = opening.exec(text); match && falseStarts < MAX_FALSE_STARTS; match = opening.exec(text)) {
    const source = text.slice(match.index, closingOf(text, match.index));
    // All that follows lies inside an object that never closes.
    if (!source && text[match.index] === "{") break;
    const parsed = tryJson(source);
    if (parsed) found.push({ source, value: parsed.value, start: match.index });
    else falseStarts++;
    // A part of a broken object is not the answer, but a bracket in prose may stand before it.
    opening.lastIndex = match.index + (parsed || source.startsWith("{") ? source.length : 1);
  }
  return found;
}
