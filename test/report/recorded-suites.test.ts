import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openSuite } from "../../src/app/suites.ts";
import { directoryStore } from "../../src/store/directory.ts";
import { keys } from "../../src/store/keys.ts";
import { bakeoff, scratch } from "../support/cli.ts";

const IDS = Array.from({ length: 12 }, (_, at) => `c${at}`);
const right = IDS.map((id) => ({ id, output: "yes" }));

/** Two recorded entries on twelve cases, of which the first two are regression cases. */
function suite(settings = {}, outputs = right) {
  const recorded = (id, role) => ({ id, role, provider: "recorded", model: id, outputs: "outputs.jsonl" });
  const dir = scratch({
    "suite.json": {
      name: "small",
      seeds: 1,
      cases: "cases.jsonl",
      entries: [recorded("old", "incumbent"), recorded("next", "challenger")],
      graders: [{ type: "exact" }],
      ...settings,
      decision: { statement: "Pick one.", ...settings.decision },
    },
    "cases.jsonl": IDS.map((id, at) => ({
      id,
      input: `Say yes to ${id}`,
      expected: "yes",
      kind: at < 2 ? "regression" : "capability",
      slices: at > 8 ? ["rare"] : [],
    })),
    "outputs.jsonl": outputs,
  });
  const [file, store] = [join(dir, "suite.json"), join(dir, "store")];
  const command = (...args) => bakeoff([...args, "--store", store]);
  return { file, store, command, run: (...args) => command("run", file, "--id", "r1", ...args) };
}

const flat = (text) => text.replace(/\s+/g, " ");

describe("plan", () => {
  test.each([
    [{}, /is sound/],
    [{ seeds: 3 }, /has 2 problems.*Invalid \(missing-outputs\): 24 of 36 trials of old.*set `seeds: 1`/],
    [{ decision: { maxCostRatio: 2 } }, /old lacks `usage` in its rows and a `price`.*no switch is possible/],
    [{ decision: { maxLatencyP95Ms: 900 } }, /has 1 problem,.*next lacks `latencyMs`/],
    [{ decision: { guardSlices: ["rare"] } }, /has 1 problem,.*guard slice rare has 3 cases/],
    [{ prompt: { user: "{{input}} {{ expected }}" } }, /has 1 problem,.*answer-in-prompt/],
  ])("of %j says %s", async (settings, words) => {
    const { command, file } = suite(settings);
    expect(flat((await command("plan", file)).stdout)).toMatch(words);
  });

  test("reads the judge's calibration from the store", async () => {
    const judge = { provider: "together", model: "arbiter", price: { input: 1, output: 1 } };
    const { command, file, store } = suite({ judge, budgetUsd: 5, graders: [{ type: "judge", rubric: "Right?" }] });
    const codes = async () => (await command("plan", file, "--json")).json.findings.map(({ code }) => code);
    expect(await codes()).toContain("uncalibrated-judge");
    const kappa = { estimate: 0.9, lower: 0.8, upper: 1 };
    const calibration = { version: 1, run: "r0", labels: 90, kappa, falsePassRate: null, falseFailRate: null };
    const { judgeHash } = (await openSuite(file)).snapshot;
    await directoryStore(store).files.put(keys.calibration(judgeHash), JSON.stringify(calibration));
    expect(await codes()).not.toContain("uncalibrated-judge");
  });
});

test("a fault that every entry has is told once, and the terminal ends with the decision and the path", async () => {
  const { stdout } = await suite({ seeds: 3 }).run();
  expect(flat(stdout).match(/Invalid \(missing-outputs\)/g)).toHaveLength(1);
  expect(flat(stdout)).toMatch(/set `seeds: 1`.*Likewise for next\. No decision.*Full report: \S+report\.html $/);
});

test("diagnose names a grader that nothing passes", async () => {
  const { run, command } = suite({ graders: [{ type: "exact", value: "never" }] });
  const { code, stdout } = await run();
  expect([code, stdout.match(/No entry passed/g).length]).toEqual([3, 1]);
  expect(flat((await command("diagnose", "r1")).stdout)).toContain("points at the grader or its extractor");
});

test.each([
  ["all pass", right, 0, /^(?!.*not met)/s],
  ["one is ungraded", right.slice(1), 3, /could not be graded on 1 of its 2 .* Add the missing rows/],
  [
    "one fails and one is ungraded",
    [{ id: "c1", output: "no" }, ...right.slice(2)],
    1,
    /fails 1 of its 2 .* 1 could not be graded.*Failing: c1\./,
  ],
])("--require regression, where %s", async (_, outputs, code, words) => {
  expect(await suite({}, outputs).run("--require", "regression")).toMatchObject({
    code,
    stderr: expect.stringMatching(words),
  });
});
