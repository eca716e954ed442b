#!/usr/bin/env node
import { isatty } from "node:tty";
import { setFlagsFromString } from "node:v8";
import { main } from "./main.ts";

// Node 24 would grow its young heap to 130 MB during a run, for little gain. It may grow only while code is loading.
// Earlier versions stop at 48 MB by themselves, and are faster for it.
if (Number.parseInt(process.versions.node, 10) >= 24) {
  setTimeout(() => setFlagsFromString("--semi-space-growth-factor=1"), 500).unref();
}
// On a large machine, the heap would grow to four times what is in use before it was collected.
setFlagsFromString("--heap-growing-percent=100");

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** Nobody is left to press Ctrl-C a second time, so the replies in flight get this long. */
const HANG_UP_MS = 30_000;

// A reader that has gone, such as `head`, `tee` after Ctrl-C or a closed terminal, must not cost the replies in flight.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE" && error.code !== "EIO") throw error;
  });
}

function onInterrupt(listener: (hungUp?: boolean) => void): () => void {
  const interrupt = (): void => listener();
  function hangUp(): void {
    // Both the terminal and the shell send one.
    process.on("SIGHUP", () => {});
    setTimeout(() => process.kill(process.pid, "SIGKILL"), HANG_UP_MS).unref();
    listener(true);
  }
  for (const signal of SIGNALS) process.on(signal, interrupt);
  process.on("SIGHUP", hangUp);
  return () => {
    for (const signal of SIGNALS) process.off(signal, interrupt);
    process.off("SIGHUP", hangUp);
  };
}

/** The end of the input is an empty answer. */
async function ask(question: string): Promise<string> {
  const { createInterface } = await import("node:readline");
  process.stderr.write(question);
  const lines = createInterface({ input: process.stdin });
  const { value = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return value;
}

process.exitCode = await main(process.argv.slice(2), {
  stdout: process.stdout,
  stderr: process.stderr,
  env: process.env,
  ask: isatty(0) && isatty(2) ? ask : undefined,
  onInterrupt,
});
