import type { Prompt } from "../../core/prompt.ts";
import type { Case, KeptCase } from "../../suite/case.ts";
import type { Settings } from "../../suite/settings.ts";
import { promptVariables, variable } from "../../text/template.ts";
import { plain, shingles } from "./near-copies.ts";

/** Among fewer cases, a shared sentence is more likely a copy than a wrapper. */
const LEAST_CASES_FOR_WRAPPER = 8;
/** A text is in a prompt if this share of its word pairs is. With fewer pairs, that could be chance. */
const CONTAINED = 0.7;
const LEAST_PAIRS = 4;

export const promptsOf = ({ prompt, variants = [], entries }: Settings): Prompt[] =>
  [prompt, ...variants, ...entries.map((entry) => entry.prompt)].filter((each) => each !== undefined);

const sentencesOf = (text: string): string[] => text.split(/\n|(?<=[.!?:。])\s/).map(plain);

/** Gives what sets a case apart from others, as plain text: its input and variables, less what most cases say. */
export function essenceReader(settings: Settings, cases: KeptCase[]): (testCase: Case) => string {
  const sent = [...new Set(promptsOf(settings).flatMap(promptVariables))].filter((name) => name !== "input");
  function textOf(testCase: Case): string {
    const { input = variable("input", testCase), vars = {} } = testCase;
    const said = Array.isArray(input)
      ? input.filter(({ role }) => role === "user").map(({ content }) => content)
      : [input];
    const names = input === undefined && sent.length === 0 ? Object.keys(vars) : sent;
    return [...said, ...names.map((name) => variable(name, testCase))].join("\n").trim();
  }

  // A wrapper around every input would make all of them near-copies of one another.
  const step = Math.ceil(cases.length / 1000);
  const texts = new Set(cases.filter((_, at) => at % step === 0).map(({ whole }) => textOf(whole())));
  const seen = new Map<string, number>();
  for (const text of texts) {
    for (const sentence of new Set(sentencesOf(text))) seen.set(sentence, (seen.get(sentence) ?? 0) + 1);
  }
  const wrapper = new Set(
    [...seen].flatMap(([sentence, times]) => (sentence && times > texts.size / 2 ? sentence : [])),
  );
  if (texts.size < LEAST_CASES_FOR_WRAPPER || wrapper.size === 0) return (testCase) => plain(textOf(testCase));
  return (testCase) => {
    const text = textOf(testCase);
    return plain(
      sentencesOf(text)
        .filter((sentence) => !wrapper.has(sentence))
        .join(" ") || text,
    );
  };
}

/** Tells whether a plain text, or nearly that text, is in one of the suite's prompts. */
export function promptMatcher(settings: Settings): (text: string) => boolean {
  const prompts = promptsOf(settings).flatMap(({ system = "", user = "" }) => [system, user]);
  const pairs = new Set(prompts.flatMap((prompt) => shingles(plain(prompt)).pairs));
  // A short example counts where it stands alone: on a line, in quotes, after a label or before an arrow.
  const key = (text: string): string => shingles(plain(text)).words.join();
  const pieces = new Set(prompts.flatMap((prompt) => prompt.split(/[\n"“”<>:|→]|[-=]>/)).map(key));
  pieces.delete("");
  return (text) => {
    if (pieces.size === 0) return false;
    const own = shingles(text);
    if (own.pairs.length < LEAST_PAIRS) return pieces.has(own.words.join());
    return own.pairs.filter((pair) => pairs.has(pair)).length >= CONTAINED * own.pairs.length;
  };
}
