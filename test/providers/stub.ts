import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { Model } from "../../src/core/model.ts";
import { connect } from "../../src/providers/http/connect.ts";

export const KEYS = {
  openai: "key-of-openai-0001",
  anthropic: "key-of-anthropic-0002",
  gateway: "key-of-gateway-0003",
};

export const model = (settings) => Model.parse({ provider: "openai", model: "m", ...settings });

export const MODELS = {
  chat: model({ api: "chat" }),
  responses: model({}),
  messages: model({ provider: "anthropic" }),
};

export const task = (changes = {}) => ({
  messages: [{ role: "user", content: "Hi" }],
  tools: [],
  turns: [],
  maxOutputTokens: 500,
  seed: 2,
  ...changes,
});

/** A server whose `answer(request, response)` returns `{ status, headers, body }`, or nothing if it answers itself. */
export async function stub(answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const { method, url, headers, socket } = incoming;
    const request = { route: `${method} ${url}`, headers, body: await text(incoming), port: socket.remotePort };
    requests.push(request);
    const reply = await answer(request, response);
    if (!reply) return;
    response.writeHead(reply.status ?? 200, { "content-type": "application/json", ...reply.headers });
    response.end(typeof reply.body === "string" ? reply.body : JSON.stringify(reply.body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const url = `http://127.0.0.1:${server.address().port}`;
  const credentials = {
    OPENAI_BASE_URL: `${url}/v1`,
    OPENAI_API_KEY: KEYS.openai,
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: KEYS.anthropic,
    GATEWAY_BASE_URL: `${url}/v1`,
    GATEWAY_API_KEY: KEYS.gateway,
  };
  const client = (provider, more = {}) => connect(provider, { ...credentials, ...more });
  return { url, requests, server, close, client };
}
