import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { bakeoff } from "./cli.ts";
import { bench } from "./runs.ts";
import { ON, rightAnswer } from "./simulated.ts";

/** At the entries' price of $1 and $4 a million. */
export const INPUT_TOKENS = 100;
export const usdFor = (outputTokens) => (INPUT_TOKENS + 4 * outputTokens) / 1e6;

/**
 * A suite of one entry, on a server that keeps its own bill. `handle(nth, { reply, body, response })` deals with each
 * call: `reply(outputTokens)` bills and answers it, and `body(outputTokens)` bills it and gives the answer's text.
 */
export async function billedBench(handle, { settings, cases = 200, entry } = {}) {
  const bill = { calls: 0, usd: 0 };
  const server = createServer(async (request, response) => {
    const { model, messages } = await json(request);
    const body = (tokens = 10, fields = {}) => {
      bill.usd += usdFor(tokens);
      const message = { role: "assistant", content: rightAnswer({ input: messages.at(-1).content }) };
      const usage = { prompt_tokens: INPUT_TOKENS, completion_tokens: tokens };
      return JSON.stringify({ model, choices: [{ message, finish_reason: "stop" }], usage, ...fields });
    };
    await handle(++bill.calls, { reply: (...args) => response.end(body(...args)), body, response });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const set = await bench({
    models: { old: rightAnswer },
    on: { old: { ...ON.gateway, ...entry } },
    cases,
    settings: { seeds: 1, concurrency: 8, maxOutputTokens: 16_000, ...settings },
  });
  const env = { GATEWAY_BASE_URL: `http://127.0.0.1:${server.address().port}/v1`, GATEWAY_API_KEY: "dummy-key" };
  const command = (...args) => bakeoff([...args, "--store", set.store, "--json"], { env });
  return { ...set, env, bill, command, run: () => command("run", set.file, "--id", "r1") };
}
