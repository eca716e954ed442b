import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import { Zip, zipSync } from "fflate";
import { expect, test } from "vitest";
import { imported, sent } from "./imported.ts";

const MB = 2 ** 20;
const HEADER = { status: "success", eval: { task: "planets", model: "openai/a", scorers: [{ name: "match" }] } };
const sample = (id, value) => ({
  id,
  input: `Question ${id}`,
  output: { choices: [{ message: { role: "assistant", content: "attachment://ab" }, stop_reason: "stop" }] },
  attachments: { ab: "Mars" },
  scores: { match: { value } },
});
const bytesOf = (value) => Buffer.from(typeof value === "string" ? value : JSON.stringify(value));

/** A Zstandard frame of one block that is stored as it is. */
function frame(bytes) {
  const head = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x50, 0, 0, 0]);
  head.writeUIntLE(bytes.length * 8 + 1, 6, 3);
  return Buffer.concat([head, bytes]);
}

/** Each member is a name, a value, and any fields of its header that are to be false. */
function archive(...members) {
  const pieces = [];
  const zip = new Zip((_, piece) => pieces.push(piece));
  for (const [filename, value, declared] of members) {
    const bytes = bytesOf(value);
    const member = { filename, compression: 93, size: bytes.length, crc: crc32(bytes), ...declared };
    zip.add(member);
    member.ondata(null, Buffer.concat([frame(bytes.subarray(0, 9)), frame(bytes.subarray(9))]), true);
  }
  zip.end();
  return Buffer.concat(pieces);
}

const trialsIn = async (log) => (await (await imported({ "a.eval": log })).run()).json.entries[0].trials;

test("logs that Inspect wrote give its accuracy, and the questions that it sent", async () => {
  const names = ["old.eval", "next.eval"];
  const logs = names.map((name) => [name, readFileSync(new URL(`../../fixtures/inspect/${name}`, import.meta.url))]);
  const result = await imported(Object.fromEntries(logs), names);
  const rates = (await result.run()).json.entries.map(({ id, passRate }) => [id, passRate.estimate]);

  expect(result.ready).toBe(true);
  expect(Object.fromEntries(rates)).toEqual({ old: 0.25, next: 0.75 });
  expect(sent(await result.load())[0].map(({ content }) => content)).toEqual(["Be brief.", "Red planet?"]);
});

test("an older log is deflated", async () => {
  const log = zipSync({ "header.json": bytesOf(HEADER), "samples/1_epoch_1.json": bytesOf(sample(1, "C")) });

  expect(await trialsIn(log)).toMatchObject({ passed: 1 });
});

test("a sample that was run again counts once, and one with NaN is unscored", async () => {
  const log = archive(
    ["header.json", HEADER],
    ["samples/../a_epoch_1.json", sample("../a", "I")],
    ["samples/../a_epoch_1.json", sample("../a", "C")],
    ["samples/b_epoch_1.json", JSON.stringify(sample("b", "?")).replace('"?"', "NaN")],
  );

  expect(await trialsIn(log)).toMatchObject({ passed: 1, failed: 0, invalid: 1 });
});

test("a run that never finished gives the samples that it reached", async () => {
  const log = archive(["_journal/start.json", { eval: HEADER.eval }], ["samples/1_epoch_1.json", sample(1, "C")]);
  const result = await imported({ "a.eval": log });

  expect(result.lost).toContain("unfinished run");
  expect(result.everything()).toContain('"output":"Mars');
});

const withSample = (declared) => archive(["header.json", HEADER], ["samples/1_epoch_1.json", sample(1, "C"), declared]);
const many = [1, 2].map((id) => [`samples/${id}_epoch_1.json`, sample(id, "C"), { size: 100 * MB }]);

test.each([
  ["not a whole zip archive", withSample().subarray(0, 200)],
  ["no header.json", archive(["other.json", {}])],
  ["holds no samples", archive(["header.json", HEADER])],
  ["no Inspect log", archive(["header.json", {}])],
  ["chunked samples", archive(["header.json", HEADER], ["samples/1_epoch_1/sample.json", {}])],
  ["checksum is wrong", withSample({ crc: 1 })],
  ["larger than it declares", withSample({ size: 10 })],
  ["unsupported compression method", withSample({ compression: 14 })],
  ["unpacks to more than 128 MB", withSample({ size: 129 * MB })],
  ["200 times its size", archive(["header.json", HEADER], ...many)],
])("an archive is refused with %j", async (cause, log) => {
  expect(await imported({ "a.eval": log })).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
});
