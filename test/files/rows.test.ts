import { appendFileSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { describe, expect, test } from "vitest";
import { InputError } from "../../src/core/errors.ts";
import { fieldOf } from "../../src/core/fields.ts";
import { readRows } from "../../src/files/rows.ts";
import { scratch } from "../support/cli.ts";
import { textRow, workbook } from "./formats.ts";

async function collect(path, options) {
  const rows = [];
  for await (const row of readRows(path, options)) rows.push(row);
  return rows;
}
const read = (name, content) => collect(join(scratch({ [name]: content }), name));
const fieldsIn = async (name, content) => (await read(name, content)).map((row) => row.fields);
const linesIn = async (name, content) => (await read(name, content)).map((row) => row.line);

async function refusal(name, content) {
  const error = await read(name, content).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  return error.message;
}

describe("a table as people save it", () => {
  const clean = 'id,input,expected\n007,"Two\nlines, ""quoted""",1.10\nb,Zürich,no\n';
  const rows = [
    { id: "007", input: 'Two\nlines, "quoted"', expected: "1.10" },
    { id: "b", input: "Zürich", expected: "no" },
  ];
  const separated = (by) => clean.replace(/,(?! )/g, by);

  test.each(
    Object.entries({
      clean,
      "byte-order mark and CRLF": `\ufeff${clean.replaceAll("\n", "\r\n")}`,
      "old Mac line ends": clean.replaceAll("\n", "\r"),
      "UTF-16 with tabs": Buffer.from(`\ufeff${separated("\t")}`, "utf16le"),
      "UTF-16, big-endian": Buffer.from(`\ufeff${clean}`, "utf16le").swap16(),
      semicolons: separated(";"),
      "a declared separator": `sep=;\n${separated(";")}`,
      "spaces after commas": separated(", "),
      "blank rows": `\n${clean.replace("\nb", "\n,,\n\nb")},,\n`,
      "a title": `Claims,,\nBy the team, in March, 2026\n\n${clean}`,
      "a padded header": clean.replace("id,input,expected", " id , input ,expected "),
      "a row counter": ',id,input,expected\n0,007,"Two\nlines, ""quoted""",1.10\n1,b,Zürich,no',
    }),
  )("%s", async (_, content) => {
    expect(await fieldsIn("cases.csv", content)).toEqual(rows);
  });

  test("a title is told from a header whose names are unknown", async () => {
    expect(await fieldsIn("a.csv", "Quiz\nq;a\nHi, you;1,5\ninput;2\n")).toEqual([
      { q: "Hi, you", a: "1,5" },
      { q: "input", a: "2" },
    ]);
  });

  test("a single column is not split at what looks like a separator", async () => {
    expect(await fieldsIn("a.csv", "input\na; b\nc; d\n")).toEqual([{ input: "a; b" }, { input: "c; d" }]);
  });

  test("stray quotes stay, and empty cells are absent", async () => {
    expect(await read("a.tsv", 'id\tinput\tnote\na\t"Hi," she said\t\nb\ta 5" nail\n')).toEqual([
      { line: 2, fields: { id: "a", input: '"Hi," she said' }, blank: ["note"], separator: "\t" },
      { line: 3, fields: { id: "b", input: 'a 5" nail' }, blank: ["note"], separator: "\t" },
    ]);
  });

  test("rows are numbered by the line on which they start", async () => {
    expect(await linesIn("a.csv", `Title\r\n\r\n${clean.replaceAll("\n", "\r\n")}`)).toEqual([4, 6]);
  });
});

describe("values stay as written", () => {
  const row = { a: "1.10", b: "12345678901234567890", c: "true", d: "1e3" };
  const json = '{"a": 1.10, "b": 12345678901234567890, "c": true, "d": 1e3, "e": null}';

  test.each(["jsonl", "json", "yaml"])("in %s", async (extension) => {
    expect(await fieldsIn(`a.${extension}`, json)).toEqual([row]);
  });

  test("in plain YAML, through anchors and merges too", async () => {
    const text = "- &base { a: 007, b: no, c: 2026-03-14, d: 0x1F, e: True, f: .inf }\n- { <<: *base, b: 1.10 }\n";
    const base = { a: "007", b: "no", c: "2026-03-14", d: "0x1F", e: "True", f: ".inf" };
    expect(await fieldsIn("a.yaml", text)).toEqual([base, { ...base, b: "1.10" }]);
  });

  test("in a workbook, as each cell shows", async () => {
    const cells = [
      ['<c t="s"><v>0</v></c>', "rich\ntext"],
      ['<c s="1"><v>7</v></c>', "007"],
      ['<c s="2"><v>1.1000000000000001</v></c>', "1.10"],
      ['<c s="3"><v>46095</v></c>', "2026-03-14"],
      ['<c s="4"><v>0.25</v></c>', "25%"],
      ["<c><f>0.1+0.2</f><v>0.30000000000000004</v></c>", "0.3"],
      ["<c><v>123456789012</v></c>", "123456789012"],
      ['<c t="b"><v>1</v></c>', "TRUE"],
    ];
    const styles = [0, 164, 2, 14, 9].map((id) => `<xf numFmtId="${id}"/>`).join("");
    const book = workbook(`${textRow([..."abcdefgh"])}<row r="5">${cells.map(([cell]) => cell).join("")}</row>`, {
      "xl/sharedStrings.xml": "<sst><si><r><t>rich_x000D_\n</t></r><r><t>text</t></r><rPh><t>x</t></rPh></si></sst>",
      "xl/styles.xml": `<s><numFmts><numFmt numFmtId="164" formatCode="000"/></numFmts><cellXfs>${styles}</cellXfs></s>`,
    });
    const [{ line, fields }] = await read("a.xlsx", book);
    expect(Object.values(fields)).toEqual(cells.map(([, shown]) => shown));
    expect(line).toBe(5);
  });
});

test.each([
  ["a.json", '{"version": 1, "cases": [\n{"id": "a"},\n{"id": "b"},\n]}', [2, 3]],
  ["a.json", '{"id": "a"}\n{"id": "b"}\n', [1, 2]],
  ["a.jsonl", '\ufeff{"id": "a"}\r\n\r\n{"id": "b"}', [1, 3]],
  ["a.yml", "tests:\n  - id: a\n\n  - id: b\n", [2, 4]],
])("%s in another layout: %j", async (name, content, lines) => {
  expect(await read(name, content)).toEqual(["a", "b"].map((id, index) => ({ line: lines[index], fields: { id } })));
});

test("of several sheets, the one with the rows is read, and two such are refused", async () => {
  const sheet = (...rows) => `<worksheet>${rows.map(textRow).join("")}</worksheet>`;
  const withFirst = (first) =>
    workbook("", {
      "xl/workbook.xml": '<workbook><sheet name="First" r:id="1"/><sheet name="Cases" r:id="2"/></workbook>',
      "xl/_rels/workbook.xml.rels":
        '<r><Relationship Id="1" Target="1.xml"/><Relationship Id="2" Target="/xl/2.xml"/></r>',
      "xl/1.xml": first,
      "xl/2.xml": sheet(["input"], ["a"]),
    });
  expect(await fieldsIn("a.xlsx", withFirst(sheet(["Read", "me"], ["Some", "notes"])))).toEqual([{ input: "a" }]);
  expect(await refusal("a.xlsx", withFirst(sheet(["input"], ["b"])))).toContain('"First" and "Cases" both hold rows');
});

test("a long YAML list keeps its lines and anchors from start to end", async () => {
  const rows = await read("a.yaml", `# Cases\n---\n- id: &first a\n${"- id: |\n    - b\n".repeat(3000)}- id: *first\n`);
  expect(rows).toHaveLength(3002);
  expect(rows.at(-1)).toEqual({ line: 6004, fields: { id: "a" } });
});

test("bytes from elsewhere may be split anywhere", async () => {
  const bytes = [...Buffer.from('id,input\r\na,"é\r\n語"\r\n')].map((byte) => Buffer.of(byte));
  const rows = await collect("s3://logs/a.csv", { open: async () => Readable.from(bytes) });
  expect(rows.map((row) => row.fields)).toEqual([{ id: "a", input: "é\n語" }]);
});

test("a field is found however it is cased, and never on the prototype", async () => {
  const [fields] = await fieldsIn("a.jsonl", '{"Bound To ": "m", "__expected": "x", "__proto__": {"id": "a"}}');
  expect(fieldOf(fields, "boundTo")).toBe("m");
  for (const name of ["expected", "id", "constructor"]) expect(fieldOf(fields, name)).toBeUndefined();
});

const aliasBomb = ["- &a0 [x, x]", ...Array.from({ length: 40 }, (_, n) => `- &a${n + 1} [*a${n}, *a${n}]`)].join("\n");

test.each([
  ["a short JSON line", "a.jsonl", '{"id": "a"}\n{"id": "b"\n', /a.jsonl:2: This is not valid JSON/],
  ["a repeated key", "a.jsonl", '{"id": "a", "id": "b"}', /:1: The key "id" is repeated/],
  ["a row that is no object", "a.yaml", "- id: a\n- text\n", /:2: Each row must be an object/],
  ["JSON named as lines", "a.jsonl", '[\n{"id": "a"}\n]', /name the file .json/],
  ["tabs in YAML", "a.yaml", "- id: a\n\tinput: b\n", /:2: .*not tabs/],
  ["a second YAML document", "a.yaml", "- id: a\n---\n- id: b\n", /:3: A second document/],
  ["too many cells", "a.csv", 'id,input\na,"b\nc"\nd,e,f\n', /:4: This row has 3 cells, but the header has 2/],
  ["an open quote", "a.csv", 'id,input\na,b\n\nc,"d\ne,f\n', /:4: A quote that opens/],
  ["an open quote and a later inch mark", "a.tsv", 'input\tid\n"Open\ta\nb\tb\nsays 5"\tc\n', /:2: A quote that opens/],
  ["an open quote that a later one closes", "a.csv", 'id,input\nc,"d\ne,"f"\n', /:2: A quote that opens/],
  ["a repeated column", "a.csv", "id,input,Input\na,b,c\n", /:1: Two columns are named "Input"/],
  ["Windows-1252", "a.csv", Buffer.from("id,input\na,Zürich\n", "latin1"), /:2: The file is not UTF-8/],
  [
    "a bad byte far down",
    "a.jsonl",
    Buffer.concat([Buffer.from('{"a":"€€€"}\n'.repeat(9000)), Buffer.from([0xfc, 10])]),
    /:9001: The file is not UTF-8/,
  ],
  ["UTF-16 with no mark", "a.csv", Buffer.from("id,input\n", "utf16le"), /Save it as UTF-8/],
  [
    "an error cell",
    "a.xlsx",
    workbook(`${textRow(["id"])}<row r="3"><c r="B3" t="e"><v>#N/A</v></c></row>`),
    /:3: The cell B3 shows/,
  ],
  ["text named as a workbook", "a.xlsx", "id,input\n", /not a readable workbook/],
  ["an unknown format", "a.xls", "", /\.jsonl, \.json/],
  ["deep JSON", "a.jsonl", `{"a":${"[".repeat(100_000)}`, /nested more than 64/],
  ["deep YAML", "a.yaml", "[".repeat(100_000), /nested more than 64/],
  ["an alias bomb", "a.yaml", aliasBomb, /aliases here expand/],
  ["an alias to itself", "a.yaml", "- &a [*a]", /No anchor "a"/],
  ["a zip bomb", "a.xlsx", workbook(" ".repeat(17 << 20)), /unpacks to more than/],
  ["an endless line", "a.jsonl", "x".repeat(17 << 20), /:1: This row is longer than 16 MB/],
])("refuses %s", async (_, name, content, message) => {
  expect(await refusal(name, content)).toMatch(message);
});

test("a file past its limit is refused before it is read", async () => {
  const path = join(scratch({ "a.csv": "" }), "a.csv");
  truncateSync(path, 513 << 20);
  await expect(collect(path)).rejects.toThrow(/larger than 512 MB/);
});

describe("a file that changes while it is read", () => {
  const textWith = (word) => `id,input\n${`a,${word.repeat(200)}\n`.repeat(2000)}`;
  async function readDuring(change, options) {
    const path = join(scratch({ "a.csv": textWith("old") }), "a.csv");
    utimesSync(path, 0, 0);
    let rows = 0;
    for await (const _ of readRows(path, options)) if (++rows === 1) change(path);
    return rows;
  }
  const append = (path) => appendFileSync(path, "b,more\n");

  test.each([
    ["grows", append],
    ["is cut", (path) => truncateSync(path, 9)],
    ["is saved again at the same size", (path) => writeFileSync(path, textWith("new"))],
  ])("is refused if it %s", async (_, change) => {
    await expect(readDuring(change)).rejects.toThrow(/a\.csv: The file changed while it was being read/);
  });

  test("is read on if it is a log", async () => {
    expect(await readDuring(append, { live: true })).toBe(2001);
  });
});
