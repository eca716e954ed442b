import { tryJson } from "./json.ts";

/** Open models that are served without a reasoning parser think in the answer, between these marks. */
const MARK =
  /<(\/?)(?:think|thinking|thought|seed:think)>|\[(\/?)THINK\]|◁(\/?)think▷|<\|(?:begin|(end))_of_thought\|>|```/gi;

const QUOTES = /^(?:``|""|'')$/;
/** A tag that opens within a sentence or a quotation is being talked about. */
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
  for (const { 0: mark, index, ...groups } of text.matchAll(MARK)) {
    const end = index + mark.length;
    const closes = Boolean(groups[1] || groups[2] || groups[3] || groups[4]);
    if (mark === "```") inCode = state !== "thought" && !inCode;
    else if (QUOTES.test(text.charAt(index - 1) + text.charAt(end))) continue;
    else if (closes && state === "mention") state = "answer";
    else if (closes) {
      thoughts.push(text.slice(from, index));
      if (state === "answer") thoughts.push(answer);
      [answer, from, state, inCode] = [state === "answer" ? "" : answer, end, "answer", false];
    } else if (state !== "thought") {
      state = inCode || IN_SENTENCE.test(text.slice(Math.max(0, index - 2), index)) ? "mention" : "thought";
      if (state === "thought") [answer, from] = [answer + text.slice(from, index), end];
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
  return { ...reply, text: answer.trimStart(), ...(thinking && { thinking }) };
}
