import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { packageFile } from "../../../src/files/package-file.ts";
import { exampleModels } from "../../../src/simulator/examples.ts";
import { loadSuite } from "../../../src/suite/load/load.ts";
import { bakeoff, scratch } from "../../support/cli.ts";
import { rightAnswer, simulate, simulatedSuite, ticketOf, wrongAnswer } from "../../support/simulated.ts";

const COMMANDS = [...readFileSync(packageFile("docs/migrating.md"), "utf8").matchAll(/^bakeoff (.+)$/gm)];

/** Enters a copy of the example, and gives a function that runs the guide's next command, which must hold `words`. */
async function followGuide(challenger) {
  const [home, dir] = [process.cwd(), scratch()];
  cpSync(packageFile("suites/support-migration"), dir, { recursive: true });
  process.chdir(dir);
  onTestFinished(() => process.chdir(home));
  for (const file of ["suite.yaml", "fair.yaml"]) {
    writeFileSync(file, readFileSync(file, "utf8").replace("sim-support-new", challenger));
  }
  const { env } = await simulate(await exampleModels(), { log: false });
  const left = COMMANDS.map(([, line]) => line);
  const next = async (words, code = 0) => {
    const line = left.shift();
    expect(line).toContain(words);
    const result = await bakeoff([...line.split(" "), "--json"], { env });
    expect(result.code, result.stderr).toBe(code);
    return result.stdout && result.json;
  };
  return { next, left };
}

test("the guide: a better challenger loses pooled, wins fairly, and becomes the incumbent", async () => {
  const { next, left } = await followGuide("sim-support-new");
  const pooled = await next("run suite.yaml");
  expect([pooled.decision.outcome, pooled.comparisons[0].verdict]).toEqual(["stay", "worse"]);

  const { suggestions, duplicates, inPrompt } = await next("audit");
  expect(suggestions.filter(({ kind }) => kind === "regression")).toHaveLength(50);
  expect(duplicates[0]).toMatchObject({ id: "case-049", of: "case-001" });
  expect(inPrompt).toMatchObject([{ id: "case-051" }]);
  await next("audit suite.yaml --write");
  expect((await next("--require regression")).suiteBias[0].bias).toBeGreaterThan(0.1);

  expect((await next("--label ")).cases).toBe(300);
  expect((await next("--labeller")).labels.model).toBe("sim-support-labeller");
  const fair = await next("run fair.yaml");
  expect(fair.decision).toMatchObject({ outcome: "switch", entry: "candidate" });
  expect(fair.entries.map(({ tuning }) => tuning.chosen)).toEqual(["production", "neutral"]);

  expect((await next("ab ")).decision.outcome).toBe("switch");
  await next("rebaseline");
  const { archived, harvested } = await next("--write");
  expect(archived).toMatchObject([{ cases: 50 }]);
  expect((await loadSuite("fair.yaml")).settings.variants.map(({ id }) => id)).toEqual(["neutral", "production"]);
  expect(readFileSync("fair.yaml", "utf8")).toMatch(
    /in particular\.\n {2}- id: neutral[\s\S]*time\.\n {2}- id: production/,
  );

  const after = await next("run fair.yaml");
  expect(after.decision.outcome).toBe("stay");
  expect(after.entries[1]).toMatchObject({ role: "incumbent", regression: { gate: { cases: harvested.cases } } });
  expect(after.method.cases.capability).toBe(fair.method.cases.capability);
  expect(left).toEqual([]);
}, 60_000);

test("a challenger that really is worse still loses after the same steps", async () => {
  const { next, left } = await followGuide("sim-support-weak");
  const step = (words, code) => {
    left.splice(
      0,
      left.findIndex((line) => line.includes(words)),
    );
    return next(words, code);
  };
  await step("audit suite.yaml --write");
  await step("--label ");
  const fair = await step("run fair.yaml", 1);
  expect([fair.decision.outcome, fair.comparisons[0].verdict]).toEqual(["stay", "worse"]);
  await step("fair.yaml --write", 2);
}, 60_000);

test("more minor errors and fewer critical ones lose on pass rate and win on severity", async () => {
  const models = {
    old: (request) => (ticketOf(request) % 5 === 0 ? wrongAnswer : rightAnswer)(request),
    next: (request) => rightAnswer(request) + (ticketOf(request) % 5 < 2 ? ", I think" : ""),
  };
  const graders = [
    { type: "contains", errorType: "wrong-colour", severity: "critical" },
    { type: "regex", value: "^\\w+$", errorType: "wordy", severity: "minor" },
  ];
  const by = async (metric) => {
    const { args, env } = await simulatedSuite({
      models,
      cases: 100,
      settings: { seeds: 1, graders, decision: { metric } },
    });
    const { decision, comparisons } = (await bakeoff(["run", ...args, "--json"], { env })).json;
    return [decision.outcome, comparisons[0].verdict];
  };
  expect(await by("passRate")).toEqual(["stay", "worse"]);
  expect(await by("severity")).toEqual(["switch", "better"]);
});
