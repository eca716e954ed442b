import type { Fields } from "../../core/fields.ts";
import { asWritten } from "../../files/written.ts";

const PLAIN_VARIABLE = /\{\{\s*((?!env\.|_conversation)[\p{L}_][\p{L}\p{N}_.]*)\s*\}\}/gu;
const LOGIC = /\{[%#]|\{\{[^{}]*\}\}/;

/** Whether Nunjucks would do more to a text than put variables in it. */
export const hasLogic = (template: string): boolean => LOGIC.test(template.replace(PLAIN_VARIABLE, ""));

/** The object and key that a path such as `order.total` ends at. Unlike a suite's, these names keep their letter case. */
export function placeOf(path: string, vars: Fields): [parent: Fields, key: string] | undefined {
  const keys = path.split(".");
  const key = keys.pop() ?? "";
  const own = (parent: unknown, name: string): unknown =>
    typeof parent === "object" && parent && Object.hasOwn(parent, name) ? (parent as Fields)[name] : undefined;
  const parent = keys.reduce(own, vars);
  return own(parent, key) === undefined ? undefined : [parent as Fields, key];
}

/** A suite keeps `1.10` and `007` as they were written, and promptfoo does not. Says so, if this is such a value. */
export function respelt(parent: object, key: string | number): string[] {
  const [value, written] = [(parent as Fields)[key], asWritten(parent, key)];
  return written === value || written === String(value) ? [] : [`promptfoo reads ${written} as ${value}`];
}

/** A text with its variables put in as promptfoo puts them: a list is joined by commas. With no `vars` they stay. */
export function filledIn(
  template: string,
  vars: Fields | undefined,
): { text: string; differences: string[] } | { mistake: string } {
  if (hasLogic(template)) return { mistake: "its value uses template logic" };
  const differences: string[] = [];
  let missing: string | undefined;
  const text = template.replace(PLAIN_VARIABLE, (tag, path: string) => {
    const place = vars && placeOf(path, vars);
    if (place) differences.push(...respelt(...place));
    else if (vars) missing ??= path;
    return place ? plainText(asWritten(...place)) : tag;
  });
  return missing ? { mistake: `the test has no value for {{${missing}}}` } : { text, differences };
}

/** What `String` gives, which an object with a member named `toString` would break. */
const plainText = (value: unknown): string =>
  Array.isArray(value)
    ? value.map(plainText).join()
    : typeof value === "object" && value
      ? "[object Object]"
      : String(value ?? "");

/** The items of `a, "b, c"`. */
export const commaSeparated = (text: string): string[] =>
  [...text.matchAll(/"((?:[^"\\]|\\.|"")*)"|[^,\s][^,]*/gs)].map(
    ([item, inQuotes]) => inQuotes?.replace(/\\(["\\])|"(")/g, "$1$2") ?? item.trim(),
  );
