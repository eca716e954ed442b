import { devNull } from "node:os";
import { CloudFormationClient, CreateStackCommand } from "@aws-sdk/client-cloudformation";
import { expect, onTestFinished, test, vi } from "vitest";
import { awsBackend } from "../../src/aws/backend.ts";
import { readLedger } from "../../src/pipeline/ledger.ts";
import { bakeoff } from "../support/cli.ts";
import { gate, STEADY, useStack } from "./harness/use-stack.ts";

const aws = await useStack({});

test("a run is listed, cancelled, reported without a decision, resumed and shown", async () => {
  const held = gate(STEADY.old, 5);
  const { file, simulator } = await aws.suite({ models: { ...STEADY, old: held.model }, settings: { notify: [] } });
  const running = aws.bakeoff("run", file, "--id", "paused", "--json");
  await held.reached;
  expect((await aws.bakeoff("runs")).stdout).toMatch(/paused.*running/);
  expect(await aws.bakeoff("resume", "paused")).toMatchObject({ code: 2, stderr: expect.stringContaining("already") });

  expect((await aws.bakeoff("cancel", "paused")).code).toBe(0);
  // Two heartbeats later, the worker has seen the word to stop.
  for (let beat = 0; beat < 2; beat++) {
    const until = async () => (await readLedger(aws.store, "paused")).lanes["0-1-0"].lease.until;
    await expect.poll(until, { timeout: 20_000 }).toBeGreaterThan(await until());
  }
  held.open();
  expect(await running).toMatchObject({ code: 3, json: { complete: false, halt: { reason: "cancelled" } } });
  expect((await aws.bakeoff("report", "paused")).code).toBe(3);

  expect(await aws.bakeoff("resume", "paused", "--json")).toMatchObject({
    code: 0,
    json: { decision: { entry: "next" } },
  });
  expect(simulator.counts().answered).toBe(60);
  expect((await aws.bakeoff("report", "paused")).stdout).toMatch(/s3:\/\/.+\/reports\/paused\/report\.html/);
  expect((await aws.bakeoff("show", "paused", "t3")).stdout).toContain("Ticket 3.");
  expect((await aws.executions.get("paused-2")).status).toBe("SUCCEEDED");
  expect(aws.logs.filter(({ event }) => event === "mail-failed")).toEqual([]);
});

test("a finished run is diagnosed, exported and regraded with no new call", async () => {
  const { file, simulator } = await aws.suite({ settings: { name: "studied", notify: [] } });
  await aws.bakeoff("run", file, "--id", "studied");
  for (const command of [
    ["diagnose", "studied"],
    ["export", "studied"],
    ["regrade", "studied", file],
  ]) {
    const { code, stderr } = await aws.bakeoff(...command);
    expect(code, stderr).toBe(0);
  }
  await Promise.all(aws.executions.values());
  expect(simulator.counts().answered).toBe(60);
});

test("each fault in the secret stops the run with its cause, and the next resume sees it mended", async () => {
  const { file, env } = await aws.suite({ settings: { name: "keyed" } });
  await aws.setSecret({});
  expect(await aws.bakeoff("run", file, "--id", "keyed")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("OPENAI_API_KEY"),
  });

  await aws.setSecret("sk-pasted-as-it-came");
  const { stderr } = await aws.bakeoff("resume", "keyed");
  expect(stderr).toContain("must be a JSON object");
  expect(stderr + JSON.stringify(aws.logs)).not.toContain("sk-pasted");

  await aws.setSecret({ ...env, OPENAI_API_KEY: "expired" });
  expect((await aws.bakeoff("resume", "keyed")).stderr).toContain("Incorrect API key");

  await aws.setSecret(env);
  expect((await aws.bakeoff("resume", "keyed")).code).toBe(0);

  // This stack has no sender.
  expect((await aws.executions.get("keyed-4")).status).toBe("SUCCEEDED");
  expect(aws.calls.filter(({ service }) => service === "ses")).toEqual([]);
  expect(aws.logs.at(-1)).toMatchObject({ run: "keyed", message: expect.stringContaining("no sender") });
});

test("a stack that is missing, or is not bakeoff's, is named", async () => {
  const runs = (stack) => bakeoff(["runs", "--aws", "--stack", stack], { env: aws.envOf("admin") });
  expect(await runs("Absent")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no stack named Absent in us-east-1"),
  });
  const TemplateBody = JSON.stringify({ Resources: { Queue: { Type: "AWS::SQS::Queue" } } });
  await new CloudFormationClient(aws.config).send(new CreateStackCommand({ StackName: "Other", TemplateBody }));
  expect(await runs("Other")).toMatchObject({ code: 2, stderr: expect.stringContaining("Other holds no Bakeoff") });
});

test.each([
  [["AWS_REGION"], "No AWS region is set"],
  [["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "No AWS credentials were found"],
])("without %s, the error says so", async (names, message) => {
  // The SDK falls back on this process's own settings.
  for (const name of Object.keys(process.env).filter((name) => name.startsWith("AWS_"))) vi.stubEnv(name, undefined);
  vi.stubEnv("AWS_EC2_METADATA_DISABLED", "true");
  for (const name of ["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"]) vi.stubEnv(name, devNull);
  onTestFinished(() => vi.unstubAllEnvs());
  const env = Object.fromEntries(Object.entries(aws.envOf("admin")).filter(([name]) => !names.includes(name)));
  await expect(awsBackend("Bakeoff", env)).rejects.toThrow(message);
});
