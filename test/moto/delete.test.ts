import { DynamoDBClient, PutItemCommand, ScanCommand } from "@aws-sdk/client-dynamodb";
import {
  DeleteObjectCommand,
  GetObjectCommand,
  ListObjectVersionsCommand,
  PutBucketVersioningCommand,
  S3Client,
} from "@aws-sdk/client-s3";
import { expect, test } from "vitest";
import { tickets } from "../support/simulated.ts";
import { findingsOf, useStack } from "./harness/use-stack.ts";

const aws = await useStack({});
const { BAKEOFF_BUCKET: Bucket, BAKEOFF_TABLE: TableName } = aws.deployment;
const [s3, table] = [new S3Client(aws.config), new DynamoDBClient(aws.config)];
// moto does not take this from the template.
await s3.send(new PutBucketVersioningCommand({ Bucket, VersioningConfiguration: { Status: "Enabled" } }));
const SECRET = "Mrs Okonkwo";

/** The objects, of any version, that hold the text. */
async function copies() {
  const { Versions = [] } = await s3.send(new ListObjectVersionsCommand({ Bucket }));
  const found = [];
  for (const { Key, VersionId } of Versions) {
    const { Body } = await s3.send(new GetObjectCommand({ Bucket, Key, VersionId }));
    if ((await Body.transformToString()).includes(SECRET)) found.push(Key);
  }
  return found;
}
const items = async () => (await table.send(new ScanCommand({ TableName }))).Items;

async function run(id, options) {
  const set = await aws.suite({ cases: 4, settings: { notify: [] }, ...options });
  const { json } = await aws.bakeoff("run", set.file, "--id", id, "--json");
  await Promise.all(aws.executions.values());
  return { ...set, report: json };
}

test("the operator deletes a run with its old versions, withdraws its suite, and can use its id again", async () => {
  const cases = tickets(4).map((each) => ({ ...each, input: `${SECRET}: ${each.input}` }));
  const { file } = await run("private", { cases });
  await aws.bakeoff("push", file, "--json");
  await run("later");
  // By hand, which leaves the old version.
  await s3.send(new DeleteObjectCommand({ Bucket, Key: "reports/private/report.html" }));
  expect(await copies()).toContain("reports/_suites/tickets/latest.html");

  const { code, stderr } = await aws.bakeoff("delete", "private", "--pushed", "tickets");
  expect(code, stderr).toBe(0);
  expect(await copies()).toEqual([]);
  const left = (await items()).filter(({ pk, sk }) => `${pk.S}/${sk.S}`.includes("private"));
  expect(left.map(({ pk }) => pk.S).sort()).toEqual(["records/deletions", "records/looks-tickets"]);
  expect(JSON.parse(await aws.store.files.get("reports/_suites/tickets/latest.json")).run).toBe("later");
  expect(
    (await aws.api("POST", "/runs", { headers: { "Idempotency-Key": "k" }, body: { suite: "tickets" } })).status,
  ).toBe(404);

  expect((await run("private")).report.complete).toBe(true);
  expect((await aws.executions.get("private-2")).status).toBe("SUCCEEDED");
});

test("a damaged item is named, passed over by the list, and mended by a resume", async () => {
  const { report, simulator } = await run("harmed", { settings: { name: "harmed", notify: [] } });
  const harm = async (pk, sk, change) => {
    const item = (await items()).find((each) => each.pk.S === pk && each.sk.S === sk);
    await table.send(new PutItemCommand({ TableName, Item: { ...item, value: { S: change(item.value.S) } } }));
  };
  await harm("verdicts/harmed/1-1-0", "00000002", (text) => text.replace('"retries":0', '"retries":1'));
  expect((await aws.bakeoff("export", "harmed")).stderr).toContain("verdicts/harmed/1-1-0/00000002");
  expect(findingsOf((await aws.bakeoff("resume", "harmed", "--json")).json)).toEqual(findingsOf(report));
  expect(simulator.counts().answered).toBe(8);
  await Promise.all(aws.executions.values());

  await harm("records/runs", "harmed", () => "{");
  expect((await aws.api("GET", "/runs")).body.damaged).toEqual([expect.stringContaining("records/runs/harmed")]);
  expect((await aws.api("GET", "/runs/harmed")).status).toBe(500);
  expect((await aws.bakeoff("delete", "harmed")).code).toBe(0);
});

test("a folder of more versions than S3 lists at once is removed whole", async () => {
  const transcripts = await aws.store.transcripts({ run: "paged", entry: 0, seed: 1, chunk: 0 });
  for (let row = 0; row < 1005; row++) await transcripts.add(String(row), {});
  await aws.store.files.remove("transcripts/paged");
  expect(await aws.store.files.list("transcripts/paged")).toEqual([]);
});
