import { extname } from "node:path";
import { Readable } from "node:stream";
import type { Fields } from "../../core/fields.ts";
import { fold } from "../../core/fields.ts";
import { canonical } from "../../core/hash.ts";
import type { FileRow } from "../../files/file-row.ts";
import { FileError } from "../../files/problems.ts";
import { readRows } from "../../files/rows.ts";
import { applySplices, type Located, locateJson, locateYaml, removeItems, type Splice, setMembers } from "./splice.ts";
import { type Edit, readToEdit } from "./user-files.ts";

type Values = Record<string, string>;

/** The edits that one format needs. Rows are counted from 0, in the order of the file. */
interface Layout {
  set(values: (Values | undefined)[]): Splice[];
  remove(goes: (row: number) => boolean): Splice[];
}

/** A file of cases, and what it would be after a change. Nothing else in it changes, not even its spacing. */
export interface CaseFile {
  withValues(values: (Values | undefined)[]): Promise<Edit>;
  without(goes: (row: number) => boolean): Promise<Edit>;
}

/** Gives the place where a line starts. Lines count from 1. */
function lineStarts(text: string): (line: number) => number {
  const starts = [0];
  for (const { index, 0: eol } of text.matchAll(/\r\n?|\n/g)) starts.push(index + eol.length);
  return (line) => starts[line - 1] ?? text.length;
}

function linesLayout(text: string, rows: FileRow[]): Layout {
  const startOf = lineStarts(text);
  const spans = rows.map(({ line }) => ({ start: startOf(line), end: startOf(line + 1) }));
  return {
    set: (values) =>
      spans.flatMap(({ start, end }, row) =>
        values[row] ? setMembers(text, locateJson(text.slice(start, end), start), values[row]) : [],
      ),
    remove: (goes) => spans.filter((_, row) => goes(row)).map((span) => ({ ...span, text: "" })),
  };
}

function listLayout(text: string, root: Located, rows: FileRow[]): Layout {
  const lists = [root, ...(root.members ?? []).map(({ value }) => value)];
  const list = lists.find(({ items }) => items?.length === rows.length && items[0]?.members) ?? {
    ...root,
    items: [root],
  };
  return {
    set: (values) => list.items?.flatMap((item, row) => setMembers(text, item, values[row] ?? {})) ?? [],
    remove: (goes) => removeItems(text, list, goes),
  };
}

async function tableLayout(path: string, text: string, rows: FileRow[]): Promise<Layout> {
  const separators = extname(path).toLowerCase() === ".csv" ? [",", ";", "\t", "|"] : ["\t", ",", ";", "|"];
  const startOf = lineStarts(text);
  const { csvCells } = await import("../../files/csv.ts");
  let header = { line: 1, cells: [""] };
  for await (const record of csvCells({ path, maxBytes: Infinity }, separators[0] ?? ",")) {
    if (record.line === rows[0]?.line) break;
    if (record.cells.some((cell) => cell.trim())) header = record;
  }

  /** The cells of the row that starts on this line, as written. */
  function rowAt(line: number, separator: string): { start: number; end: number; cells: string[] } {
    const cell = new RegExp(`"[^"]*(?:""[^"]*)*"(?![^${separator}\\r\\n])|[^${separator}\\r\\n]*`, "y");
    const row = { start: startOf(line), end: startOf(line) - 1, cells: [] as string[] };
    do {
      cell.lastIndex = row.end + 1;
      row.cells.push(cell.exec(text)?.[0] ?? "");
      row.end = cell.lastIndex;
    } while (text[row.end] === separator);
    return row;
  }
  const separator = separators.find((each) => rowAt(header.line, each).cells.length === header.cells.length) ?? ",";
  const quote = (value: string): string => (/^[\w./@: -]*$/.test(value) ? value : `"${value.replaceAll('"', '""')}"`);

  return {
    set(values) {
      const names = header.cells.map(fold);
      const added = [...new Set(values.flatMap((each) => Object.keys(each ?? {})))].filter(
        (name) => !names.includes(fold(name)),
      );
      names.push(...added.map(fold));
      const rewrite = (line: number, changes: Values = {}): Splice => {
        const { start, end, cells } = rowAt(line, separator);
        while (added.length > 0 && cells.length < names.length) cells.push("");
        for (const [name, value] of Object.entries(changes)) cells[names.indexOf(fold(name))] = quote(value);
        return { start, end, text: cells.join(separator) };
      };
      const titles = Object.fromEntries(added.map((name) => [name, name]));
      return [rewrite(header.line, titles), ...rows.map(({ line }, row) => rewrite(line, values[row]))];
    },
    remove: (goes) =>
      rows
        .filter((_, row) => goes(row))
        .map(({ line }) => rowAt(line, separator))
        .map(({ start, end }) => ({ start, end: end + (text.startsWith("\r\n", end) ? 2 : 1), text: "" })),
  };
}

async function layoutOf(path: string, text: string, rows: FileRow[]): Promise<Layout> {
  const extension = extname(path).toLowerCase();
  if ([".csv", ".tsv", ".txt"].includes(extension)) return tableLayout(path, text, rows);
  if ([".yaml", ".yml"].includes(extension)) return listLayout(text, locateYaml(text), rows);
  const root = extension === ".json" ? locateJson(text) : undefined;
  return root && !/^\s*\{/.test(text.slice(root.end)) ? listLayout(text, root, rows) : linesLayout(text, rows);
}

const comparable = (fields: Fields): string =>
  canonical(Object.fromEntries(Object.entries(fields).map(([name, value]) => [fold(name), value])));

export async function openCaseFile(path: string): Promise<CaseFile> {
  const { text, edit } = await readToEdit(path);
  const rows: FileRow[] = [];
  for await (const row of readRows(path)) rows.push(row);
  const layout = await layoutOf(path, text, rows);

  /** The result is read back, so that a layout that the edit misjudges is refused, and never written. */
  async function checked(splices: Splice[], meant: Fields[]): Promise<Edit> {
    const after = applySplices(text, splices);
    let read = 0;
    try {
      for await (const { fields } of readRows(path, { open: async () => Readable.from([after]) })) {
        if (comparable(fields) !== comparable(meant[read++] ?? {})) read = Number.NaN;
      }
    } catch {
      read = Number.NaN;
    }
    if (read === meant.length) return edit(after);
    const advice = "Make the change by hand, or save the cases as JSONL. Nothing was written.";
    throw new FileError(path, undefined, `This file cannot be edited without changing other cases in it. ${advice}`);
  }

  return {
    withValues: (values) =>
      checked(
        layout.set(values),
        rows.map(({ fields }, row) => ({ ...fields, ...values[row] })),
      ),
    without: (goes) =>
      checked(
        layout.remove(goes),
        rows.filter((_, row) => !goes(row)).map(({ fields }) => fields),
      ),
  };
}
