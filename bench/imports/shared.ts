import { networkInterfaces } from "node:os";
import { BAKEOFF, measure } from "../measure.ts";

export interface Imported {
  ready: boolean;
  lost: string[];
  todo: string[];
}

export interface Verdict {
  entry: string;
  case: string;
  seed: number;
  status: string;
}

export function requireLoopbackOnly(): void {
  if (Object.values(networkInterfaces()).some((addresses) => addresses?.some(({ internal }) => !internal))) {
    throw new Error("This tool calls out even with telemetry off. Use `npm run bench`, which leaves it only loopback.");
  }
}

export async function init(dir: string, from: string[], cwd: string): Promise<Imported> {
  return JSON.parse((await measure([BAKEOFF, "init", dir, "--json", "--from", ...from], { cwd })).stdout);
}

/** Runs the suite in `dir`. Any decision will do. */
export async function verdictsOf(dir: string, cwd: string, env?: Record<string, string>): Promise<Verdict[]> {
  await measure([BAKEOFF, "run", `${dir}/suite.yaml`, "--id", dir], { cwd, env, exitCodes: [0, 3] });
  const { stdout } = await measure([BAKEOFF, "export", dir, "--format", "jsonl"], { cwd });
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}
