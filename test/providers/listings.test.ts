import { describe, expect, test } from "vitest";
import { MODELS, stub } from "./stub.ts";

const routes = (table) => stub(({ route }) => (route in table ? { body: table[route] } : { status: 404, body: route }));
const page = (data, more = false) => ({ data, has_more: more, last_id: data.at(-1)?.id });
const lines = (...items) => items.map((item) => `${JSON.stringify(item)}\n`).join("");
const outcomes = (results) => results.map(({ id, response, error }) => [id, response ?? error.kind]);
const requests = [1, 2].map((n) => ({ id: `tag-${n}`, body: { model: "m", n } }));
const since = new Date("2027-01-02T12:00:00Z");

describe("OpenAI", () => {
  test("lists every page of models, with lines and retirement dates", async () => {
    const { client } = await routes({
      "GET /v1/models": page([{ id: "gpt-6.2-sol" }], true),
      "GET /v1/models?after=gpt-6.2-sol": page([{ id: "gpt-4.1-mini", shutdown_date: "2027-01-14" }]),
    });
    expect(await (await client("openai")).listModels()).toEqual([
      { id: "gpt-6.2-sol", line: "sol", retiresAt: null },
      { id: "gpt-4.1-mini", line: "mini", retiresAt: "2027-01-14" },
    ]);
  });

  test("uploads a batch and tags it", async () => {
    const server = await routes({ "POST /v1/files": { id: "f" }, "POST /v1/batches": { id: "b" } });
    expect(await (await server.client("openai")).batches.submit(MODELS.responses, "tag", requests)).toBe("b");
    const [upload, create] = server.requests;
    const form = await new Response(upload.body, { headers: upload.headers }).formData();
    expect(form.get("purpose")).toBe("batch");
    expect(await form.get("file").text()).toBe(
      lines(...requests.map(({ id, body }) => ({ custom_id: id, method: "POST", url: "/v1/responses", body }))),
    );
    expect(JSON.parse(create.body)).toEqual({
      input_file_id: "f",
      endpoint: "/v1/responses",
      completion_window: "24h",
      metadata: { bakeoff: "tag" },
    });
  });

  test("finds a batch by its tag, reading no further back than its time", async () => {
    const at = since.getTime() / 1000;
    const { client } = await routes({
      "GET /v1/batches?limit=100": page([{ id: "b3", created_at: at + 9, metadata: null }], true),
      "GET /v1/batches?limit=100&after=b3": page(
        [
          { id: "b2", created_at: at - 9, metadata: { bakeoff: "tag" } },
          { id: "b1", created_at: at - 9000 },
        ],
        true,
      ),
    });
    const { find } = (await client("openai")).batches;
    expect(await find({ tag: "tag", requests: 2, since })).toEqual(["b2"]);
    expect(await find({ tag: "other", requests: 2, since })).toEqual([]);
  });

  test("reads both result files of an expired batch, and the causes of a failed one", async () => {
    const failed = (code) => ({ status: "failed", input_file_id: "in", errors: { data: [{ code, message: "No." }] } });
    const { client } = await routes({
      "GET /v1/batches/open": { status: "finalizing" },
      "GET /v1/batches/late": { status: "expired", output_file_id: "out", error_file_id: "err" },
      "GET /v1/batches/bad": failed("invalid_url"),
      "GET /v1/files/in/content": lines({ custom_id: "a" }),
      "GET /v1/files/out/content": lines({
        custom_id: "a",
        response: { status_code: 200, body: "reply" },
        error: null,
      }),
      "GET /v1/files/err/content": lines(
        { custom_id: "b", response: { status_code: 400, body: { error: { code: "context_length_exceeded" } } } },
        { custom_id: "c", response: null, error: { code: "batch_expired" } },
      ),
    });
    const { results } = (await client("openai")).batches;
    expect(await results("open")).toBeUndefined();
    expect(outcomes(await results("late"))).toEqual([
      ["a", "reply"],
      ["b", "case"],
    ]);
    expect(outcomes(await results("bad"))).toEqual([["a", "rejected"]]);
  });

  test.each([
    [{ created_at: 99_000 }, undefined],
    [{ created_at: 99_000, model: "another" }, [["a", "throttled"]]],
    [{ created_at: 99_000, status: "completed" }, [["a", "throttled"]]],
    [{ created_at: 100_001 }, [["a", "throttled"]]],
  ])("a batch that found the queue full waits only for those ahead of it: %o", async (other, expected) => {
    const errors = { data: [{ code: "token_limit_exceeded", message: "The queue is full." }] };
    const { client } = await routes({
      "GET /v1/batches/full": { status: "failed", model: "m", failed_at: 100_000, input_file_id: "in", errors },
      "GET /v1/batches?limit=100": page([{ id: "other", model: "m", status: "in_progress", ...other }]),
      "GET /v1/files/in/content": lines({ custom_id: "a" }),
    });
    const results = await (await client("openai")).batches.results("full");
    expect(results && outcomes(results)).toEqual(expected);
  });
});

describe("Anthropic", () => {
  test("lists every page of models, and resolves an alias", async () => {
    const { client } = await routes({
      "GET /v1/models?limit=100": page([{ id: "new", line: "sonnet", retires_at: null }], true),
      "GET /v1/models?limit=100&after_id=new": page([
        { id: "old", line: null, retires_at: "2027-01-22T00:00:00Z" },
        { id: "claude-opus-5-6" },
      ]),
      "GET /v1/models/claude-haiku-4-5": { id: "claude-haiku-4-5-20251001" },
    });
    const { listModels, resolveAlias } = await client("anthropic");
    expect(await listModels()).toEqual([
      { id: "new", line: "sonnet", retiresAt: null },
      { id: "old", line: null, retiresAt: "2027-01-22" },
      { id: "claude-opus-5-6", line: "claude-opus", retiresAt: null },
    ]);
    expect(await resolveAlias("claude-haiku-4-5")).toBe("claude-haiku-4-5-20251001");
    await expect(resolveAlias("gone")).rejects.toMatchObject({ kind: "denied" });
  });

  test("submits a batch, and finds it by time and size", async () => {
    const batch = (id, time, processing) => ({
      id,
      created_at: `2027-01-02T${time}:00Z`,
      request_counts: { processing, succeeded: 1 },
    });
    const server = await routes({
      "POST /v1/messages/batches": { id: "b" },
      "GET /v1/messages/batches?limit=100": page(
        [batch("larger", "12:01", 5), batch("b", "11:59", 1), batch("older", "09:00", 1)],
        true,
      ),
    });
    const { submit, find } = (await server.client("anthropic")).batches;
    expect(await submit("messages", "tag", requests)).toBe("b");
    expect(JSON.parse(server.requests[0].body).requests).toEqual(
      requests.map(({ id, body }) => ({ custom_id: id, params: body })),
    );
    expect(await find({ tag: "tag", requests: 2, since })).toEqual(["b"]);
  });

  test("reads results from its own endpoint, wherever the batch says that they are", async () => {
    const other = await routes({});
    const errored = (custom_id, type) => ({ custom_id, result: { type: "errored", error: { error: { type } } } });
    const { client } = await routes({
      "GET /v1/messages/batches/open": { processing_status: "canceling" },
      "GET /v1/messages/batches/b": { processing_status: "ended", results_url: other.url },
      "GET /v1/messages/batches/b/results": lines(
        { custom_id: "a", result: { type: "succeeded", message: "reply" } },
        errored("b", "invalid_request_error"),
        errored("c", "overloaded_error"),
        { custom_id: "d", result: { type: "expired" } },
      ),
    });
    const { results } = (await client("anthropic")).batches;
    expect(await results("open")).toBeUndefined();
    expect(outcomes(await results("b"))).toEqual([
      ["a", "reply"],
      ["b", "rejected"],
      ["c", "transient"],
    ]);
    expect(other.requests).toEqual([]);
  });
});

test.each([
  ["openai", "/v1/batches"],
  ["anthropic", "/v1/messages/batches"],
])("%s cancels only a batch that still runs", async (provider, path) => {
  const server = await routes({
    [`GET ${path}/open`]: { status: "in_progress", processing_status: "in_progress" },
    [`GET ${path}/over`]: { status: "completed", processing_status: "ended" },
    [`POST ${path}/open/cancel`]: {},
  });
  const { cancel } = (await server.client(provider)).batches;
  await Promise.all([cancel("open"), cancel("over")]);
  const posts = server.requests.map(({ route }) => route).filter((route) => route.startsWith("POST"));
  expect(posts).toEqual([`POST ${path}/open/cancel`]);
});

test("a compatible server has no batches", async () => {
  expect((await (await routes({})).client("gateway")).batches).toBeUndefined();
});
