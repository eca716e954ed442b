import type { Node } from "jsonc-parser";
import { membersOf, sourceOf, treeOf } from "../text/json-tree.ts";
import { isWithin, rationalOf } from "./numbers/rational.ts";

/** Whether two texts spell the same JSON value, whatever their spacing and order of keys. No number is rounded. */
export function sameJson(given: string, wanted: string, sameText: (given: string, wanted: string) => boolean): boolean {
  function same(a: Node | undefined, b: Node | undefined): boolean {
    if (!a || !b || a.type !== b.type) return false;
    if (a.type === "string") return sameText(a.value, b.value);
    if (a.type === "number") {
      const [x, y] = [rationalOf(sourceOf(a, given)), rationalOf(sourceOf(b, wanted))];
      return x !== undefined && y !== undefined && isWithin(x, y);
    }
    const [ours, theirs] = [Object.entries(membersOf(a)), new Map(Object.entries(membersOf(b)))];
    return (
      a.value === b.value && ours.length === theirs.size && ours.every(([key, node]) => same(node, theirs.get(key)))
    );
  }
  const target = treeOf(wanted);
  return target !== undefined && same(treeOf(given), target);
}
