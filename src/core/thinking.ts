import { tryJson } from "./json.ts";

const TAGS = "(?:think|thinking|thought|reasoning|scratchpad|seed:think)";

/** Open models that are served without a reasoning parser think in the answer, between such marks. */
const MARKS: [opens: RegExp, closes: RegExp][] = [
  [new RegExp(`<${TAGS}>`), new RegExp(`</${TAGS}>`)],
  [/\[THINK\]/, /\[\/THINK\]/],
  [/◁think▷/, /◁\/think▷/],
  [/<\|begin_of_thought\|>/, /<\|end_of_thought\|>/],
  [/<\|START_THINKING\|>/, /<\|END_THINKING\|>/],
  [/<\|channel>thought/, /<channel\|>/],
  [/<\|channel\|>analysis<\|message\|>/, /(?:<\|end\|><\|start\|>assistant)?<\|channel\|>final<\|message\|>/],
];
const [OPENS, CLOSES] = [0, 1].map((side) => MARKS.map((pair) => pair[side]?.source).join("|"));
/** Some of them then put marks around the answer too. */
const AROUND_ANSWER = /<\|(?:(?:START|END)_RESPONSE|(?:begin|end)_of_solution)\|>/g;
const FENCE = "```";
const MARK = new RegExp(`${OPENS}|(${CLOSES})|${FENCE}`, "gi");

/** A tag between quotes, or one that opens within a sentence or a block of code, is being talked about. */
const QUOTES = /^(?:``|""|'')$/;
const IN_SENTENCE = /(?:\p{L} |[`"'])$/u;

/**
 * A text's answer, and its thoughts. A cap can leave a block unclosed, and a chat template that opens the block in the
 * prompt leaves only its end in the reply.
 */
function split(text: string): { answer: string; thoughts: string[] } {
  const thoughts: string[] = [];
  let answer = "";
  let from = 0;
  let state: "answer" | "thought" | "mention" = "answer";
  let inCode = false;
  for (const { 0: mark, 1: closes, index } of text.matchAll(MARK)) {
    const end = index + mark.length;
    if (state === "thought") {
      if (!closes) continue;
      thoughts.push(text.slice(from, index));
      [from, state] = [end, "answer"];
    } else if (mark === FENCE) {
      inCode = !inCode;
    } else if (!closes) {
      state = inCode || IN_SENTENCE.test(text.slice(Math.max(0, index - 2), index)) ? "mention" : "thought";
      if (state === "thought") [answer, from] = [answer + text.slice(from, index), end];
    } else if (state === "mention") {
      state = "answer";
    } else if (!QUOTES.test(text.charAt(index - 1) + text.charAt(end))) {
      thoughts.push(answer + text.slice(from, index));
      [answer, from, inCode] = ["", end, false];
    }
  }
  const rest = text.slice(from);
  return state === "thought" ? { answer, thoughts: [...thoughts, rest] } : { answer: answer + rest, thoughts };
}

/** Moves any thinking in a reply's text to its `thinking`. */
export function withThinkingApart<R extends { text: string; thinking?: string }>(reply: R): R {
  const { answer, thoughts } = split(reply.text);
  // Tags within a JSON answer are its data.
  if (thoughts.length === 0 || tryJson(reply.text)) return reply;
  const thinking = [reply.thinking, ...thoughts].flatMap((thought) => thought?.trim() || []).join("\n\n");
  return { ...reply, text: answer.replace(AROUND_ANSWER, "").trimStart(), ...(thinking && { thinking }) };
}
