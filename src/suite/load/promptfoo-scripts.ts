// The modules of the script graders that stand in for promptfoo assertions which no plainer grader matches.
import { quoted } from "../../text/abridge.ts";

export const IS_JSON_SOURCE = `export default ({ output }) => {
  try {
    JSON.parse(output);
    return true;
  } catch {
    return { pass: false, reason: "The answer is not JSON." };
  }
};
`;

export const jsonEqualsSource = (value: unknown): string => `const sorted = (_, value) =>
  value && typeof value === "object" && !Array.isArray(value)
    ? Object.fromEntries(Object.keys(value).sort().map((key) => [key, value[key]]))
    : value;
const canonical = (text) => JSON.stringify(JSON.parse(text), sorted);

export default ({ output }) => {
  try {
    return canonical(output) === canonical(${JSON.stringify(JSON.stringify(value))});
  } catch {
    return false;
  }
};
`;

/** As in promptfoo, a number is a score, and code that throws on an answer fails that answer. */
export function javascriptSource(
  body: string,
  { threshold, not, context, parsed }: { threshold?: number; not?: boolean; context: object; parsed?: boolean },
): string {
  return `function check(output, context) {
${body}
}

export default async ({ output }) => {
  ${parsed ? "try {\n    output = JSON.parse(output);\n  } catch {}\n  " : ""}let result;
  try {
    result = await check(output, ${JSON.stringify(context)});
  } catch (error) {
    if (error instanceof ReferenceError || error?.name === "InternalError") throw error;
    return { pass: false, reason: String(error) };
  }
  const pass = Number.isFinite(result) ? result ${threshold === undefined ? "> 0" : `>= ${threshold}`} : (result?.pass ?? result);
  if (typeof pass !== "boolean") return { pass: false, reason: "The code gave no verdict." };
  return { pass: ${not ? "!pass" : "pass"}, reason: result.reason?.toString() };
};
`;
}

/** How `output` is held against one `text`, and the words for that. */
const TEXT_CHECKS = {
  equals: ["output === text", "Is", "Is not"],
  contains: ["output.includes(text)", "Holds", "Lacks"],
  icontains: ["output.toLowerCase().includes(text.toLowerCase())", "Holds", "Lacks"],
  "starts-with": ["output.startsWith(text)", "Starts with", "Does not start with"],
  regex: ["new RegExp(text).test(output)", "Matches", "Does not match"],
};
export type TextCheck = keyof typeof TEXT_CHECKS;

/** promptfoo checks a reply that it has parsed as compact JSON. */
const AS_PARSED = `try {
    const value = JSON.parse(output);
    output = typeof value === "string" ? value : JSON.stringify(value);
  } catch {}
  `;

/** Compares character for character. `exact`, `contains` and `regex` would forgive a reply's form. */
export function textCheckSource(
  check: TextCheck,
  texts: string[],
  { all, parsed }: { all?: boolean; parsed?: boolean } = {},
): string {
  const [test, met, unmet] = TEXT_CHECKS[check];
  const named = texts.map(quoted).join(all ? " and " : " or ");
  return `export default ({ output }) => {
  ${parsed ? AS_PARSED : ""}const pass = ${JSON.stringify(texts)}.${all ? "every" : "some"}((text) => ${test});
  return { pass, reason: (pass ? "${met} " : "${unmet} ") + ${JSON.stringify(`${named}.`)} };
};
`;
}
