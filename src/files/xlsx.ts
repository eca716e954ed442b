import { posix } from "node:path";
import { format, isDateFormat } from "numfmt";
import { InputError, messageOf } from "../core/errors.ts";
import { quoted } from "../text/abridge.ts";
import { FILE_LIMITS, megabytes } from "./limits.ts";
import { FileError } from "./problems.ts";
import { type Cells, HEAD_ROWS, headerIndex, usualColumnsIn } from "./table.ts";
import type { Source } from "./text.ts";
import { type Attributes, openWorkbook, type Workbook } from "./workbook.ts";

// Libraries unzip, parse the XML and format the numbers, but no whole reader fits. On 100,000 rows this takes 114 MB.
// @borgar/xlsx-convert takes 1 GB, and SheetJS, whose releases on npm have stopped, 280 MB: neither streams its rows.
// ExcelJS does, but garbles characters that span two chunks. read-excel-file gives no formats, and `#N/A` as empty.

/** The formats that a workbook names by number alone. 14 and 22 follow the reader's locale, so ISO stands in. */
const BUILT_IN_FORMATS: Record<number, string> = {
  1: "0",
  2: "0.00",
  3: "#,##0",
  4: "#,##0.00",
  9: "0%",
  10: "0.00%",
  11: "0.00E+00",
  12: "# ?/?",
  13: "# ??/??",
  14: "yyyy-mm-dd",
  15: "d-mmm-yy",
  16: "d-mmm",
  17: "mmm-yy",
  18: "h:mm AM/PM",
  19: "h:mm:ss AM/PM",
  20: "h:mm",
  21: "h:mm:ss",
  22: "yyyy-mm-dd hh:mm",
  37: "#,##0;(#,##0)",
  38: "#,##0;(#,##0)",
  39: "#,##0.00;(#,##0.00)",
  40: "#,##0.00;(#,##0.00)",
  45: "mm:ss",
  46: "[h]:mm:ss",
  47: "mm:ss.0",
  48: "##0.0E+0",
};
const DAYS_1900_TO_1904 = 1462;

/** The sheet that holds the rows, each cell as the text that it shows. */
export async function* xlsxCells(source: Source): AsyncGenerator<Cells> {
  try {
    const book = await openWorkbook(source);
    const { sheets, epoch } = await layoutOf(book);
    const show = await cellReader(book, epoch);
    const cellsOf = (part: string): AsyncGenerator<Cells> => sheetCells(source.path, book, part, show);
    yield* cellsOf(await mainSheet(source.path, sheets, cellsOf));
  } catch (error) {
    if (error instanceof InputError) throw error;
    const advice = "Save it again as .xlsx with no password, or as CSV.";
    throw new FileError(source.path, undefined, `This is not a readable workbook (${messageOf(error)}). ${advice}`);
  }
}

/** `sheets` has the name of each visible sheet, by its part. */
async function layoutOf(book: Workbook): Promise<{ sheets: Map<string, string>; epoch: number }> {
  const parts = new Map<string | undefined, string>();
  await book.read("xl/_rels/workbook.xml.rels", {
    open(name, { Id, Target }) {
      if (name === "Relationship" && Target) parts.set(Id, posix.resolve("/xl", Target).slice(1));
    },
  });
  const sheets = new Map<string, string>();
  let epoch = 0;
  await book.read("xl/workbook.xml", {
    open(name, attributes) {
      if (name === "workbookPr" && ["1", "true"].includes(attributes.date1904 ?? "")) epoch = DAYS_1900_TO_1904;
      if (name !== "sheet" || (attributes.state ?? "visible") !== "visible") return;
      const part = parts.get(Object.entries(attributes).find(([key]) => key.endsWith(":id"))?.[1]);
      if (part) sheets.set(part, attributes.name ?? part);
    },
  });
  return { sheets, epoch };
}

/** The sheet with the most of the usual columns or, failing that, the widest. Two equals are left to the user. */
async function mainSheet(
  path: string,
  sheets: Map<string, string>,
  cellsOf: (part: string) => AsyncIterable<Cells>,
): Promise<string> {
  const tables: { part: string; name: string; score: number }[] = [];
  for (const [part, name] of sheets) {
    const head: string[][] = [];
    for await (const { cells } of cellsOf(part)) if (head.push(cells) === HEAD_ROWS) break;
    const [header = [], firstRow] = head.slice(headerIndex(head));
    const score = firstRow ? usualColumnsIn(header) || header.length / (header.length + 1) : 0;
    tables.push({ part, name, score });
  }
  const [best, second] = tables.sort((a, b) => b.score - a.score);
  if (!best) throw new Error("it has no sheet");
  if (best.score === 0 || best.score !== second?.score) return best.part;
  const both = `${quoted(best.name)} and ${quoted(second.name)}`;
  throw new FileError(path, undefined, `The sheets ${both} both hold rows, and only one is read. Hide the other.`);
}

const unescaped = (text: string): string =>
  text.replace(/_x([\dA-F]{4})_/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16))).replace(/\r\n?/g, "\n");

type CellReader = (cell: Attributes, stored: string) => string;

async function cellReader(book: Workbook, epoch: number): Promise<CellReader> {
  const strings: string[] = [];
  let runs = "";
  await book.read("xl/sharedStrings.xml", {
    close(name, text, parent) {
      // `rPh` holds a pronunciation guide, not content.
      if (name === "t" && parent !== "rPh") runs += text;
      if (name !== "si") return;
      strings.push(unescaped(runs));
      runs = "";
    },
  });

  const formats = { ...BUILT_IN_FORMATS };
  const styles: number[] = [];
  await book.read("xl/styles.xml", {
    open(name, { numFmtId, formatCode }, parent) {
      if (name === "numFmt" && parent === "numFmts" && formatCode) formats[Number(numFmtId)] = formatCode;
      if (name === "xf" && parent === "cellXfs") styles.push(Number(numFmtId));
    },
  });

  return ({ t: type = "n", s: style = "0" }, stored) => {
    if (stored === "") return "";
    if (type === "s") return strings[Number(stored)] ?? "";
    if (type === "b") return stored === "1" ? "TRUE" : "FALSE";
    if (type !== "n") return unescaped(stored);
    const pattern = formats[styles[Number(style)] ?? 0];
    // Excel works to 15 digits. Its narrow columns also shorten a long id to 1.23E+11, which nobody means.
    if (!pattern || /^(general|@)$/i.test(pattern)) {
      return /^-?\d+$/.test(stored) ? stored : String(Number(Number(stored).toPrecision(15)));
    }
    return format(pattern, Number(stored) + (isDateFormat(pattern) ? epoch : 0), { nbsp: false }).trim();
  };
}

function columnOf(reference: string): number {
  const letters = /^[A-Z]{1,3}/.exec(reference)?.[0] ?? "A";
  return [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1;
}

async function* sheetCells(path: string, book: Workbook, sheet: string, show: CellReader): AsyncGenerator<Cells> {
  const ready: Cells[] = [];
  let row: Cells = { line: 0, cells: [] };
  let cell: { attributes: Attributes; stored?: string; formula?: boolean } = { attributes: {} };
  let column = -1;
  let size = 0;

  function addCell(): void {
    const { attributes, stored, formula } = cell;
    if (attributes.t === "e" || (formula && !stored && attributes.t !== "str")) {
      const content = stored ? `shows the error ${stored}` : "has a formula with no saved result";
      row.fault ??= `The cell ${attributes.r ?? "here"} ${content}. Put a value in it.`;
    }
    const text = show(attributes, stored ?? "");
    if (text === "") return;
    // One shared string can fill any number of cells.
    if ((size += text.length + Math.abs(column - row.cells.length)) > FILE_LIMITS.fileBytes) {
      throw new FileError(path, row.line, `The sheet holds more than ${megabytes(FILE_LIMITS.fileBytes)}. Split it.`);
    }
    while (row.cells.length < column) row.cells.push("");
    row.cells[column] = text;
  }

  const pieces = book.stream(sheet, {
    open(name, attributes) {
      if (name === "row") {
        row = { line: Number(attributes.r) || row.line + 1, cells: [] };
        column = -1;
      } else if (name === "c") {
        cell = { attributes };
        column = attributes.r ? columnOf(attributes.r) : column + 1;
      }
    },
    close(name, text, parent) {
      if (name === "v" || (name === "t" && parent !== "rPh")) cell.stored = (cell.stored ?? "") + text;
      else if (name === "f") cell.formula = true;
      else if (name === "c") addCell();
      else if (name === "row" && (row.fault || row.cells.length > 0)) ready.push(row);
    },
  });
  for await (const _ of pieces) yield* ready.splice(0);
}
