// The modules of the script graders that stand in for promptfoo assertions which no plainer grader matches.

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

/** Passes when the method holds for every one of the templates. */
export function textCheckSource(method: "includes" | "startsWith", templates: string[], ignoreCase?: boolean): string {
  const cased = ignoreCase ? ".toLowerCase()" : "";
  return `export default ({ output, vars }) => {
  const lookUp = (_, name) => {
    const value = name.trim().split(".").reduce((parent, key) => parent[key], vars);
    if (value === undefined) throw new Error("The case has no value for " + name);
    return value;
  };
  return ${JSON.stringify(templates)}.every((template) =>
    output${cased}.${method}(template.replace(/\\{\\{([^{}]+)\\}\\}/g, lookUp)${cased}),
  );
};
`;
}

/** One line is an expression, perhaps after declarations; several lines do their own returning. */
function functionBody(code: string): string {
  if (code.includes("\n")) return code;
  const line = code.replace(/;$/, "");
  if (!/^(const|let|var)\s/.test(line)) return `return ${line};`;
  // Finding the last statement takes a parser, and `eval` gives its value without one.
  return `return eval(${JSON.stringify(line)});`;
}

/** As in promptfoo, a number is a score, and code that throws on an answer fails that answer. */
export function javascriptSource(
  code: string,
  { threshold, negated, config }: { threshold?: number; negated: boolean; config: unknown },
): string {
  return `function check(output, context) {
${functionBody(code.trim())}
}

export default ({ output, vars }) => {
  let result;
  try {
    result = check(output, { vars, config: ${JSON.stringify(config ?? {})} });
  } catch (error) {
    if (error instanceof ReferenceError || error?.name === "InternalError") throw error;
    return { pass: false, reason: String(error) };
  }
  const pass = typeof result === "number" ? result ${threshold === undefined ? "> 0" : `>= ${threshold}`} : (result?.pass ?? result);
  if (typeof pass !== "boolean") return { pass: false, reason: "The code gave no verdict." };
  return { pass: ${negated ? "!pass" : "pass"}, reason: result.reason };
};
`;
}
