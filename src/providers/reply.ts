import { isObject } from "../core/json.ts";
import type { Model } from "../core/model.ts";
import type { Reply, Stop, Usage } from "../core/reply.ts";
import { withThinkingApart } from "../core/thinking.ts";
import { countOf } from "../stats/count.ts";
import { WIRE_FORMATS, wireFormatOf } from "./lookup.ts";
import { stopAtCap } from "./stop-at-cap.ts";

/** A forced call ends like an ordinary reply. Any other end outranks a call, whose arguments may be cut short. */
function stopGiven(stop: Stop, callsTools: boolean): Stop {
  if (stop === "finished" && callsTools) return "tool-call";
  return stop === "tool-call" && !callsTools ? "unknown" : stop;
}

/** Some servers send zeros where they do not count, but no request is empty. */
function usageOf({ input, output, ...shares }: Partial<Usage>): Usage | null {
  if (!input || output === undefined) return null;
  return { input, output, ...Object.fromEntries(Object.entries(shares).filter(([, count]) => count)) };
}

/** Throws a `ProviderError` for a 200 that holds a failure. `cap` is the request's, in output tokens. */
export function parseReply(model: Model, response: unknown, cap?: number): Reply {
  const format = wireFormatOf(model);
  const { thoughts, ...reply } = format.read(response);
  const thinking = thoughts.filter(Boolean).join("\n\n");
  const counted = usageOf(format.readUsage(reply.usage));
  // Nor is an answer made of no tokens.
  const usage = counted?.output === 0 && reply.text.trim() !== "" ? null : counted;
  return withThinkingApart({
    ...reply,
    stop: stopGiven(stopAtCap(reply, usage, cap), reply.toolCalls.length > 0),
    usage,
    ...(thinking && { thinking }),
  });
}

/** What a response says that it used, though it may hold a failure or no answer. */
export const usageStatedIn = (model: Model, response: unknown): Usage | null =>
  isObject(response) ? usageOf(wireFormatOf(model).readUsage(response.usage)) : null;

/** For replies that another program kept, whose format is not known. */
export const stopInAnyFormat = (reason: string): Stop | undefined =>
  WIRE_FORMATS.map(({ stops }) => stops.get(reason)).find(Boolean);

/** The same for a usage block. Formats share some names, so the one that reads most of it is taken. */
export function usageInAnyFormat(block: unknown): Partial<Usage> {
  const known = (usage: Partial<Usage>): number => countOf(Object.values(usage), (count) => count !== undefined);
  const readings = WIRE_FORMATS.map((format) => format.readUsage(block));
  return readings.reduce((best, reading) => (known(reading) > known(best) ? reading : best));
}
