import fc from "fast-check";
import { expect, test } from "vitest";
import { assignArm } from "../../../src/features/migrate/assign.ts";
import { sampleRatio } from "../../../src/stats/online.ts";

const ids = Array.from({ length: 100_000 }, (_, at) => `user-${at}`);
const treated = (experiment, share, units = ids) =>
  units.filter((id) => assignArm({ experiment, share }, id) === "challenger");

test("assignments never change between versions", () => {
  expect(treated("support-routing", 0.5, ["u1", "u2", "u3", "u4", "u5", "u6", "u7", "u8"])).toEqual([
    "u1",
    "u2",
    "u4",
    "u5",
    "u6",
    "u8",
  ]);
});

test.each([0.01, 0.1, 0.5, 0.9])("a share of %f gets that share of consecutive ids", (share) => {
  const { length } = treated("a", share);
  expect(sampleRatio(ids.length - length, length, share).pValue).toBeGreaterThan(0.001);
});

test("two experiments split the units independently", () => {
  const first = treated("rollout-1", 0.5);
  expect(treated("rollout-2", 0.5, first).length / first.length).toBeCloseTo(0.5, 1.7);
});

test("a growing share only adds units, 0 rolls all back and 1 moves all", () => {
  const share = fc.double({ min: 0, max: 1, noNaN: true });
  const property = fc.property(fc.string({ minLength: 1 }), share, share, (id, a, b) => {
    const arms = [0, Math.min(a, b), Math.max(a, b), 1].map((each) => assignArm({ experiment: "x", share: each }, id));
    expect(arms.join(" ")).toMatch(/^(incumbent )+(challenger ?)+$/);
  });
  fc.assert(property, { seed: 1 });
});

test("a number and its text are the same unit", () => {
  const numbers = Array.from({ length: 50 }, (_, at) => at);
  expect(treated("x", 0.5, numbers).map(String)).toEqual(treated("x", 0.5, numbers.map(String)));
});

test("a share in percent, or a missing id or name, throws rather than moving everyone", () => {
  expect(() => assignArm({ experiment: "x", share: 50 }, "u")).toThrow("from 0 to 1");
  expect(() => assignArm({ experiment: "x", share: 0.5 }, undefined)).toThrow("no id");
  expect(() => assignArm({ share: 0.5 }, "u")).toThrow("experiment");
});
