import { appendFileSync, mkdirSync, mkdtempSync, rmSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { z } from "zod";
import { directoryStore } from "../../src/store/directory.ts";
import { slug } from "../../src/store/keys.ts";
import { storeContract } from "../support/store-contract.ts";

const root = mkdtempSync(join(tmpdir(), "bakeoff-test-"));
afterAll(() => rmSync(root, { recursive: true }));
const Verdict = z.object({ row: z.int() });
const store = directoryStore(root);

storeContract("the directory store", async () => store);

test("half a line left by a crash is passed over, and does not spoil the next one", async () => {
  const shard = { run: "torn", entry: 0, seed: 1, chunk: 0 };
  await (await store.transcripts(shard)).add("0", { n: 0 });
  await store.verdicts(shard).put({ row: 0 });
  appendFileSync(join(root, "transcripts/torn/0-1-0.jsonl"), '["1",{"n":');
  appendFileSync(join(root, "verdicts/torn/0-1-0.jsonl"), '{"row":1,"sta');

  const resumed = await store.transcripts(shard);
  expect(resumed.ids()).toEqual(["0"]);
  expect(await store.verdicts(shard).all(Verdict)).toEqual([{ row: 0 }]);
  await resumed.add("1", { n: 1 });
  await store.verdicts(shard).put({ row: 1 });

  expect(await (await store.transcripts(shard)).get("1")).toEqual({ n: 1 });
  expect(await store.verdicts(shard).all(Verdict)).toEqual([{ row: 0 }, { row: 1 }]);
});

test("a lock left by a process that died is taken over", async () => {
  const lock = join(root, "records/runs/a.json.lock");
  mkdirSync(lock, { recursive: true });
  utimesSync(lock, new Date(0), new Date(0));
  expect(await store.records.update("runs", "a", z.number(), () => 1)).toBe(1);
});

test("any two names get different, safe keys, whatever the letter case", () => {
  const name = fc.oneof(fc.string({ unit: "binary", minLength: 1 }), fc.constantFrom("a", "A", "../a", "a/", "."));
  fc.assert(
    fc.property(name, name, (one, other) => {
      expect(slug(one)).toMatch(/^[a-z0-9][a-z0-9_-]{0,39}$/);
      expect(slug(one) === slug(other)).toBe(one === other);
    }),
    { seed: 1 },
  );
});
