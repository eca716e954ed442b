import { join } from "node:path";
import { expect, test } from "vitest";
import { bakeoff, scratch } from "../../support/cli.ts";

/** One row for each unit. `hits` gives each metric's count. */
const arm = (name, units, hits) =>
  Array.from({ length: units }, (_, at) => ({
    unit: `${name}-${at}`,
    arm: name,
    ...Object.fromEntries(Object.entries(hits).map(([metric, count]) => [metric, at < count])),
  }));
const arms = (units, a, b) => [...arm("incumbent", units, a), ...arm("challenger", units, b)];
const ab = (log, ...flags) => {
  const name = typeof log === "string" ? "log.csv" : "log.jsonl";
  return bakeoff(["ab", join(scratch({ [name]: log }), name), "--json", ...flags]);
};
const verdicts = ({ metrics }) => metrics.map(({ verdict }) => verdict);

test("uses the peeking-safe interval, so a gap that one reading would call real is not yet a verdict", async () => {
  const { code, json } = await ab(arms(1000, { completed: 800 }, { completed: 840 }), "--require", "switch");
  expect(json.metrics[0].difference.lower).toBeCloseTo(-0.013929, 5);
  expect(json.metrics[0].difference.upper).toBeCloseTo(0.093757, 5);
  expect([code, json.decision.outcome]).toEqual([1, "undecided"]);
});

test.each([
  [37, "switch", null],
  [38, "undecided", "challenger"],
  [50, "undecided", "challenger"],
])("a rise in completion with escalations up from 25 to %i gives %s", async (escalated, outcome, leaning) => {
  const { json } = await ab(arms(500, { completed: 300, escalated: 25 }, { completed: 420, escalated }));
  expect(json.decision).toMatchObject({ outcome, leaning });
});

test.each([
  [15_600, "undecided"],
  [14_800, "stay"],
])("with a margin of 3 points, a fall from 16,000 of 20,000 to %i gives %s", async (completed, outcome) => {
  const { json } = await ab(arms(20_000, { completed: 16_000 }, { completed }), "--margin", "0.03");
  expect(verdicts(json)).toEqual(["worse"]);
  expect(json.decision.outcome).toBe(outcome);
});

test("splits alpha over the metrics", async () => {
  const two = await ab(arms(500, { completed: 400, escalated: 9 }, { completed: 420, escalated: 9 }));
  const one = await ab(arms(500, { completed: 400 }, { completed: 420 }), "--alpha", "0.025");
  expect(two.json.metrics[0].difference).toEqual(one.json.metrics[0].difference);
});

test("more completion is better, and more escalation or correction is worse", async () => {
  const [few, many] = [
    { completed: 600, escalated: 100, corrected: 100 },
    { completed: 800, escalated: 300, corrected: 300 },
  ];
  const more = (await ab(arms(1000, few, many))).json;
  expect(verdicts(more)).toEqual(["better", "worse", "worse"]);
  expect(more.decision).toMatchObject({ outcome: "stay", summary: expect.stringMatching(/^Roll back.*escalation/) });
  expect(verdicts((await ab(arms(1000, many, few))).json)).toEqual(["worse", "better", "better"]);
});

test("fewer escalations alone do not switch, and equal completion does only within a margin", async () => {
  const log = arms(1000, { completed: 800, escalated: 300 }, { completed: 800, escalated: 100 });
  expect((await ab(log)).json.decision.outcome).toBe("undecided");
  expect((await ab(log, "--margin", "0.1")).json.decision.outcome).toBe("switch");
});

test("counts units, so that repeating every row narrows nothing", async () => {
  const log = arms(200, { completed: 140 }, { completed: 160 });
  expect((await ab(log.flatMap((row) => Array(10).fill(row)))).json).toEqual((await ab(log)).json);
});

test("a unit completed if all its tasks did, and escalated if any did", async () => {
  const log = "User ID,Variant,Task completed,escalations\n1,old,yes,0\n1,old,no,2\n1,old,yes,0\n2,new,TRUE,0\n";
  expect((await ab(log, "--arms", "old,new")).json.metrics).toMatchObject([
    { incumbent: { units: 1, rate: 0 }, challenger: { rate: 1 } },
    { incumbent: { units: 1, rate: 1 }, challenger: { rate: 0 } },
  ]);
});

const clear = arms(1000, { completed: 600 }, { completed: 900 });
const crossing = (units) => clear.slice(0, units).map((row) => ({ ...row, arm: "challenger" }));

test.each([
  ["the sample ratio is off", clear.slice(0, 1800), "the plan says 50%"],
  ["one arm has no units", clear.slice(0, 1000), "the plan says 50%"],
  ["many units are in both arms", [...clear, ...crossing(30)], "30 units appeared in both arms"],
  [
    "one arm's outcomes are missing",
    clear.map((row, at) => ({ ...row, completed: at > 1700 ? null : row.completed })),
    "Log it alike",
  ],
  [
    "a few of one arm's tasks log no outcome, too few for the sample ratio to show",
    clear.map((row, at) => ({ ...row, completed: at >= 1960 ? null : row.completed })),
    "blank for 0 of the incumbent's units and 40",
  ],
  ["one arm's units do more tasks", [...clear, ...clear.slice(0, 500)], "--first-task"],
])("withholds the verdict when %s", async (_, log, cause) => {
  const { code, json } = await ab(log);
  expect([code, json.decision.outcome]).toEqual([3, "invalid"]);
  expect(json.decision.summary).toContain(cause);
  expect(verdicts(json).filter(Boolean)).toEqual([]);
});

test("gives the verdict with the planned share, with first tasks, or with a few crossed units left out", async () => {
  const uneven = [...arm("incumbent", 1800, { completed: 900 }), ...arm("challenger", 200, { completed: 180 })];
  expect((await ab(uneven, "--share", "0.1")).json.decision.outcome).toBe("switch");
  expect((await ab([...clear, ...clear.slice(0, 500)], "--first-task")).json).toEqual((await ab(clear)).json);
  const { units, decision } = (await ab([...clear, ...crossing(5)])).json;
  expect([units, decision.outcome]).toEqual([{ incumbent: 995, challenger: 1000, inBothArms: 5 }, "switch"]);
});

test.each([
  ["unit,arm,completed\n1,A,1\n2,blue,1\n", /log\.csv:3: .*"blue".*--arms/],
  ["unit,arm,completed\n1,A,1\n2,B,maybe\n", /log\.csv:3: .*"maybe"/],
  ["request,arm,completed\n1,A,1\n", /log\.csv:2: .*--unit/],
  ["unit,arm,completed\n1,control,1\n2,A,1\n3,B,0\n", /log\.csv:3: .*as one arm/],
  ["unit,arm,completed\n1,A,1\n1,A,\n2,B,1\n", /only ever true or blank/],
  ["unit,arm,happy\n1,A,1\n", /no outcomes/],
  ["unit,arm,completed,escalated\n1,A,1,1\n2,B,1,\n", /only ever true or blank/],
])("names what is wrong with %j", async (log, message) => {
  expect(await ab(log)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(message) });
});

/** 400 units an arm, each with 30 tasks, of which this many go each way. */
const busy = (a, b) =>
  Object.entries({ incumbent: a, challenger: b }).flatMap(([name, tasks]) =>
    Array.from({ length: 400 }, (_, unit) =>
      arm(name, 30, tasks).map((row) => ({ ...row, unit: `${name}${unit}` })),
    ).flat(),
  );

test.each([
  [{ completed: 25 }, { completed: 15 }, "stay"],
  [{ completed: 25 }, { completed: 23 }, "undecided"],
  [{ completed: 15 }, { completed: 25 }, "switch"],
  [{ completed: 15, escalated: 1 }, { completed: 25, escalated: 2 }, "undecided"],
])("where every unit has a bad task, %j against %j gives %s by share of tasks", async (a, b, outcome) => {
  const { decision } = (await ab(busy(a, b), "--margin", "0.05")).json;
  expect(decision).toMatchObject({ outcome, summary: expect.stringContaining("by share of tasks") });
});

test("a real rise within the margin is not said to need more units", async () => {
  const log = arms(20_000, { completed: 12_000, escalated: 80 }, { completed: 14_000, escalated: 240 });
  expect((await ab(log, "--margin", "0.02")).json.decision.summary).toContain("That rise is real");
});
