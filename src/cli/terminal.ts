import type { Credentials } from "../providers/client.ts";

interface Stream {
  write(text: string): unknown;
  isTTY?: boolean;
  columns?: number;
}

/** The process, as commands see it. Tests pass their own. */
export interface Terminal {
  stdout: Stream;
  stderr: Stream;
  env: Credentials;
  /** Gives the line that the user types. Absent where nobody is there to answer. */
  ask?(question: string): Promise<string>;
  /** Calls `listener` on Ctrl-C or SIGTERM, until the returned function is called. */
  onInterrupt(listener: (hungUp?: boolean) => void): () => void;
}
