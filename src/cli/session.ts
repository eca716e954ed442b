import type { Backend, BackendOptions, OnInterrupt } from "../app/backend.ts";
import { flagsOf, openBackend } from "../app/backend.ts";
import { printable } from "../text/printable.ts";
import type { Session } from "./command.ts";
import type { Terminal } from "./terminal.ts";

export function openSession(terminal: Terminal, options: BackendOptions & { json?: boolean }): Session {
  const { aws = false, json = false } = options;
  const onInterrupt: OnInterrupt = (listener) =>
    terminal.onInterrupt((hungUp) => {
      terminal.stderr.write("\nStopping once the replies in flight are stored. Press Ctrl-C again to abandon them.\n");
      listener(hungUp);
    });
  let backend: Promise<Backend> | undefined;
  return {
    terminal,
    json,
    aws,
    width: Math.min(terminal.stdout.columns || 120, 160),
    withEnv: (env) => openSession({ ...terminal, env }, options),
    backend: () => (backend ??= openBackend(options, terminal.env, onInterrupt)),
    backendFlags: flagsOf(options),
    print: (data, text) => void terminal.stdout.write(`${printable(json ? JSON.stringify(data, null, 2) : text())}\n`),
    note: (text) => void terminal.stderr.write(`${printable(text)}\n`),
  };
}
