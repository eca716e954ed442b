import { once } from "node:events";
import { expect, test } from "vitest";
import { clientConfig } from "../../src/aws/client-config.ts";
import { awsStore } from "../../src/aws/store.ts";
import { stub } from "../providers/stub.ts";

const shard = { run: "r", entry: 0, seed: 1, chunk: 0 };
const rows = [...Array(100).keys()];

async function storeOn(answer) {
  const server = await stub(answer);
  const env = { AWS_REGION: "us-east-1", AWS_ACCESS_KEY_ID: "dummy", AWS_SECRET_ACCESS_KEY: "dummy" };
  return { ...server, store: awsStore(clientConfig({ ...env, AWS_ENDPOINT_URL: server.url }), "bucket", "table") };
}

test.each([
  ["S3", (store, row) => store.files.create(`transcripts/${row}`, `reply ${row}`), ""],
  ["DynamoDB", (store, row) => store.verdicts(shard).put({ row }), "{}"],
])("%s fails every write of a busy lane twice, and none is lost", async (_, write, body) => {
  const tries = new Map();
  const { store } = await storeOn((request) => {
    tries.set(request.body, (tries.get(request.body) ?? 0) + 1);
    return { status: tries.get(request.body) > 2 ? 200 : 500, body };
  });
  await Promise.all(rows.map((row) => write(store, row)));
  expect([...tries.values()]).toEqual(rows.map(() => 3));
});

test("a refusal is not sent again, and keeps its name", async () => {
  const { store, requests } = await storeOn(() => ({ status: 403, body: "<Error><Code>AccessDenied</Code></Error>" }));
  await expect(store.files.put("plans/a", "text")).rejects.toMatchObject({ name: "AccessDenied" });
  expect(requests).toHaveLength(1);
});

test("an idle connection is closed, where a frozen Lambda would keep it after it had died", async () => {
  const { store, server } = await storeOn(() => ({ body: "" }));
  server.keepAliveTimeout = 0;
  const [[socket]] = await Promise.all([once(server, "connection"), store.files.put("plans/a", "text")]);
  await expect(once(socket, "end", { signal: AbortSignal.timeout(15_000) })).resolves.toEqual([]);
});
