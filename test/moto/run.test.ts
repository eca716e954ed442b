import { paginateListObjectsV2, S3Client } from "@aws-sdk/client-s3";
import { DescribeMapRunCommand, ListMapRunsCommand, SFNClient } from "@aws-sdk/client-sfn";
import { expect, test } from "vitest";
import { Verdict } from "../../src/core/trial.ts";
import { bakeoff } from "../support/cli.ts";
import { able, ON, SYSTEM_PROMPT } from "../support/simulated.ts";
import { findingsOf, STEADY, useStack } from "./harness/use-stack.ts";

const aws = await useStack();
const Bucket = aws.deployment.BAKEOFF_BUCKET;

async function keysUnder(Prefix) {
  const keys = [];
  for await (const page of paginateListObjectsV2({ client: new S3Client(aws.config) }, { Bucket, Prefix })) {
    keys.push(...(page.Contents ?? []).map(({ Key }) => Key.slice(Prefix.length)));
  }
  return keys;
}

test("1,080 trials leave a transcript and a verdict each, three reports and a mail, and agree with a local run", async () => {
  const { file, args, env, simulator } = await aws.suite({
    models: { ...STEADY, cheap: able(0.7, { steady: true }) },
    on: { next: ON.messages, cheap: ON.responses },
    cases: 120,
    settings: { seeds: 3, concurrency: 32 },
  });
  const { json: report, stderr } = await aws.bakeoff("run", file, "--id", "whole", "--json");
  const { status, executionArn } = await aws.executions.get("whole-1");
  expect(status).toBe("SUCCEEDED");
  expect(stderr).toMatch(/\d of 1,080 trials/);

  // moto calls an execution a success even when its lanes failed.
  const stepFunctions = new SFNClient(aws.config);
  const { mapRuns } = await stepFunctions.send(new ListMapRunsCommand({ executionArn }));
  expect(mapRuns).toHaveLength(1);
  const { itemCounts } = await stepFunctions.send(new DescribeMapRunCommand(mapRuns[0]));
  expect(itemCounts).toMatchObject({ total: 9, succeeded: 9, failed: 0 });

  expect(simulator.counts().answered).toBe(1080);
  expect(await keysUnder("transcripts/whole/")).toHaveLength(1080);
  for (const entry of [0, 1, 2]) {
    for (const seed of [1, 2, 3]) {
      expect(await aws.store.verdicts({ run: "whole", entry, seed, chunk: 0 }).all(Verdict)).toHaveLength(120);
    }
  }
  expect(await keysUnder("reports/whole/")).toEqual(["report.html", "report.json", "report.md"]);
  expect(await keysUnder("reports/_suites/tickets/")).toEqual(["history.html", "latest.html", "latest.json"]);
  expect(aws.mails()).toEqual([{ to: ["team@example.com"], raw: expect.stringContaining("Switch to next") }]);

  const local = (await bakeoff(["run", ...args, "--json"], { env })).json;
  expect(local.decision.outcome).toBe("switch");
  expect(findingsOf(report)).toEqual(findingsOf(local));
  expect(findingsOf(JSON.parse(await aws.store.files.get("reports/whole/report.json")))).toEqual(findingsOf(local));

  const logs = aws.logs.filter(({ run }) => run === "whole");
  const total = (metric) => logs.reduce((sum, line) => sum + (line[metric] ?? 0), 0);
  expect(["Trials", "Calls", "RunsFinished"].map(total)).toEqual([1080, 1080, 1]);
  expect(logs.find(({ RunsFinished }) => RunsFinished)).toMatchObject({
    Stack: "Bakeoff",
    _aws: {
      CloudWatchMetrics: [{ Namespace: "Bakeoff", Dimensions: [["Stack"]], Metrics: [{ Name: "RunsFinished" }] }],
    },
  });
  for (const secret of ["Ticket", SYSTEM_PROMPT, env.OPENAI_API_KEY])
    expect(JSON.stringify(aws.logs)).not.toContain(secret);
}, 240_000);

test("a judged run with interim looks loops through Plan, and agrees with a local run", async () => {
  const { file, args, env } = await aws.suite({
    models: { ...STEADY, old: able(0.85, { steady: true }), judge: () => '{"reason": "A colour.", "pass": true}' },
    cases: 40,
    settings: {
      name: "judged",
      graders: [{ type: "exact" }, { type: "judge", rubric: "Is it a colour?" }],
      decision: { earlyStop: true },
    },
  });
  const { json: report } = await aws.bakeoff("run", file, "--id", "looks", "--json");
  await aws.executions.get("looks-1");
  expect(aws.invocations.filter(({ name, event }) => name === "plan" && event.run === "looks").length).toBeGreaterThan(
    1,
  );
  expect(findingsOf(report)).toEqual(findingsOf((await bakeoff(["run", ...args, "--json"], { env })).json));
});

test("a batch run waits in the state machine, not in a function", async () => {
  const { file } = await aws.suite({ on: { next: ON.messages }, settings: { name: "batched" } });
  const { json: report } = await aws.bakeoff("run", file, "--id", "batched", "--batch", "--json");
  await aws.executions.get("batched-1");
  expect(report).toMatchObject({ decision: { outcome: "switch" }, method: { batch: true } });
  const rounds = aws.invocations.filter(({ event }) => event.run === "batched" && event.lane?.entry === 0);
  expect(rounds.map(({ result }) => result.status).join()).toMatch(/^(wait,)+done$/);
});

test.each([
  ["reader", "s3:GetObject", "reports/whole/report.html", true],
  ["reader", "s3:GetObject", "reports/_suites/tickets/latest.html", true],
  ["reader", "s3:ListBucket", "reports/", true],
  ["reader", "s3:GetObject", "transcripts/whole/0-1-0/0.json", false],
  ["reader", "s3:ListBucket", "transcripts/", false],
  ["reader", "s3:GetObject", "blobs/cases.jsonl", false],
  ["reader", "s3:PutObject", "reports/whole/report.html", false],
  ["work", "s3:PutObject", "reports/whole/report.html", false],
  ["api", "s3:GetObject", "transcripts/whole/0-1-0/0.json", false],
  ["operator", "s3:PutObject", "transcripts/whole/0-1-0/0.json", false],
])("%s: %s on %s is allowed: %s", async (principal, action, key, allowed) => {
  const call =
    action === "s3:ListBucket"
      ? { action, resource: `arn:aws:s3:::${Bucket}`, context: { "s3:prefix": key } }
      : { action, resource: `arn:aws:s3:::${Bucket}/${key}` };
  expect(await aws.allows(principal, call)).toBe(allowed);
});

test("only those who call models may read the keys, and only workers may write verdicts", async () => {
  const everyone = ["plan", "preflight", "work", "aggregate", "notify", "settle", "watch", "api", "operator", "reader"];
  async function allowed(call) {
    const verdicts = await Promise.all(everyone.map((principal) => aws.allows(principal, call)));
    return everyone.filter((_, at) => verdicts[at]);
  }
  const readKeys = { action: "secretsmanager:GetSecretValue", resource: aws.outputs.SecretArn };
  const writeVerdict = {
    action: "dynamodb:PutItem",
    resource: `arn:aws:dynamodb:us-east-1:123456789012:table/${aws.deployment.BAKEOFF_TABLE}`,
    context: { "dynamodb:LeadingKeys": ["verdicts/whole/0-1-0"] },
  };
  expect(await allowed(readKeys)).toEqual(["preflight", "work", "watch"]);
  expect(await allowed(writeVerdict)).toEqual(["preflight", "work"]);
});
