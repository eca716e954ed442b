import { extname } from "node:path";
import type { Readable } from "node:stream";
import { type Fields, fold, isFields } from "../core/fields.ts";
import type { FileRow, OnProblem } from "./file-row.ts";
import { JsonError, parseJson } from "./json.ts";
import { FILE_LIMITS, TOO_LONG } from "./limits.ts";
import { FileError } from "./problems.ts";
import { tableRows } from "./table.ts";
import { type Source, textOf, wholeText } from "./text.ts";
import { nullsIn, textFields } from "./written.ts";
import { documentsIn } from "./yaml.ts";

export interface ReadOptions {
  /** Supplies the bytes from somewhere other than the disk. `path` still gives the format. */
  open?: () => Promise<Readable>;
  /** The limit on size for the formats that are streamed. */
  maxBytes?: number;
  /** It is a log, which may be written to while it is read. */
  live?: boolean;
  /** Without it, a bad row throws. */
  onProblem?: OnProblem;
}

const NOT_A_ROW = 'Each row must be an object of named fields, such as {"id": "a", "input": "…"}.';
const NOT_LINES = "JSONL has one whole row on each line. If this is plain JSON, name the file .json.";
const ROW_LISTS = new Set(["cases", "tests", "samples", "examples", "rows", "records", "items", "data", "outputs"]);

const refuse: OnProblem = ({ file, line, message }) => {
  throw new FileError(file, line, message);
};

/** The rows of a JSONL, JSON, YAML, CSV, TSV or XLSX file. */
export async function* readRows(path: string, options: ReadOptions = {}): AsyncGenerator<FileRow> {
  const { open, live, onProblem = refuse } = options;
  const upTo = (maxBytes: number): Source => ({ path, open, live, maxBytes });
  const streamed = upTo(options.maxBytes ?? FILE_LIMITS.fileBytes);
  const extension = extname(path).toLowerCase();
  switch (extension) {
    case ".jsonl":
    case ".ndjson":
      return yield* jsonLines(streamed, onProblem);
    case ".json":
      return yield* await jsonRows(upTo(FILE_LIMITS.wholeBytes), onProblem);
    case ".yaml":
    case ".yml":
      for (const { value, lineOf } of documentsIn(path, await wholeText(upTo(FILE_LIMITS.wholeBytes)))) {
        yield* listedRows(path, value, (_, at) => lineOf(at), onProblem);
      }
      return;
    case ".csv":
    case ".tsv":
    case ".txt": {
      const { csvCells } = await import("./csv.ts");
      return yield* tableRows(path, csvCells(streamed, extension === ".csv" ? "," : "\t"), onProblem);
    }
    case ".xlsx": {
      const { xlsxCells } = await import("./xlsx.ts");
      return yield* tableRows(path, xlsxCells(upTo(FILE_LIMITS.wholeBytes)), onProblem);
    }
    default:
      throw new FileError(
        path,
        undefined,
        "Rows are read from .jsonl, .json, .yaml, .csv, .tsv or .xlsx. Save it as one.",
      );
  }
}

function rowOf(line: number, parsed: Fields): FileRow {
  const nulls = nullsIn(parsed);
  return { line, fields: textFields(parsed), ...(nulls.length > 0 && { nulls }) };
}

async function* jsonLines(source: Source, onProblem: OnProblem): AsyncGenerator<FileRow> {
  let line = 0;
  let unfinished = "";

  function* parsed(lines: string[]): Generator<FileRow> {
    for (const text of lines) {
      line++;
      if (text.length > FILE_LIMITS.lineBytes) throw new FileError(source.path, line, TOO_LONG);
      // Trimming also drops the byte-order mark of a file that was appended to another.
      if (text.trim() === "") continue;
      if (line === 1 && /^\s*[[{]\s*$/.test(text)) throw new FileError(source.path, line, NOT_LINES);
      let value: unknown;
      try {
        value = parseJson(text.trim());
      } catch (error) {
        if (!(error instanceof JsonError)) throw error;
        onProblem({ file: source.path, line, message: error.message });
        continue;
      }
      if (isFields(value)) yield rowOf(line, value);
      else onProblem({ file: source.path, line, message: NOT_A_ROW });
    }
  }

  for await (const piece of textOf(source)) {
    const lines = piece.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    yield* parsed(lines);
    if (unfinished.length > FILE_LIMITS.lineBytes) throw new FileError(source.path, line + 1, TOO_LONG);
  }
  yield* parsed([unfinished]);
}

async function jsonRows(source: Source, onProblem: OnProblem): Promise<Iterable<FileRow> | AsyncIterable<FileRow>> {
  const text = await wholeText(source);
  // JSON lines are often saved under this extension.
  if (/^\s*\{[^\n]*\}[ \t]*\n\s*\{/.test(text)) return jsonLines(source, onProblem);
  const lines = new Map<unknown, number>();
  try {
    const value = parseJson(text, (object, line) => lines.set(object, line));
    return listedRows(source.path, value, (item) => lines.get(item) ?? 1, onProblem);
  } catch (error) {
    throw error instanceof JsonError ? new FileError(source.path, error.line, error.message) : error;
  }
}

/** A document is a list of rows, an object that wraps such a list, or a single row. */
function* listedRows(
  file: string,
  document: unknown,
  lineOf: (item: unknown, path: PropertyKey[]) => number,
  onProblem: OnProblem,
): Generator<FileRow> {
  const wrapped = Object.entries(isFields(document) ? document : {}).find(
    ([key, list]) => ROW_LISTS.has(fold(key)) && Array.isArray(list) && list.some(isFields),
  );
  for (const [index, item] of [wrapped?.[1] ?? document].flat().entries()) {
    const line = lineOf(item, wrapped ? [wrapped[0], index] : [index]);
    if (isFields(item)) yield rowOf(line, item);
    else if (item !== null) onProblem({ file, line, message: NOT_A_ROW });
  }
}
