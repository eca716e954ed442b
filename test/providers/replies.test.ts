import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Reply } from "../../src/core/reply.ts";
import { ProviderError } from "../../src/providers/client.ts";
import { parseReply } from "../../src/providers/reply.ts";
import { MODELS } from "./stub.ts";

const chat = (message, finish_reason = "stop", usage = undefined) =>
  parseReply(MODELS.chat, { model: "served", choices: [{ message, finish_reason }], usage });
const responses = (output, status = "completed", reason = undefined, usage = undefined) =>
  parseReply(MODELS.responses, { model: "served", error: null, status, incomplete_details: { reason }, output, usage });
const messages = (content, stop_reason = "end_turn", usage = undefined) =>
  parseReply(MODELS.messages, { model: "served", content, stop_reason, usage });

const said = (text, phase = undefined) => ({ type: "message", phase, content: [{ type: "output_text", text }] });
const block = (text) => ({ type: "text", text });
const CALLS = {
  chat: { content: null, tool_calls: [{ id: "c1", function: { name: "find", arguments: '{"a":1}' } }] },
  responses: [{ type: "function_call", call_id: "c1", name: "find", arguments: '{"a":1}' }],
  messages: [{ type: "tool_use", id: "c1", name: "find", input: { a: 1 } }],
};

test("a reply that the cap ended is truncated", () => {
  for (const reply of [
    chat({ content: "maybe 42" }, "length"),
    responses([said("maybe 42")], "incomplete", "max_output_tokens"),
    messages([block("maybe 42")], "max_tokens"),
  ]) {
    expect(reply).toMatchObject({ text: "maybe 42", stop: "truncated", servedModel: "served" });
  }
});

describe.each(["chat", "responses", "messages"])("on %s", (api) => {
  const normalEnd = (output) => ({
    choices: [{ message: { content: "maybe 42" }, finish_reason: "stop" }],
    output: [said("maybe 42")],
    status: "completed",
    content: [block("maybe 42")],
    stop_reason: "end_turn",
    usage: { prompt_tokens: 9, completion_tokens: output, input_tokens: 9, output_tokens: output },
  });

  test.each([
    [100, 100, "truncated"],
    [4, 4, "truncated"],
    [16, 4, "truncated"],
    [99, 100, "finished"],
    [16, 100, "finished"],
    [101, 100, "finished"],
    [undefined, 100, "finished"],
  ])("a normal end after %s tokens, with a cap of %i, is %s", (output, cap, stop) => {
    expect(parseReply(MODELS[api], normalEnd(output), cap).stop).toBe(stop);
  });
});

test.each([
  ["cut-off", "Once upon", { completion_tokens: 36 }],
  ["truncated", "Once upon", { completion_tokens: 98 }],
  ["truncated", "Once upon", { completion_tokens: 66, completion_tokens_details: { reasoning_tokens: 64 } }],
  ["truncated", "", { completion_tokens: 0 }],
])("an end for length under a cap of 100 is %s, with the text %j and %j", (stop, content, counts) => {
  const usage = { prompt_tokens: 220, ...counts };
  expect(
    parseReply(MODELS.chat, { choices: [{ message: { content }, finish_reason: "length" }], usage }, 100).stop,
  ).toBe(stop);
});

test("a tool call at the cap is truncated, since its arguments may be cut short", () => {
  const response = { content: CALLS.messages, stop_reason: "tool_use", usage: { input_tokens: 9, output_tokens: 50 } };
  expect(parseReply(MODELS.messages, response, 50).stop).toBe("truncated");
});

test("reasoning that uses the whole cap is truncated and billed", () => {
  const counts = { input_tokens: 9, output_tokens: 500 };
  const details = { reasoning_tokens: 500, thinking_tokens: 500 };
  for (const reply of [
    chat({ content: null }, "length", { prompt_tokens: 9, completion_tokens: 500, completion_tokens_details: details }),
    responses([{ type: "reasoning" }], "incomplete", "max_output_tokens", {
      ...counts,
      output_tokens_details: details,
    }),
    messages([{ type: "thinking", thinking: "" }], "max_tokens", { ...counts, output_tokens_details: details }),
  ]) {
    expect(reply).toMatchObject({ text: "", stop: "truncated", usage: { input: 9, output: 500, reasoning: 500 } });
  }
});

test("thinking and commentary are kept apart from the answer", () => {
  const answer = '{"a":1}';
  for (const reply of [
    chat({ content: answer, reasoning: "Hm." }),
    chat({ content: answer, reasoning_content: "Hm." }),
    chat({ content: `\n<think>\nHm.\n</think>\n\n${answer}` }),
    chat({ content: [{ type: "thinking", thinking: [block("Hm.")] }, block('{"a":'), block("1}")] }),
    responses([said("Hm.", "commentary"), said(answer, "final_answer")]),
    responses([{ type: "reasoning", summary: [{ type: "summary_text", text: "Hm." }] }, said(answer)]),
    messages([{ type: "thinking", thinking: "Hm." }, { type: "redacted_thinking" }, block('{"a":'), block("1}")]),
  ]) {
    expect(reply).toMatchObject({ text: answer, thinking: "Hm.", stop: "finished" });
  }
});

test("an unclosed think tag holds no answer, and a later one is part of the answer", () => {
  expect(chat({ content: "<think>It is 42" }, "length")).toMatchObject({ text: "", thinking: "It is 42" });
  expect(chat({ content: "Use <think>this</think>" }).text).toBe("Use <think>this</think>");
});

test("tool calls read alike, forced ones included", () => {
  for (const reply of [
    chat(CALLS.chat, "tool_calls"),
    chat(CALLS.chat, "stop"),
    responses(CALLS.responses),
    messages(CALLS.messages, "tool_use"),
  ]) {
    expect(reply).toMatchObject({ stop: "tool-call", toolCalls: [{ id: "c1", name: "find", arguments: { a: 1 } }] });
  }
  expect(responses([{ ...CALLS.responses[0], arguments: '{"a":' }]).toolCalls[0].arguments).toBe('{"a":');
});

test.each([
  ["truncated", () => chat(CALLS.chat, "length")],
  ["truncated", () => responses(CALLS.responses, "incomplete", "max_output_tokens")],
  ["truncated", () => messages(CALLS.messages, "max_tokens")],
  ["refused", () => chat({ ...CALLS.chat, refusal: "No." }, "tool_calls")],
  ["refused", () => chat(undefined, "content_filter")],
  [
    "refused",
    () => responses([...CALLS.responses, { type: "message", content: [{ type: "refusal", refusal: "No." }] }]),
  ],
  ["refused", () => responses([], "incomplete", "content_filter")],
  ["refused", () => messages(CALLS.messages, "refusal")],
  ["cut-off", () => responses([said("a")], "incomplete", "reasoning_deadline_exceeded")],
  ["cut-off", () => responses([said("a")], "incomplete")],
  ["cut-off", () => responses([said("a")], "cancelled")],
  ["cut-off", () => messages([block("a")], "model_context_window_exceeded")],
  ["cut-off", () => messages([block("a")], "schema_enforcement_failed")],
  ["cut-off", () => messages([block("a")], "pause_turn")],
  ["finished", () => messages([block("a")], "stop_sequence")],
  ["unknown", () => chat({ content: "a" }, "tool_calls")],
])("the stop is %s (%#)", (stop, read) => {
  expect(read().stop).toBe(stop);
});

test.each(["brand_new", "constructor", "", null])("the stop reason %j is never taken for finished", (reason) => {
  for (const reply of [chat(CALLS.chat, reason), responses([said("a")], reason), messages([block("a")], reason)]) {
    expect(reply).toMatchObject({ stop: "unknown", vendorStop: reason });
  }
});

test.each([undefined, null, {}, { prompt_tokens: 5 }, { prompt_tokens: 0, completion_tokens: 0 }, "none"])(
  "usage of %j is unknown, and the reply is kept",
  (usage) => {
    const replies = [
      chat({ content: "a" }, "stop", usage),
      responses([said("a")], "completed", undefined, usage),
      messages([block("a")], "end_turn", usage),
    ];
    for (const reply of replies) expect(reply).toMatchObject({ text: "a", usage: null });
  },
);

test("thinking that shows only in the total counts as output", () => {
  const { usage } = chat({ content: "a" }, "stop", { prompt_tokens: 10, completion_tokens: 5, total_tokens: 315 });
  expect(usage).toEqual({ input: 10, output: 305, reasoning: 300 });
});

test.each([
  ["chat", { error: { code: 429, message: "Busy" } }, "throttled"],
  ["chat", { error: { code: 402, message: "No credit" } }, "out-of-money"],
  ["chat", { choices: [{ message: { content: "42" }, finish_reason: "error" }] }, "transient"],
  ["chat", { choices: [{ message: { content: "42" }, error: { code: 502, message: "Gone" } }] }, "transient"],
  ["chat", { choices: [] }, "transient"],
  ["responses", { status: "failed", output: [], error: { code: "server_error" } }, "transient"],
  ["responses", { status: "failed", output: [], error: { code: "rate_limit_exceeded" } }, "throttled"],
  ["responses", { status: "failed", output: [], error: { code: "bio_policy" } }, "case"],
  ["responses", { status: "failed", output: [], error: { code: "data_residency_mismatch" } }, "denied"],
  ["responses", { status: "failed", output: [], error: null }, "transient"],
  ["messages", { type: "error", error: { type: "overloaded_error" } }, "transient"],
  ["messages", {}, "transient"],
])("on %s, a 200 with %j is a failure", (api, response, kind) => {
  expect(() => parseReply(MODELS[api], response)).toThrow(expect.objectContaining({ name: "ProviderError", kind }));
});

test("any JSON gives a reply or a provider error", () => {
  const junk = fc.jsonValue({ maxDepth: 1 });
  const some = (fields, value) => fc.oneof(junk, fc.dictionary(fc.constantFrom(...fields), value));
  const leaf = some(["type", "text", "content", "tool_calls", "refusal"], fc.oneof(junk, fc.constant("text")));
  const items = fc.array(some(["type", "message", "content", "error"], fc.oneof(leaf, fc.constant("message"))));
  const body = some(["choices", "output", "content", "usage", "status", "error"], fc.oneof(junk, items));
  const property = fc.property(fc.constantFrom("chat", "responses", "messages"), body, (api, response) => {
    try {
      Reply.parse(parseReply(MODELS[api], response));
    } catch (error) {
      expect(error).toBeInstanceOf(ProviderError);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
