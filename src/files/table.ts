import type { Fields } from "../core/fields.ts";
import { fold } from "../core/fields.ts";
import { quoted } from "../text/abridge.ts";
import type { FileRow, OnProblem } from "./file-row.ts";
import { FILE_LIMITS } from "./limits.ts";
import { FileError } from "./problems.ts";
import { put } from "./written.ts";

export interface Cells {
  line: number;
  cells: string[];
  /** Why the row cannot be used. */
  fault?: string;
  separator?: string;
}

/** The header is looked for among this many rows. */
export const HEAD_ROWS = 30;

const USUAL_COLUMNS = new Set(["id", "input", "expected", "output", "ideal", "target", "messages", "__expected"]);

export const usualColumnsIn = (cells: string[]): number => cells.filter((cell) => USUAL_COLUMNS.has(fold(cell))).length;

const isFilled = (cell: string): boolean => cell.trim() !== "";
const widthOf = (cells: string[]): number => cells.findLastIndex(isFilled) + 1;

/** The header's place among the first rows. What lies above it is a title: narrower than the table, or nameless. */
export function headerIndex(rows: string[][]): number {
  const widths = rows.map((cells) => (cells.filter(isFilled).length > 1 ? widthOf(cells) : 0));
  const wide = widths.filter((width) => width > 0).sort((a, b) => a - b);
  const usualWidth = wide[Math.floor((wide.length - 1) / 2)] ?? 0;
  const firstWide = wide.length > 0 ? widths.findIndex((width) => width >= usualWidth) : undefined;
  // Further down, one usual name alone may just be a cell's value.
  const names = rows
    .map(usualColumnsIn)
    .map((count, index) => (count > 1 || index <= (firstWide ?? index) ? count : 0));
  return names.some(Boolean) ? names.indexOf(Math.max(...names)) : (firstWide ?? 0);
}

/** Rows of cells, from any kind of spreadsheet, as rows of named fields. */
export async function* tableRows(
  path: string,
  records: AsyncIterable<Cells>,
  onProblem: OnProblem,
): AsyncGenerator<FileRow> {
  const head: Cells[] = [];
  let names: string[] | undefined;

  function* named(rows: Cells[]): Generator<FileRow> {
    if (!names) {
      const [header, ...rest] = rows.slice(headerIndex(rows.map(({ cells }) => cells)));
      names = header ? namesOf(path, header) : [];
      rows = rest;
    }
    for (const { line, cells, fault, separator } of rows) {
      const width = widthOf(cells);
      if (fault) onProblem({ file: path, line, message: fault });
      else if (width <= names.length) yield { line, ...fieldsOf(names, cells), separator };
      else {
        const counts = `This row has ${width} cells, but the header has ${names.length}.`;
        onProblem({
          file: path,
          line,
          message: `${counts} Name each column, and quote cells that hold the separator.`,
        });
      }
    }
  }

  for await (const record of records) {
    if (!record.fault && !record.cells.some(isFilled)) continue;
    if (names) yield* named([record]);
    else if (head.push(record) === HEAD_ROWS) yield* named(head);
  }
  if (!names) yield* named(head);
}

function namesOf(path: string, { line, cells }: Cells): string[] {
  const names = cells.slice(0, widthOf(cells)).map((cell) => cell.trim());
  if (names.length > FILE_LIMITS.columns) {
    throw new FileError(path, line, `The table has more than ${FILE_LIMITS.columns} columns. Keep those in use.`);
  }
  const seen = new Set<string>();
  for (const name of names.filter(isFilled)) {
    if (seen.has(fold(name))) throw new FileError(path, line, `Two columns are named ${quoted(name)}. Rename one.`);
    seen.add(fold(name));
  }
  return names;
}

function fieldsOf(names: string[], cells: string[]): { fields: Fields; blank: string[] } {
  const fields: Fields = {};
  const blank: string[] = [];
  for (const [index, name] of names.entries()) {
    // A column with no name is a row counter, or a margin.
    if (name === "") continue;
    if (cells[index]) put(fields, name, cells[index]);
    else blank.push(name);
  }
  return { fields, blank };
}
