import type { Model } from "../../core/model.ts";
import type { Message } from "../../core/prompt.ts";
import type { Reply, Stop, Usage } from "../../core/reply.ts";
import type { RequestBody, Task } from "../client.ts";

/** One API's requests and replies. `request.ts` adds the params, and applies the rules that all formats share. */
export interface WireFormat {
  /** Under the provider's base URL. */
  path(model: Model): string;
  build(model: Model, task: Task): RequestBody;
  read(response: unknown): Omit<Reply, "thinking" | "usage"> & { thoughts: (string | undefined)[]; usage: unknown };
  /** The counts that a usage block of this format holds. */
  readUsage(usage: unknown): Partial<Usage>;
  /** By its own words for how a reply ended. */
  stops: ReadonlyMap<unknown, Stop>;
  /** The settings that sway an answer: their paths in `params`, by a name common to all formats. */
  sampling: Record<string, string>;
  /** The same, for those that count only where an entry sets them. */
  rareSampling: Record<string, string>;
  /** The model's keys that only some formats heed. */
  heeds: OptionalKey[];
}

export const OPTIONAL_KEYS = ["sendSeed", "capName", "developerRole"] as const;
type OptionalKey = (typeof OPTIONAL_KEYS)[number];

export function parseArguments(written: unknown): unknown {
  if (typeof written !== "string") return written ?? {};
  try {
    return JSON.parse(written || "{}");
  } catch {
    return written;
  }
}

/** A server that does not know the developer role may drop or refuse such a message. */
export const messagesFor = (developerRole: boolean, { messages }: Task): Message[] =>
  developerRole
    ? messages
    : messages.map((message) => (message.role === "developer" ? { ...message, role: "system" } : message));
