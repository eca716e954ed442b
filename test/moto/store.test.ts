import { text } from "node:stream/consumers";
import { GetObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { openS3Object } from "../../src/aws/s3-object.ts";
import { storeContract } from "../support/store-contract.ts";
import { awsError } from "./harness/aws-call.ts";
import { DROP } from "./harness/router.ts";
import { deployOnMoto } from "./harness/stack.ts";

const aws = await deployOnMoto();
afterAll(() => aws.close());
const { store } = aws;
const Counter = z.object({ n: z.number() });

function onFirst(action, hook) {
  const remove = aws.intercept((call, next) => {
    if (call.action !== action) return next();
    remove();
    return hook(call, next);
  });
  onTestFinished(remove);
}
const loseReply = async (_, next) => {
  await next();
  return DROP;
};

storeContract("the S3 and DynamoDB store", async () => store);

test("a create whose reply is lost still counts as ours", async () => {
  onFirst("s3:PutObject", loseReply);
  expect(await store.files.create("plans/lost.json", "mine")).toBe(true);
  expect(aws.calls.filter(({ key }) => key === "plans/lost.json").map(({ status }) => status)).toContain(412);
});

test("a create that meets another in flight is tried again", async () => {
  onFirst("s3:PutObject", (call) => awsError(call, 409, "ConditionalRequestConflict"));
  expect(await store.files.create("plans/raced.json", "mine")).toBe(true);
  expect(await store.files.get("plans/raced.json")).toBe("mine");
});

test("a denied read is not taken for a missing file", async () => {
  onFirst("s3:GetObject", (call) => awsError(call, 403, "AccessDenied"));
  await expect(store.files.get("plans/denied.json")).rejects.toThrow("AccessDenied");
});

test("an update whose reply is lost is applied once", async () => {
  onFirst("dynamodb:PutItem", loseReply);
  await store.records.update("counters", "lost", Counter, (now) => ({ n: (now?.n ?? 0) + 1 }));
  expect(await store.records.get("counters", "lost", Counter)).toEqual({ n: 1 });
});

test("an update that changes nothing writes nothing, and every read is consistent", async () => {
  for (let times = 0; times < 3; times++) await store.records.update("steady", "one", Counter, () => ({ n: 1 }));
  await store.records.list("steady", Counter);
  const calls = aws.calls.filter(({ key }) => key === "records/steady");
  const reads = calls.filter(({ action }) => action !== "dynamodb:PutItem");
  expect(calls.length - reads.length).toBe(1);
  expect(reads.map(({ input }) => input.ConsistentRead)).toEqual([true, true, true, true]);
});

test("a shard of more transcripts than S3 lists at once is read whole", async () => {
  const shard = { run: "paged", entry: 0, seed: 1, chunk: 0 };
  const transcripts = await store.transcripts(shard);
  for (let row = 0; row < 1005; row++) await transcripts.add(String(row), {});
  expect((await store.transcripts(shard)).ids()).toHaveLength(1005);
});

test.each([
  ["report.html", "text/html; charset=utf-8"],
  ["report.json", "application/json; charset=utf-8"],
  ["report.md", "text/plain; charset=utf-8"],
])("%s is served as %s", async (file, type) => {
  await store.files.put(`reports/typed/${file}`, "…");
  const where = { Bucket: aws.deployment.BAKEOFF_BUCKET, Key: `reports/typed/${file}` };
  expect((await new S3Client(aws.config).send(new GetObjectCommand(where))).ContentType).toBe(type);
});

test("an s3:// address is streamed, with its key taken as written", async () => {
  await store.files.put("logs/day #1?%20.jsonl", "one\ntwo\n");
  const open = (key) => openS3Object(store.files.locate(key), aws.envOf("admin"));
  expect(await text(await open("logs/day #1?%20.jsonl"))).toBe("one\ntwo\n");
  await expect(open("logs/none.jsonl")).rejects.toThrow(/Could not read s3:.*none\.jsonl.*does not exist/);
  await expect(open("")).rejects.toThrow("s3://bucket/key");
});
