import type { z } from "zod";
import type { Backend } from "../app/backend.ts";
import type { Terminal } from "./terminal.ts";

export const EXIT = { decided: 0, requirementUnmet: 1, badInput: 2, noDecision: 3 } as const;

export interface Session {
  terminal: Terminal;
  /** The directory store, or with `--aws` the deployed stack. Opened on first use. */
  backend(): Promise<Backend>;
  /** The flags that pick this backend, for commands that a message suggests: "", " --aws" or " --store DIR". */
  backendFlags: string;
  json: boolean;
  aws: boolean;
  /** The columns that text is laid out in. */
  width: number;
  /** The same session, with other keys and addresses. */
  withEnv(env: Terminal["env"]): Session;
  /** The command's one result: `data` with `--json`, else the text, with control characters made visible. */
  print(data: unknown, text: () => string): void;
  /** A line on standard error, made safe in the same way. */
  note(text: string): void;
}

export interface Command<Input = unknown> {
  /** In commander's syntax, such as `<run> [case]`. */
  arguments: string;
  summary: string;
  options?: Record<string, string>;
  examples: string[];
  /** Parses the arguments and options, which arrive together under their camel-case names. */
  input: z.ZodType<Input>;
  /** Returns the exit code, or nothing for 0. */
  run(input: Input, session: Session): Promise<number> | Promise<void>;
}

export const defineCommand = <Input>(command: Command<Input>): Command<Input> => command;
