import { stringify as csv } from "csv-stringify/sync";
import { strToU8, zipSync } from "fflate";
import { dump } from "js-yaml";
import { jsonl } from "../support/cli.ts";

const xml = (text) => text.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`).replace(/_(?=x)/g, "_x005F_");

/** A workbook whose one visible sheet has these `<row>` elements. */
export function workbook(rows, parts = {}) {
  const files = {
    "xl/workbook.xml": `<workbook><sheets><sheet state="hidden" r:id="r0"/><sheet r:id="r1"/></sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="r1" Target="worksheets/a.xml"/></Relationships>`,
    "xl/worksheets/a.xml": `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
    ...parts,
  };
  return zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)])));
}

export const textRow = (cells) =>
  `<row>${cells.map((cell) => `<c t="inlineStr"><is><t>${xml(cell)}</t></is></c>`).join("")}</row>`;

function table(rows) {
  const names = [...new Set(rows.flatMap(Object.keys))];
  const cell = (value = "") => (typeof value === "string" ? value : JSON.stringify(value));
  return [names, ...rows.map((row) => names.map((name) => cell(row[name])))];
}

/** Rows as the content of a file, by extension. */
export const FORMATS = {
  jsonl,
  json: (rows) => JSON.stringify(rows, null, 2),
  yaml: (rows) => dump(rows, { forceQuotes: true, quoteStyle: "double", skipInvalid: true }),
  csv: (rows) => csv(table(rows)),
  tsv: (rows) => csv(table(rows), { delimiter: "\t" }),
  xlsx: (rows) => workbook(table(rows).map(textRow).join("")),
};
