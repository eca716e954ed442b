import widthOf from "fast-string-width";
import { wrapAnsi } from "fast-wrap-ansi";
import alignColumns from "text-table";
import { abridge, oneLine } from "./abridge.ts";
import { printable } from "./printable.ts";
import { inline, splitTable, type Table } from "./table.ts";

const GUTTER = 2;

const NO_BREAK_SPACE = "\u00a0";

/** One paragraph. Lines after the first hang under the end of `lead`. */
export function wrap(text: string, width: number, lead = ""): string {
  const room = width - lead.length;
  // A `command` that fits on a line counts as one word, so that it can be copied whole.
  const words = printable(oneLine(text)).replace(/(?:`[^`]{1,200}`|[^ ])+/g, (word) =>
    widthOf(word) <= room ? word.replaceAll(" ", NO_BREAK_SPACE) : word,
  );
  const lines = wrapAnsi(words, room, { hard: true }).replaceAll(NO_BREAK_SPACE, " ");
  return lead + lines.replaceAll("\n", `\n${" ".repeat(lead.length)}`);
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
  const [head = [], ...body] = rows.map((row) =>
    Array.from({ length: Math.max(...row.map((lines) => lines.length)) }, (_, line) =>
      row.map((lines) => lines[line] ?? ""),
    ),
  );
  const rule = columns.map((_, at) => "-".repeat(widest(rows, at)));
  return alignColumns([...head, rule, ...body.flat()], {
    align: columns.map(({ figure }) => (figure ? "r" : "l")),
    hsep: " ".repeat(GUTTER),
    stringLength: widthOf,
  });
}

/**
 * A table that is too wide continues below, under the same first column. Of the ways to set its cells, from the
 * roomiest to the tightest, it takes the first that needs the fewest such parts. The table libraries do not split a
 * table, and `table` and `cli-table3` misjudge the width of newer emoji, so a library only aligns the columns.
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
