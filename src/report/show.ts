import type { Grade } from "../core/grade.ts";
import type { Transcript } from "../core/trial.ts";
import { yamlText } from "../files/yaml.ts";
import type { CaseView, TrialView } from "../store/case-views.ts";
import { count, duration, plural, usd } from "../text/format.ts";
import { type Table, tabulate } from "../text/table.ts";
import { callOf, describeKind, expectedOf, statusOf } from "./trial-words.ts";

/** A text under its title, set off by a bar so that it cannot pass for the lines around it. */
const quoted = (title: string, text: string | undefined): string[] =>
  text
    ? [
        `${title}:`,
        ...text
          .trimEnd()
          .split(/\r?\n/)
          .map((line) => `  | ${line}`),
      ]
    : [];

function factsOf({ reply: { stop, vendorStop, servedModel, usage }, latencyMs, cost, retries }: Transcript): string {
  const parts = (
    usage && [
      usage.cacheRead && `${count(usage.cacheRead)} cached`,
      usage.reasoning && `${count(usage.reasoning)} reasoning`,
    ]
  )?.filter(Boolean);
  return [
    `Stop: ${stop}${vendorStop && vendorStop !== stop ? ` (${vendorStop})` : ""}`,
    servedModel && `served by ${servedModel}`,
    usage &&
      `${count(usage.input)} tokens in, ${count(usage.output)} out${parts?.length ? ` (${parts.join(", ")})` : ""}`,
    latencyMs !== null && duration(latencyMs),
    cost && usd(cost.billed / 1e6),
    retries > 0 && plural(retries, "retry", "retries"),
  ]
    .filter(Boolean)
    .join("; ");
}

const gradeLines = ({ grader, pass, errorType, severity, reason }: Grade): string[] => {
  const title = `Grader ${grader} ${pass ? "passed" : `failed (${errorType}, ${severity})`}`;
  return reason ? quoted(title, reason) : [title];
};

/** A case with each trial's transcript, nothing clipped. `nameOf` adds an entry's caveats to its id. */
export function renderCase({ row, question, trials }: CaseView, nameOf: (entry: string) => string): string {
  const seen = new Map<string, string>();

  // Seeds send the same request, so each distinct one is printed once.
  function requestLines(title: string, { request }: Transcript, place: string): string[] {
    if (!request) return [];
    const text = yamlText(request);
    const earlier = seen.get(text);
    if (earlier) return [`${title}: the same as for ${earlier}`];
    seen.set(text, place);
    return quoted(title, text);
  }

  function trialLines(trial: TrialView): string[] {
    const { entry, seed, calls, judgeCalls, verdict } = trial;
    const place = `${entry}, seed ${seed}`;
    return [
      `== ${nameOf(entry)}, seed ${seed}: ${statusOf(trial).word}`,
      ...calls.flatMap((call, step) => [
        ...requestLines(calls.length > 1 ? `Request ${step + 1}` : "Request", call, place),
        ...quoted("Thinking (not graded)", call.reply.thinking),
        ...(call.reply.text ? quoted("Reply", call.reply.text) : ["Reply: no text"]),
        ...quoted("Tool calls", call.reply.toolCalls.map(callOf).join("\n")),
        factsOf(call),
      ]),
      ...judgeCalls.flatMap((call) => [...quoted("Judge's reply", call.reply.text), factsOf(call)]),
      ...(verdict?.grades.flatMap(gradeLines) ?? []),
      ...(verdict?.invalid ? quoted(`Invalid (${verdict.invalid.cause})`, verdict.invalid.message) : []),
    ];
  }

  const kind = describeKind(row);
  const head = [
    `Case ${row.id}${kind ? ` (${kind})` : ""}`,
    ...(row.slices?.length ? [`Slices: ${row.slices.join(", ")}`] : []),
    ...quoted("Input", question),
    ...quoted("Expected", expectedOf(row)),
  ];
  return [head, ...trials.map(trialLines)].map((lines) => lines.join("\n")).join("\n\n");
}

/** A row for each case, with a sign for each seed of each entry. */
export function caseTable(views: CaseView[], nameOf: (entry: string) => string): Table {
  const entries = new Set(views.flatMap(({ trials }) => trials.map(({ entry }) => entry)));
  const signs = (view: CaseView, id: string): string | null =>
    view.trials.map((trial) => (trial.entry === id ? statusOf(trial).sign : "")).join("") || null;
  return tabulate(views, [
    { title: "Case", words: true, cell: ({ row }) => ({ text: row.id, note: describeKind(row) }) },
    ...[...entries].map((id) => ({ title: nameOf(id), cell: (view: CaseView) => signs(view, id) })),
  ]);
}
