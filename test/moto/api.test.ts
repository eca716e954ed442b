import { expect, test } from "vitest";
import { saveReportFiles } from "../../src/store/manifest.ts";
import { listRuns, readReport } from "../../src/store/runs.ts";
import { awsError } from "./harness/aws-call.ts";
import { gate, STEADY, useStack } from "./harness/use-stack.ts";

const aws = await useStack();

const start = (key, body) => aws.api("POST", "/runs", { headers: { "Idempotency-Key": key }, body });
const runsOf = async (name) => (await listRuns(aws.store)).filter(({ suite }) => suite === name);
const executionsOf = (run) => [...aws.executions.keys()].filter((name) => name.startsWith(run));
const refusal = (status, code, message) => ({
  status,
  body: { error: { code, message: expect.stringContaining(message) } },
});

async function pushed(name, options = {}) {
  const made = await aws.suite({ cases: 4, ...options, settings: { name, ...options.settings } });
  expect((await aws.bakeoff("push", made.file)).code).toBe(0);
  return made;
}

test("a request starts a run that ends in a mail, and repeating it starts nothing", async () => {
  const { simulator } = await pushed("mailed", { cases: 30 });
  const { status, body: run } = await start("job-1", { suite: "mailed" });
  expect([status, run.status]).toEqual([202, "running"]);
  await aws.executions.get(`${run.id}-1`);
  expect(aws.mailsAbout(run.id)).toHaveLength(1);

  expect(await aws.api("GET", `/runs/${run.id}`)).toMatchObject({
    status: 200,
    body: { status: "finished", mail: "sent", progress: { done: 60, planned: 60 } },
  });
  expect(await aws.api("GET", `/runs/${run.id}/report`)).toEqual({
    status: 200,
    body: await readReport(aws.store, run.id),
  });

  expect(await start("job-1", { batch: false, suite: "mailed" })).toMatchObject({
    status: 202,
    body: { id: run.id, status: "finished" },
  });
  expect(await start("job-1", { suite: "mailed", batch: true })).toEqual(refusal(409, "conflict", run.id));
  expect(executionsOf("mailed")).toHaveLength(1);
  expect(simulator.counts().answered).toBe(60);
});

test("duplicates that arrive together share one run and one execution", async () => {
  await pushed("raced");
  const duplicate = () => start("job-2", { suite: "raced" });
  // The last arrives at the worst moment: the run is recorded, and its execution has not started.
  let late;
  aws.intercept(async ({ action }, next) => {
    if (action === "states:StartExecution" && !late) await (late = duplicate());
    return next();
  });
  const answers = [...(await Promise.all([duplicate(), duplicate()])), await late];
  const runs = await runsOf("raced");
  expect(runs).toHaveLength(1);
  expect(answers.map(({ status, body }) => [status, body.id])).toEqual(Array(3).fill([202, runs[0].id]));
  await Promise.all(aws.executions.values());
  expect(executionsOf("raced")).toHaveLength(1);
  expect(aws.mailsAbout(runs[0].id)).toHaveLength(1);
});

test.each([
  ["the claim", ({ key }) => key === "records/requests"],
  ["the plan", ({ key }) => key?.startsWith("plans/")],
  ["the run's record", ({ key }) => key === "records/runs"],
  ["the ledger", ({ key }) => key?.startsWith("records/ledger")],
  ["the execution", ({ service }) => service === "states"],
])(
  "after a crash on writing %s, the same request finishes the start, though the suite was pushed again",
  async (what, isThere) => {
    const suite = what.replace(/\W+/g, "-");
    const first = await pushed(suite);
    const crash = new AbortController();
    aws.interceptLambda(({ name }, next) =>
      next({ kill: name === "api" && !crash.signal.aborted ? crash.signal : undefined }),
    );
    aws.intercept(async (call, next) => {
      const response = await next();
      if (call.principal === "api" && /Put|Start/.test(call.action) && isThere(call)) crash.abort();
      return response;
    });
    expect((await start(suite, { suite })).error.errorType).toBe("Sandbox.Timedout");

    await pushed(suite, { settings: { maxOutputTokens: first.suite.maxOutputTokens + 1 } });
    const { status, body } = await start(suite, { suite });
    expect(status).toBe(202);
    await Promise.all(aws.executions.values());
    expect(await runsOf(suite)).toMatchObject([{ id: body.id, status: "finished" }]);
    expect(executionsOf(suite)).toHaveLength(1);
  },
);

test("a run is cancelled and resumed", async () => {
  const held = gate(STEADY.old, 0);
  const { simulator } = await pushed("steered", { models: { ...STEADY, old: held.model } });
  const { id } = (await start("job-3", { suite: "steered" })).body;
  await held.reached;
  expect(await aws.api("GET", `/runs/${id}/report`)).toEqual(refusal(404, "not-found", "no report yet"));
  expect(await aws.api("POST", `/runs/${id}/resume`)).toEqual(refusal(409, "conflict", "already"));
  expect((await aws.api("POST", `/runs/${id}/cancel`)).status).toBe(202);
  held.open();
  await aws.executions.get(`${id}-1`);
  expect((await aws.api("GET", `/runs/${id}`)).body).toMatchObject({
    status: "stopped",
    halt: { reason: "cancelled" },
  });
  expect(await aws.api("POST", `/runs/${id}/cancel`)).toEqual(refusal(409, "conflict", "not running"));

  const resumed = await aws.api("POST", `/runs/${id}/resume`, { body: { budgetUsd: 60 } });
  expect(resumed).toMatchObject({ status: 202, body: { attempt: 2 } });
  await aws.executions.get(`${id}-2`);
  expect(await runsOf("steered")).toMatchObject([{ status: "finished" }]);
  expect(simulator.counts().answered).toBe(8);
});

test("pages hold each run once, newest first, though runs start in between", async () => {
  await pushed("paged", { cases: 1, settings: { notify: [] } });
  const ids = [];
  for (const key of ["a", "b", "c"]) ids.unshift((await start(key, { suite: "paged" })).body.id);
  const first = (await aws.api("GET", "/runs?suite=paged&limit=2")).body;
  await start("d", { suite: "paged" });
  const second = (await aws.api("GET", `/runs?suite=paged&limit=2&after=${first.next}`)).body;
  expect([...first.runs, ...second.runs].map(({ id }) => id)).toEqual(ids);
  expect(second.next).toBeNull();
  await Promise.all(aws.executions.values());
});

test("a report too large for Lambda is refused with its address", async () => {
  await pushed("large", { cases: 1, settings: { notify: [] } });
  const { id } = (await start("job-4", { suite: "large" })).body;
  await aws.executions.get(`${id}-1`);
  const report = await readReport(aws.store, id);
  // 3.2 MB as JSON, and twice that once escaped again inside Lambda's response.
  report.decision.summary = '"'.repeat(1_600_000);
  await saveReportFiles(aws.store, id, [["report.json", JSON.stringify(report)]]);
  expect(await aws.api("GET", `/runs/${id}/report`)).toEqual(refusal(422, "too-large", `/reports/${id}/report.json`));
});

const headers = { "Idempotency-Key": "refused" };
test.each([
  ["POST", "/runs", { body: { suite: "any" } }, 400, "header.idempotency-key"],
  ["POST", "/runs", { headers }, 400, "body.suite"],
  ["POST", "/runs", { headers, body: "suite=any" }, 400, "not JSON"],
  ["POST", "/runs", { headers, body: { suite: "any", bach: true } }, 400, "bach"],
  ["POST", "/runs", { headers, body: { suite: "never pushed" } }, 404, "bakeoff push"],
  ["GET", "/runs?limit=101", {}, 400, "query.limit"],
  ["GET", "/runs?after=unknown", {}, 400, "after: unknown"],
  ["GET", "/runs/no.such.id", {}, 400, "path.run"],
  ["GET", "/runs/unknown", {}, 404, "unknown"],
  ["POST", "/runs/unknown/resume", { body: { budgetUsd: -1 } }, 400, "body.budgetUsd"],
])("%s %s with %o is a %i that names %s, and writes nothing", async (method, path, request, status, cause) => {
  const before = aws.calls.length;
  expect(await aws.api(method, path, request)).toEqual(
    refusal(status, status === 400 ? "bad-request" : "not-found", cause),
  );
  expect(aws.calls.slice(before).filter(({ action }) => /Put|Start/.test(action))).toEqual([]);
});

test("a fault in AWS is a 500 that leads to the log", async () => {
  aws.intercept((call, next) => (call.principal === "api" ? awsError(call, 400, "AccessDeniedException") : next()));
  const answer = await aws.api("GET", "/runs");
  expect(answer).toEqual(refusal(500, "internal", "AccessDeniedException"));
  expect(answer.body.error.message).toContain(aws.logs.find(({ event }) => event === "api-failed").requestId);
});
