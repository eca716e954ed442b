import { type AnyNode, type Program, parse } from "acorn";
import { fullAncestor } from "acorn-walk";
import { analyze } from "eslint-scope";
import { quoted } from "../../text/abridge.ts";

/** The inline code of a `javascript` assertion. */
export interface Code {
  /** Of a function of `output` and `context`. */
  body: string;
  /** The members of `context.vars` that it reads. Undefined if it may read any. */
  variables: string[] | undefined;
  /** It makes a `{ pass }` with no `score` or no `reason`, which promptfoo counts as a failure. */
  hasPartialResult: boolean;
}

/** The sandbox has these, but without `Intl` they ignore the locale. */
const LOCALE_METHOD = /^(toLocale\w+|localeCompare)$/;
/** All that the sandbox has, but `globalThis`, `eval` and `Function`: what they reach cannot be seen beforehand. */
export const SANDBOX_GLOBALS =
  `AggregateError Array ArrayBuffer BigInt BigInt64Array BigUint64Array Boolean DataView Date
  Error EvalError FinalizationRegistry Float32Array Float64Array Infinity Int16Array Int32Array Int8Array Iterator JSON
  Map Math NaN Number Object Promise Proxy RangeError ReferenceError Reflect RegExp Set String Symbol SyntaxError
  TypeError URIError Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet console decodeURI
  decodeURIComponent encodeURI encodeURIComponent escape isFinite isNaN parseFloat parseInt undefined
  unescape`.split(/\s+/);
const GIVEN = ["output", "context", ...SANDBOX_GLOBALS];
/** Of these, only some members are given. */
const MEMBERS: Record<string, string[]> = { context: ["vars", "config"], console: ["log", "warn", "error"] };

function parsed(body: string): Program | undefined {
  try {
    return parse(body, { ecmaVersion: "latest", allowReturnOutsideFunction: true, ranges: true });
  } catch {
    return undefined;
  }
}

/** One line is an expression, perhaps after declarations; several lines do their own returning. */
function bodyOf(code: string): string {
  if (code.includes("\n")) return code;
  const start = (/^\s*(const|let|var)\s/.test(code) && parsed(code)?.body.at(-1)?.start) || 0;
  return `${code.slice(0, start)}return ${code.slice(start).trim()}`;
}

const nameOf = (key: AnyNode, computed: boolean): string | undefined =>
  key.type === "Literal" ? String(key.value) : key.type === "Identifier" && !computed ? key.name : undefined;

/** The members that `parent` takes from `node`, by a dot or a pattern. Undefined if it may take any. */
function membersRead(node: AnyNode, parent: AnyNode | undefined): string[] | undefined {
  const names =
    parent?.type === "MemberExpression" && parent.object === node
      ? [nameOf(parent.property, parent.computed)]
      : parent?.type === "VariableDeclarator" && parent.id.type === "ObjectPattern"
        ? parent.id.properties.map((each) => (each.type === "Property" ? nameOf(each.key, each.computed) : undefined))
        : [undefined];
  return names.every((name) => name !== undefined) ? names : undefined;
}

function isPartialResult(node: AnyNode): boolean {
  if (node.type !== "ObjectExpression") return false;
  const keys = node.properties.map((each) => (each.type === "Property" ? nameOf(each.key, each.computed) : "..."));
  return keys.includes("pass") && !keys.includes("...") && !(keys.includes("score") && keys.includes("reason"));
}

/** Parses the code and never runs it. Text is the reason why it would not do in the sandbox what it did in promptfoo. */
export function readCode(text: string): Code | string {
  const body = bodyOf(text.trimEnd());
  const program = parsed(body);
  if (!program) return "its code is not valid JavaScript";
  const code: Code = { body, variables: [], hasPartialResult: false };
  const lacking: string[] = [];
  const scopes = analyze(program as Parameters<typeof analyze>[0], { ecmaVersion: 2026, nodejsScope: true });
  const undeclared = new Set<unknown>();
  for (const { identifier } of scopes.globalScope?.through ?? []) {
    undeclared.add(identifier);
    if (!GIVEN.includes(identifier.name)) lacking.push(identifier.name);
  }

  fullAncestor(program, (node, _state, ancestors) => {
    const [parent, grandparent] = [ancestors.at(-2), ancestors.at(-3)] as (AnyNode | undefined)[];
    code.hasPartialResult ||= isPartialResult(node);
    if (node.type === "ImportExpression") lacking.push("import()");
    const method = node.type === "MemberExpression" && nameOf(node.property, node.computed);
    if (method && LOCALE_METHOD.test(method)) lacking.push(method);
    if (node.type !== "Identifier" || !undeclared.has(node) || !Object.hasOwn(MEMBERS, node.name)) return;

    const members = membersRead(node, parent);
    const unknown = members?.filter((name) => !MEMBERS[node.name]?.includes(name));
    lacking.push(...(unknown?.map((name) => `${node.name}.${name}`) ?? [`all of ${node.name}`]));
    if (!members?.includes("vars")) return;
    const names = parent?.type === "MemberExpression" ? membersRead(parent, grandparent) : undefined;
    code.variables = names && code.variables?.concat(names);
  });
  return lacking[0] ? `its code uses ${quoted(lacking[0])}, which the sandbox does not have` : code;
}
