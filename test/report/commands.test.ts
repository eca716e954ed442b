import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { renderCase } from "../../src/report/show.ts";
import { bakeoff, scratch } from "../support/cli.ts";
import { trial, view } from "./fixtures.ts";

const FORMULA = '=HYPERLINK("x")';
const ESCAPE = "\u001b[2Jwiped";

/** A finished run, in which `next` fails two of three cases. Returns its folder and a way to run commands on it. */
async function finishedRun() {
  const recorded = (id, role) => ({ id, role, provider: "recorded", model: `sim-${id}`, outputs: `${id}.jsonl` });
  const ids = ["plain", "-1+1", "escape"];
  const outputs = (texts) => [1, 2].flatMap((seed) => ids.map((id, at) => ({ id, seed, output: texts[at] })));
  const dir = scratch({
    "suite.json": {
      name: "small",
      decision: { statement: "Pick one." },
      seeds: 2,
      cases: "cases.jsonl",
      entries: [recorded("current", "incumbent"), recorded("next", "challenger")],
      graders: [{ type: "exact", errorType: "wrong-word" }],
    },
    "cases.jsonl": ids.map((id) => ({ id, input: `Say yes to ${id}`, expected: "yes", slices: ["a", "b"] })),
    "current.jsonl": outputs(["yes", "yes", "yes"]),
    "next.jsonl": outputs(["yes", FORMULA, ESCAPE]),
  });
  const command = (...args) => bakeoff([...args, "--store", join(dir, "store")]);
  expect(await command("run", join(dir, "suite.json"), "--id", "r1")).toMatchObject({ code: 0 });
  return { dir, command };
}

test("show lists the cases on which entries differ first", async () => {
  const { command } = await finishedRun();
  const { stdout } = await command("show", "r1");
  expect(stdout).toMatch(/escape +✓✓ +✕✕.*plain +✓✓ +✓✓.*bakeoff show r1 CASE --store/s);
});

test("show prints the trials asked for, with escape codes as text", async () => {
  const { command } = await finishedRun();
  const { stdout } = await command("show", "r1", "escape", "--entry", "next", "--seed", "2");
  expect(stdout.match(/^==.*/gm)).toEqual(["== next (simulated), seed 2: failed"]);
  expect(stdout).toMatch(/Say yes to escape.*\\u001b\[2Jwiped.*wrong-word/s);
  expect(stdout).not.toContain("\u001b");
  const { json } = await command("show", "r1", "escape", "--entry", "next", "--json");
  expect(json.cases[0].trials.map(({ calls }) => calls[0].reply.text)).toEqual([ESCAPE, ESCAPE]);
});

test("show and export name what was not found", async () => {
  const { command } = await finishedRun();
  for (const [args, message] of [
    [["show", "r1", "absent"], 'no case "absent"'],
    [["show", "r1", "--entry", "other"], "It has current and next"],
    [["show", "r1", "--seed", "3"], "has 2 seeds"],
    [["show", "r1", "--seed", "x"], "--seed"],
    [["export", "r2"], "r2"],
    [["export", "r1", "--format", "xml"], "--format"],
    [["export", "r1", "--out", "absent/v.xlsx"], "End it in .csv"],
    [["export", "r1", "--format", "jsonl", "--out", "absent/v.csv"], "End it in .jsonl"],
    [["export", "r1", "--json"], "--format jsonl"],
  ]) {
    expect(await command(...args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
  }
});

test("a transcript shows each request once, the thinking, the tool calls, the usage and the judge", () => {
  const [call] = trial("next", 1, "== next, seed 9: passed").calls;
  const usage = { input: 1200, output: 40, reasoning: 30 };
  const toolCalls = [{ name: "look_up", arguments: { policy: 7 } }];
  const reply = { ...call.reply, thinking: "Let me see.", toolCalls, servedModel: "gpt-x", usage };
  const calls = [{ ...call, request: { temperature: 0 }, reply, latencyMs: 840, cost: { billed: 2600 } }];
  const judgeCalls = trial("judge", 1, '{"pass":true}').calls;
  const trials = [1, 2].map((seed) => ({ ...trial("next", seed, ""), calls, judgeCalls }));
  const text = renderCase(view("c1", trials), (id) => id);
  expect(text).toMatch(
    /temperature: 0.*Let me see.*look_up\(\{"policy":7\}\).*\{"pass":true\}.*the same as for next, seed 1/s,
  );
  expect(text).toContain(
    "Stop: finished (stop); served by gpt-x; 1,200 tokens in, 40 out (30 reasoning); 840 ms; $0.0026",
  );
  expect(text.match(/^==/gm)).toHaveLength(2);
});

test("the CSV has a row for each trial, in which formulas and escape codes stay text", async () => {
  const { command } = await finishedRun();
  const { stdout } = await command("export", "r1");
  const rows = parse(stdout, { columns: true });
  expect(rows).toHaveLength(12);
  expect(rows).toContainEqual(
    expect.objectContaining({
      case: "'-1+1",
      answer: `'${FORMULA}`,
      slices: "a | b",
      labels: "simulated",
      costUsd: "",
    }),
  );
  expect(rows.flatMap(Object.values).filter((cell) => /^[=+@-]|\p{Cc}/u.test(cell))).toEqual([]);
});

test("JSONL keeps every text exact and unknown as null, and no file is overwritten", async () => {
  const { dir, command } = await finishedRun();
  const out = join(dir, "verdicts.jsonl");
  await command("export", "r1", "--out", out);
  const written = readFileSync(out, "utf8");
  expect(written.trimEnd().split("\n").map(JSON.parse)).toContainEqual(
    expect.objectContaining({
      case: "escape",
      seed: 2,
      answer: ESCAPE,
      errorTypes: ["wrong-word"],
      costUsd: null,
      missed: false,
    }),
  );
  const again = await command("export", "r1", "--out", out);
  expect(again).toMatchObject({ code: 2, stderr: expect.stringContaining("exists already") });
  expect(readFileSync(out, "utf8")).toBe(written);
});
