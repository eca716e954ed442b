// Runs promptfoo and bakeoff on the same configs, and compares each request and verdict. Each provider gives one of
// the replies in imports/replies.json to every question, so every test meets every reply.
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dump, load } from "js-yaml";
import { startSimulator } from "../src/simulator/server.ts";
import { init, requireLoopbackOnly, type Verdict, verdictsOf } from "./imports/shared.ts";
import { folder, measure, printTable } from "./measure.ts";

interface Result {
  testIdx: number;
  provider: { label: string };
  success: boolean;
}

const CONFIGS = process.env.PROMPTFOO_CONFIGS ?? "bench/imports/promptfoo";
const PROMPTFOO = join(process.env.PROMPTFOO_DIR ?? "", "node_modules/.bin/promptfoo");
const STRUCTURED = {
  response_format: { type: "json_schema", json_schema: { name: "reply", schema: { type: "object" } } },
};

requireLoopbackOnly();
const replies: string[] = JSON.parse(readFileSync("bench/imports/replies.json", "utf8"));
const replyOf = new Map(replies.map((reply, index) => [`sim-${index}`, reply]));
const models = Object.fromEntries([...replyOf].map(([id, reply]) => [id, () => reply]));
const simulator = await startSimulator({ models, log: true });
const env = {
  ...simulator.env,
  PROMPTFOO_DISABLE_TELEMETRY: "1",
  PROMPTFOO_DISABLE_UPDATE: "1",
  AWS_EC2_METADATA_DISABLED: "true",
  CI: "true",
};

const providers = (config: object): string =>
  JSON.stringify([...replyOf.keys()].map((label) => ({ id: `openai:chat:${label}`, label, config })));

/** The distinct questions since the last call. */
const takeRequests = (): Set<string> =>
  new Set(
    simulator.requests.splice(0).flatMap(({ body }) => {
      const { model, messages, response_format } = (body ?? {}) as Record<string, unknown>;
      return messages ? [JSON.stringify([model, messages, response_format])] : [];
    }),
  );

/** Gives the simulated models what `init` could not know of them. */
function complete(path: string): void {
  const suite = load(readFileSync(path, "utf8")) as { entries: object[] };
  const entries = suite.entries.map((entry) => ({ ...entry, pinned: true, price: { input: 1, output: 1 } }));
  writeFileSync(path, dump({ ...suite, entries, seeds: 1 }));
}

/** In words, each of promptfoo's verdicts that the suite in `dir` did not repeat. */
function disagreements(results: Result[], verdicts: Verdict[], dir: string): string[] {
  const lines = readFileSync(join(dir, "cases.jsonl"), "utf8").trim().split("\n");
  const ids = lines.map((line): string => JSON.parse(line).id);
  return results.flatMap(({ testIdx, provider: { label }, success }) => {
    const ours = verdicts.find((each) => each.entry === label && each.case === ids[testIdx])?.status;
    const theirs = success ? "passed" : "failed";
    return ours === theirs ? [] : [`${ids[testIdx]} on ${JSON.stringify(replyOf.get(label))}: ${ours}, not ${theirs}`];
  });
}

const rows: (string | number)[][] = [];
for (const name of readdirSync(CONFIGS)) {
  const cwd = folder({ "providers.json": providers({}), "structured-providers.json": providers(STRUCTURED) });
  cpSync(join(CONFIGS, name), cwd, { recursive: true });
  const flags = ["--no-cache", "--no-table", "--no-progress-bar", "--max-concurrency", "20", "-o", "results.json"];
  await measure([PROMPTFOO, "eval", ...flags], { cwd, env, exitCodes: [0, 100] });
  const results: Result[] = JSON.parse(readFileSync(join(cwd, "results.json"), "utf8")).results.results;
  const theirs = takeRequests();

  const { todo } = await init("live", ["promptfooconfig.yaml"], cwd);
  const ready = todo.every((note) => /USD per million|no price/i.test(note));
  complete(join(cwd, "live/suite.yaml"));
  const live = disagreements(results, await verdictsOf("live", cwd, env), join(cwd, "live"));
  const ours = takeRequests();
  const unsent = [...theirs].filter((request) => !ours.has(request));

  await init("recorded", ["results.json"], cwd);
  const recorded = disagreements(results, await verdictsOf("recorded", cwd), join(cwd, "recorded"));

  const share = (wrong: string[], all: number): string => `${all - wrong.length} of ${all}`;
  const verdicts = [live, recorded].map((wrong) => share(wrong, results.length));
  rows.push([name, ready ? "yes" : "no", share(unsent, theirs.size), ...verdicts]);
  const faults = [...(ready ? [...unsent.slice(0, 3).map((each) => `never sent ${each}`), ...live] : []), ...recorded];
  for (const fault of faults) console.error(`${name}: ${fault}`);
  if (faults.length) process.exitCode = 1;
}
printTable(
  "promptfoo's configs, imported",
  ["Config", "Ready but for prices", "Same request", "Same verdict", "Same verdict from its results"],
  rows,
);
await simulator.close();
