import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { startSimulator } from "../src/simulator/server.ts";
import { skilled } from "../src/simulator/skilled.ts";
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

/** A folder whose cases each hold 20 KB of passages, drawn from 5,000 that are not all ASCII. */
function retrievalSuite(cases: number, settings: object): string {
  const random = seededRandom(cases);
  const word = (): string => Math.floor(50_000 * random() ** 2).toString(36);
  const passages = Array.from({ length: 5000 }, () => `“${Array.from({ length: 120 }, word).join(" ")}.”\n`);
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
const models = Object.fromEntries(ids.map((id, at) => [`sim-${id}`, skilled({ rate: 0.6 + at / 60, right, wrong })]));
const simulator = await startSimulator({ models: { ...models, "sim-judge": () => '{"reason":"Yes.","pass":true}' } });
const rows: string[][] = [];

async function measureOn(what: string, command: string, cases: number, settings: object): Promise<Usage> {
  const cwd = retrievalSuite(cases, settings);
  const usage = await measure([BAKEOFF, command, "suite.json"], { cwd, env: simulator.env });
  // The largest of these stores takes 8 GB.
  rmSync(cwd, { recursive: true });
  rows.push([what, `${usage.cpuSeconds.toFixed(1)} s`, `${usage.peakMb.toFixed(0)} MB`]);
  return usage;
}

const pair = { ...JUDGED, entries: ids.slice(0, 2).map((id) => entry(id)) };
const few = await measureOn("`plan`, 5,000 cases", "plan", 5000, pair);
const many = await measureOn("`plan`, 50,000 cases", "plan", 50_000, pair);
await measureOn("`run`, 50,000 cases, a script and a judge", "run", 50_000, pair);
await measureOn("`run`, 1,000 cases, 20 entries, 20 seeds", "run", 1000, {
  seeds: 20,
  entries: ids.map((id) => entry(id)),
});
if (simulator.counts().answered !== 600_000) throw new Error("A call was lost or repeated.");
await simulator.close();
printTable("Cases of 20 KB", ["", "CPU", "Peak memory"], rows);
console.log(`\nTen times the cases take ${(many.cpuSeconds / few.cpuSeconds).toFixed(1)} times the CPU to plan.`);
