import type { Reply, Stop, Usage } from "../core/reply.ts";

/** The Responses API takes no lower cap, so a gateway in front of it raises one to this. */
const LOWEST_RESPONSES_CAP = 16;
/** A reply that the cap ended can be counted a few tokens short of it. */
const NEAR_CAP = 0.9;

/**
 * Some servers report a normal end at the cap, and gateways pass that on to the other APIs. More than the cap proves
 * nothing: a server that leaves reasoning out of the cap passes it with whole answers.
 */
export function stopAtCap(
  { stop, text }: Pick<Reply, "stop" | "text">,
  usage: Usage | null,
  cap: number | undefined,
): Stop {
  if (!usage || !cap) return stop;
  // Local servers report a full context window as the cap. Counts that involve reasoning are too loose to tell by.
  if (stop === "truncated" && text && !usage.reasoning && usage.output < NEAR_CAP * cap) return "cut-off";
  const atCap = usage.output === cap || usage.output === Math.max(cap, LOWEST_RESPONSES_CAP);
  return atCap && (stop === "finished" || stop === "tool-call") ? "truncated" : stop;
}
