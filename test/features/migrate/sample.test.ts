import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { sha256 } from "../../../src/core/hash.ts";
import { draw } from "../../../src/features/migrate/draw.ts";
import { isSameModel } from "../../../src/providers/model-ids.ts";
import { loadSuite } from "../../../src/suite/load/load.ts";
import { bakeoff, jsonl } from "../../support/cli.ts";
import { bodiesOf, entry, simulate } from "../../support/simulated.ts";
import { rowsOf, sentence, suiteWith } from "./support.ts";

const request = (seed, more = {}) => ({
  timestamp: "2026-11-05T10:00:00Z",
  input: sentence(seed),
  output: "LOGGED",
  expected: "truth",
  ...more,
});
const requests = (count, more = (_at) => ({})) => Array.from({ length: count }, (_, at) => request(at, more(at)));

function desk(log, { settings = {}, files = {} } = {}) {
  const name = typeof log === "string" ? "log.csv" : "log.jsonl";
  const cases = [{ id: "known", input: sentence("known"), expected: "x" }];
  const folder = suiteWith({ "cases.jsonl": cases, [name]: log, ...files }, settings);
  const { suite, path, read } = folder;
  const sample = (flags = [], { from = path(name), env = {} } = {}) =>
    bakeoff(["sample", from, "--suite", suite, "--after", "2026-10-31", "--store", path("store"), ...flags], { env });
  return { ...folder, sample, fresh: (out = "fresh.jsonl") => rowsOf(read(out)) };
}
const inputs = (cases) => cases.map(({ input }) => input).sort();

test("takes only what came after the whole of the day", async () => {
  const times = ["2026-10-31T23:59:59Z", "2026-11-01T01:00:00+02:00", "2026-11-01", "2026-10-31T20:00:00-05:00"];
  const { sample, fresh } = desk(requests(4, (at) => ({ timestamp: times[at] })));
  expect((await sample(["--json"])).json.rows).toEqual({ read: 4, earlier: 2, unusable: 0, eligible: 2 });
  expect(inputs(fresh())).toEqual([sentence(2), sentence(3)].sort());
});

test("an ambiguous date is an error at its line, until the order is given", async () => {
  const { sample, fresh, path } = desk("date,input,expected\n2026-01-01,a,x\n03/11/2026,b,x\n11/03/2026,c,x\n");
  expect(await sample()).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/log\.csv:3: .*03\/11\/2026.*--dates/),
  });
  expect(existsSync(path("fresh.jsonl"))).toBe(false);
  await sample(["--dates", "dmy"]);
  expect(inputs(fresh())).toEqual(["b"]);
});

test("drops repeats, and near-copies of cases, of prompt examples and of one another", async () => {
  const copies = ["known", "example", "twice"].flatMap((seed) => [
    request(seed),
    request(seed),
    request(seed, { input: `Hello! ${sentence(seed)}` }),
  ]);
  const settings = { prompt: { system: `Sort tickets. For example, ${sentence("example")} is red.` } };
  const { sample, fresh } = desk([...copies, request("once")], { settings });
  expect((await sample(["--json"])).json.passedOver).toEqual({ existingCase: 2, promptExample: 2, anotherInput: 1 });
  expect(
    fresh()
      .map(({ input }) => input.replace("Hello! ", ""))
      .sort(),
  ).toEqual([sentence("twice"), sentence("once")].sort());
});

test("finds the distinct inputs in a flood of near-copies", async () => {
  const flood = requests(3000, (at) => ({ input: `${sentence("flood", 30)} order ${at}` }));
  const { sample, fresh } = desk([...flood, ...requests(12)]);
  await sample(["--size", "10"]);
  expect(fresh()).toHaveLength(10);
  expect(inputs(fresh()).filter((input) => input.includes("order"))).toHaveLength(1);
});

test("keeps slices in the proportions of the traffic, and reports one that runs out", async () => {
  const slices = ["chat", "chat", "chat", "chat", "chat", "chat", "__proto__", "__proto__", "__proto__", "ping"];
  const log = requests(1000, (at) => ({ slice: slices[at % 10], ...(at % 10 === 9 && { input: "ping" }) }));
  const { sample, fresh } = desk(log);
  expect((await sample(["--size", "50"])).stdout).toContain("ping gave 1 of 5");
  const drawn = (name) => fresh().filter((each) => each.slices[0] === name).length;
  expect(["chat", "__proto__", "ping"].map(drawn)).toEqual([30, 15, 1]);
});

test("slices follow all the traffic, and not only the rows that have a label", async () => {
  const row = (at) => ({ slice: at % 2 ? "chat" : "mail", expected: at % 2 || at % 10 === 0 ? "truth" : null });
  const { sample } = desk(requests(400, row));
  expect((await sample(["--size", "20", "--json"])).json.slices.map(({ drawn }) => drawn)).toEqual([10, 10]);
});

test("reads the log once, and draws the same, however its slices are sorted", async () => {
  const suite = await loadSuite(desk([]).suite);
  const log = Array.from({ length: 3000 }, (_, at) => ({ id: "", input: sentence(at), slices: [`${at >> 10}`] }));
  const drawn = async (rows) => {
    let readings = 0;
    async function* read() {
      readings++;
      yield* rows;
    }
    const { cases } = await draw(read, suite, { size: 90, seed: "1" });
    expect([readings, cases.length]).toEqual([1, 90]);
    return cases;
  };
  expect(await drawn(log.toSorted((a, b) => a.input.localeCompare(b.input)))).toEqual(await drawn(log));
});

test.each([
  [["--slice", "chanel"], {}, 'has a "chanel"'],
  [["--label", "predicted_queue"], {}, "own answer"],
  [[], { graders: [], cases: "own.jsonl" }, "Nothing would grade"],
  [[], { graders: [{ type: "number" }], cases: "own.jsonl" }, "3 unusable"],
])("with %j and %j, writes no set that would mislead or not load", async (flags, settings, cause) => {
  const files = { "own.jsonl": [{ input: "a", expected: "1", graders: [{ type: "exact" }] }] };
  const { sample, path } = desk(requests(3), { settings, files });
  expect(await sample(flags)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  expect(existsSync(path("fresh.jsonl"))).toBe(false);
});

test("the logged prompt is left out if the suite has its own, as is an answer nested beside the input", async () => {
  const messages = ["system", "user", "assistant"].map((role) => ({
    role,
    content: role === "user" ? "Why?" : "LOGGED",
  }));
  const log = [request(1, { input: { messages }, ticket: { plan: "pro", reply: "LOGGED" } })];
  const files = { "own.jsonl": [{ input: "a", expected: "a", ticket: { plan: "free" } }] };
  const own = desk(log, { settings: { cases: "own.jsonl", prompt: { system: "Plan {{ticket.plan}}." } }, files });
  await own.sample();
  expect(own.read("fresh.jsonl")).not.toContain("LOGGED");
  writeFileSync(own.suite, own.read("suite.json").replace("own.jsonl", "fresh.jsonl"));
  expect((await loadSuite(own.suite)).cases[0].whole().input).toEqual([messages[1]]);

  const none = desk(log);
  await none.sample();
  expect(none.fresh()[0].input).toEqual(messages.slice(0, 2));
});

test.each([
  ["claude-sonnet-4-5", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", true],
  ["claude-sonnet-4-5@20250929", "anthropic/claude-sonnet-4.5:thinking", true],
  ["gpt-4.1-mini", "ft:gpt-4.1-mini-2025-04-14:team::a1", true],
  ["gpt-6", "gpt-6-sol", true],
  ["gpt-4.1", "gpt-4.1-mini", false],
  ["gpt-4.1", "gpt-5.1", false],
  ["llama3:8b", "llama3:70b", false],
  ["mistral-large-latest", "gpt-6", false],
])("%s and %s are one model: %s", (one, other, same) => {
  expect([isSameModel(one, other), isSameModel(other, one)]).toEqual([same, same]);
});

test("the draw depends on the seed, and not on the order of the log", async () => {
  const drawn = async (log, seed) => {
    const { sample, read } = desk(log);
    await sample(["--size", "10", "--seed", seed]);
    return read("fresh.jsonl");
  };
  const log = requests(600);
  expect(await drawn(log.toReversed(), "7")).toBe(await drawn(log, "7"));
  expect(await drawn(log, "8")).not.toBe(await drawn(log, "7"));
});

test("the logged answer is never copied, nor taken for the truth", async () => {
  const messages = [
    { role: "user", content: sentence("chat") },
    { role: "assistant", content: null, tool_calls: [{ id: "LOGGED" }] },
    { role: "assistant", content: "LOGGED" },
  ];
  const log = [request(1, { email: "LOGGED" }), request(2, { input: null, messages }), request(3, { expected: null })];
  const { sample, fresh, read } = desk(log);
  expect(await sample(["--label", "Output"])).toMatchObject({ code: 2, stderr: expect.stringContaining("own answer") });
  expect((await sample(["--json"])).json.firstUnusable).toMatchObject({ line: 3 });
  expect(fresh().map(({ expected }) => expected)).toEqual(["truth", "truth"]);
  expect(read("fresh.jsonl")).not.toContain("LOGGED");
});

test("writes what a suite with its own columns and variables reads back", async () => {
  const settings = {
    cases: "cases.csv",
    columns: { input: "question", expected: "gold" },
    prompt: { user: "{{plan}}: {{question}}" },
  };
  const files = { "cases.csv": "question,gold,plan\na,b,c\n" };
  const { sample, suite, read } = desk("time,question,gold,plan\n2026-12-01,Why {{so}}?,007,pro\n", {
    settings,
    files,
  });
  await sample();
  writeFileSync(suite, read("suite.json").replace("cases.csv", "fresh.jsonl"));
  const drawn = (await loadSuite(suite)).cases[0].whole();
  expect(drawn).toMatchObject({ input: "Why {{so}}?", expected: "007", kind: "capability", vars: { plan: "pro" } });
});

test("a set is written once with its digest, and audit notices an edit", async () => {
  const { sample, read, path, suite } = desk(requests(5));
  await sample();
  const set = read("fresh.jsonl");
  expect(read("fresh.jsonl.sha256")).toBe(`${sha256(set)}  fresh.jsonl\n`);
  expect(await sample(["--size", "2"])).toMatchObject({ code: 2, stderr: expect.stringContaining("never replaced") });
  expect(read("fresh.jsonl")).toBe(set);

  writeFileSync(suite, read("suite.json").replace("cases.jsonl", "fresh.jsonl"));
  const changed = async () => (await bakeoff(["audit", suite, "--json"])).json.changedSets;
  expect(await changed()).toEqual([]);
  appendFileSync(path("fresh.jsonl"), jsonl([{ input: "easy", expected: "x" }]));
  expect(await changed()).toEqual([path("fresh.jsonl")]);
});

test("reads a log from S3", async () => {
  const server = createServer(({ url }, response) => {
    response.statusCode = url?.startsWith("/logs/day/1.jsonl") ? 200 : 404;
    response.end(jsonl(requests(3)));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const env = {
    AWS_ENDPOINT_URL: `http://127.0.0.1:${server.address().port}`,
    AWS_REGION: "us-east-1",
    AWS_ACCESS_KEY_ID: "test",
    AWS_SECRET_ACCESS_KEY: "test",
    AWS_EC2_METADATA_DISABLED: "true",
  };
  const { sample, fresh } = desk([]);
  await sample([], { from: "s3://logs/day/1.jsonl", env });
  expect(inputs(fresh())).toEqual(inputs(requests(3)));
});

describe("with a labeller", () => {
  const labeller = (more = {}) => {
    const { id: _, ...model } = entry("wise");
    return { ...model, budgetUsd: 5, maxOutputTokens: 256, ...more };
  };
  const labelOf = (input) => `${input} `.repeat(2).trim();

  async function labelling(file, model = ({ input }) => JSON.stringify({ label: labelOf(input) })) {
    const simulator = await simulate({ "sim-wise": model });
    const settings = { graders: [{ type: "exact", extract: { json: "label" } }] };
    const folder = desk(requests(40), { settings, files: { "labeller.json": file } });
    const label = () => folder.sample(["--labeller", folder.path("labeller.json")], { env: simulator.env });
    return { ...folder, simulator, label };
  }

  test("labels are what the grader would extract, whole, and are marked", async () => {
    const { label, fresh, simulator } = await labelling(labeller());
    expect((await label()).stdout.replaceAll("\n", " ")).toContain("model-labelled, by sim-wise (simulated)");
    expect(fresh()).toHaveLength(40);
    for (const each of fresh()) expect(each).toMatchObject({ expected: labelOf(each.input), labelledBy: "sim-wise" });
    expect(JSON.stringify(bodiesOf(simulator))).not.toMatch(/LOGGED|truth/);
  });

  test("the prompt may name the input's column, and a label that no grader could use is none", async () => {
    const simulator = await simulate({ "sim-wise": ({ input }) => (input.includes(sentence(0)) ? "Unsure." : "7") });
    const settings = {
      cases: "own.csv",
      columns: { input: "question" },
      prompt: { user: "Q: {{question}}" },
      graders: [{ type: "number" }],
    };
    const files = { "own.csv": "question,expected\na,1\n", "labeller.json": labeller() };
    const { sample, fresh, path } = desk(requests(40), { settings, files });
    await sample(["--labeller", path("labeller.json")], { env: simulator.env });
    expect(fresh().map(({ expected }) => expected)).toEqual(Array(39).fill("7"));
  });

  test("labelling decides nothing, and the labeller cannot then compete on its own labels", async () => {
    const { label, path, suite, read } = await labelling(labeller());
    await label();
    const store = ["--store", path("store")];
    const [run] = (await bakeoff(["runs", "--json", ...store])).json.runs;
    expect(run).toMatchObject({ status: "finished", result: null, mail: null });
    expect(await bakeoff(["report", run.id, ...store])).toMatchObject({ code: 2, stdout: "" });
    expect(existsSync(path("store/reports"))).toBe(false);

    writeFileSync(suite, read("suite.json").replace("cases.jsonl", "fresh.jsonl").replace("sim-next", "sim-wise"));
    const refused = await bakeoff(["run", suite, ...store]);
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("its own answers") });
  });

  test.each(["sim-next", "host/SIM-OLD-2026-01-01"])("%s is a contestant, and is not called", async (model) => {
    const { label, simulator } = await labelling(labeller({ model }));
    expect(await label()).toMatchObject({ code: 2, stderr: expect.stringContaining("its own answers") });
    expect(simulator.requests).toEqual([]);
  });

  test("the budget stops it with no set, and a repeat pays only for the rest", async () => {
    const { label, fresh, path, simulator } = await labelling(labeller({ budgetUsd: 0.004 }));
    expect(await label()).toMatchObject({ code: 3, stderr: expect.stringContaining("Raise `budgetUsd`") });
    expect(existsSync(path("fresh.jsonl"))).toBe(false);
    expect(bodiesOf(simulator).length).toBeGreaterThan(0);

    writeFileSync(path("labeller.json"), JSON.stringify(labeller()));
    expect((await label()).code).toBe(0);
    expect([fresh().length, bodiesOf(simulator).length]).toEqual([40, 40]);
  });

  test("a rare input with no label is left out, but many stop the set", async () => {
    const shy = (count) => (asked) =>
      inputs(requests(count)).includes(asked.input) ? "I cannot tell." : '{"label": "a"}';
    const rare = await labelling(labeller(), shy(1));
    await rare.label();
    expect(rare.fresh()).toHaveLength(39);
    const many = await labelling(labeller(), shy(10));
    expect(await many.label()).toMatchObject({ code: 3, stderr: expect.stringContaining("Only 30 of 40") });
  });
});
