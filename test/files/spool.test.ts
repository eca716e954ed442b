import { readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { Spool } from "../../src/files/spool.ts";
import { scratch } from "../support/cli.ts";

const idOf = ({ id }) => ({ id });

afterEach(() => vi.unstubAllEnvs());

test("each value comes back with the same JSON, from memory or from disk", () => {
  const value = fc.record({ before: fc.jsonValue(), id: fc.string(), text: fc.string({ unit: "binary" }) });
  fc.assert(
    fc.property(fc.array(value), fc.nat(500), (values, room) => {
      const spool = new Spool(room);
      const kept = values.map((each) => spool.keep(each, idOf));
      expect(JSON.stringify(kept.toReversed().map(({ whole }) => whole()))).toBe(JSON.stringify(values.toReversed()));
      spool.close();
    }),
  );
});

test.each([0, Infinity])("a change to an outline shows in the whole, with room for %d", (room) => {
  const kept = new Spool(room).keep({ id: "", text: "Hi" }, idOf);
  Object.assign(kept.outline, { id: "a", cluster: "b" });
  expect(JSON.stringify(kept.whole())).toBe('{"id":"a","text":"Hi","cluster":"b"}');
});

test("its file cannot be seen, even while it is open", () => {
  const dir = scratch();
  vi.stubEnv("TMPDIR", dir);
  const kept = new Spool(0).keep({ id: "a", text: "private" }, idOf);
  expect(readdirSync(dir)).toEqual([]);
  expect(kept.whole().text).toBe("private");
});

test("only a spool that overflows needs a temporary folder, and says so if there is none", () => {
  vi.stubEnv("TMPDIR", join(scratch(), "missing"));
  const spool = new Spool(1);
  expect(spool.keep({ id: "a" }, idOf).whole()).toEqual({ id: "a" });
  expect(() => spool.keep({ id: "b" }, idOf)).toThrow(/cannot be written in .*missing.*set TMPDIR/);
});
