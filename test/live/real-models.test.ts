import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { bakeoff, ROOT, scratch, start } from "./harness/command.ts";
import { fileOf, LARGE, MODELS, QUANTISED, SMALL } from "./harness/install.ts";
import { useLiteLlm, useLlama } from "./harness/servers.ts";

const files = scratch();
/** Serves one model, and names it by its file. */
const llama = useLlama("--model", fileOf(SMALL));
const router = useLlama("--models-dir", MODELS);
const liteLlm = useLiteLlm(SMALL, llama);
const testWithLarge = test.skipIf(!existsSync(fileOf(LARGE)));

const CAPITALS = Object.entries({
  Australia: "Canberra",
  Austria: "Vienna",
  Canada: "Ottawa",
  Cuba: "Havana",
  Denmark: "Copenhagen",
  Egypt: "Cairo",
  Finland: "Helsinki",
  Ghana: "Accra",
  Greece: "Athens",
  Hungary: "Budapest",
  Ireland: "Dublin",
  Kenya: "Nairobi",
  Latvia: "Riga",
  Nepal: "Kathmandu",
  Norway: "Oslo",
  Peru: "Lima",
  Poland: "Warsaw",
  Portugal: "Lisbon",
  Sweden: "Stockholm",
  Thailand: "Bangkok",
}).map(([country, expected]) => ({ id: country, input: `What is the capital of ${country}?`, expected, country }));

const model = (name: string) => ({
  provider: "local",
  model: name,
  params: { temperature: 0 },
  price: { input: 0, output: 0 },
});
const INCUMBENT = { id: "current", role: "incumbent", ...model(SMALL) };
const ON_EACH_API = [
  { ...INCUMBENT, id: "chat" },
  { ...model(SMALL), id: "responses", provider: "openai" },
  { ...model(SMALL), id: "messages", provider: "anthropic" },
];

const writeSuite = (id: string, { cases = CAPITALS, decision = {}, ...settings }) =>
  files.write(`${id}.json`, {
    name: id,
    decision: { statement: "Serve the winner.", ...decision },
    seeds: 1,
    maxOutputTokens: 64,
    budgetUsd: 1,
    concurrency: 4,
    prompt: { system: "Answer briefly." },
    cases: files.write(`${id}-cases.json`, cases),
    graders: [{ type: "contains" }],
    ...settings,
  });

const run = (id: string, server, settings) => bakeoff(files.dir, server, ["run", writeSuite(id, settings), "--id", id]);
const alarmsIn = ({ findings }) => findings.filter(({ level }) => level !== "note");
const verdictsIn = ({ comparisons }) => comparisons.map(({ verdict }) => verdict);
const scoresIn = ({ entries }) => entries.map(({ id, trials }) => `${id} passed ${trials.passed}`).join(", ");

describe("the stronger model wins", () => {
  testWithLarge("360M beats 135M in suites/local-models", async ({ annotate }) => {
    const report = await bakeoff(files.dir, router, ["run", join(ROOT, "suites/local-models/suite.yaml")]);
    await annotate(scoresIn(report));
    expect(report.decision).toMatchObject({ outcome: "switch", entry: "smol-360m" });
    expect(alarmsIn(report)).toEqual([]);
  });

  test("135M beats its own 2-bit quantisation", async ({ annotate }) => {
    const report = await run("quantised", router, {
      entries: [INCUMBENT, { id: "quantised", ...model(QUANTISED) }],
      // The quantised model rambles, and a brief answer is the task.
      maxOutputTokens: 16,
      decision: { truncation: "fail" },
    });
    await annotate(scoresIn(report));
    expect(verdictsIn(report)).toEqual(["worse"]);
    expect(report.decision.outcome).toBe("stay");
  });
});

describe.each([
  ["llama-server", llama],
  ["LiteLLM", liteLlm],
])("on the three APIs of %s", (name, server) => {
  test("a model is neither better nor worse than itself", async () => {
    // Even at temperature 0 the server does not always repeat a reply, and an odd one runs long.
    const report = await run(`same-${name}`, server, { entries: ON_EACH_API, decision: { maxInvalidRate: 0.2 } });
    expect(verdictsIn(report)).toEqual(["inconclusive", "inconclusive"]);
    expect(alarmsIn(report).filter(({ code }) => !["truncation", "alias"].includes(code))).toEqual([]);
    for (const { id, passRate, tokens } of report.entries) {
      expect(passRate.estimate, id).toBeGreaterThan(0.7);
      // Each API counts cached tokens in its own way.
      expect(tokens.input, id).toBe(report.entries[0].tokens.input);
    }
  });

  test("a low cap is named as truncation, and is no gap", async () => {
    const report = await run(`cap-${name}`, server, {
      entries: ON_EACH_API,
      cases: CAPITALS.slice(0, 4),
      prompt: { user: "Write a long story that is set in {{country}}." },
      maxOutputTokens: 8,
    });
    const truncated = report.findings.filter(({ code }) => code === "truncation");
    expect(truncated.map(({ entry }) => entry)).toEqual(["chat", "responses", "messages"]);
    for (const { id, trials } of report.entries) expect(trials, id).toEqual({ passed: 0, failed: 0, invalid: 4 });
    expect(verdictsIn(report)).toEqual(["invalid", "invalid"]);
  });
});

test("a server that has loaded another model than was asked for stops the run at its first reply", async () => {
  const running = run("swapped", llama, {
    entries: [INCUMBENT, { id: "large", ...model(LARGE) }],
    cases: CAPITALS.slice(0, 2),
  });
  await expect(running).rejects.toThrow(new RegExp(`answered for large with .*${SMALL}.*, not ${LARGE}`));
});

describe("a real judge", () => {
  const cases = CAPITALS.slice(0, 3);
  /** Models this small write a verdict only if the server holds them to its form. */
  const schema = { type: "object", properties: { pass: { type: "boolean" } }, required: ["pass"] };
  const AS_JSON = {
    response_format: {
      type: "json_schema",
      json_schema: { name: "verdict", schema: { ...schema, additionalProperties: false } },
    },
  };

  const recorded = (id: string, answer) => {
    const rows = cases.map((row) => ({ id: row.id, output: answer(row) }));
    return { id, provider: "recorded", model: id, outputs: files.write(`${id}-outputs.json`, rows) };
  };
  const agrees = () => ({ ...recorded("agrees", (row) => `True: ${row.expected} is the capital.`), role: "incumbent" });
  const denies = () => recorded("denies", () => "False. This is wrong.");

  const judge = (id: string, name: string, params, entries) =>
    run(id, router, {
      cases: cases.map(({ id, input }) => ({ id, input })),
      entries,
      judge: { ...model(name), maxOutputTokens: 24, params: { temperature: 0, ...params } },
      graders: [
        {
          type: "judge",
          rubric: 'If the answer is true, reply {"pass": true}. If the answer is false, reply {"pass": false}.',
        },
      ],
    });

  testWithLarge("tells two plainly different answers apart", async () => {
    const report = await judge("able-judge", LARGE, AS_JSON, [agrees(), denies()]);
    expect(scoresIn(report)).toBe("agrees passed 3, denies passed 0");
    expect(report.entries[1].trials.failed).toBe(3);
  });

  test("has its verdict taken as the grade", async () => {
    await judge("small-judge", SMALL, AS_JSON, [agrees()]);
    for (const { id } of cases) {
      const shown = await bakeoff(files.dir, router, ["show", "small-judge", id]);
      const [{ verdict, judgeCalls }] = shown.cases[0].trials;
      const { pass } = JSON.parse(judgeCalls.at(-1).response.choices[0].message.content);
      expect(verdict.status, id).toBe(pass ? "passed" : "failed");
    }
  });

  test("makes a trial invalid, not failed, when its verdict cannot be read", async () => {
    const report = await judge("unreadable-judge", SMALL, { stop: ["\n"] }, [agrees()]);
    expect(report.entries[0].trials).toEqual({ passed: 0, failed: 0, invalid: 3 });
    expect(alarmsIn(report).map(({ code }) => code)).toContain("grader-errors");
  });
});

test("a killed run resumes, and repeats no call that was stored", async () => {
  const concurrency = 2;
  const logged = llama.log.length;
  const callsServed = () => llama.log.slice(logged).split("processing task").length - 1;

  const suite = writeSuite("killed", { entries: [INCUMBENT], concurrency });
  const child = start(files.dir, llama, ["run", suite, "--id", "killed"]);
  const exited = once(child, "exit");
  await vi
    .waitUntil(() => callsServed() >= CAPITALS.length / 2, { interval: 5, timeout: 300_000 })
    .finally(() => child.kill("SIGKILL"));
  await exited;
  expect(callsServed()).toBeLessThan(CAPITALS.length);

  const { entries, findings } = await bakeoff(files.dir, llama, ["resume", "killed"]);
  expect(findings.map(({ code }) => code)).not.toContain("incomplete");
  expect(entries[0].passRate.estimate).toBeGreaterThan(0.7);
  expect(callsServed()).toBeGreaterThanOrEqual(CAPITALS.length);
  expect(callsServed()).toBeLessThanOrEqual(CAPITALS.length + concurrency);
});
