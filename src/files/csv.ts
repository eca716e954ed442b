import { Readable } from "node:stream";
import { CsvError, type Options, parse } from "csv-parse";
import { parse as parseSync } from "csv-parse/sync";
import { FILE_LIMITS, TOO_LONG } from "./limits.ts";
import { FileError } from "./problems.ts";
import { type Cells, HEAD_ROWS, headerIndex, usualColumnsIn } from "./table.ts";
import { lineBreaksIn, type Source, textOf } from "./text.ts";

const SAMPLE_CHARS = 64 * 1024;
const MOST_COLUMNS = 16_384;
const LENIENT: Options = {
  record_delimiter: "\n",
  relax_column_count: true,
  relax_quotes: true,
  skip_empty_lines: true,
};
const OPEN_QUOTE = 'A quote that opens a cell here is not closed. Inside a quoted cell, write a quote as "".';

/**
 * Of the separators, the one that yields the usual column names or, failing that, the most rows as wide as their
 * header. If the header has a space after each, then those spaces are layout and no part of any cell.
 */
function dialectOf(sample: string, separators: string[]): { delimiter: string[]; width: number } {
  const scored = separators.map((delimiter) => {
    const options = { ...LENIENT, delimiter, to: HEAD_ROWS, skip_records_with_error: true };
    const rows: string[][] = parseSync(sample, options);
    const [header = [], ...body] = rows.slice(headerIndex(rows));
    const even = header.length > 1 ? 1 + body.filter((cells) => cells.length === header.length).length : 0;
    return { delimiter, header, names: usualColumnsIn(header), even };
  });
  scored.sort((a, b) => b.names - a.names || b.even - a.even || b.header.length - a.header.length);
  const { delimiter = ",", header = [] } = scored[0] ?? {};
  const spaced = header.length > 1 && header.slice(1).every((name) => /^ \S(.*\S)?$/.test(name));
  return { delimiter: spaced ? [`${delimiter} `, delimiter] : [delimiter], width: header.length };
}

/** A stray quote is kept as text, as in `"Hi," she said`. But one that swallowed a line break has merged rows. */
const mergesRows = (cell: string, raw: string): boolean =>
  cell.startsWith('"') && cell.includes("\n") && !raw.includes(cell.replaceAll('"', '""'));

/** Most tab-separated files have no quoting, so an opening quote and a later inch mark can pair up around whole rows. */
function holdsTabbedRows(cells: string[], raw: string): boolean {
  const isRow = (line: string): boolean => line === "" || line.split("\t").length === cells.length;
  return cells.length > 1 && cells.some((cell) => cell.includes("\n")) && raw.split("\n").every(isRow);
}

export async function* csvCells(source: Source, preferred: string): AsyncGenerator<Cells> {
  const pieces = textOf(source);
  let sample = "";
  while (sample.length < SAMPLE_CHARS) {
    const next = await pieces.next();
    if (next.done) break;
    sample += next.value;
  }
  // Excel's own way to declare the separator.
  const declared = /^"?sep=([,;\t|])"?\n/.exec(sample);
  const separators = declared?.slice(1) ?? [preferred, ",", ";", "\t", "|"];
  const { delimiter, width } = dialectOf(sample.slice(0, 2 * SAMPLE_CHARS), separators);
  // The parser is slow on each row that is not as wide as its first, so a blank row goes ahead of any title.
  const lead = `${Array(width).fill("").join(delimiter[0])}\n`;
  let nextLine = declared ? 1 : 0;
  // A row's raw text begins with the empty lines above it.
  const lineOf = (raw: string): number => nextLine + Math.max(0, raw.search(/[^\n]/));

  const parser = parse({
    ...LENIENT,
    delimiter,
    raw: true,
    max_record_size: FILE_LIMITS.lineBytes,
    ignore_last_delimiters: MOST_COLUMNS,
    // Lines are counted as rows are parsed, since an error overtakes the rows that wait to be read.
    on_record(row) {
      const { record: cells, raw } = row as unknown as { record: string[]; raw: string };
      const line = lineOf(raw);
      if (cells.some((cell) => mergesRows(cell, raw)) || holdsTabbedRows(cells, raw))
        throw new FileError(source.path, line, OPEN_QUOTE);
      nextLine += lineBreaksIn(raw);
      return { line, cells, separator: delimiter.at(-1) } satisfies Cells as never;
    },
  });
  parser.write(lead + sample.slice(declared?.[0].length));
  const rest = Readable.from(pieces).on("error", (error) => parser.destroy(error));
  try {
    yield* rest.pipe(parser);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new FileError(
      source.path,
      lineOf(String(error.raw)),
      error.code === "CSV_MAX_RECORD_SIZE" ? TOO_LONG : OPEN_QUOTE,
    );
  } finally {
    rest.destroy();
  }
}
