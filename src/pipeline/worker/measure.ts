import type { Usage } from "../../core/reply.ts";
import type { Cost, Transcript, Verdict } from "../../core/trial.ts";
import { sum } from "../../stats/sum.ts";

/** The sum of each field, or null if there is no part or one of them is unknown. */
function total<T extends Usage | Cost>(parts: (T | null)[]): T | null {
  if (parts.length <= 1) return parts[0] ?? null;
  const sums: Record<string, number> = {};
  for (const part of parts) {
    if (!part) return null;
    for (const [field, value] of Object.entries(part))
      if (value !== undefined) sums[field] = (sums[field] ?? 0) + value;
  }
  return sums as T;
}

const servedBy = (calls: Transcript[]): string[] => [...new Set(calls.flatMap(({ reply }) => reply.servedModel ?? []))];

type Measures = Omit<Verdict, "version" | "row" | "variant" | "status" | "invalid" | "grades" | "answer" | "escalated">;

/** What a trial's calls took, whatever its grades. */
export function measure(calls: Transcript[], judgeCalls: Transcript[]): Measures {
  const last = calls.at(-1)?.reply;
  const firstTokens = calls[0]?.reply.usage?.input;
  const latencies = calls.flatMap(({ latencyMs }) => latencyMs ?? []);
  const toolCalls = sum(calls.map(({ reply }) => reply.toolCalls.length));
  return {
    stop: last?.stop ?? null,
    empty: (last && toolCalls === 0 && last.text.trim() === "") || undefined,
    served: servedBy(calls),
    usage: total(calls.map(({ reply }) => reply.usage)),
    cost: total(calls.map(({ cost }) => cost)),
    latencyMs: last && latencies.length === calls.length ? sum(latencies) : null,
    calls: calls.length,
    retries: sum(calls.map(({ retries }) => retries)),
    toolCalls,
    // A server that does not count tokens may report 0.
    input: firstTokens ? { tokens: firstTokens } : undefined,
    judge:
      judgeCalls.length > 0
        ? { served: servedBy(judgeCalls), cost: total(judgeCalls.map(({ cost }) => cost)) }
        : undefined,
  };
}
