import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { main } from "../../src/cli/main.ts";

export const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

/** A folder that goes when the test ends. A value that is not text is saved as JSON, or JSON lines for `.jsonl`. */
export function scratch(files = {}) {
  const dir = mkdtempSync(join(tmpdir(), "bakeoff-test-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    const raw = typeof content === "string" || content instanceof Uint8Array;
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), raw ? content : name.endsWith(".jsonl") ? jsonl(content) : JSON.stringify(content));
  }
  return dir;
}

/** Runs a command line in this process, with only the environment given. */
export async function bakeoff(args, { env = {}, onInterrupt = () => () => {}, ask = undefined } = {}) {
  const out = { stdout: "", stderr: "" };
  const stream = (name) => ({ write: (text) => (out[name] += text) });
  const code = await main(args, { stdout: stream("stdout"), stderr: stream("stderr"), env, ask, onInterrupt });
  return {
    code,
    ...out,
    get json() {
      if (!out.stdout) throw new Error(`Exit ${code} with no output: ${out.stderr}`);
      return JSON.parse(out.stdout);
    },
  };
}
