import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import * as yaml from "js-yaml";
import { expect, onTestFinished, test } from "vitest";
import { packageFile } from "../../src/files/package-file.ts";
import { bakeoff, scratch } from "../support/cli.ts";
import { able, rightAnswer, simulate, simulatedSuite, tickets } from "../support/simulated.ts";

const PAGES = [
  "README.md",
  ...readdirSync(packageFile("docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const textOf = (page) => readFileSync(packageFile(page), "utf8");
const blocksOf = (page, language) =>
  [...textOf(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms"))].map(([, text]) => text);
const commandsOf = (page) => blocksOf(page, "sh").flatMap((block) => block.match(/(?<=^bakeoff ).*/gm) ?? []);

function enter(dir) {
  const home = process.cwd();
  process.chdir(dir);
  onTestFinished(() => process.chdir(home));
}

/** Runs a page's commands as they are written. A sheet that one saves is filled in, as the page asks. */
async function follow(page, env) {
  const commands = commandsOf(page);
  expect(commands.length).toBeGreaterThan(0);
  for (const command of commands) {
    const [line, saveAs] = command.split(" > ");
    const { code, stdout, stderr } = await bakeoff(line.split(" "), { env });
    expect(code, `${command}\n${stderr}`).toBe(0);
    if (!saveAs) continue;
    const labelled = parse(stdout, { columns: true, bom: true }).map((row) => ({
      ...row,
      pass: String(row.answer === row.reference),
    }));
    writeFileSync(saveAs, stringify(labelled, { header: true }));
  }
}

test.each(PAGES)("the links of %s lead somewhere, and its commands and flags exist", async (page) => {
  for (const [, path, anchor] of textOf(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)) {
    const target = path ? join(dirname(page), path) : page;
    expect(existsSync(packageFile(target)), target).toBe(true);
    if (anchor) expect(textOf(target)).toMatch(new RegExp(`^#+ ${anchor.replaceAll("-", ".")}$`, "im"));
  }
  for (const [command, name] of textOf(page).matchAll(/(?<=^|`)bakeoff ([a-z]+)[^`\n]*/gm)) {
    const { stdout } = await bakeoff([name, "--help"]);
    expect(stdout, command).toContain(`Usage: bakeoff ${name}`);
    for (const flag of command.match(/--[\w-]+/g) ?? []) expect(stdout, command).toContain(flag);
  }
});

test("the README takes a spreadsheet to a decision", async () => {
  enter(scratch({ "cases.csv": stringify(tickets(12), { header: true }) }));
  await bakeoff(["init", "starter"]);
  const { entries } = yaml.load(readFileSync("starter/suite.yaml", "utf8"));
  await follow("README.md", (await simulate(Object.fromEntries(entries.map(({ model }) => [model, rightAnswer])))).env);
});

test("the suite in suites.md runs", async () => {
  const [suite, tools] = blocksOf("docs/suites.md", "yaml");
  const { entries, ...settings } = yaml.load(suite);
  const dir = scratch({
    "suite.yaml": suite,
    "cases.jsonl": [{ input: "A cracked pane.", expected: "pay" }],
    "tools.json": { ...settings, entries, ...yaml.load(tools), cases: "tools.jsonl" },
    "tools.jsonl": blocksOf("docs/suites.md", "json")[0],
  });
  const model = ({ tools, toolResults }) =>
    tools.length > toolResults.length
      ? { toolCalls: [{ name: "find_policy", arguments: { number: "P-17" } }] }
      : '{"route": "pay"}';
  const { env } = await simulate(Object.fromEntries(entries.map((entry) => [entry.model, model])));
  for (const file of ["suite.yaml", "tools.json"]) {
    const { json } = await bakeoff(["run", join(dir, file), "--store", join(dir, "store"), "--json"], { env });
    expect(json.entries.map(({ trials }) => trials.passed)).toEqual([3, 3]);
  }
});

test.each(["running", "diagnosing", "report"])("the commands of %s.md run", async (name) => {
  const { dir, env, suite } = await simulatedSuite({
    models: { current: able(0.3), quillon: able(0.95), judge: () => '{"reason":"Fine.","pass":true}' },
    cases: tickets(20, (number) => (number ? {} : { id: "CL-20196" })),
    settings: { graders: [{ type: "exact" }, { type: "judge", rubric: "It names a colour." }] },
  });
  enter(dir);
  const { watch } = yaml.load(blocksOf("docs/running.md", "yaml")[0]);
  writeFileSync("suite.yaml", yaml.dump({ ...suite, watch: { ...watch, lines: [] } }));
  for (const id of ["last-month", "my-run"]) await bakeoff(["run", "suite.yaml", "--id", id], { env });
  await follow(`docs/${name}.md`, env);
});
