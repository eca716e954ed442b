import { hash } from "node:crypto";
import { isChallenger } from "../../core/entry.ts";
import { hashOf } from "../../core/hash.ts";
import { MOST_ANSWER_CHARS } from "../../core/limits.ts";
import type { Model, Price } from "../../core/model.ts";
import { KIND_NAMES, kindOf } from "../../entries/entry.ts";
import { Problems } from "../../files/problems.ts";
import { GRADING_VERSION } from "../../grading/grader.ts";
import { providerHint } from "../../providers/lookup.ts";
import { quoted } from "../../text/abridge.ts";
import type { Suite } from "../load/load.ts";
import type { Settings } from "../settings.ts";
import { CHUNK_ROWS, type Frozen, type FrozenEntry, type KeptRow } from "../snapshot.ts";
import { needsJudge } from "../validate/cases.ts";
import { blobName } from "./blob.ts";
import { bestDecoy } from "./decoy.ts";
import { entryHash, hashesOf, judgeHashOf } from "./fingerprint.ts";
import { orderRows } from "./order.ts";

type PriceOf = (model: Model) => Promise<Price | undefined>;

const MOST_ANSWERS = 100;
const CASES_SAMPLED = 24;

function answerSetOf(rows: KeptRow[]): string[] | undefined {
  const answers = new Set<string>();
  for (const row of rows) {
    const { expected = [] } = row.whole();
    for (const answer of typeof expected === "string" ? [expected] : expected) {
      if (answer.length > MOST_ANSWER_CHARS || answers.add(answer).size > MOST_ANSWERS) return undefined;
    }
  }
  return [...answers];
}

/** The lowest hashes of what the cases ask, so that neither their ids nor a few more cases change much of it. */
function sampleOf(rows: KeptRow[]): string[] {
  const hashes = rows.map((row) => {
    const { input, vars } = row.whole();
    return hash("sha1", JSON.stringify([input, Object.values(vars ?? {})])).slice(0, 12);
  });
  return [...new Set(hashes)].sort().slice(0, CASES_SAMPLED);
}

/** Fixes all that a run depends on, before any output exists. The same suite always gives the same snapshot. */
export async function freeze(suite: Suite, priceOf: PriceOf): Promise<Frozen> {
  const { cases } = suite;
  const outlines = cases.map(({ outline }) => outline);
  const judge = needsJudge(suite.settings, outlines) ? suite.settings.judge : undefined;
  const settings = await priced({ ...suite, settings: { ...suite.settings, judge } }, priceOf);
  const { ordered, rows, looks } = orderRows(settings, cases);

  const writers = new Map<string, () => Iterable<string>>();
  /** Names a blob for each chunk of rows. Its lines are made again when they are asked for, rather than kept. */
  const blobsOf = (recordOf: (row: KeptRow, index: number) => object | undefined): string[] =>
    Array.from({ length: Math.ceil(ordered.length / CHUNK_ROWS) }, (_, chunk) => {
      const start = chunk * CHUNK_ROWS;
      function* lines(): Iterable<string> {
        for (const [offset, row] of ordered.slice(start, start + CHUNK_ROWS).entries()) {
          const record = recordOf(row, start + offset);
          if (record) yield `${JSON.stringify(record)}\n`;
        }
      }
      const name = blobName(lines());
      writers.set(name, lines);
      return name;
    });

  const entries = settings.entries.map((entry): FrozenEntry => {
    const recorded = suite.recorded.get(entry.id)?.map((outputs) =>
      blobsOf(({ outline }, row) => {
        const recording = outputs.get(outline.id);
        return recording && { row, ...recording.whole() };
      }),
    );
    return { ...entry, recorded, hash: entryHash({ ...entry, recorded }, ordered) };
  });
  const capability = ordered.slice(rows.tuning + rows.regression);
  const mayWinWithinMargin = settings.decision.margin > 0 && entries.some(isChallenger);
  const hashes = hashesOf(settings, cases, ordered);
  return {
    snapshot: {
      version: 1,
      ...settings,
      entries,
      rows,
      chunks: blobsOf((row) => row.whole()),
      looks,
      labels: answerSetOf(ordered),
      decoy: mayWinWithinMargin ? await bestDecoy(settings, capability) : undefined,
      caseSample: entries.some(isChallenger) ? sampleOf(capability) : [],
      gradingVersion: GRADING_VERSION,
      hashes,
      judgeHash: judgeHashOf(settings),
      fingerprint: hashOf(hashes),
    },
    rows: ordered,
    *blobs() {
      for (const [name, lines] of writers) yield [name, [...lines()].join("")];
    },
  };
}

async function priced({ file, settings, lineOf }: Suite, priceOf: PriceOf): Promise<Settings> {
  const problems = new Problems();
  async function withPrice<M extends Model>(model: M, ...path: PropertyKey[]): Promise<M> {
    const { direct } = kindOf(model);
    const price = model.price ?? (direct ? await priceOf(model) : undefined);
    if (!price && direct) {
      const advice = "Add its rates in USD per million tokens, such as `price: { input: 2.5, output: 10 }`.";
      const message = `No price is known for ${quoted(model.model)}.${providerHint(model.provider, KIND_NAMES)} ${advice}`;
      problems.add({ file, line: lineOf(path), message });
    }
    return { ...model, price };
  }
  const entries = await Promise.all(settings.entries.map((entry, index) => withPrice(entry, "entries", index)));
  const judge = settings.judge && (await withPrice(settings.judge, "judge"));
  problems.throwIfAny();
  return { ...settings, entries, judge };
}
