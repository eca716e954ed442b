import {
  CHOMPING_MODE,
  COLLECTION_STYLE,
  EVENT_ID,
  type Event,
  getScalarValue,
  type MappingEvent,
  parseEvents,
  SCALAR_STYLE,
  type ScalarEvent,
  type SequenceEvent,
} from "js-yaml";
import { type Node as JsonNode, parseTree } from "jsonc-parser";
import { fold } from "../../core/fields.ts";
import { FILE_LIMITS } from "../../files/limits.ts";
import { yamlText } from "../../files/yaml.ts";

// A user's file is edited in place, by position, since no library leaves the rest of it alone. js-yaml drops comments.
// `yaml`, yaml-diff-patch and yawn-yaml indent it anew and turn `007` into `7`. jsonc-parser's `modify` parses the
// whole file for each edit, and cutting the last item of `[1,2]` gives `[12]`.

export interface Span {
  start: number;
  end: number;
}

export interface Splice extends Span {
  text: string;
}

/** Where a JSON or YAML value lies. A `block` is laid out by indentation, not by brackets. */
export interface Located extends Span {
  block?: boolean;
  items?: Located[];
  members?: { key: string; start: number; value: Located }[];
}

export function applySplices(text: string, splices: Splice[]): string {
  const pieces: string[] = [];
  let at = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start)) {
    pieces.push(text.slice(at, splice.start), splice.text);
    at = splice.end;
  }
  return pieces.join("") + text.slice(at);
}

/** `offset` is where the text starts in its file. */
export function locateJson(text: string, offset = 0): Located {
  const locate = (node: JsonNode | undefined): Located => {
    const start = offset + (node?.offset ?? 0);
    const span = { start, end: start + (node?.length ?? 0) };
    if (node?.type === "array") return { ...span, items: node.children?.map(locate) };
    if (node?.type !== "object") return span;
    const members = node.children?.map(({ children: [key, value] = [] }) => ({
      key: String(key?.value),
      start: locate(key).start,
      value: locate(value),
    }));
    return { ...span, members };
  };
  return locate(parseTree(text, [], { allowTrailingComma: true }));
}

/** What lies between the places that the parser gives: up to an empty value, a `|` or `>`, and a closing bracket. */
const TO_EMPTY_VALUE = /(?:\s|#[^\n]*\n)*[:-][ \t]*/y;
const TO_BLOCK_SCALAR = /(?:[\s:-]|#[^\n]*\n)*/y;
const TO_CLOSED = /(?:[\s,]|#[^\n]*\n)*[\]}]/y;
/** The comments that follow a map, and are indented as far as its keys, belong to it. */
const commentsFrom = (column: number): RegExp => new RegExp(`(?:\\s*(?<=\\n {${column},})#.*| +#.*)*`, "y");

/** Nothing is found in a text that does not parse. */
export function locateYaml(text: string): Located {
  let events: Iterator<Event, undefined>;
  try {
    events = parseEvents(text, { maxDepth: 2 * FILE_LIMITS.nesting }).values();
  } catch {
    return { start: 0, end: 0 };
  }
  /** The end of the last value. */
  let at = 0;
  const after = (gap: RegExp): number => {
    gap.lastIndex = at;
    return gap.test(text) ? gap.lastIndex : at;
  };

  function scalar({ style, chomping, valueStart, valueEnd }: ScalarEvent): Span {
    if (valueStart < 0) return { start: after(TO_EMPTY_VALUE), end: after(TO_EMPTY_VALUE) };
    if (style === SCALAR_STYLE.PLAIN) return { start: valueStart, end: valueEnd };
    if (style === SCALAR_STYLE.SINGLE_QUOTED || style === SCALAR_STYLE.DOUBLE_QUOTED) {
      return { start: valueStart - 1, end: valueEnd + 1 };
    }
    const body = text.slice(valueStart, valueEnd);
    const end = valueStart + (chomping === CHOMPING_MODE.KEEP ? body : body.trimEnd()).length;
    return { start: after(TO_BLOCK_SCALAR), end };
  }

  function collection({ type, style, start }: SequenceEvent | MappingEvent): Located {
    const block = style === COLLECTION_STYLE.BLOCK;
    // The pair in `[a: b]` has no brackets of its own.
    const bracketed = !block && /[[{]/.test(text.charAt(start));
    at = bracketed ? start + 1 : start;
    const items: Located[] = [];
    const members: Located["members"] = [];
    for (let first = next(); first; first = next()) {
      if (type === EVENT_ID.SEQUENCE) items.push(first);
      else members.push({ key: first.text ?? "", start: first.start, value: next() ?? first });
    }
    if (bracketed) at = after(TO_CLOSED);
    if (type === EVENT_ID.SEQUENCE) return { start, end: at, block, items };
    return { start, end: block ? after(commentsFrom(start - lineStart(text, start))) : at, block, members };
  }

  /** Undefined at the end of a collection. */
  function next(): (Located & { text?: string }) | undefined {
    const { value: event } = events.next();
    if (!event || event.type === EVENT_ID.POP) return undefined;
    if (event.type === EVENT_ID.DOCUMENT) return next();
    if (event.type === EVENT_ID.ALIAS) {
      at = event.anchorEnd;
      return { start: event.anchorStart - 1, end: at };
    }
    at = Math.max(at, event.anchorEnd, event.tagEnd);
    const found =
      event.type === EVENT_ID.SCALAR ? { ...scalar(event), text: getScalarValue(text, event) } : collection(event);
    at = found.end;
    return found;
  }
  return next() ?? { start: 0, end: 0 };
}

export const memberOf = (map: Located | undefined, key: string): Located | undefined =>
  map?.members?.find((member) => fold(member.key) === fold(key))?.value;

const lineStart = (text: string, at: number): number => text.lastIndexOf("\n", at - 1) + 1;
const insertion = (at: number, text: string): Splice => ({ start: at, end: at, text });

/** The end of the line that holds the character before `at`, and what ends that line. */
function lineEnd(text: string, at: number): { at: number; eol: string } {
  const next = text.indexOf("\n", at - 1);
  const eol = text[(next < 0 ? text.indexOf("\n") : next) - 1] === "\r" ? "\r\n" : "\n";
  return { at: next < 0 ? text.length : next + 1 - eol.length, eol };
}

/** Plain where YAML reads it back as the same text, in brackets too. */
export const spell = (value: string, json: boolean): string =>
  !json && /^[\w./-]+$/.test(value) && yamlText(value) === `${value}\n` ? value : JSON.stringify(value);

/** What stands between the entries of a list or map in brackets, going by the one that starts at `start`. */
function separatorBefore(text: string, start: number, spaced: boolean): string {
  let at = start;
  while (/\s/.test(text[at - 1] ?? "")) at--;
  return `,${text.slice(at, start).match(/\r?\n[ \t]*$/)?.[0] ?? (spaced ? " " : "")}`;
}

/** Gives a map these text values, in the style of its other members. */
export function setMembers(text: string, map: Located, values: Record<string, string>): Splice[] {
  const { members = [], block } = map;
  const [first, last] = [members[0], members.at(-1)];
  if (!first || !last) return [];
  const json = !block && text[first.start] === '"';
  const spaced = !json || text[last.value.start - 1] === " ";
  const oneLine = block && members.find(({ start, value }) => !text.slice(start, value.end).includes("\n"));
  return Object.entries(values).map(([key, value]) => {
    const present = memberOf(map, key);
    if (present) {
      const lead = !json && text[present.start - 1] === ":" ? " " : "";
      return {
        start: present.start,
        end: present.end,
        text: lead + spell(value, json) + (text[present.end] === "#" ? " " : ""),
      };
    }
    const member = `${spell(key, json)}:${spaced ? " " : ""}${spell(value, json)}`;
    if (!block) return insertion(last.value.end, separatorBefore(text, last.start, spaced) + member);
    const { at, eol } = lineEnd(text, oneLine ? oneLine.value.end : first.start + 1);
    const newLine = eol + " ".repeat(first.start - lineStart(text, first.start));
    return oneLine ? insertion(at, newLine + member) : insertion(first.start, member + newLine);
  });
}

/** The whole lines of a block list's item, from its dash. */
function linesOf(text: string, item: Span): Span {
  let start = lineStart(text, item.start);
  while (start > 0 && !/^\s*-/.test(text.slice(start, item.start))) start = lineStart(text, start - 1);
  const { at, eol } = lineEnd(text, item.end);
  return { start, end: Math.min(text.length, at + eol.length) };
}

export function appendItem(text: string, list: Located, item: string): Splice[] {
  const last = list.items?.at(-1);
  if (!last) return [];
  if (!list.block) return [insertion(last.end, separatorBefore(text, last.start, true) + item)];
  const { at, eol } = lineEnd(text, last.end);
  return [insertion(at, `${eol}${" ".repeat(list.start - lineStart(text, list.start))}- ${item}`)];
}

export function removeItems(text: string, list: Located, goes: (index: number) => boolean): Splice[] {
  const { items = [], block } = list;
  const lastKept = items.findLastIndex((_, index) => !goes(index));
  return items.flatMap((item, index) => {
    if (block) return goes(index) ? [{ ...linesOf(text, item), text: "" }] : [];
    const comma = text.slice(item.end, items[index + 1]?.start ?? list.end).indexOf(",");
    const spans = goes(index) ? [item] : [];
    if (comma >= 0 && (goes(index) || index === lastKept)) {
      const next = items[index + 1]?.start ?? list.end - 1;
      const end = item.end + comma + 1;
      spans.push({ start: end - 1, end: text.slice(end, next).trim() === "" && index + 1 < items.length ? next : end });
    }
    return spans.map(({ start, end }) => ({ start, end, text: "" }));
  });
}

/** In a block list, the comment lines just above an item move with it. */
export function swapItems(text: string, list: Located, a: number, b: number): Splice[] {
  const [one, other] = [a, b].map((index): Span | undefined => {
    const item = list.items?.[index];
    if (!item || !list.block) return item;
    const lines = linesOf(text, item);
    const floor = list.items?.[index - 1]?.end ?? 0;
    const comments = /(?<=^|\n)(?:[ \t]*#.*\r?\n)+$/.exec(text.slice(floor, lines.start))?.[0] ?? "";
    return { start: lines.start - comments.length, end: lineEnd(text, item.end).at };
  });
  if (!one || !other) return [];
  return [
    { start: one.start, end: one.end, text: text.slice(other.start, other.end) },
    { start: other.start, end: other.end, text: text.slice(one.start, one.end) },
  ];
}
