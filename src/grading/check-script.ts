import { type Program, parse } from "acorn";
import { messageOf } from "../core/errors.ts";

const exportsDefault = (node: Program["body"][number]): boolean =>
  node.type === "ExportDefaultDeclaration" ||
  (node.type === "ExportNamedDeclaration" &&
    node.specifiers.some(({ exported }) => ("name" in exported ? exported.name : exported.value) === "default"));

function mistakeIn(source: string): string | undefined {
  try {
    if (parse(source, { ecmaVersion: "latest", sourceType: "module" }).body.some(exportsDefault)) return undefined;
    return "has no default export. Write `export default ({ output }) => …`; `module.exports` is not read.";
  } catch (error) {
    return `is not valid JavaScript: ${messageOf(error).replace(/\((\d+):\d+\)$/, "on its line $1")}.`;
  }
}

/** Many cases may bring the same script. */
const mistakes = new Map<string, string | undefined>();

/** Why a script could grade no trial at all. It is parsed, never run. */
export function scriptMistake(source: string): string | undefined {
  if (!mistakes.has(source)) mistakes.set(source, mistakeIn(source));
  return mistakes.get(source);
}
