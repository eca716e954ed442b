import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { alarms, bench, entryIn } from "../support/runs.ts";
import { bodiesOf, ON, rightAnswer, ticketOf } from "../support/simulated.ts";

describe.each(["chat", "responses", "messages"])("on %s", (api) => {
  /** The challenger `next` answers with `respond`, on this API. */
  const against = (respond, { settings, models, on, ...options } = {}) =>
    bench({
      models: { old: rightAnswer, next: respond, ...models },
      on: { next: { ...ON[api], ...on }, judge: { ...ON[api] } },
      cases: 1,
      settings: { seeds: 1, ...settings },
      ...options,
    });

  test("a reply cut off by the cap is invalid, even with the right answer in it", async () => {
    const set = await against(() => `red ${"and so on ".repeat(200)}`, {
      settings: { graders: [{ type: "contains" }] },
    });
    const { code, json } = await set.run();
    expect([code, entryIn(json, "next").trials]).toEqual([3, { passed: 0, failed: 0, invalid: 1 }]);
    expect(alarms(json)).toContain("truncation");
  });

  test("reasoning that takes the whole cap is one billed call, and the run goes on", async () => {
    const set = await against(
      (request) => ({ text: rightAnswer(request), reasoningTokens: ticketOf(request) ? 0 : 500 }),
      { cases: 4 },
    );
    const next = entryIn((await set.run()).json, "next");
    expect([next.trials, bodiesOf(set.simulator, "sim-next").length]).toEqual([
      { passed: 3, failed: 0, invalid: 1 },
      4,
    ]);
    const cut = (await set.trials("next")).find(({ id }) => id === "t0");
    expect(cut.verdict).toMatchObject({ invalid: { cause: "truncated" }, usage: { output: 256 } });
    expect(next.costUsd).toBeGreaterThan((256 * 4) / 1e6);
  });

  test("thinking is stored and not graded", async () => {
    const cases = [{ id: "a", input: "q", expected: '{"a":1}' }];
    const set = await against(() => ({ thinking: "maybe blue", commentary: "One moment.", text: ['{"a":', "1}"] }), {
      cases,
    });
    await set.run();
    const [{ verdict, calls }] = await set.trials("next");
    expect([verdict.status, calls[0].reply.text]).toEqual(["passed", '{"a":1}']);
    // OpenAI's Chat API never shows its reasoning.
    if (api !== "chat") expect(calls[0].reply.thinking).toContain("maybe blue");
  });

  test("each seed is a call of its own, and no seed is sent", async () => {
    const set = await against(({ repeat }) => "ABC"[repeat], { settings: { seeds: 3 } });
    await set.run();
    expect((await set.trials("next")).map(({ calls }) => calls[0].reply.text).sort()).toEqual(["A", "B", "C"]);
    expect(bodiesOf(set.simulator, "sim-next").map((body) => "seed" in body)).toEqual([false, false, false]);
  });

  test("every message arrives as written, at the model and the judge, and the transcript holds the body sent", async () => {
    const text = '{# {{x}} <b>"A&B"</b> $&';
    const input = [
      { role: "system", content: "one" },
      { role: "system", content: "two" },
      { role: "developer", content: "three" },
      { role: "user", content: "four" },
      { role: "assistant", content: "five" },
      { role: "user", content: text },
    ];
    const heard = {};
    const listening = (reply) => (request) => {
      heard[request.model] = request;
      return reply;
    };
    const set = await against(listening(text), {
      models: { old: () => text, judge: listening('{"reason":"ok","pass":true}') },
      cases: [{ id: "a", input }],
      settings: { prompt: undefined, graders: [{ type: "judge", rubric: "Is it kind?" }] },
    });
    await set.run();
    expect(heard["sim-next"]).toMatchObject({ system: "one\n\ntwo\n\nthree", messages: input.slice(3) });
    expect(heard["sim-judge"].input.split(text)).toHaveLength(3);
    expect(JSON.stringify(bodiesOf(set.simulator, "sim-judge"))).not.toMatch(/sim-next|sim-old/);
    expect((await set.trials("next"))[0].calls.map(({ request }) => request)).toEqual(
      bodiesOf(set.simulator, "sim-next"),
    );
  });

  test("a refusal is the model's failure, and an unknown stop is no verdict", async () => {
    const set = await against(
      (request) => (ticketOf(request) ? { text: rightAnswer(request), vendorStop: "novel" } : { refusal: "No." }),
      { cases: 2 },
    );
    const next = entryIn((await set.run()).json, "next");
    expect(next).toMatchObject({
      trials: { passed: 0, failed: 1, invalid: 1 },
      errors: [{ type: "refusal", trials: 1 }],
    });
  });

  test("errors stay in the denominator, and a resume retries only them", async () => {
    let down = true;
    const fault = { fault: "server-error", headers: { "retry-after": "0" } };
    const set = await against((request) => (down && ticketOf(request) ? fault : rightAnswer(request)), { cases: 10 });
    const first = await set.run();
    expect([first.code, first.json.decision.outcome]).toEqual([3, "invalid"]);
    expect(first.json.decision.summary).toContain("1 of 10");
    expect(alarms(first.json)).toContain("provider-errors");

    down = false;
    const before = bodiesOf(set.simulator).length;
    const second = await set.command("resume", "r1");
    expect([second.code, entryIn(second.json, "next").trials.passed]).toEqual([0, 10]);
    expect(bodiesOf(set.simulator).length - before).toBe(9);
  });

  test("a wait for the rate limit is not latency, and a resume keeps the latency that was measured", async () => {
    const throttle = { fault: "throttled", headers: { "retry-after": "1" } };
    const set = await against((request) =>
      request.attempt === 0
        ? throttle
        : { text: "red", delayMs: 50, headers: { "x-ratelimit-remaining-requests": "0" } },
    );
    const started = Date.now();
    const next = entryIn((await set.run()).json, "next");
    expect(next).toMatchObject({ trials: { passed: 1 }, retries: 1 });
    expect(next.latencyMs.p50).toBeGreaterThanOrEqual(49);
    expect(next.latencyMs.p50).toBeLessThanOrEqual(Date.now() - started - 999);
    expect(entryIn((await set.command("resume", "r1")).json, "next").latencyMs).toEqual(next.latencyMs);
    expect(bodiesOf(set.simulator, "sim-next")).toHaveLength(2);
  });

  test("an account out of money stops the run, resumably, and is not retried", async () => {
    let broke = true;
    const set = await against(
      (request) =>
        broke && request.attempt === 0 && ticketOf(request) === 3 ? { fault: "out-of-money" } : rightAnswer(request),
      { cases: 8 },
    );
    const { code, json } = await set.run();
    expect([code, json.complete, json.halt.reason]).toEqual([3, false, "out-of-money"]);
    expect(json.decision.summary).toContain("bakeoff resume r1");
    broke = false;
    expect((await set.command("resume", "r1")).code).toBe(0);
    expect(bodiesOf(set.simulator, "sim-next")).toHaveLength(9);
  });

  describe("preflight", () => {
    test.each([
      ["parameter", { params: { warmth: 1 } }, /Entry "next".*warmth/],
      ["model", { model: "sim-absent" }, /Entry "next".*sim-absent/],
    ])("stops at a bad %s, before the fan-out", async (_, on, message) => {
      const set = await against(rightAnswer, { cases: 40, on });
      const { code, stdout, stderr } = await set.run();
      expect([code, stdout]).toEqual([2, ""]);
      expect(stderr).toMatch(message);
      expect(set.simulator.counts().answered).toBeLessThanOrEqual(1);
    });

    test("stops at a bad key, which is stored nowhere, and a resume goes on with the right one", async () => {
      const set = await against(rightAnswer, { cases: 5 });
      const name = `${ON[api].provider.toUpperCase()}_API_KEY`;
      const right = set.env[name];
      set.env[name] = "a-wrong-secret";
      const { code, stderr } = await set.run();
      expect([code, stderr]).toEqual([2, expect.stringMatching(/Entry "\w+".*bakeoff resume r1/s)]);
      set.env[name] = right;
      expect((await set.command("resume", "r1")).code).toBe(0);
      expect(set.simulator.counts().answered).toBe(10);
      const files = readdirSync(set.store, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
      const stored = files.map((file) => readFileSync(join(file.parentPath, file.name), "utf8")).join();
      expect(stored + stderr).not.toMatch(/a-wrong-secret|simulated-\w+-key/);
    });

    test("stops at a judge that is set up wrong", async () => {
      const set = await against(rightAnswer, {
        models: { judge: () => ({ status: 400, message: "Unknown parameter: 'warmth'." }) },
        cases: 40,
        settings: { graders: [{ type: "judge", rubric: "Right?" }] },
      });
      const { code, stderr } = await set.run();
      expect([code, stderr]).toEqual([2, expect.stringMatching(/The judge.*warmth/)]);
      expect(bodiesOf(set.simulator).length).toBeLessThan(8);
    });

    test("passes over errors that belong to one case", async () => {
      const faults = [{ fault: "too-long" }, { fault: "blocked" }];
      const set = await against((request) => faults.shift() ?? rightAnswer(request), { cases: 50 });
      const { code, json } = await set.run();
      expect([code, entryIn(json, "next").trials]).toEqual([0, { passed: 48, failed: 0, invalid: 2 }]);
      expect(bodiesOf(set.simulator, "sim-next")).toHaveLength(50);
    });
  });

  test.each([
    ["prose", "Looks fine to me."],
    ["nothing", ""],
    ["half an object", '{"reason":"fine","pa'],
    ["no verdict", '{"reason":"bad"}'],
    ["a verdict in quotes", '{"pass":"false"}'],
    ["a 500", { fault: "server-error", headers: { "retry-after": "0" } }],
  ])("a judge that sends %s is retried, then leaves the trial invalid until a resume", async (_, broken) => {
    let reply = broken;
    const set = await against(rightAnswer, {
      models: { judge: () => reply },
      settings: { graders: [{ type: "judge", rubric: "Right?" }] },
    });
    const { code, json } = await set.run();
    expect([code, entryIn(json, "next").trials]).toEqual([3, { passed: 0, failed: 0, invalid: 1 }]);
    expect(bodiesOf(set.simulator, "sim-judge").length).toBeGreaterThanOrEqual(6);

    reply = '{"reason":"fine","pass":true}';
    expect(entryIn((await set.command("resume", "r1")).json, "next").trials.passed).toBe(1);
    expect(bodiesOf(set.simulator, "sim-next")).toHaveLength(1);
  });

  describe("tools", () => {
    const settings = {
      tools: [
        {
          name: "lookup",
          description: "Finds a ticket.",
          parameters: { type: "object", properties: { n: { type: "number" } } },
        },
      ],
      maxSteps: 3,
      graders: [{ type: "exact" }, { type: "toolCall", name: "lookup", arguments: { n: 7 } }],
    };
    const toolResults = [
      { name: "lookup", arguments: { n: 6 }, result: { next: 7 } },
      { name: "lookup", arguments: { n: 7 }, result: "green" },
    ];
    const cases = [{ id: "a", input: "Which colour is 6?", expected: "green", toolResults }];
    const lookUp = (n) => ({ thinking: "I need the tool.", toolCalls: [{ name: "lookup", arguments: { n } }] });

    test("the loop answers each call from the case, and logs and counts them", async () => {
      const agent = ({ toolResults: [first, second] }) =>
        second?.content ?? lookUp(first ? JSON.parse(first.content).next : 6);
      const set = await against(agent, { cases, settings });
      expect(entryIn((await set.run()).json, "next")).toMatchObject({ trials: { passed: 1 }, toolCallsPerTrial: 2 });
      const [{ calls }] = await set.trials("next");
      expect(calls.map(({ request }) => request)).toEqual(bodiesOf(set.simulator, "sim-next"));
      expect(calls).toHaveLength(3);
    });

    test("a loop that never ends stops at the cap, with no verdict", async () => {
      const set = await against(() => lookUp(1), { cases, settings });
      await set.run();
      expect((await set.trials("next"))[0].verdict).toMatchObject({ invalid: { cause: "step-limit" }, calls: 3 });
    });
  });
});

test("a server that is not there stops the run at preflight", async () => {
  const set = await bench({ cases: 20, settings: { seeds: 1 } });
  const gone = await bench();
  await gone.simulator.close();
  set.env.OPENAI_BASE_URL = gone.env.OPENAI_BASE_URL;
  const { code, stderr } = await set.run();
  expect([code, stderr]).toEqual([2, expect.stringContaining('Entry "')]);
});

test("a blip that outlasts the retries is mended at the lane's end, with no resume", async () => {
  const blip = (request) =>
    ticketOf(request) === 2 && request.attempt < 5
      ? { fault: "overloaded", headers: { "retry-after": "0" } }
      : rightAnswer(request);
  const set = await bench({ models: { old: rightAnswer, next: blip }, cases: 6, settings: { seeds: 1 } });
  expect(entryIn((await set.run()).json, "next").trials).toEqual({ passed: 6, failed: 0, invalid: 0 });
});

test.each([1, 2, 7])("no more than %i calls of an entry are in flight, over all its seeds", async (concurrency) => {
  // Replies are held until the slots have once been full, so that a slow machine fills them too.
  const full = {};
  const held = (model) => async (request) => {
    const isFull = () => (full[model] ||= set.simulator.counts(model).mostInFlight >= concurrency);
    if (set.simulator.counts(model).answered > 0) await expect.poll(isFull, { timeout: 60_000 }).toBe(true);
    return { text: rightAnswer(request), delayMs: 20 };
  };
  const models = { old: held("sim-old"), next: held("sim-next") };
  const set = await bench({ models, cases: 8, settings: { concurrency } });
  expect((await set.run()).code).toBe(0);
  expect(set.simulator.counts("sim-next").mostInFlight).toBe(concurrency);
});

test("a firewall that blocks one case does not block the run", async () => {
  const guarded = (request) => (ticketOf(request) === 3 ? { status: 403, body: "Forbidden" } : rightAnswer(request));
  const set = await bench({ models: { old: rightAnswer, next: guarded }, cases: 40, settings: { seeds: 1 } });
  const { code, json } = await set.run();
  expect([code, entryIn(json, "next").trials]).toEqual([0, { passed: 39, failed: 0, invalid: 1 }]);
});

test("an entry that takes no part in prompt tuning is still checked before it", async () => {
  const variants = ["one", "two"].map((id) => ({ id, system: `Prompt ${id}.` }));
  const set = await bench({
    on: { next: { prompt: { system: "Mine." }, params: { warmth: 1 } } },
    settings: { prompt: undefined, variants },
  });
  expect(await set.run()).toMatchObject({ code: 2, stderr: expect.stringMatching(/Entry "next".*warmth/) });
  expect(set.simulator.counts().answered).toBe(1);
});

test("a judge that never gives a verdict stops the run before the entries are paid", async () => {
  const set = await bench({
    models: { old: rightAnswer, judge: () => "Looks fine." },
    settings: { graders: [{ type: "judge", rubric: "Right?" }] },
  });
  const { code, json } = await set.run();
  expect([code, json.decision.summary, bodiesOf(set.simulator, "sim-old").length]).toEqual([
    3,
    expect.stringContaining("another judge"),
    5,
  ]);
});

test("a judge that its cap keeps from a verdict is said to need a higher one", async () => {
  const set = await bench({
    models: { old: rightAnswer, judge: () => "Let me see. ".repeat(5000) },
    settings: { graders: [{ type: "judge", rubric: "Right?" }] },
  });
  expect((await set.run()).json.decision.summary).toMatch(/`maxOutputTokens` may be too low.*"\. If it always/);
});
