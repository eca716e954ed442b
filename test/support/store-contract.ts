import { randomUUID } from "node:crypto";
import { beforeAll, describe, expect, test } from "vitest";
import { z } from "zod";

/** What the pipeline relies on, whichever store it is given. */
export function storeContract(name, open) {
  describe(name, () => {
    let store;
    beforeAll(async () => {
      store = await open();
    });
    const fresh = () => `t${randomUUID()}`;
    const shard = () => ({ run: fresh(), entry: 1, seed: 2, chunk: 1 });
    const Counter = z.object({ n: z.number() });
    const Verdict = z.looseObject({ row: z.int() });
    const text = 'naïve 日本語 🙂 "quoted"\r\n\u0000';

    test("a file reads back as written, and a missing one is undefined", async () => {
      const key = `reports/${fresh()}/report.md`;
      expect(await store.files.get(key)).toBeUndefined();
      await store.files.put(key, "first");
      await store.files.put(key, text);
      expect(await store.files.get(key)).toBe(text);
      expect(store.files.locate(key)).toContain(key);
    });

    test("an empty file is not a missing one", async () => {
      const key = `blobs/${fresh()}.jsonl`;
      await store.files.create(key, "");
      expect(await store.files.get(key)).toBe("");
    });

    test("create never replaces, and knows its own text", async () => {
      const key = `plans/${fresh()}.json`;
      expect(await store.files.create(key, "one")).toBe(true);
      expect(await store.files.create(key, "two")).toBe(false);
      expect(await store.files.create(key, "one")).toBe(true);
      expect(await store.files.get(key)).toBe("one");
    });

    test("a file or a folder is removed with all its versions, and names that begin alike stay", async () => {
      const run = fresh();
      const other = `${run}x`;
      for (const id of [run, other, run]) await store.files.put(`reports/${id}/report.md`, text);
      await store.files.put(`reports/${run}/report.json`, text);
      await store.files.remove(`reports/${run}/report.md`);
      expect(await store.files.list(`reports/${run}`)).toEqual(["report.json"]);
      await store.files.remove(`reports/${run}`);
      expect((await store.files.list("reports")).filter((name) => name.startsWith(run))).toEqual([other]);
    });

    test("records are removed one by one or all together", async () => {
      const collection = `batches-${fresh()}`;
      for (const id of ["a", "b", "c"]) await store.records.update(collection, id, Counter, () => ({ n: 1 }));
      await store.records.remove(collection, "b");
      expect((await store.records.ids(collection)).sort()).toEqual(["a", "c"]);
      await store.records.remove(collection);
      expect(await store.records.ids(collection)).toEqual([]);
    });

    test("a record of the wrong shape is named, and a list can pass over it", async () => {
      const collection = `batches-${fresh()}`;
      await store.records.update(collection, "good", Counter, () => ({ n: 1 }));
      await store.records.update(collection, "bad", z.unknown(), () => ({ n: "one" }));
      await expect(store.records.get(collection, "bad", Counter)).rejects.toThrow(`${collection}/bad`);
      const passed = [];
      expect(await store.records.list(collection, Counter, (_, id) => passed.push(id))).toEqual([{ n: 1 }]);
      expect(passed).toEqual(["bad"]);
    });

    test("a discarded verdict or transcript is gone, and its place can be filled again", async () => {
      const place = shard();
      const [verdicts, transcripts] = [store.verdicts(place), await store.transcripts(place)];
      for (const row of [1000, 1001, 1002.5]) await verdicts.put({ row });
      await verdicts.discard(Verdict, [1000]);
      expect(await verdicts.all(Verdict)).toEqual([{ row: 1001 }]);
      await transcripts.add("1000", { n: 1 });
      await transcripts.discard("1000");
      await transcripts.add("1000", { n: 2 });
      expect(await (await store.transcripts(place)).get("1000")).toEqual({ n: 2 });
      verdicts.close();
      transcripts.close();
    });

    test("updates that race lose nothing", async () => {
      const [collection, id] = [fresh(), fresh()];
      const add = () => store.records.update(collection, id, Counter, (now) => ({ n: (now?.n ?? 0) + 1 }));
      const seen = await Promise.all(Array.from({ length: 8 }, add));
      expect(seen.map(({ n }) => n).sort()).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
      expect(await store.records.get(collection, id, Counter)).toEqual({ n: 8 });
    });

    test("an update that throws writes nothing and blocks nothing", async () => {
      const [collection, id] = [fresh(), fresh()];
      const refuse = () => {
        throw new Error("no");
      };
      await expect(store.records.update(collection, id, Counter, refuse)).rejects.toThrow("no");
      expect(await store.records.get(collection, id, Counter)).toBeUndefined();
      expect(await store.records.update(collection, id, Counter, () => ({ n: 1 }))).toEqual({ n: 1 });
    });

    test("a list holds one collection, whole", async () => {
      const collection = `batches-${fresh()}`;
      expect(await store.records.list(collection, Counter)).toEqual([]);
      const Padded = Counter.extend({ padding: z.string() });
      for (let n = 0; n < 6; n++) {
        await store.records.update(collection, `id-${n}`, Padded, () => ({ n, padding: "x".repeat(300_000) }));
      }
      await store.records.update(`${collection}x`, "other", Counter, () => ({ n: 99 }));
      expect((await store.records.list(collection, Counter)).map(({ n }) => n).sort()).toEqual([0, 1, 2, 3, 4, 5]);
    });

    test("the first transcript under an id stays, even against a writer that has not seen it", async () => {
      const place = shard();
      const [one, other] = [await store.transcripts(place), await store.transcripts(place)];
      expect(await one.add("1007", { text })).toEqual({ text });
      expect(await other.add("1007", { text: "late" })).toEqual({ text });
      await other.add("1007-step2", { text: "x".repeat(700_000) });
      const reopened = await store.transcripts(place);
      expect(reopened.ids().sort()).toEqual(["1007", "1007-step2"]);
      expect(await reopened.get("1007")).toEqual({ text });
      expect((await reopened.get("1007-step2")).text).toHaveLength(700_000);
      expect(await reopened.get("1008")).toBeUndefined();
      for (const opened of [one, other, reopened]) opened.close();
    });

    test("a later verdict replaces the earlier one", async () => {
      const place = shard();
      const verdicts = store.verdicts(place);
      await verdicts.put({ row: 1000, status: "invalid" });
      await verdicts.put({ row: 1001, status: "failed", answer: text, cost: null });
      await verdicts.put({ row: 1000, status: "passed" });
      verdicts.close();
      expect((await store.verdicts(place).all(Verdict)).sort((a, b) => a.row - b.row)).toEqual([
        { row: 1000, status: "passed" },
        { row: 1001, status: "failed", answer: text, cost: null },
      ]);
    });

    test("shards whose names begin alike stay apart", async () => {
      const place = shard();
      const [transcripts, verdicts] = [
        await store.transcripts({ ...place, chunk: 10 }),
        store.verdicts({ ...place, chunk: 10 }),
      ];
      await transcripts.add("10000", {});
      await verdicts.put({ row: 10000 });
      expect((await store.transcripts(place)).ids()).toEqual([]);
      expect(await store.verdicts(place).all(Verdict)).toEqual([]);
      transcripts.close();
      verdicts.close();
    });
  });
}
