import type { ToolCall } from "../core/reply.ts";
import type { CaseView, TrialView } from "../store/case-views.ts";
import type { Row } from "../suite/snapshot.ts";
import type { Badge } from "./captions.ts";
import { groupBy } from "./group-by.ts";

const STATUSES = {
  passed: { sign: "✓", word: "passed", tone: "good" },
  failed: { sign: "✕", word: "failed", tone: "bad" },
  invalid: { sign: "!", word: "invalid", tone: "warn" },
  pending: { sign: "–", word: "not run", tone: "plain" },
} satisfies Record<string, Badge>;

export const SIGNS = `One sign a seed: ${Object.values(STATUSES)
  .map(({ sign, word }) => `${sign} ${word}`)
  .join(", ")}`;

export const statusOf = ({ verdict }: TrialView): Badge => STATUSES[verdict?.status ?? "pending"];

export const expectedOf = ({ expected }: Row): string | undefined =>
  Array.isArray(expected) ? expected.join("\nor ") : expected;

export const callOf = (call: ToolCall): string => `${call.name}(${JSON.stringify(call.arguments) ?? ""})`;

/** What sets a row apart from a plain capability case. */
export function describeKind({ kind, boundTo, variant }: Row): string | undefined {
  if (variant !== undefined) return `tuning, prompt variant ${variant + 1}`;
  if (kind === "regression") return boundTo ? `regression, bound to ${boundTo}` : "regression";
  return undefined;
}

export const byEntry = ({ trials }: CaseView): [entry: string, trials: TrialView[]][] => [
  ...groupBy(trials, ({ entry }) => entry),
];
