import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { modelMistakes } from "../../src/providers/check-model.ts";
import { paramsOf, samplingOf } from "../../src/providers/params.ts";
import { buildRequest } from "../../src/providers/request.ts";
import { MODELS, model, stub, task } from "./stub.ts";

const ALL = { ...MODELS, compatible: model({ provider: "gateway" }) };
const [first, second, developer, user] = [
  { role: "system", content: "first" },
  { role: "system", content: "second" },
  { role: "developer", content: "third" },
  { role: "user", content: '{# {{x}} <b>"A&B"</b> $&' },
];
const messages = [first, second, developer, user];

async function sent(entry, asked) {
  const { client, requests } = await stub(() => ({ body: {} }));
  await (await client(entry.provider)).send(entry, buildRequest(entry, asked), 5000);
  return { route: requests[0].route, body: JSON.parse(requests[0].body) };
}

test.each([
  ["chat", "/v1/chat/completions", { messages, max_completion_tokens: 500, store: false }],
  ["responses", "/v1/responses", { input: messages, max_output_tokens: 500, store: false }],
  ["messages", "/v1/messages", { system: "first\n\nsecond\n\nthird", messages: [user], max_tokens: 500 }],
  [
    "compatible",
    "/v1/chat/completions",
    { messages: [first, second, { role: "system", content: "third" }, user], max_tokens: 500 },
  ],
])("%s gets every instruction, the cap and a temperature of 0, and nothing else", async (name, path, fields) => {
  expect(await sent({ ...ALL[name], params: { temperature: 0 } }, task({ messages }))).toEqual({
    route: `POST ${path}`,
    body: { model: "m", temperature: 0, ...fields },
  });
});

test("an assistant's turn states its type on Responses, which llama.cpp needs", async () => {
  const turn = { role: "assistant", content: "Hello." };
  const { body } = await sent(ALL.responses, task({ messages: [user, turn, user] }));
  expect(body.input).toEqual([user, { type: "message", ...turn }, user]);
});

test.each(Object.keys(ALL))("the bytes that reach %s are those of the built request", async (name) => {
  const { client, requests } = await stub(() => ({ body: {} }));
  const { send } = await client(ALL[name].provider);
  const key = fc.oneof(fc.constantFrom("workspace_id", "headers", "timeout", "constructor"), fc.string());
  const property = fc.asyncProperty(
    fc.string({ unit: "binary" }),
    fc.dictionary(key, fc.jsonValue({ maxDepth: 2 })),
    async (content, params) => {
      const asked = task({ messages: [{ role: "user", content }], maxOutputTokens: 64_000 });
      const body = buildRequest({ ...ALL[name], params }, asked);
      await send(ALL[name], body, 5000);
      expect(requests.at(-1).body).toBe(JSON.stringify(body));
      expect(body).toMatchObject(params);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test("a server's own role, cap name and seed are used where the entry asks", () => {
  const entry = model({ provider: "gateway", developerRole: true, capName: "max_completion_tokens", sendSeed: true });
  expect(buildRequest(entry, task({ messages }))).toEqual({
    model: "m",
    messages,
    max_completion_tokens: 500,
    seed: 2,
  });
});

describe("a tool loop sends the model's turn back whole", () => {
  const parameters = { type: "object", properties: {} };
  const declared = { name: "find", description: "Finds.", parameters };
  const next = async (api, response) => {
    const turns = [{ response, results: [{ id: "c1", content: "found" }] }];
    return (await sent(MODELS[api], task({ tools: [{ ...declared, result: "never sent" }], turns }))).body;
  };

  test("on Chat", async () => {
    const message = {
      role: "assistant",
      reasoning_content: "Hm.",
      tool_calls: [{ id: "c1", extra_content: "signed" }],
    };
    const body = await next("chat", { choices: [{ message }] });
    expect(body.tools).toEqual([{ type: "function", function: declared }]);
    expect(body.messages.slice(1)).toEqual([message, { role: "tool", tool_call_id: "c1", content: "found" }]);
  });

  test("on Responses", async () => {
    const output = [
      { type: "reasoning", id: "r1", summary: [], encrypted_content: "sealed" },
      { type: "function_call", call_id: "c1", name: "find", arguments: "{}" },
    ];
    const body = await next("responses", { output });
    expect(body.tools).toEqual([{ type: "function", ...declared, strict: false }]);
    expect(body.input.slice(1)).toEqual([...output, { type: "function_call_output", call_id: "c1", output: "found" }]);
  });

  test("on Messages, but for blank text, which it would refuse", async () => {
    const content = [
      { type: "thinking", thinking: "", signature: "signed" },
      { type: "redacted_thinking", data: "sealed" },
      { type: "text", text: " Looking. " },
      { type: "tool_use", id: "c1", name: "find", input: {} },
    ];
    const blanks = ["", "\n\n"].map((text) => ({ type: "text", text }));
    const body = await next("messages", { content: content.toSpliced(2, 0, ...blanks) });
    expect(body.tools).toEqual([{ name: "find", description: "Finds.", input_schema: parameters }]);
    expect(body.messages.slice(1)).toEqual([
      { role: "assistant", content },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "c1", content: "found" }] },
    ]);
  });
});

describe("an entry's settings", () => {
  test.each(Object.keys(ALL))("cannot override any part of the task on %s", (name) => {
    const body = buildRequest(ALL[name], task({ messages, tools: [{ name: "find" }] }));
    const fields = Object.keys(body).filter((field) => field !== "store");
    for (const field of [...fields, "stream", "n", "seed", "fallbacks"]) {
      expect(modelMistakes({ ...ALL[name], params: { [field]: 1 } })).toEqual([
        expect.stringContaining(`params.${field}`),
      ]);
    }
  });

  test.each([
    [{ sendSeed: true }, /sendSeed.*api: chat/],
    [{ provider: "anthropic", capName: "max_tokens" }, /capName/],
    [{ provider: "anthropic", api: "chat" }, /takes `api: messages`, not chat/],
    [{ params: { truncation: "auto" } }, /cut long inputs/],
  ])("%j is a mistake", (settings, words) => {
    expect(modelMistakes(model(settings))).toEqual([expect.stringMatching(words)]);
  });

  test("are listed as sent or left to the vendor", () => {
    const entry = model({ params: { reasoning: { effort: "low" }, top_p: null } });
    expect(modelMistakes(entry)).toEqual([]);
    expect(paramsOf(entry, 99)).toEqual({
      sent: { max_output_tokens: 99, store: false, reasoning: { effort: "low" }, top_p: null },
      leftToVendor: ["temperature", "top_p"],
    });
    expect(paramsOf(MODELS.messages, 99)).toEqual({ sent: { max_tokens: 99 }, leftToVendor: ["output_config.effort"] });
  });

  test.each([
    { api: "chat", params: { reasoning_effort: "low", top_k: 0 } },
    { params: { reasoning: { effort: "low" }, top_k: 0 } },
    { provider: "anthropic", params: { output_config: { effort: "low" }, top_k: 0 } },
  ])("%j has the same sampling as the others", (settings) => {
    expect(samplingOf(model(settings))).toEqual({ effort: "low", top_k: 0 });
  });

  test.each([
    [{ params: { reasoning_effort: "low", verbosity: "low" } }, {}],
    [{ api: "chat", params: { reasoning: { effort: "low" }, text: { verbosity: "low" } } }, {}],
    [{ provider: "anthropic", params: { reasoning: { effort: "low" } } }, {}],
    [{ provider: "gateway", params: { reasoning: { effort: "low" } } }, { effort: "low" }],
  ])("%j counts only what that server reads", (settings, sampling) => {
    expect(samplingOf(model(settings))).toEqual(sampling);
  });
});
