import widthOf from "fast-string-width";
import { abridge, oneLine } from "./abridge.ts";
import { printable } from "./printable.ts";
import { inline, splitTable, type Table } from "./table.ts";

const GUTTER = 2;

/** A `command` counts as one word, so that it can be copied whole. */
const WORD = /(?:`[^`]{1,200}`|[^ ])+/g;

function piecesOf(word: string, width: number): string[] {
  if (widthOf(word) <= width) return [word];
  if (word.includes(" ")) return word.split(" ").flatMap((part) => piecesOf(part, width));
  const pieces: string[] = [];
  let piece = "";
  for (const char of word) {
    if (widthOf(piece + char) > width) {
      pieces.push(piece);
      piece = "";
    }
    piece += char;
  }
  return [...pieces, piece];
}

/** One paragraph. Lines after the first hang under the end of `lead`. */
export function wrap(text: string, width: number, lead = ""): string {
  const room = width - lead.length;
  const lines: string[] = [];
  let line = "";
  let used = 0;
  for (const piece of (printable(oneLine(text)).match(WORD) ?? []).flatMap((word) => piecesOf(word, room))) {
    const size = widthOf(piece);
    if (line && used + size > room) {
      lines.push(line);
      [line, used] = ["", 0];
    }
    line += line ? ` ${piece}` : piece;
    used += size + 1;
  }
  return lead + [...lines, line].join(`\n${" ".repeat(lead.length)}`);
}

type Lines = string[];

const widest = (rows: Lines[][], column: number): number =>
  rows.flatMap((row) => row[column] ?? []).reduce((most, line) => Math.max(most, widthOf(line)), 0);

/** Each cell's lines, with the titles as the first row. With `stacked`, notes go under their text. */
function linesOf({ columns, rows }: Table, most: number, stacked: boolean): Lines[][] {
  const lines = (text: string, room = most): Lines => wrap(abridge(text, 400), room).split("\n");
  const body = rows.map((row) =>
    row.map((cell) => (stacked && cell.note ? [...lines(cell.text), ...lines(`(${cell.note})`)] : lines(inline(cell)))),
  );
  const titleRoom = (title: string, at: number): number =>
    Math.min(most, Math.max(widest(body, at), ...title.split(" ").map((word) => widthOf(word)), 8));
  return [columns.map(({ title }, at) => lines(title, titleRoom(title, at))), ...body];
}

function layOut({ columns }: Table, rows: Lines[][]): string {
  const widths = columns.map((_, at) => widest(rows, at));
  const pad = (text: string, at: number): string => {
    const space = " ".repeat((widths[at] ?? 0) - widthOf(text));
    return columns[at]?.figure ? space + text : text + space;
  };
  const join = (cells: string[]): string => cells.map(pad).join(" ".repeat(GUTTER)).trimEnd();
  const [head = [], ...body] = rows.map((row) =>
    Array.from({ length: Math.max(...row.map((lines) => lines.length)) }, (_, line) =>
      join(row.map((lines) => lines[line] ?? "")),
    ),
  );
  return [...head, join(widths.map((size) => "-".repeat(size))), ...body.flat()].join("\n");
}

/**
 * A table that is too wide continues below, under the same first column. Of the ways to set its cells, from the
 * roomiest to the tightest, it takes the first that needs the fewest such parts.
 */
export function textTable(table: Table, width: number): string {
  const half = Math.floor((width - GUTTER) / 2);
  const setting = (most: number, stacked: boolean): (() => string)[] => {
    const rows = linesOf(table, most, stacked);
    const widths = table.columns.map((_, at) => widest(rows, at) + GUTTER);
    return splitTable(table, widths, width + GUTTER).map((part) => () => layOut(part, linesOf(part, most, stacked)));
  };
  return [setting(half, false), setting(half, true), setting(Math.min(half, 28), true)]
    .reduce((best, parts) => (parts.length < best.length ? parts : best))
    .map((print) => print())
    .join("\n\n");
}
