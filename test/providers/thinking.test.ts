import fc from "fast-check";
import { expect, test } from "vitest";
import { Reply } from "../../src/core/reply.ts";
import { withThinkingApart } from "../../src/core/thinking.ts";

test.each([
  "<think>Oslo?</think>\nBergen",
  "Oslo?\n</think>\n\nBergen",
  "[THINK]Oslo?[/THINK]Bergen",
  "<Thinking>Oslo?</Thinking> Bergen",
  "<|channel|>analysis<|message|>Oslo?<|end|><|start|>assistant<|channel|>final<|message|>Bergen",
  "<|channel>thought\nOslo?<channel|>Bergen",
  "<|START_THINKING|>Oslo?<|END_THINKING|><|START_RESPONSE|>Bergen<|END_RESPONSE|>",
  "<reasoning>Oslo?</reasoning>Bergen",
  "◁think▷Oslo?◁/think▷Bergen",
  "<think></think><thinking>Oslo?</thinking>Bergen",
  "Bergen<think>Oslo?</think>",
  "Bergen<think>Oslo?",
])("%j answers Bergen", (text) => {
  expect(withThinkingApart({ text })).toEqual({ text: "Bergen", thinking: "Oslo?" });
});

test("a block after a preamble is taken out", () => {
  expect(withThinkingApart({ text: "Sure.\n<thinking>Oslo?</thinking>\nBergen" }).text).toBe("Sure.\n\nBergen");
});

test("quotes on either side do not hide the end of a block", () => {
  expect(withThinkingApart({ text: '<think>Say "Oslo"</think>"Bergen"' }).text).toBe('"Bergen"');
});

test.each([
  "Use <think>this</think>",
  "End it with `</think>`.",
  '{"tag": "a </think> b"}',
  "Like so:\n```\n<think>a</think>\n```",
])("%j only talks of the tags", (text) => {
  expect(withThinkingApart({ text })).toEqual({ text });
});

test("a reply that was stored with its thinking is read without it", () => {
  const stored = {
    text: "Oslo?</think>Bergen",
    thinking: "Hm.",
    toolCalls: [],
    stop: "finished",
    vendorStop: null,
    servedModel: null,
    usage: null,
  };
  expect(Reply.parse(stored)).toMatchObject({ text: "Bergen", thinking: "Hm.\n\nOslo?" });
});

test("reading a reply again changes nothing, so a resumed run grades what a fresh one does", () => {
  const pieces = fc.constantFrom("<think>", "</think>", "[THINK]", "[/THINK]", "a", "a ", ".", "\n", "```", "`", '"');
  const property = fc.property(fc.array(pieces, { maxLength: 12 }), (parts) => {
    const once = withThinkingApart({ text: parts.join("") });
    expect(withThinkingApart(once)).toEqual(once);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
