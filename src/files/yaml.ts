import {
  CORE_SCHEMA,
  DEFAULT_SCALAR_STYLE_RULES,
  dump,
  EVENT_ID,
  type Event,
  getScalarValue,
  parseEvents,
  SCALAR_STYLE,
  type ScalarEvent,
  type ScalarStyleRule,
  YAMLException,
} from "js-yaml";
import { isFields } from "../core/fields.ts";
import { quoted } from "../text/abridge.ts";
import { FILE_LIMITS, TOO_DEEP } from "./limits.ts";
import { FileError } from "./problems.ts";
import { lineBreaksIn, readText } from "./text.ts";
import { asWritten, put } from "./written.ts";

/** A YAML or JSON file. Values have their JSON types; `asWritten` gives a scalar's own spelling. */
export interface Document {
  value: unknown;
  /** The line of that key or item, or of its nearest ancestor that exists. */
  lineOf(path: readonly PropertyKey[]): number;
}

/** `size` and `depth` are those it has once its aliases are spelt out. */
interface Converted {
  value: unknown;
  spelling?: string;
  offset: number;
  size: number;
  depth: number;
}

/** What the stretches of one file share. `room` is the size that its aliases may yet expand to. */
interface Reader {
  path: string;
  anchors: Map<string, Converted>;
  room: number;
}

/** Aliases may make a document this many times larger, or this large, whichever is more. */
const ALIAS_GROWTH = 20;
const ALIAS_ALLOWANCE = 16_000_000;
const STRETCH_CHARS = 16 * 1024;

const TOO_LARGE = "This YAML is too large to read. Keep cases in a file of their own, as a plain list or as JSONL.";

const readerOf = (path: string, text: string): Reader => ({
  path,
  anchors: new Map(),
  room: Math.max(ALIAS_ALLOWANCE, ALIAS_GROWTH * text.length),
});

export async function readDocument(path: string): Promise<Document> {
  const text = await readText(path);
  return parse(readerOf(path, text), text, 1);
}

/** A top-level list comes as several shorter ones, since a parse takes many times the memory of its text. */
export function* documentsIn(path: string, text: string): Generator<Document> {
  const reader = readerOf(path, text);
  const isList = /^-\s/.test(/^(?!#|---|%)[^\S\n]*[^\s#].?/ms.exec(text)?.[0] ?? "");
  for (let start = 0, line = 1; start < text.length; ) {
    const end = (isList && text.indexOf("\n- ", start + STRETCH_CHARS) + 1) || text.length;
    const stretch = text.slice(start, end);
    yield parse(reader, stretch, line);
    line += lineBreaksIn(stretch);
    start = end;
  }
}

/** Single quotes only spare escapes. And a block that ends in an empty line would take in those that follow it. */
const doubleQuote: ScalarStyleRule = (layout) => {
  const { value } = layout.node;
  const isBetter = layout.style === SCALAR_STYLE.SINGLE_QUOTED ? !value.includes('"') : value.endsWith("\n\n");
  if (isBetter) layout.style = SCALAR_STYLE.DOUBLE_QUOTED;
};

// A prompt with a tab in it should still be written as lines.
const { doubleQuoteForInvisibles: _, ...USUAL_STYLES } = DEFAULT_SCALAR_STYLE_RULES;

/** YAML for people to read, with no folded lines or aliases. */
export const yamlText = (value: unknown): string =>
  dump(value, {
    schema: CORE_SCHEMA,
    lineWidth: -1,
    noRefs: true,
    skipInvalid: true,
    scalarStyleRules: [...Object.values(USUAL_STYLES), doubleQuote],
  });

type Fail = (offset: number, message: string) => never;

function eventsOf(text: string, fail: Fail): Event[] {
  // Each value starts after one of these, so a document past the limit is refused before it is built.
  const separator = /[\n,[{]/g;
  for (let values = 0; separator.test(text); values++) if (values > FILE_LIMITS.yamlValues) fail(0, TOO_LARGE);
  try {
    return parseEvents(text, { maxDepth: 2 * FILE_LIMITS.nesting });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const offset = error.mark?.position ?? 0;
    if (error.reason.includes("maxDepth")) fail(offset, TOO_DEEP);
    const tabbed = text[text.lastIndexOf("\n", offset) + 1] === "\t";
    return fail(
      offset,
      `This is not valid YAML: ${tabbed ? "indent with spaces, not tabs" : error.reason.slice(0, 120)}.`,
    );
  }
}

function lineFinder(text: string, firstLine: number): (offset: number) => number {
  // Rows are asked for in order, so each search goes on from the last.
  let [reached, line] = [0, firstLine];
  return (offset) => {
    if (offset < reached) [reached, line] = [0, firstLine];
    line += lineBreaksIn(text.slice(reached, offset));
    reached = offset;
    return line;
  };
}

function parse(reader: Reader, text: string, firstLine: number): Document {
  const lineAt = lineFinder(text, firstLine);
  const fail: Fail = (offset, message) => {
    throw new FileError(reader.path, lineAt(offset), message);
  };
  const offsets = new Map<unknown, Map<string, number>>();
  const [root, second] = convert(reader, text, offsets, fail).filter(({ value }) => value !== null);
  if (second) fail(second.offset, "A second document starts here. Keep one, with no `---` between its parts.");
  reader.room -= root?.size ?? 0;
  return {
    value: root?.value ?? null,
    lineOf(path) {
      let parent = root?.value;
      let offset = root?.offset ?? 0;
      for (const key of path) {
        const found = offsets.get(parent)?.get(String(key));
        if (found === undefined) break;
        offset = found;
        parent = (parent as Record<PropertyKey, unknown>)[key];
      }
      return lineAt(offset);
    },
  };
}

function scalarOf(text: string, event: ScalarEvent, offset: number): Converted {
  const spelling = getScalarValue(text, event);
  const isPlain = event.style === SCALAR_STYLE.PLAIN && text.slice(event.tagStart, event.tagEnd) !== "!!str";
  const typed = isPlain ? CORE_SCHEMA.resolveImplicitScalarTag(spelling).value : spelling;
  if (typed === null) return { value: null, offset, size: 1, depth: 0 };
  const value = typeof typed === "boolean" || Number.isFinite(typed) ? typed : spelling;
  return { value, spelling, offset, size: spelling.length + 8, depth: 0 };
}

/** Turns each document into a plain value, and notes in `offsets` where each member of a list or object starts. */
function convert(
  { anchors, room }: Reader,
  text: string,
  offsets: Map<unknown, Map<string, number>>,
  fail: Fail,
): Converted[] {
  const events = eventsOf(text, fail).values();
  /** An empty value has no place of its own, and takes that of the last thing that had one. */
  let offset = 0;

  /** Undefined at the end of a collection or document. */
  function next(): Converted | undefined {
    const { value: event } = events.next();
    if (!event || event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) return undefined;
    const anchor = event.anchorStart >= 0 ? text.slice(event.anchorStart, event.anchorEnd) : "";
    if (event.type === EVENT_ID.ALIAS) {
      offset = event.anchorStart;
      return { ...(anchors.get(anchor) ?? fail(offset, `No anchor ${quoted(anchor)} comes before this.`)), offset };
    }
    offset = Math.max(offset, event.type === EVENT_ID.SCALAR ? event.valueStart : event.start);
    const converted =
      event.type === EVENT_ID.SCALAR
        ? scalarOf(text, event, offset)
        : collection(event.type === EVENT_ID.SEQUENCE ? [] : {});
    if (anchor) anchors.set(anchor, converted);
    return converted;
  }

  function collection(value: object): Converted {
    const result = { value, offset, size: 8, depth: 1 };
    const starts = new Map<string, number>();
    const merged: unknown[] = [];
    offsets.set(value, starts);
    for (let first = next(); first; first = next()) {
      const at = first.offset;
      const key = Array.isArray(value) ? String(value.length) : first.spelling;
      if (key === undefined) fail(at, "A key must be text. Put quotes around a value that starts with `{{`.");
      if (starts.has(key)) fail(at, `The key ${quoted(key)} is repeated. Keep one.`);
      const member = Array.isArray(value) ? first : (next() ?? first);
      result.size += key.length + member.size;
      result.depth = Math.max(result.depth, member.depth + 1);
      if (result.size > room) fail(at, "The aliases here expand to far more than the file holds. Use fewer.");
      if (result.depth > FILE_LIMITS.nesting) fail(at, TOO_DEEP);
      if (key === "<<") merged.push(member.value);
      else {
        starts.set(key, at);
        put(value, key, member.value, member.spelling);
      }
    }
    for (const base of merged.flat().filter(isFields)) {
      for (const key of Object.keys(base).filter((name) => !Object.hasOwn(value, name))) {
        put(value, key, base[key], typeof base[key] === "object" ? undefined : String(asWritten(base, key)));
      }
    }
    return result;
  }

  const documents: Converted[] = [];
  while (!events.next().done) for (let root = next(); root; root = next()) documents.push(root);
  return documents;
}
