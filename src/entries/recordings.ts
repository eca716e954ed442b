import { InputError } from "../core/errors.ts";
import { fieldAt, fieldOf, fold, isFields } from "../core/fields.ts";
import type { Kept } from "../core/kept.ts";
import type { Stop } from "../core/reply.ts";
import { RecordedOutput, Usage } from "../core/reply.ts";
import type { FileRow } from "../files/file-row.ts";
import { structureIn } from "../files/json.ts";
import { FILE_LIMITS } from "../files/limits.ts";
import { FileError, type Problems } from "../files/problems.ts";
import { readRows } from "../files/rows.ts";
import type { Spool } from "../files/spool.ts";
import { jsonText } from "../files/written.ts";
import { stopInAnyFormat, usageInAnyFormat } from "../providers/reply.ts";
import { quoted } from "../text/abridge.ts";
import { recordedCalls } from "./recorded-calls.ts";

export type Recording = Omit<RecordedOutput, "row">;

const NO_CALLS =
  'A `toolCall` grader needs the tool calls, and no row has any. Add `toolCalls`, as [{"name": …, "arguments": {…}}] or [].';

/** One entry's outputs: at [seed − 1], by case id. */
export type Recordings = Map<string, Kept<Recording, Omit<Recording, "output">>>[];

interface Reading {
  seeds: number;
  /** Undefined when the cases could not all be read, and so cannot tell which ids are unknown. */
  ids: ReadonlySet<string> | undefined;
  /** Tool calls are read only if the graders have a use for them, as they are part of the entry's hash. */
  toolCalls: "graded" | "read" | undefined;
  spool: Spool;
}

export async function readRecordings(
  file: string,
  { seeds, ids, toolCalls, spool }: Reading,
  problems: Problems,
): Promise<Recordings> {
  const recordings: Recordings = Array.from({ length: seeds }, () => new Map());

  let keepsCalls = false;

  function read(row: FileRow): { outputs: Recordings[number]; id: string; recording: Recording } {
    const id = textAt(row, "id");
    if (id === undefined) throw new InputError("The row needs the `id` of its case.");
    if (ids && !ids.has(id))
      throw new InputError(`An output for the unknown case ${quoted(id)}. Fix its id, or remove it.`);
    const seed = amountOf(fieldOf(row.fields, "seed"), "seed") ?? 1;
    const outputs = recordings[seed - 1];
    if (!outputs)
      throw new InputError(`\`seed\` is ${seed}, but seeds count from 1 to the suite's \`seeds\`, ${seeds}.`);
    if (outputs.has(id))
      throw new InputError(`A duplicate output for ${quoted(id)}, seed ${seed}. Give each its own \`seed\`.`);
    const calls = toolCalls && recordedCalls(row);
    keepsCalls ||= calls !== undefined;
    // The row's own id can be a view that keeps all its text alive.
    return { outputs, id: JSON.parse(JSON.stringify(id)), recording: recordingOf(row, calls) };
  }

  await problems.catching(async () => {
    let rows = 0;
    const maxBytes = FILE_LIMITS.spooledBytes;
    for await (const row of readRows(file, { maxBytes, onProblem: (problem) => problems.add(problem) })) {
      rows++;
      const found = problems.inRow(file, row.line, () => read(row));
      found?.outputs.set(
        found.id,
        spool.keep(found.recording, ({ output, ...outline }) => outline),
      );
    }
    if (rows === 0) throw new FileError(file, undefined, "The file holds no outputs.");
    if (toolCalls === "graded" && !keepsCalls) throw new FileError(file, undefined, NO_CALLS);
  });
  // Vendors leave the field out of a reply that calls nothing.
  if (keepsCalls)
    for (const outputs of recordings) for (const { outline } of outputs.values()) outline.toolCalls ??= [];
  return recordings;
}

function textAt({ fields }: FileRow, name: string): string | undefined {
  const value = fieldAt(fields, name);
  return value === undefined ? undefined : (typeof value === "string" ? value : jsonText(value)).trim() || undefined;
}

/** Words that no wire format has. */
const OTHER_STOPS = new Map<string, Stop>([["safety", "refused"]]);
/** Some servers give both of the middle two, and then `stop_reason` is the stop string. */
const STOP_FIELDS = ["stop", "finish_reason", "stop_reason", "incomplete_details.reason"];

/** From our own word, or a vendor's. */
export function stopNamed(reason: string): Recording["stop"] | undefined {
  const word = reason.toLowerCase();
  const stop = stopInAnyFormat(word) ?? OTHER_STOPS.get(word) ?? word;
  // A recorded reply is the trial's last, even if it calls a tool.
  return RecordedOutput.shape.stop.safeParse(stop === "tool-call" ? "finished" : stop).data;
}

function stopOf(row: FileRow): Recording["stop"] {
  for (const name of STOP_FIELDS) {
    const reason = textAt(row, name);
    if (reason === undefined) continue;
    const stop = stopNamed(reason);
    if (stop) return stop;
    throw new InputError(
      `\`${name}\` must be one of ${RecordedOutput.shape.stop.options.join(", ")}, or a vendor's word for one, not ${quoted(reason)}.`,
    );
  }
  return "finished";
}

function recordingOf(row: FileRow, toolCalls: Recording["toolCalls"]): Recording {
  const stop = stopOf(row);
  const mayBeEmpty = stop !== "finished" || toolCalls?.length || row.blank?.some((name) => fold(name) === "output");
  const output = fieldOf(row.fields, "output") ?? (mayBeEmpty ? "" : undefined);
  if (output === undefined) throw new InputError("The row has no `output`. Leave out the row of a missing trial.");
  return {
    output: typeof output === "string" ? output : jsonText(output),
    stop,
    usage: usageOf(fieldOf(row.fields, "usage")),
    latencyMs: latencyOf(row),
    ...(toolCalls && { toolCalls }),
  };
}

/** Where commas do not separate cells, a point may mark thousands. From 100.000 up, it is a likely time as it stands. */
function latencyOf(row: FileRow): number | undefined {
  const written = textAt(row, "latencyMs") ?? "";
  if ((row.separator ?? ",") === "," || !/^[1-9]\d?\.\d{3}$/.test(written))
    return amountOf(fieldOf(row.fields, "latencyMs"), "latencyMs");
  const grouped = written.replace(".", "");
  throw new InputError(
    `\`latencyMs\` is ${written}, which in this kind of file may mean ${grouped}. Write ${grouped}, or ${written}0 for a fraction.`,
  );
}

function amountOf(value: unknown, name: string): number | undefined {
  if (value === undefined || value === null) return undefined;
  const text = typeof value === "object" ? jsonText(value) : String(value).trim();
  if (/^\d+(\.\d+)?(e[+-]?\d{1,2})?$/i.test(text) && Number.isFinite(Number(text))) return Number(text);
  throw new InputError(`\`${name}\` must be a plain number, such as 1200, not ${quoted(text)}.`);
}

/** A usage block as its vendor sent it, though a table may have respelt its keys and made text of its counts. */
function asSent(value: unknown, path: string): unknown {
  if (!isFields(value)) return path.endsWith("tokens") ? amountOf(value, path) : value;
  return Object.fromEntries(
    Object.entries(value).map(([written, item]) => {
      const key = written
        .trim()
        .replace(/(?<=[a-z])(?=[A-Z])|[\s-]+/g, "_")
        .toLowerCase();
      return [key, asSent(item, `${path}.${key}`)];
    }),
  );
}

/** Our own counts, or a vendor's. */
function usageOf(written: unknown): Usage | undefined {
  if (written === undefined) return undefined;
  const block = typeof written === "string" ? structureIn(written) : written;
  const own = Usage.keyof().options.flatMap((name) => {
    const count = amountOf(fieldAt(block, name), `usage.${name}`);
    return count === undefined ? [] : [[name, count]];
  });
  const usage = Usage.safeParse({ ...usageInAnyFormat(asSent(block, "usage")), ...Object.fromEntries(own) }).data;
  if (!usage) {
    throw new InputError('`usage` needs token counts, as {"input": 120, "output": 30} or as the vendor gave them.');
  }
  if ((usage.cacheRead ?? 0) + (usage.cacheWrite ?? 0) <= usage.input) return usage;
  throw new InputError("`usage` has more cached tokens than input tokens. `input` includes the cached ones.");
}
