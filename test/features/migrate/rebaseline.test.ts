import { appendFileSync, chmodSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { dump, load } from "js-yaml";
import { expect, test } from "vitest";
import { appendItem, applySplices, locateYaml, removeItems, setMembers } from "../../../src/features/migrate/splice.ts";
import { loadSuite } from "../../../src/suite/load/load.ts";
import { bakeoff, scratch } from "../../support/cli.ts";
import { filesIn, rowsOf, sentence, textOf } from "./support.ts";

const SUITE = `# Owned by the desk team.
name: desk
decision: {statement:   Use the winner.}
seeds: 1
cases:
  - cases.csv   # exported weekly
  - incidents.yaml
  - more.yaml
entries:
  # In production.
  - id: old
    role: incumbent # since March
    provider: recorded
    model: model-1
    outputs: old.jsonl
  - { id: next, provider: recorded, model: model-2, outputs: next.jsonl }
graders: [{ type: exact, errorType: wrong }]
`;
const numbers = Array.from({ length: 40 }, (_, at) => at);
const CAPABILITY = `id,input,expected,boundTo\r\n${numbers.map((at) => `c${at},${sentence(at)},007,\r\n`).join("")}`;
const ALL_IDS = [...numbers.map((at) => `c${at}`), "r1", "r2", "r3", "r4"];
const outputs = (fails) => ALL_IDS.map((id, at) => ({ id, output: fails(at) ? "no" : "007" }));

/** A finished run `r`, in which the challenger fails the first `failures` cases and the old model's own. */
async function finished(failures = 2, files = {}) {
  const dir = scratch({
    "suite.yaml": SUITE,
    "cases.csv": `${CAPABILITY}r1,"two\nlines",007,model-1\r\n`,
    "incidents.yaml": "- { id: r2, input: b, expected: 007, kind: regression }\n",
    "more.yaml":
      "# Kept by support.\n- id: r3 # from the outage\n  input: c\n  expected: 007\n  boundTo: model-1\n- { id: r4, input: d, expected: 007, boundTo: model-0 }\n",
    "old.jsonl": outputs((at) => at < 25),
    "next.jsonl": outputs((at) => at < failures || at >= 40),
    ...files,
  });
  const [suite, store] = [join(dir, "suite.yaml"), ["--store", join(dir, "store")]];
  await bakeoff(["run", suite, "--id", "r", ...store]);
  const rebaseline = (...flags) => bakeoff(["rebaseline", "r", "--suite", suite, ...store, ...flags]);
  return { dir, suite, store, rebaseline };
}

test("shows the change, and writes nothing without --write", async () => {
  const { dir, rebaseline } = await finished();
  const before = filesIn(dir);
  const { stdout } = await rebaseline();
  expect(stdout).toContain("next (model-2) is the incumbent");
  expect(stdout).toContain(`change ${join(dir, "suite.yaml")}`);
  expect(filesIn(dir)).toEqual(before);
});

test("does not leave the new incumbent marked as retiring", async () => {
  const { dir, rebaseline } = await finished(2, {
    "suite.yaml": SUITE.replace("winner.}", "winner., retiring: true}"),
  });
  await rebaseline("--write");
  expect(filesIn(dir)["suite.yaml"]).toContain("winner., retiring: false}");
});

test("swaps the roles, archives and harvests, and keeps every comment and case", async () => {
  const { dir, suite, store, rebaseline } = await finished();
  const before = filesIn(dir);
  await rebaseline("--write");
  expect(filesIn(dir)).toMatchObject({
    ...before,
    "suite.yaml": SUITE.replace("  - incidents.yaml\n  - more.yaml\n", "  - more.yaml\n  - regressions.r.jsonl\n")
      .replace("role: incumbent", "role: challenger")
      .replace("old.jsonl", "old.r-1.jsonl")
      .replace("next.jsonl", "next.r-2.jsonl, role: incumbent"),
    "cases.csv": CAPABILITY,
    "cases.archived-r.csv": 'id,input,expected,boundTo\r\nr1,"two\nlines",007,model-1\r\n',
    "more.yaml": "# Kept by support.\n- { id: r4, input: d, expected: 007, boundTo: model-0 }\n",
    "more.archived-r.yaml":
      "# Kept by support.\n- id: r3 # from the outage\n  input: c\n  expected: 007\n  boundTo: model-1\n",
  });
  expect(rowsOf(textOf(dir, "regressions.r.jsonl"))).toEqual(
    [0, 1].map((at) => ({
      id: `r-failure-${at + 1}`,
      input: sentence(at),
      expected: "007",
      kind: "regression",
      boundTo: "model-2",
      harvestedFrom: `c${at}`,
      incident: "wrong in run r",
    })),
  );

  expect((await bakeoff(["audit", suite, "--json"])).json.duplicates).toEqual([]);
  const { entries } = (await bakeoff(["run", suite, "--json", ...store])).json;
  expect(entries[1]).toMatchObject({ role: "incumbent", cases: 40, regression: { gate: { cases: 2, passed: false } } });
});

test("a winner with no failures gets no regression cases", async () => {
  const { suite, rebaseline } = await finished(0);
  expect((await rebaseline("--write", "--json")).json.harvested).toBeNull();
  expect((await loadSuite(suite)).cases).toHaveLength(41);
});

test.each([[[]], [["more.yaml"]], [["more.yaml", "cases.csv"]], [["more.yaml", "cases.csv", "suite.yaml"]]])(
  "a repeat ends in the same files, if a crash left %j unwritten",
  async (unwritten) => {
    const { dir, suite, rebaseline } = await finished();
    const before = filesIn(dir);
    await rebaseline("--write");
    const after = filesIn(dir);
    for (const name of unwritten) writeFileSync(join(dir, name), before[name]);
    await loadSuite(suite);
    expect((await rebaseline("--write", "--json")).json.written).toBe(unwritten.length > 0);
    expect(filesIn(dir)).toEqual(after);
  },
);

test("new files are as private as those that they come from", async () => {
  const { dir, rebaseline } = await finished();
  for (const name of ["cases.csv", "old.jsonl"]) chmodSync(join(dir, name), 0o600);
  await rebaseline("--write");
  const made = ["cases.archived-r.csv", "regressions.r.jsonl", "old.r-1.jsonl"];
  expect(made.map((name) => statSync(join(dir, name)).mode & 0o777)).toEqual([0o600, 0o600, 0o600]);
});

test("a repeat leaves alone the regression cases that the new incumbent has gained", async () => {
  const { dir, rebaseline } = await finished();
  await rebaseline("--write");
  appendFileSync(join(dir, "more.yaml"), "- { id: r5, input: e, expected: 007, kind: regression }\n");
  expect((await rebaseline("--write", "--json")).json).toMatchObject({ archived: [], files: [] });
});

test("a change that would stop the suite from loading is taken back", async () => {
  const { dir, rebaseline } = await finished(0, {
    "suite.yaml": `${SUITE}columns: { cluster: outage }\n`,
    "incidents.yaml": "- { id: r2, input: b, expected: 007, kind: regression, outage: may }\n",
  });
  const before = filesIn(dir);
  expect(await rebaseline("--write")).toMatchObject({ code: 2, stderr: expect.stringContaining('"outage"') });
  expect(filesIn(dir)).toEqual(before);
});

test("a second switch archives the first one's harvest, and the same model's failures are harvested once", async () => {
  const { dir, suite, store, rebaseline } = await finished(14, { "old.jsonl": outputs(() => true) });
  await rebaseline("--write");
  const switchTo = async (id, model, failures) => {
    const answers = (await loadSuite(suite)).cases.map((placed, at) => ({
      id: placed.whole().id,
      output: at < failures ? "no" : "007",
    }));
    writeFileSync(join(dir, `${id}.json`), JSON.stringify(answers));
    const added = `  - { id: ${id}, provider: recorded, model: ${model}, outputs: ${id}.json }\ngraders:`;
    writeFileSync(suite, textOf(dir, "suite.yaml").replace("graders:", added));
    await bakeoff(["run", suite, "--id", id, ...store]);
    return (await bakeoff(["rebaseline", id, "--suite", suite, "--json", ...store])).json;
  };
  expect(await switchTo("tuned", "model-2", 1)).toMatchObject({ archived: [], harvested: null });
  const { archived, harvested } = await switchTo("third", "model-3", 0);
  expect([archived, harvested]).toMatchObject([[{ from: join(dir, "regressions.r.jsonl"), cases: 14 }], null]);
});

test("refuses a run with no winner", async () => {
  const { rebaseline } = await finished(25);
  expect(await rebaseline("--write")).toMatchObject({ code: 2, stderr: expect.stringContaining("has no winner") });
});

test.each([
  ["cases.csv", (text) => text.replace(",007,", ",008,"), "answers or graders"],
  ["suite.yaml", (text) => text.replace("model-2", "model-3"), "the entry next"],
  ["regressions.r.jsonl", () => "mine", "never replaced"],
])("refuses, and writes nothing, after a change to %s", async (name, change, cause) => {
  const { dir, rebaseline } = await finished();
  writeFileSync(join(dir, name), change(filesIn(dir)[name]));
  const before = filesIn(dir);
  expect(await rebaseline("--write")).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  expect(filesIn(dir)).toEqual(before);
});

test("any items can be cut from a list in any style, and one added", () => {
  const item = fc.record({ goes: fc.boolean(), text: fc.string({ unit: fc.constantFrom(..."a,-#]\n ") }) });
  const styles = [
    [JSON.stringify, JSON.parse],
    [(value) => JSON.stringify(value, null, 2), JSON.parse],
    [(value) => dump(value, { forceQuotes: true }), load],
    [dump, load],
    [(value) => dump(value, { flowLevel: 0 }), load],
  ];
  const property = fc.property(fc.array(item), fc.nat(), fc.constantFrom(...styles), (drawn, place, [write, read]) => {
    const items = drawn.toSpliced(place % (drawn.length + 1), 0, { goes: false, text: "kept" });
    const text = write(items);
    const cut = applySplices(
      text,
      removeItems(text, locateYaml(text), (at) => items[at].goes),
    );
    const grown = applySplices(cut, appendItem(cut, locateYaml(cut), '"new"'));
    expect(read(grown)).toEqual([...items.filter(({ goes }) => !goes), "new"]);
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  ["an empty value", "role: # to: do\nid: a\n", "role: new # to: do\nid: a\n"],
  ["a quoted one with an anchor", 'role: &r "old" # why\n', "role: &r new # why\n"],
  ["a block of text", "role: >- # a | b\n  old\n\nid: a\n", "role: new\n\nid: a\n"],
  ["brackets with a comment", "{ id: [a: b, # ]\n  ] }", "{ id: [a: b, # ]\n  ], role: new }"],
])("a member is set beside or in place of %s", (_, before, after) => {
  expect(applySplices(before, setMembers(before, locateYaml(before), { role: "new" }))).toBe(after);
});

test("an item that is cut takes its own comments with it, and no others", () => {
  const text = "- id: a\n  # About a.\n# About b.\n- id: b\n";
  const splices = removeItems(text, locateYaml(text), (at) => at === 0);
  expect(applySplices(text, splices)).toBe("# About b.\n- id: b\n");
});
