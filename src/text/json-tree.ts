import { type Node, parseTree } from "jsonc-parser";
import { tryJson } from "../core/json.ts";

/** Unlike a parsed value, a tree keeps a number's trailing zeros and, if it is long, its last digits. */
export const treeOf = (source: string): Node | undefined => tryJson(source) && parseTree(source);

/** Of two equal keys the last counts, as it does for `JSON.parse`. */
export const membersOf = ({ type, children = [] }: Node): Record<string, Node | undefined> =>
  Object.fromEntries(
    children.map((child, index) =>
      type === "array" ? [index, child] : [child.children?.[0]?.value, child.children?.[1]],
    ),
  );

export const sourceOf = ({ offset, length }: Node, source: string): string => source.slice(offset, offset + length);

export interface JsonField {
  /** A string's content, or else the value as it was written. */
  text: string;
  /** It is a JSON value other than a string, so its spacing and key order mean nothing. */
  isJson: boolean;
}

type KeyOf = (members: Record<string, unknown>, name: string) => string | undefined;

const ownKey: KeyOf = (members, name) => (Object.hasOwn(members, name) ? name : undefined);

/** What a path of keys leads to in a JSON text. */
export function jsonField(source: string, path: string[], keyOf: KeyOf = ownKey): JsonField | undefined {
  let node = treeOf(source);
  for (const name of path) {
    const members = node ? membersOf(node) : {};
    const key = keyOf(members, name);
    node = key === undefined ? undefined : members[key];
  }
  return (
    node &&
    (node.type === "string" ? { text: node.value, isJson: false } : { text: sourceOf(node, source), isJson: true })
  );
}
