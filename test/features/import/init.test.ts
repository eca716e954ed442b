import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { packageFile } from "../../../src/files/package-file.ts";
import { bakeoff, scratch } from "../../support/cli.ts";
import { imported, sent } from "./imported.ts";

describe("the starter", () => {
  test("passes plan, points editors at its schema and says what to run", async () => {
    const dir = join(scratch(), "deep", "routing");
    const suite = join(dir, "suite.yaml");
    const { code, stdout } = await bakeoff(["init", dir]);

    expect(code).toBe(0);
    expect(stdout).toContain(`bakeoff plan ${suite}`);
    expect(stdout).toContain("needs OPENAI_API_KEY, ANTHROPIC_API_KEY");
    expect(readFileSync(suite, "utf8")).toMatch(/^# yaml-language-server: \$schema=suite.schema.json\nname: routing/);
    expect(readFileSync(join(dir, "suite.schema.json"))).toEqual(readFileSync(packageFile("suite.schema.json")));
    expect(await bakeoff(["--store", join(dir, "store"), "plan", suite])).toMatchObject({ code: 0 });
  });

  test("writes nothing if one of its files is there already", async () => {
    const dir = scratch({ "cases.jsonl": "mine" });
    const { code, stderr } = await bakeoff(["init", dir]);

    expect(code).toBe(2);
    expect(stderr).toContain("already has cases.jsonl");
    expect(readdirSync(dir)).toEqual(["cases.jsonl"]);
    expect(readFileSync(join(dir, "cases.jsonl"), "utf8")).toBe("mine");
  });
});

describe("a case file", () => {
  test("has its usual columns mapped, and passes plan", async () => {
    const result = await imported({ "qa.csv": "Question;Answer\nLargest planet?;Jupiter\nRed planet?;Mars\n" });
    const suite = await result.load();

    expect(result.chosen).toContain("The column `Question` is read as `input`.");
    expect(suite.cases.map((placed) => placed.whole().expected)).toEqual(["Jupiter", "Mars"]);
    expect(sent(suite)[1].at(-1)).toEqual({ role: "user", content: "Red planet?" });
    expect(await result.plan()).toMatchObject({ code: 0 });
  });

  test.each([
    ["number", ["1,000", "-2.5"]],
    ["exact", ["007", "012"]],
    ["exact", ["yes", "no"]],
    ["exact", ["billing", "shipping", "billing", "shipping"]],
    ["exact", ["Jupiter", "Mars"]],
    ["exact", ["1,2", "3,4,5"]],
    ["judge", ["Mars", "It looks red because its dust is rich in iron oxide."]],
  ])("is graded by %s when its answers are %j", async (type, answers) => {
    const result = await imported({ "rows.jsonl": answers.map((expected, at) => ({ input: `Q${at}`, expected })) });

    expect((await result.load()).settings.graders).toMatchObject([{ type }]);
  });

  test("keeps its own system message, and does not send the answer of a fine-tuning row", async () => {
    const messages = [
      { role: "system", content: "Be brief." },
      { role: "user", content: "Red planet?" },
    ];
    const result = await imported({
      "chat.jsonl": [{ messages: [...messages, { role: "assistant", content: "Mars" }] }],
    });

    expect(sent(await result.load())).toEqual([messages]);
  });

  test("with columns that say nothing gets lines to fill in", async () => {
    const result = await imported({ "rows.csv": "city,tone\nOslo,warm\nRome,dry\n" });
    expect(result).toMatchObject({ code: 0, ready: false });
    expect(result.todo).toMatch(/^Name the column of `input` and `expected`.* The file has "city", "tone"\.$/);

    const path = join(result.dir, "suite.yaml");
    const uncommented = readFileSync(path, "utf8").replace(
      /^# (?=columns:|graders:| {2}(input|expected|- type):)/gm,
      "",
    );
    writeFileSync(path, uncommented.replace("COLUMN", "city").replace("COLUMN", "tone"));
    expect((await result.load()).cases[0].whole()).toMatchObject({ input: "Oslo", expected: "warm" });
  });

  test("has columns guessed whose names say what they hold", async () => {
    const result = await imported({ "rows.csv": "Ticket ID,Customer Message,Correct Queue\n1,Hi,billing\n" });

    expect(result.chosen).toContain("`Correct Queue` is read as `expected`");
    expect((await result.load()).cases[0].whole()).toMatchObject({ input: "Hi", expected: "billing" });
  });

  test("gets a judge from a vendor that has no entry", async () => {
    const { settings } = await (
      await imported({ "rows.jsonl": [{ input: "Why?", expected: "long ".repeat(20) }] })
    ).load();

    expect(settings.entries.map(({ provider }) => provider)).not.toContain(settings.judge.provider);
  });

  test("may be named before the folder", async () => {
    const root = scratch({ "rows.jsonl": [{ input: "2+2?", expected: "4" }] });
    await bakeoff(["init", "--from", join(root, "rows.jsonl"), join(root, "sums")]);

    expect(readFileSync(join(root, "sums", "suite.yaml"), "utf8")).toContain("cases: ../rows.jsonl");
  });
});

test.each([
  [{ "rows.jsonl": '{"input": "a"}\n{"input":\n' }, "rows.jsonl:2"],
  [{ "log.json": '{"eval": {"task": "t"}, "samples": [' }, "log.json"],
  [{ "log.eval": "PK" }, "not a whole zip archive"],
  [{ "out.csv": "q,[openai:gpt] Say {{q}}\nhi,[PASS] hi\n" }, "promptfoo's table of results"],
  [{ "promptfooconfig.js": "process.exit(9)" }, "never run"],
  [{ "c.yaml": "prompts: file://gone.txt" }, '"gone.txt"'],
  [{ "suite.yaml": "decision: {}\nentries: []" }, "a suite already"],
  [{ "a.csv": "input\nx", "b.csv": "input\ny" }, "Only Inspect logs"],
])("%j is refused, and nothing is written", async (files, cause) => {
  const result = await imported(files, Object.keys(files));

  expect(result.code).toBe(2);
  expect(result.stderr).toContain(cause);
  expect(existsSync(result.dir)).toBe(false);
});

test("a log with too many values gets advice that fits its tool", async () => {
  const { stderr } = await imported({ "log.json": `{"eval": {"task": "t"}, "samples": [${"0,".repeat(2_000_000)}0]}` });

  expect(stderr).toContain("more than 2000000 values. Remove the samples' events");
});
