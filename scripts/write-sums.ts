// Writes the cases of suites/local-models. The wording is model-written, and the answers are computed.
import { writeFileSync } from "node:fs";

/** Models this small only keep to a form that they have been shown. */
const EXAMPLES = [
  { role: "user", content: "What is 11 + 3?" },
  { role: "assistant", content: "14" },
  { role: "user", content: "What is 40 - 12?" },
  { role: "assistant", content: "28" },
];

const sum = (slice: string, question: string, answer: number) => ({
  id: `${slice}-${question.replace(/\D+/, "-")}`,
  slices: [slice],
  input: [...EXAMPLES, { role: "user", content: `What is ${question}?` }],
  expected: String(answer),
});

// Steps that share no factor with their range repeat no number.
const cases = Array.from({ length: 30 }, (_, at) => {
  const [large, small] = [35 + ((at * 17) % 31), 3 + ((at * 11) % 32)];
  return [sum("add", `${large} + ${small}`, large + small), sum("subtract", `${large} - ${small}`, large - small)];
}).flat();

const file = new URL("../suites/local-models/cases.jsonl", import.meta.url);
writeFileSync(file, cases.map((row) => `${JSON.stringify(row)}\n`).join(""));
