import { once } from "node:events";
import { connect as connectSocket } from "node:net";
import { Anthropic } from "@anthropic-ai/sdk";
import { afterEach, describe, expect, test, vi } from "vitest";
import { InputError } from "../../src/core/errors.ts";
import { connect } from "../../src/providers/http/connect.ts";
import { endpointOf } from "../../src/providers/http/endpoint.ts";
import { openTransport } from "../../src/providers/http/transport.ts";
import { parseReply } from "../../src/providers/reply.ts";
import { KEYS, MODELS, model, stub } from "./stub.ts";

afterEach(() => vi.unstubAllEnvs());

async function failure(api, answer, timeoutMs = 5000) {
  const { client, requests } = await stub(answer);
  const { send } = await client(MODELS[api].provider);
  const error = await send(MODELS[api], {}, timeoutMs)
    .then(({ response }) => parseReply(MODELS[api], response))
    .catch((error) => error);
  expect(error.name).toBe("ProviderError");
  expect(requests).toHaveLength(1);
  return error;
}

const ERRORS = [
  ["throttled", 429, { code: "rate_limit_exceeded" }],
  ["throttled", 429, { code: "slow_down" }],
  ["throttled", 429, { type: "rate_limit_error", details: { error_code: "ramp_limit_exceeded" } }],
  ["throttled", 429, { code: 429, message: "You exceeded your current quota, please check your plan and billing" }],
  ["out-of-money", 429, { type: "insufficient_quota" }],
  ["out-of-money", 429, { code: "credit_balance_exhausted" }],
  ["out-of-money", 429, { code: "project_spend_limit_exceeded" }],
  ["out-of-money", 429, { code: "organization_usage_limit_exceeded" }],
  ["out-of-money", 429, { type: "rate_limit_error", details: { error_code: "enforced_spend_limit_reached" } }],
  ["out-of-money", 402, { type: "billing_error" }],
  ["out-of-money", 400, { type: "invalid_request_error", message: "You have reached your specified API usage limits" }],
  ["transient", 500, { type: "api_error" }],
  ["transient", 503, { code: "server_is_overloaded" }],
  ["transient", 529, { type: "overloaded_error" }],
  ["transient", 408, {}],
  ["case", 400, { code: "context_length_exceeded" }],
  ["case", 400, { type: "invalid_request_error", message: "prompt is too long: 2 tokens > 1 maximum" }],
  ["case", 400, { message: "This model's maximum context length is 4096 tokens" }],
  ["case", 400, { type: "invalid_request_error", message: "Output blocked by content filtering policy" }],
  ["case", 413, {}],
  ["case", 429, { code: "rate_limit_exceeded", message: "Request too large for m on tokens per min" }],
  ["case", 400, { code: "content_policy_violation" }],
  ["case", 400, { code: "content_filter" }],
  ["case", 403, { code: 403, message: "m requires moderation. Your input was flagged" }],
  ["denied", 401, { code: "invalid_api_key" }],
  ["denied", 403, { type: "permission_error" }],
  ["denied", 404, { code: "model_not_found" }],
  ["denied", 400, { type: "invalid_request_error", details: { error_code: "organization_on_hold" } }],
  ["denied", 400, { type: "invalid_request_error", details: { error_code: "cmek_key_disabled" } }],
  ["rejected", 400, { type: "invalid_request_error", message: "temperature: Extra inputs are not permitted" }],
  ["rejected", 400, { param: "rate_limit_policy", code: "unknown_parameter" }],
  ["rejected", 422, {}],
];

describe.each(Object.keys(MODELS))("on %s", (api) => {
  const { provider } = MODELS[api];

  test("each error is classified after one attempt", async () => {
    for (const [kind, status, error] of ERRORS) {
      const found = await failure(api, () => ({ status, headers: { "x-should-retry": "true" }, body: { error } }));
      expect({ error, kind: found.kind, billed: found.details.maybeBilled }).toEqual({ error, kind, billed: false });
    }
  });

  test.each([
    [{ error: { message: "Unsupported value", param: "top_p" } }],
    [[{ error: { code: 400, message: "Unknown name top_p" } }]],
    [{ object: "error", message: "top_p is wrong" }],
    [{ detail: [{ loc: ["top_p"] }] }],
    ["top_p is wrong"],
  ])("a rejected parameter is named, from %j", async (body) => {
    expect((await failure(api, () => ({ status: 400, body }))).message).toContain("top_p");
  });

  test.each([
    [{ "retry-after": "90" }, 90_000],
    [{ "retry-after": "1", "retry-after-ms": "250" }, 250],
    [{ "retry-after": "Thu, 01 Jan 2015 00:00:00 GMT" }, 0],
    [{ "retry-after": "soon" }, undefined],
  ])("%j asks for a wait of %s ms", async (headers, wait) => {
    expect((await failure(api, () => ({ status: 429, headers, body: {} }))).details.retryAfterMs).toBe(wait);
  });

  test.each([
    ["never starts", () => {}, /timed out after 0.5 s/],
    ["stalls", (_, response) => void response.write("{"), /timed out after 0.5 s/],
    ["is dropped", (_, response) => void response.write("{", () => response.destroy()), /broke off/],
    ["is a web page", () => ({ body: "<html>" }), /not JSON/],
    ["is a gateway's time-out", () => ({ status: 504, body: "" }), /504/],
  ])("a reply that %s may have been billed", async (_, answer, words) => {
    const error = await failure(api, answer, 500);
    expect(error).toMatchObject({ kind: "transient", details: { maybeBilled: true } });
    expect(error.message).toMatch(words);
  });

  test("a context that the calls in flight overflow together points to concurrency", async () => {
    const body = { error: { code: 500, type: "server_error", message: "Context size has been exceeded." } };
    expect((await failure(api, () => ({ status: 500, body }))).message).toContain("lower `concurrency`");
  });

  test("a closed port is unreachable, and costs nothing", async () => {
    const { client, close } = await stub(() => {});
    close();
    const error = await (await client(provider)).send(MODELS[api], {}, 5000).catch((error) => error);
    expect(error).toMatchObject({ kind: "unreachable", message: expect.stringContaining("ECONNREFUSED") });
    expect(error.details.maybeBilled).toBeUndefined();
  });

  test("a redirect is not followed", async () => {
    const other = await stub(() => ({ body: {} }));
    const error = await failure(api, () => ({ status: 307, headers: { location: other.url }, body: "" }));
    expect(error).toMatchObject({ kind: "denied", message: expect.stringContaining("base URL") });
    expect(other.requests).toEqual([]);
  });

  test.each([401, 200])("a key that a %i echoes is hidden", async (status) => {
    const echo = ({ headers }) => ({ status, body: { error: { message: `Bad key: ${headers.authorization}` } } });
    const error = await failure(api, echo);
    expect(error.message).toContain("Bad key: Bearer [redacted]");
    expect(error.stack).not.toContain(KEYS[provider]);
  });

  test("a success is returned as it came, even if no quota remains, and its connection is kept", async () => {
    const body = { object: "response", output: [], note: "naïve ✓".repeat(20_000) };
    const { client, requests } = await stub(() => ({ headers: { "x-ratelimit-remaining-requests": "0" }, body }));
    const { send } = await client(provider);
    for (let call = 0; call < 4; call++) {
      const { response, headers } = await send(MODELS[api], {}, 5000);
      expect(response).toStrictEqual(body);
      expect(headers.get("X-RateLimit-Remaining-Requests")).toBe("0");
    }
    expect(requests).toHaveLength(4);
    expect(new Set(requests.map(({ port }) => port)).size).toBeLessThan(3);
  });

  test("a call of ten minutes survives", async () => {
    const { client, server } = await stub(() => {});
    const { send } = await client(provider);
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date", "performance"] });
    try {
      const call = send(MODELS[api], { max_tokens: 100_000 }, 11 * 60_000);
      const [, response] = await once(server, "request");
      await vi.advanceTimersByTimeAsync(10.5 * 60_000);
      response.end("42");
      expect((await call).response).toBe(42);
    } finally {
      vi.useRealTimers();
    }
  });
});

test("Anthropic is asked for the version of its API that the installed SDK speaks", async () => {
  const { client, requests, url } = await stub(() => ({ body: { data: [] } }));
  await new Anthropic({ baseURL: url, apiKey: "k", openTelemetry: false }).models.list();
  await (await client("anthropic")).send(MODELS.messages, {}, 5000);
  const [theirs, ours] = requests.map(({ headers }) => headers["anthropic-version"]);
  expect(ours).toBeDefined();
  expect(ours).toBe(theirs);
});

describe("credentials", () => {
  test("each endpoint gets only its own, and none from the process", async () => {
    for (const vendor of ["OPENAI", "ANTHROPIC"]) {
      for (const name of ["API_KEY", "ADMIN_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID"]) {
        vi.stubEnv(`${vendor}_${name}`, "from-process");
      }
      vi.stubEnv(`${vendor}_CUSTOM_HEADERS`, "X-Secret: from-process\nAuthorization: from-process");
      vi.stubEnv(`${vendor}_LOG`, "debug");
    }
    const logs = ["debug", "info", "warn"].map((level) => vi.spyOn(console, level));
    const { client, requests } = await stub(() => ({ body: { data: [] } }));
    const more = { OPENAI_ORG_ID: "own-of-openai", GATEWAY_CUSTOM_HEADERS: "X-Team: own-of-gateway" };
    for (const provider of Object.keys(KEYS)) {
      const { send, listModels } = await client(provider, more);
      await send(model({ provider }), {}, 5000);
      await listModels();
    }

    const identities = requests.map(({ headers }) =>
      Object.values(headers).filter((value) => /-of-|from-/.test(value)),
    );
    expect(identities.map((values) => values.sort())).toEqual(
      [
        [`Bearer ${KEYS.openai}`, "own-of-openai"],
        [`Bearer ${KEYS.anthropic}`],
        [`Bearer ${KEYS.gateway}`, "own-of-gateway"],
      ].flatMap((own) => [own, own]),
    );
    for (const log of logs) expect(log).not.toHaveBeenCalled();
  });

  test("a short key and a custom header are hidden in errors, yet an answer keeps the same word", async () => {
    const { client } = await stub(({ body }) => ({ status: JSON.parse(body).status, body: ["ollama team-secret"] }));
    const more = { GATEWAY_API_KEY: "ollama", GATEWAY_CUSTOM_HEADERS: "X-Auth: Bearer team-secret" };
    const { send } = await client("gateway", more);
    await expect(send(MODELS.chat, { status: 401 }, 5000)).rejects.toThrow("[redacted] [redacted]");
    expect((await send(MODELS.chat, { status: 200 }, 5000)).response).toEqual(["ollama [redacted]"]);
  });

  test.each([
    ["openai", { ANTHROPIC_API_KEY: "secret" }, "Set OPENAI_API_KEY to"],
    ["anthropic", { ANTHROPIC_API_KEY: " " }, "Set ANTHROPIC_API_KEY to"],
    ["github", { GITHUB_API_KEY: "secret", OPENAI_BASE_URL: "http://127.0.0.1:1" }, "Set GITHUB_BASE_URL to"],
    ["aws", { AWS_SECRET_ACCESS_KEY: "secret" }, "Set AWS_BASE_URL and AWS_API_KEY to"],
    ["constructor", {}, "Set CONSTRUCTOR_BASE_URL"],
    ["my-box", { MY_BOX_BASE_URL: "secret:8000", MY_BOX_API_KEY: "k" }, "MY_BOX_BASE_URL must be a URL"],
    ["openai", { OPENAI_API_KEY: "secret\nmore" }, "OPENAI_API_KEY holds a line break"],
    ["openai", { OPENAI_API_KEY: "k", OPENAI_CUSTOM_HEADERS: "secret" }, "OPENAI_CUSTOM_HEADERS must hold"],
  ])("%s with %j is refused, showing no value", async (provider, credentials, words) => {
    const error = await connect(provider, credentials).catch((error) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(words);
    expect(error.message).not.toContain("secret");
  });
});

describe("a proxy", () => {
  test("is taken from the credentials, by the endpoint's scheme, and never for loopback", () => {
    const credentials = { OPENAI_API_KEY: "k", HTTPS_PROXY: "http://127.0.0.1:1", no_proxy: "internal" };
    const proxyFor = (url) => endpointOf("openai", { ...credentials, OPENAI_BASE_URL: url }).proxy;
    expect(proxyFor(undefined)).toEqual({ uri: "http://127.0.0.1:1", except: "internal" });
    expect(proxyFor("http://models.test")).toBeUndefined();
    expect(proxyFor("https://localhost:8000")).toBeUndefined();
  });

  test.each([
    ["", 1],
    ["127.0.0.1", 0],
  ])("with NO_PROXY=%j carries %i calls", async (except, calls) => {
    const [target, proxy] = [await stub(() => ({ body: 42 })), await stub(() => {})];
    const tunnels = [];
    proxy.server.on("connect", async ({ url }, socket) => {
      tunnels.push(url);
      const upstream = connectSocket(target.server.address().port, "127.0.0.1");
      await once(upstream, "connect");
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(upstream).pipe(socket);
    });
    const transport = await openTransport({
      ...endpointOf("openai", { OPENAI_BASE_URL: target.url, OPENAI_API_KEY: "k" }),
      proxy: { uri: proxy.url, except },
    });
    expect((await transport({ method: "GET", url: new URL(target.url), headers: {} }, 5000)).text).toBe("42");
    expect(tunnels).toHaveLength(calls);
  });
});
