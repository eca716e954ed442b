// Usage: node --import tsx bench/graders.ts FOLDER [DISAGREEMENTS.jsonl]. See docs/graders.md for what FOLDER holds.
import { readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { globSync } from "tinyglobby";
import { tryJson } from "../src/core/json.ts";
import { grade } from "../src/grading/grade.ts";
import { Grader } from "../src/grading/grader.ts";
import { printTable } from "./measure.ts";

const [folder, disagreementsFile] = process.argv.slice(2);
if (!folder) throw new Error("Name the folder that holds ZeroEval, BIG-Bench-Hard and evals.");

interface Sample {
  output: string;
  expected: string;
  /** The publisher's verdict. */
  theirs: boolean;
}

interface Outputs {
  set: string;
  model: string;
  grader: object;
  samples: Sample[];
}

const filesLike = (pattern: string): string[] => globSync(pattern, { cwd: folder, absolute: true }).sort();
const readJson = (file: string) => JSON.parse(readFileSync(file, "utf8"));

const objectIn = (output: string) => tryJson(output.slice(output.indexOf("{"), output.lastIndexOf("}") + 1))?.value;

/** ZeroEval publishes totals only. Its rule: the first number of the field `answer`, with a plain fraction divided out. */
function zeroEvalPasses(model: string, output: string, expected: string): boolean {
  const firstNumber = (text: string): number => {
    const bare = text.replace(/[$,]/g, "").trim();
    const [, top, bottom] = /^(-?[\d.]+) ?\/ ?([\d.]+)$/.exec(bare) ?? [];
    return top ? Number(top) / Number(bottom) : Number(/-?\d+(\.\d+)?/.exec(bare)?.[0]);
  };
  const object = objectIn(output.replaceAll("\n", ""));
  const fallbacks = [/"answer"\s*:\s*"([^"]*)"/, /"answer"\s*:\s*([^,\s]*)/, /answer\s*:\s*([^,\s]*)/];
  if (model.includes("Llama-3.1") && output.slice(-30).includes("boxed")) fallbacks.push(/\\boxed\{(\w+)\}/);
  const answer =
    object?.answer ?? fallbacks.map((pattern) => pattern.exec(output)?.[1]).find((one) => one !== undefined);
  return firstNumber(typeof answer === "object" ? JSON.stringify(answer) : String(answer)) === firstNumber(expected);
}

const PLAIN_NUMBER = /^-?\d+(\.\d+)?$/;

/** A reply's reasoning, with no answer marked, against the model's own answer, if its last sentence holds that number. */
function asProse({ output }: Sample): Sample[] {
  const { reasoning, answer } = objectIn(output) ?? {};
  if (typeof reasoning !== "string" || !PLAIN_NUMBER.test(answer)) return [];
  const sentence =
    reasoning
      .trim()
      .split(/\n|\. /)
      .at(-1) ?? "";
  const holdsIt = sentence
    .replaceAll(",", "")
    .match(/-?\d+(\.\d+)?/g)
    ?.some((number) => Number(number) === Number(answer));
  return holdsIt ? [{ output: reasoning, expected: String(answer), theirs: true }] : [];
}

/** A reply with its answer ahead of its reasoning, against the model's own answer. */
function answerFirst({ output }: Sample): Sample[] {
  const { reasoning, answer } = objectIn(output) ?? {};
  return typeof reasoning === "string" && PLAIN_NUMBER.test(answer)
    ? [{ output: `Answer: ${answer}\n\nExplanation: ${reasoning}`, expected: String(answer), theirs: true }]
    : [];
}

const ANSWER_FIELD = String.raw`"answer"\s*:\s*("(?:[^"\\]|\\.)*"|[^\n]*)`;

function* zeroEval(): Generator<Outputs> {
  for (const [set, name] of Object.entries({ GSM8K: "gsm", MATH: "math-l5" })) {
    for (const file of filesLike(`ZeroEval/result_dirs/${name}/*.json`)) {
      const model = basename(file, ".json");
      const samples = readJson(file)
        .map(({ output: [output], answer }) => ({ output, expected: answer.replaceAll("#", "").trim() }))
        // Two of MATH's answers are in other bases, which `number` refuses.
        .filter(({ expected }) => !expected.includes("_"))
        .map((sample) => ({ ...sample, theirs: zeroEvalPasses(model, sample.output, sample.expected) }));
      yield { set: `${set}, whole reply`, model, grader: { type: "number" }, samples };
      const grader = { type: "number", extract: { regex: ANSWER_FIELD } };
      yield { set: `${set}, answer field`, model, grader, samples };
      for (const [form, rewrite] of Object.entries({ "prose alone": asProse, "answer first": answerFirst })) {
        yield { set: `${set}, ${form}`, model, grader: { type: "number" }, samples: samples.flatMap(rewrite) };
      }
    }
  }
}

/** Its rule: what follows "the answer is", less a full stop, equals the target. */
function* bigBenchHard(): Generator<Outputs> {
  const regex = String.raw`^(?:[\s\S]*the answer is )?([\s\S]*?)\.?\s*$`;
  for (const file of filesLike("BIG-Bench-Hard/code-davinci-002-outputs/*/*000.json")) {
    const samples = readJson(file).outputs.map(({ prediction: output, target: expected }) => ({
      output,
      expected,
      theirs: new RegExp(regex).exec(output)?.[1]?.trim() === expected,
    }));
    const model = `${file.includes("-cot/") ? "reasoning" : "direct"} ${basename(file).split("_few")[0]}`;
    yield samples.every(({ expected }) => /^-?\d+$/.test(expected))
      ? { set: "BBH, numbers", model, grader: { type: "number" }, samples }
      : { set: "BBH, text", model, grader: { type: "exact", extract: { regex } }, samples };
  }
}

/** The `match` events of openai/evals' logs hold their own verdicts. */
function* evals(): Generator<Outputs> {
  const samples = filesLike("evals/*.jsonl")
    .flatMap((file) => readFileSync(file, "utf8").split("\n"))
    .map((line) => tryJson(line)?.value)
    .filter((event) => event?.type === "match" && typeof event.data.expected === "string")
    .map(({ data }) => ({
      output: [data.sampled ?? data.picked].join(),
      expected: data.expected,
      theirs: data.correct,
    }));
  const isNumber = ({ expected }: Sample): boolean => /^\[?-?[\d.]+\]?$/.test(expected);
  yield { set: "evals, numbers", model: "all", grader: { type: "number" }, samples: samples.filter(isNumber) };
  yield {
    set: "evals, text",
    model: "all",
    grader: { type: "exact" },
    samples: samples.filter((one) => !isNumber(one)),
  };
}

const tables = new Map<string, [model: string, ...counts: number[]][]>();
const disagreements: string[] = [];
for (const source of [zeroEval, bigBenchHard, evals]) {
  for (const { set, model, grader, samples } of source()) {
    const parsed = Grader.parse(grader);
    const counts = { replies: samples.length, theirs: 0, onlyOurs: 0, onlyTheirs: 0, flagged: 0 };
    for (const { output, expected, theirs } of samples) {
      const subject = { case: { id: "", expected }, output, answerSet: [], toolCalls: [] };
      const { pass, missed, reason } = (await grade(parsed, subject)).grade;
      if (theirs) counts.theirs++;
      if (pass === theirs) continue;
      counts[pass ? "onlyOurs" : "onlyTheirs"]++;
      if (missed) counts.flagged++;
      disagreements.push(JSON.stringify({ set, model, expected, pass, missed, reason, output }));
    }
    tables.set(set, [...(tables.get(set) ?? []), [model, ...Object.values(counts)]]);
  }
}

const header = ["Outputs", "Replies", "They pass", "Only we pass", "Only they pass", "Flagged as missed"];
const totalOf = (rows: (string | number)[][]): number[] =>
  header.slice(1).map((_, column) => rows.reduce((sum, row) => sum + Number(row[column + 1]), 0));
for (const [set, rows] of tables) printTable(set, header, rows);
printTable(
  "All",
  header,
  [...tables].map(([set, rows]) => [set, ...totalOf(rows)]),
);
if (disagreementsFile) writeFileSync(disagreementsFile, disagreements.join("\n"));
