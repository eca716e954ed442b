import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Respond } from "../src/simulator/model.ts";
import { startSimulator } from "../src/simulator/server.ts";
import { seededRandom } from "../src/stats/random.ts";
import { BAKEOFF, folder, measure, printTable, type Usage } from "./measure.ts";
import { colourOf, entry, right, SYSTEM, suiteText, wrong } from "./suites.ts";

const CASE_BYTES = 20_000;
const SCRIPT = "export default ({ output, expected }) => output === expected;";
const JUDGED = {
  graders: [
    { type: "script", source: SCRIPT },
    { type: "judge", rubric: "It names a colour." },
  ],
  judge: { ...entry("judge"), id: undefined, role: undefined },
};

interface Size {
  cases: number;
  /** Around each passage. One character beyond Latin-1 makes Node hold a whole text at two bytes a character. */
  quote: string;
}

/** A folder whose cases each hold 20 KB of passages. */
function retrievalSuite({ cases, quote }: Size, settings: object): string {
  const random = seededRandom(cases);
  const word = (): string => String.fromCharCode(...Array.from({ length: 7 }, () => 97 + Math.floor(26 * random())));
  const passages = Array.from(
    { length: 5000 },
    () => `${quote}${Array.from({ length: 60 }, word).join(" ")}.${quote}\n`,
  );
  const prompt = { system: SYSTEM, user: "{{context}}\n{{input}}" };
  const cwd = folder({ "suite.json": suiteText({ prompt, budgetUsd: 100_000, ...settings }) });
  for (let at = 0; at < cases; at++) {
    let context = "";
    while (context.length < CASE_BYTES) context += passages[Math.floor(random() * passages.length)];
    const row = { id: `t${at}`, input: `Ticket ${at}. Which colour?`, context, expected: colourOf(at) };
    appendFileSync(join(cwd, "cases.jsonl"), `${JSON.stringify(row)}\n`);
  }
  return cwd;
}

const ids = ["old", ...Array.from({ length: 19 }, (_, at) => `next${at}`)];
const luck = seededRandom(1);
const rightAt =
  (rate: number): Respond =>
  (request) =>
    (luck() < rate ? right : wrong)(request);
const models = Object.fromEntries(ids.map((id, at) => [`sim-${id}`, rightAt(0.6 + at / 60)]));
const simulator = await startSimulator({ models: { ...models, "sim-judge": () => '{"reason":"Yes.","pass":true}' } });
const rows: string[][] = [];

async function measureOn(what: string, command: string, size: Size, settings: object): Promise<Usage> {
  const cwd = retrievalSuite(size, settings);
  const usage = await measure([BAKEOFF, command, "suite.json"], { cwd, env: simulator.env });
  // The largest of these stores takes 8 GB.
  rmSync(cwd, { recursive: true });
  rows.push([what, `${usage.cpuSeconds.toFixed(1)} s`, `${usage.peakMb.toFixed(0)} MB`]);
  return usage;
}

const pair = { ...JUDGED, entries: ids.slice(0, 2).map((id) => entry(id)) };
const few = await measureOn("`plan`, 5,000 cases", "plan", { cases: 5000, quote: "”" }, pair);
const many = await measureOn("`plan`, 50,000 cases", "plan", { cases: 50_000, quote: "”" }, pair);
await measureOn("`run`, 50,000 cases, a script and a judge", "run", { cases: 50_000, quote: "”" }, pair);
await measureOn(
  "`run`, 1,000 cases, 20 entries, 20 seeds",
  "run",
  { cases: 1000, quote: '"' },
  {
    seeds: 20,
    entries: ids.map((id) => entry(id)),
  },
);
if (simulator.counts().answered !== 600_000) throw new Error("A call was lost or repeated.");
await simulator.close();
printTable("Cases of 20 KB", ["", "CPU", "Peak memory"], rows);
console.log(`\nTen times the cases take ${(many.cpuSeconds / few.cpuSeconds).toFixed(1)} times the CPU to plan.`);
