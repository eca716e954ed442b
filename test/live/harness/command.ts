import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { beforeAll } from "vitest";

export const ROOT = join(import.meta.dirname, "../../..");
export const KEY = "sk-not-a-real-key";

/** A folder that lasts for the tests of this file. */
export function scratch() {
  const files = {
    dir: "",
    write(name: string, value: unknown) {
      writeFileSync(join(files.dir, name), JSON.stringify(value));
      return join(files.dir, name);
    },
  };
  beforeAll(() => {
    files.dir = mkdtempSync(join(tmpdir(), "bakeoff-live-"));
    return () => rmSync(files.dir, { recursive: true });
  });
  return files;
}

/** Starts the built command in `dir`, with every provider pointed at `server`. */
export function start(dir: string, server: { url: string }, args: string[]) {
  const urls = { LOCAL: `${server.url}/v1`, OPENAI: `${server.url}/v1`, ANTHROPIC: server.url };
  const providers = Object.entries(urls).flatMap(([name, url]) => [
    [`${name}_BASE_URL`, url],
    [`${name}_API_KEY`, KEY],
  ]);
  return spawn(process.execPath, [join(ROOT, "dist/node/bakeoff.js"), ...args], {
    cwd: dir,
    env: { ...Object.fromEntries(providers), AWS_EC2_METADATA_DISABLED: "true" },
  });
}

/** Runs it to its end, and returns the JSON that it printed. */
export async function bakeoff(dir: string, server: { url: string }, args: string[]) {
  const child = start(dir, server, [...args, "--json"]);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  if (!stdout) throw new Error(`bakeoff ${args.join(" ")} printed nothing:\n${stderr}`);
  return JSON.parse(stdout);
}
