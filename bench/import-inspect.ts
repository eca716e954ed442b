// Has Inspect run tasks against the simulator, imports its logs, and compares verdicts and accuracy.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import type { ModelRequest } from "../src/simulator/model.ts";
import { startSimulator } from "../src/simulator/server.ts";
import { init, requireLoopbackOnly, verdictsOf } from "./imports/shared.ts";
import { folder, printTable } from "./measure.ts";

interface Log {
  task: string;
  file: string;
  model: string;
  accuracies: number[];
  /** By sample id and epoch: whether every scorer gave it full marks. */
  passes: Record<string, boolean>;
}

const FORMS: ((target: string) => string)[] = [
  (target) => target,
  (target) => `ANSWER: ${target}`,
  (target) => `It is ${target.toUpperCase()}.`,
  (target) => `**${target.replace(" ", "\u00a0")}**`,
  () => "ANSWER: A",
  (target) => `Not ${target}, but Rome`,
  (target) => `Let me see.\n\nANSWER: ${target}`,
];

const model =
  (step: number) =>
  ({ input, repeat }: ModelRequest): string => {
    const [, number = "", target = ""] = /Question (\d+).*<(.+)>/s.exec(input) ?? [];
    return FORMS[(Number(number) * step + repeat) % FORMS.length]?.(target) ?? "";
  };
const judge = ({ input }: ModelRequest): string => `GRADE: ${input.length % 3 ? "C" : "I"}`;

requireLoopbackOnly();
const simulator = await startSimulator({ models: { "sim-old": model(1), "sim-next": model(3), "sim-judge": judge } });
const cwd = folder();
await promisify(execFile)(
  join(process.env.INSPECT_DIR ?? "", "bin/python"),
  [resolve("bench/imports/inspect_logs.py")],
  {
    cwd,
    env: { ...simulator.env, PATH: process.env.PATH, HOME: cwd, AWS_EC2_METADATA_DISABLED: "true" },
  },
).finally(() => simulator.close());

const logs: Log[] = JSON.parse(readFileSync(join(cwd, "scores.json"), "utf8"));
const rows: (string | number)[][] = [];
const total = { trials: 0, agreed: 0 };
for (const task of new Set(logs.map((log) => log.task))) {
  const pair = logs.filter((log) => log.task === task);
  const files = pair.map(({ file }) => file);
  const { ready } = await init(task, files, cwd);
  const verdicts = await verdictsOf(task, cwd);
  for (const { model, accuracies, passes } of pair) {
    const own = verdicts.filter(({ entry }) => entry === model);
    const trials = Object.keys(passes).length;
    const agreed = own.filter((each) => each.status === (passes[`${each.case} ${each.seed}`] ? "passed" : "failed"));
    const rate = own.filter(({ status }) => status === "passed").length / own.length;
    const theirs = accuracies.map((accuracy) => accuracy.toFixed(4)).join(", ");
    rows.push([task, model, ready ? "yes" : "no", `${agreed.length} of ${trials}`, theirs, rate.toFixed(4)]);
    if (!ready) continue;
    total.trials += trials;
    total.agreed += agreed.length;
    if (agreed.length < trials || (accuracies.length === 1 && theirs !== rate.toFixed(4))) process.exitCode = 1;
  }
}
printTable("Inspect's logs, imported", ["Log", "Model", "Ready", "Same verdict", "Its accuracy", "Pass rate"], rows);
console.log(`\nIn the imports that are ready, ${total.agreed} of ${total.trials} verdicts agree.`);
