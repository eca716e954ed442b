import { quoted } from "../text/abridge.ts";
import { didYouMean } from "../text/spelling.ts";
import type { Extraction } from "./extract.ts";
import { patternMistake } from "./pattern.ts";

/** JSONPath, jq and JavaScript each spell a path in a way that would find nothing here. */
function pathMistake(path: string): string | undefined {
  const plain = path.replace(/\[(?:(\d+)|["']([^"']*)["'])\]/g, ".$1$2").replace(/^\$$|^\$?\./, "");
  if (/\[(\*|-\d+|\?.*)\]/.test(path))
    return "`extract.json` names one field, such as items.0.name, with no wildcard or filter.";
  return plain === path ? undefined : `\`extract.json\` is keys with dots between them. Write ${quoted(plain)}.`;
}

export function undeclaredTool(name: string, tools: string[] | undefined): string | undefined {
  if (!tools || tools.includes(name)) return undefined;
  return `No tool named ${quoted(name)} is declared under \`tools\`.${didYouMean(name, tools)}`;
}

export const extractionMistake = (extract: Extraction): string | undefined =>
  "regex" in extract ? patternMistake(extract.regex) : pathMistake(extract.json);
