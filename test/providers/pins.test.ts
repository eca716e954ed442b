import { expect, test } from "vitest";
import { pinOf, servedAsAsked } from "../../src/providers/model-ids.ts";
import { lineOf } from "../../src/providers/versions.ts";
import { model } from "./stub.ts";

test.each([
  ["anthropic", "pinned", "claude-sonnet-5-6 claude-opus-5 claude-opus-4-6 claude-haiku-4-5-20251001"],
  ["anthropic", "alias", "claude-haiku-4-5 claude-opus-4-5 claude-3-7-sonnet-latest"],
  ["openai", "pinned", "gpt-6.3-astra gpt-6-luna gpt-5.6-sol gpt-5.5-2026-04-23 gpt-4-0613"],
  ["openai", "alias", "gpt-5.5 gpt-5.6 gpt-5.4-mini gpt-4o-mini o3 gpt-6.2-chat-latest"],
  ["openai", "unknown", "something-new"],
  ["gateway", "unknown", "gpt-6-luna llama-3.3-70b"],
  ["gateway", "alias", "llama3:latest"],
])("at %s, these are %s: %s", (provider, pin, ids) => {
  for (const id of ids.split(" ")) expect([id, pinOf(model({ provider, model: id }))]).toEqual([id, pin]);
});

test("an entry's own word on its pin wins", () => {
  expect(pinOf(model({ model: "gpt-5.5", pinned: true }))).toBe("pinned");
  expect(pinOf(model({ model: "gpt-6-luna", pinned: false }))).toBe("alias");
});

test.each([
  ["gpt-5.5", "gpt-5.5-2026-04-23", true],
  ["claude-haiku-4-5", "claude-haiku-4-5-20251001", true],
  ["gpt-5.6", "gpt-5.6-sol", true],
  ["Meta/Llama-70B", "llama-70b", true],
  ["anything-latest", "other", true],
  ["tiny-1b:latest", "Tiny-1B.gguf", true],
  ["tiny-3b:latest", "tiny-1b", false],
  ["tiny-latest", "Other-1B.gguf", false],
  ["Tiny-1B", "Tiny-1B.gguf", true],
  ["Tiny-1B", "/srv/models/tiny-1b.gguf", true],
  ["Tiny-1B", "C:\\models\\Tiny-1B.gguf", true],
  ["Tiny-1B.gguf", "Tiny-1B", true],
  ["Huge-Q8_0", "Huge-Q8_0-00001-of-00003.gguf", true],
  ["Tiny-1B", "/srv/Tiny-1B/Tiny-3B.gguf", false],
  ["Tiny-1B", "Tiny-1B-Q2_K.gguf", false],
  ["gpt-5.4", "gpt-5.4-mini", false],
  ["gpt-5.5-2026-04-23", "gpt-5.5-2026-06-01", false],
  ["claude-opus-5", "claude-opus-5-5", false],
  ["llama3:70b", "llama3:8b", false],
])("%s answered by %s is as asked: %s", (asked, served, same) => {
  expect(servedAsAsked(model({ model: asked }), served)).toBe(same);
});

test("a line outlasts versions and dates, and keeps sizes apart", () => {
  const ids = ["gpt-6-sol", "gpt-6.2-sol", "gpt-6.2-sol-cyber", "gpt-5.5-2026-04-23", "llama-3.3-70b", "qwen3-8b"];
  expect(ids.map(lineOf)).toEqual(["sol", "sol", "sol-cyber", "gpt", "llama-70b", "qwen-8b"]);
});
