import { expect, test } from "vitest";
import { sha256 } from "../../src/core/hash.ts";
import { directoryStore } from "../../src/store/directory.ts";
import { keys } from "../../src/store/keys.ts";
import { blobLender } from "../../src/store/shared-blobs.ts";
import { Row } from "../../src/suite/snapshot.ts";
import { jsonl, scratch } from "../support/cli.ts";

const ROWS = [
  { id: "a", input: "One" },
  { id: "b", input: "Two" },
];
const NAME = sha256(jsonl(ROWS));
const borrow = blobLender(Row, ({ id }) => ({ id }), 0);
const storeWithBlob = () => directoryStore(scratch({ [keys.blob(NAME)]: ROWS }));
const rowsIn = ({ lines }) => lines.map((line) => line.whole());

test("lanes share a blob, which stays readable until the last lets go", async () => {
  const store = storeWithBlob();
  const [first, second] = await Promise.all([borrow(store, NAME), borrow(store, NAME)]);
  expect(second.lines).toBe(first.lines);
  first.release();
  expect(rowsIn(second)).toEqual(ROWS);
  second.release();
  expect(rowsIn(await borrow(store, NAME))).toEqual(ROWS);
});

test("a store that lacks a blob is not lent another's, and gets its own once it is there", async () => {
  await borrow(storeWithBlob(), NAME);
  const store = directoryStore(scratch());
  await expect(borrow(store, NAME)).rejects.toThrow(NAME);
  await store.files.put(keys.blob(NAME), jsonl(ROWS));
  expect(rowsIn(await borrow(store, NAME))).toEqual(ROWS);
});
