import { expect, test } from "vitest";
import { readLedger, spentOf } from "../../src/pipeline/ledger.ts";
import { readRun } from "../../src/store/runs.ts";
import { bakeoff } from "../support/cli.ts";
import { awsError } from "./harness/aws-call.ts";
import { lambdaError } from "./harness/lambdas.ts";
import { DROP } from "./harness/router.ts";
import { findingsOf, gate, STEADY, useStack } from "./harness/use-stack.ts";

const aws = await useStack();

const TRIALS = 60;
const SLOTS = 4;

/** Runs a suite on the stack, and expects what a clean local run finds. Returns the replies paid for. */
async function expectCleanResult(id) {
  const { file, args, env, simulator } = await aws.suite({ settings: { name: id } });
  const { json: report } = await aws.bakeoff("run", file, "--id", id, "--json");
  expect((await aws.executions.get(`${id}-1`)).status).toBe("SUCCEEDED");
  const paid = simulator.counts().answered;
  expect(findingsOf(report)).toEqual(findingsOf((await bakeoff(["run", ...args, "--json"], { env })).json));
  // The ledger may overstate what was billed, and never understates it.
  expect(spentOf(await readLedger(aws.store, id))).toBeGreaterThanOrEqual(Math.floor(report.method.costUsd * 1e6));
  return paid;
}

test("each step is throttled once, and crashes once after its work is done", async () => {
  const seen = new Map();
  aws.interceptLambda(async ({ name, event }, next) => {
    const step = `${name} ${event.lane?.entry}`;
    seen.set(step, (seen.get(step) ?? 0) + 1);
    if (seen.get(step) === 1) return lambdaError("Lambda.TooManyRequestsException");
    const outcome = await next();
    return seen.get(step) === 2 ? lambdaError("Runtime.ExitError") : outcome;
  });
  expect(await expectCleanResult("crashed")).toBe(TRIALS);
  expect([...seen.values()]).toEqual([3, 3, 3, 3, 3, 3]);
  expect(aws.mailsAbout("crashed")).toHaveLength(1);
});

test("every step is invoked twice at once", async () => {
  aws.interceptLambda(async (_, next) => (await Promise.all([next(), next()]))[0]);
  expect(await expectCleanResult("doubled")).toBe(TRIALS);
});

test("a worker that times out between a transcript and its verdict costs only its calls in flight", async () => {
  const timeOut = new AbortController();
  aws.interceptLambda(({ event }, next) =>
    next({ kill: event.lane?.entry === 0 && !timeOut.signal.aborted ? timeOut.signal : undefined }),
  );
  let stored = 0;
  aws.intercept(async ({ action, key }, next) => {
    const response = await next();
    if (action === "s3:PutObject" && key.startsWith("transcripts/killed/0-") && ++stored === 10) timeOut.abort();
    return response;
  });
  expect(await expectCleanResult("killed")).toBeLessThan(TRIALS + SLOTS);
  expect(aws.invocations.filter(({ error }) => error?.errorType === "Sandbox.Timedout")).toHaveLength(1);
});

test("S3 and DynamoDB throttle, fail, and drop connections before and after a write", async () => {
  const faults = [
    (call) => (call.service === "s3" ? awsError(call, 503, "SlowDown") : awsError(call, 400, "ThrottlingException")),
    (call) => awsError(call, 500, "InternalError"),
    () => DROP,
    (_, next) => next().then(() => DROP),
  ];
  let count = 0;
  aws.intercept((call, next) => {
    const faulty = call.principal !== "admin" && ["s3", "dynamodb"].includes(call.service) && ++count % 5 === 0;
    return faulty ? faults[(count / 5) % faults.length](call, next) : next();
  });
  expect(await expectCleanResult("shaken")).toBe(TRIALS);
  expect(count).toBeGreaterThan(2 * TRIALS);
});

test("an execution that fails where no Catch could see is marked, mailed once, and resumed", async () => {
  const { file, simulator } = await aws.suite({ settings: { name: "broken" } });
  aws.interceptLambda(({ name, event }, next) =>
    name === "preflight" && event.attempt === 1 ? { result: { ...event, lanes: undefined } } : next(),
  );
  expect((await aws.bakeoff("run", file, "--id", "broken")).stdout).not.toBe("");
  const detail = await aws.executions.get("broken-1");
  expect(await readRun(aws.store, "broken")).toMatchObject({
    status: "failed",
    halt: { reason: "failed", message: expect.stringContaining("broken-1 ended as FAILED") },
  });
  await aws.invoke("settle", { detail });
  expect(aws.mailsAbout("broken")).toHaveLength(1);
  expect(aws.logs.filter(({ run, RunsFailed }) => run === "broken" && RunsFailed)).toHaveLength(1);

  expect((await aws.bakeoff("resume", "broken")).code).toBe(0);
  await aws.executions.get("broken-2");
  await aws.invoke("settle", { detail });
  expect((await readRun(aws.store, "broken")).status).toBe("finished");
  expect(simulator.counts().answered).toBe(TRIALS);
});

test("an aborted execution is marked and mailed, but a lane's event changes nothing", async () => {
  const held = gate(STEADY.old, 5);
  const { file } = await aws.suite({ models: { ...STEADY, old: held.model }, settings: { name: "aborted" } });
  const running = aws.bakeoff("run", file, "--id", "aborted");
  await held.reached;
  const lane = {
    name: "aborted-1",
    status: "FAILED",
    mapRunArn: "arn:aws:states:us-east-1:123456789012:mapRun:m/Lanes:1",
  };
  expect(await aws.invoke("settle", { detail: lane })).toEqual({ result: null });
  expect((await readRun(aws.store, "aborted")).status).toBe("running");

  await aws.abort("aborted-1");
  held.open();
  expect((await aws.executions.get("aborted-1")).status).toBe("ABORTED");
  await running;
  expect((await readRun(aws.store, "aborted")).halt.message).toContain("ABORTED");
  expect(aws.mailsAbout("aborted")).toHaveLength(1);
});

test("in SES's sandbox, an unverified recipient costs the others nothing and fails no run", async () => {
  const notify = ["one@example.com", "unverified@example.com", "two@example.com"];
  const { file } = await aws.suite({ cases: 2, settings: { name: "sandboxed", notify } });
  let lastAt = 0;
  aws.intercept((call, next) => {
    if (call.service !== "ses") return next();
    const gap = Date.now() - lastAt;
    lastAt = Date.now();
    if (gap < 990) return awsError(call, 400, "LimitExceededException");
    const refused = call.input.Destination.ToAddresses.includes(notify[1]);
    return refused ? awsError(call, 400, "MessageRejected", "Email address is not verified.") : next();
  });
  await aws.bakeoff("run", file, "--id", "sandboxed");
  expect((await aws.executions.get("sandboxed-1")).status).toBe("SUCCEEDED");
  expect(aws.mailsAbout("sandboxed").map(({ to }) => to)).toEqual([[notify[0]], [notify[2]]]);
  expect(aws.logs.filter(({ MailsFailed }) => MailsFailed)).toMatchObject([
    { run: "sandboxed", message: "Email address is not verified." },
  ]);
});
