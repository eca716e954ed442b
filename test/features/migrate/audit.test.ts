import { chmodSync, lstatSync, statSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CopyIndex } from "../../../src/features/migrate/near-copies.ts";
import { bakeoff } from "../../support/cli.ts";
import { filesIn, rowsOf, sentence, suiteWith } from "./support.ts";

const audited = async (rows, settings = {}) => {
  const cases = rows.map((row, at) => ({ id: `c${at}`, input: sentence(at), expected: "x", ...row }));
  return (await bakeoff(["audit", suiteWith({ "cases.jsonl": cases }, settings).suite, "--json"])).json;
};
const ids = (cases) => cases.map(({ id }) => id);

test("counts the kinds, and suggests one for each untagged case from its provenance", async () => {
  const forbid = { type: "contains", value: "sorry", not: true };
  const { kinds, suggestions } = await audited([
    { kind: "capability", incident: "INC-1" },
    { boundTo: "sim-old" },
    { incident: "INC-2" },
    { metadata: { Fix: "Say less." } },
    { source: "bug report" },
    { graders: [forbid] },
    { graders: [forbid, { type: "contains", value: "x" }] },
    { incident: "none", source: "debugging guide" },
  ]);
  expect(kinds).toEqual({
    capability: { cases: 1, share: 0.125 },
    regression: { cases: 1, share: 0.125 },
    untagged: { cases: 6, share: 0.75 },
  });
  expect(suggestions.map(({ line, kind, reason }) => `${line} ${kind}: ${reason}`)).toEqual([
    "3 regression: its `incident` field ties it to a failure",
    "4 regression: its `fix` field ties it to a failure",
    "5 regression: its `source` field names a failure",
    "6 regression: its own graders only forbid something",
    "7 capability: nothing ties it to a failure",
    "8 capability: nothing ties it to a failure",
  ]);
});

test.each([
  { prompt: { user: "Rate {{incident}}" } },
  { graders: [{ type: "contains", value: "{{incident}}" }] },
  { columns: { input: "incident" } },
  { columns: { expected: "incident" } },
])("a field that is used by %j is the task, not provenance", async (settings) => {
  const { suggestions } = await audited([{ incident: "Disk full" }], settings);
  expect(suggestions[0].kind).toBe("capability");
});

test("finds duplicates, conflicting answers and near-copies, but not variations in one cluster", async () => {
  const { duplicates } = await audited([
    {},
    { input: `  ${sentence(0).toUpperCase()}`, expected: "y" },
    { input: `Hi, ${sentence(0)}!` },
    { input: "我的包裹已经晚了三天还没有送到请帮我查一下" },
    { input: "你好我的包裹已经晚了三天还没有送到请帮我查一下" },
    { input: sentence("pair"), cluster: "pair" },
    { input: `${sentence("pair")} not`, cluster: "pair" },
    { input: "What is 2+3?" },
    { input: "What is 7+9?" },
  ]);
  expect(duplicates).toMatchObject([
    { id: "c1", of: "c0", exact: true, sameAnswer: false },
    { id: "c2", of: "c0", exact: false, sameAnswer: true },
    { id: "c4", of: "c3", exact: false },
  ]);
});

test("a long wrapper around every input makes no copies, and hides none", async () => {
  const rows = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9].map((at) => ({ input: `${sentence("rules", 200)}.\n${sentence(at)}` }));
  const { duplicates } = await audited([...rows, { input: `${rows[3].input} thanks` }]);
  expect(duplicates).toMatchObject([{ id: "c10", of: "c3" }]);
});

test("finds a one-word edit of any text among thousands", () => {
  const index = new CopyIndex(3000);
  for (let at = 0; at < 3000; at++) index.add(sentence(at, 30), at);
  const property = fc.property(fc.nat(2999), fc.nat(29), (at, word) => {
    expect(index.find(sentence(at, 30).split(" ").with(word, "other").join(" "))).toEqual({ of: at, exact: false });
    expect(index.find(sentence(`new ${at}`, 30))).toBeUndefined();
  });
  fc.assert(property, { seed: 1 });
});

test("finds long and short cases among the examples of any prompt", async () => {
  const variants = [
    { id: "plain", system: "Sort each ticket by what the customer wants." },
    { id: "examples", system: `Ticket: ${sentence(0)} -> x\n"Cancel my order" -> x` },
  ];
  const rows = [{ input: `${sentence(0)} please` }, { input: "cancel my order." }, { input: "the customer" }, {}];
  expect(ids((await audited(rows, { variants })).inPrompt)).toEqual(["c0", "c1"]);
});

test("finds regression cases that do not gate the incumbent, and labels from a contestant", async () => {
  const rows = [{ boundTo: "sim-old" }, { boundTo: "sim-older" }, { kind: "regression" }, { labelledBy: "sim-next" }];
  const { boundElsewhere, labelledByContestant } = await audited(rows);
  expect(boundElsewhere).toMatchObject([{ id: "c1", boundTo: "sim-older" }]);
  expect(ids(labelledByContestant)).toEqual(["c3"]);
});

/** Each file after tagging. What was added is between « and ». */
const TAGGED = {
  "compact.jsonl": `\ufeff{"input":"a","expected":1.10«,"kind":"capability"»}\r\n\r\n{"input": "\\u0062", "expected": "b", "fix": "x"«, "kind": "regression", "boundTo": "sim-old"» }`,
  "one-line.json": `[{"input":"a","expected":1e3«,"kind":"capability"»},{"input":"b","expected":"b","kind":"capability"}]`,
  "lines.json": `{"input":"a","expected":"a"«,"kind":"capability"»}\n{"input":"b","expected":"b"«,"kind":"capability"»}\n`,
  "wrapped.json": `{\n  "tags": ["a"],\n  "cases": [\n    {\n      "input": "a", // why\n      "expected": "a"«,\n      "kind": "capability"»\n    }\n  ]\n}\n`,
  "block.yaml": `# Ours\n- input: |\n    two\n    lines\n  expected: 007 # Bond«\n  kind: regression\n  boundTo: sim-old»\n  incident: 7\n\n# Next\n- { input: 'b', expected: no«, kind: capability» }\n- input: c\n  kind:« capability»\n  expected: c`,
  "windows.yaml": "cases:\r\n  - input: a«\r\n    kind: capability»\r\n    expected: a\r\n",
  "excel.csv": `\ufeffOur cases\r\ninput;expected;fix«;kind;boundTo»\r\n"a;\nb ""c""";007;«;capability;»\r\n\r\n"b";1,10;yes«;regression;sim-old»\r\nc;c«;;capability;»`,
  "column.tsv": "Kind\tinput\texpected\n«capability»\ta, b\ta\nCapability\tb\tb\n",
};

describe("--write", () => {
  test.each(Object.entries(TAGGED))("adds the tags to %s and changes nothing else", async (name, marked) => {
    const { suite, read, dir } = suiteWith({ [name]: marked.replace(/«[^»]*»/g, "") });
    const before = filesIn(dir);
    await bakeoff(["audit", suite]);
    expect(filesIn(dir)).toEqual(before);

    expect(await bakeoff(["audit", suite, "--write"])).toMatchObject({ code: 0, stderr: "" });
    expect(read(name)).toBe(marked.replace(/[«»]/g, ""));
    expect((await bakeoff(["audit", suite, "--write", "--json"])).json.written).toEqual([]);
    expect(Object.keys(filesIn(dir))).toEqual(Object.keys(before));
  });

  test("uses the suite's column names, follows a link and keeps the file's mode", async () => {
    const settings = { cases: "link.csv", columns: { kind: "tag" } };
    const { suite, read, path } = suiteWith(
      { "real.csv": "input,expected,tag,kind\na,a,,email\nb,b,capability,chat\n" },
      settings,
    );
    symlinkSync(path("real.csv"), path("link.csv"));
    chmodSync(path("real.csv"), 0o600);
    await bakeoff(["audit", suite, "--write"]);
    expect(read("real.csv")).toBe("input,expected,tag,kind\na,a,capability,email\nb,b,capability,chat\n");
    expect([lstatSync(path("link.csv")).isSymbolicLink(), statSync(path("real.csv")).mode & 0o777]).toEqual([
      true,
      0o600,
    ]);
  });

  test.each([
    [{ kind: "regression" }, [], "There are no capability cases"],
    [{}, ["vip"], 'guard slice "vip" has no capability cases'],
  ])("refuses tags that would stop the suite from running", async (other, guardSlices, cause) => {
    const cases = [
      { input: "a", expected: "a", slices: ["vip"], fix: "x" },
      { input: "b", expected: "b", ...other },
    ];
    const { suite, read } = suiteWith({ "cases.jsonl": cases }, { decision: { statement: "Go.", guardSlices } });
    expect(await bakeoff(["audit", suite, "--write"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(cause),
    });
    expect(rowsOf(read("cases.jsonl"))).toEqual(cases);
  });

  test.each([
    ["shared.yaml", "- &base { input: a, expected: a, fix: x }\n- { <<: *base, input: b, fix: no }\n", "by hand"],
    ["wide.csv", Buffer.from("\ufeffinput,expected\nb,b\n", "utf16le"), "save it as UTF-8"],
  ])("writes to no file if %s cannot be edited safely", async (name, content, advice) => {
    const files = { "sound.jsonl": [{ input: "z", expected: "z" }], [name]: content };
    const { suite, dir } = suiteWith(files, { cases: Object.keys(files) });
    const before = filesIn(dir);
    expect(await bakeoff(["audit", suite, "--write"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(advice),
    });
    expect(filesIn(dir)).toEqual(before);
  });
});

test.each([
  ["a tenth rewritten", 300, 3300, true],
  ["its last fifth cut", 0, 2400, true],
  ["a quarter rewritten", 750, 3750, false],
  ["its last half cut", 0, 1500, false],
])("a text of 3,000 words with %s is told by a sample of them", (_, from, to, isCopy) => {
  const words = Array.from({ length: 4000 }, (_, at) => `word${at}`);
  const index = new CopyIndex(2);
  index.add(words.slice(0, 3000).join(" "), "first");
  expect(index.find(words.slice(from, to).join(" "))).toEqual(isCopy ? { of: "first", exact: false } : undefined);
});
