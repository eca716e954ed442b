import fc from "fast-check";
import { expect, test } from "vitest";
import { endOf, startOf } from "../../../src/features/migrate/timestamp.ts";

test.each([
  ["2026-03-04", undefined, "2026-03-04T00:00:00Z"],
  ["2026-03-04 17:05", undefined, "2026-03-04T17:05:00Z"],
  ["2026-03-04T23:30:00.250-05:00", undefined, "2026-03-05T04:30:00.250Z"],
  ["2026-03-04 12:00:00+0530", undefined, "2026-03-04T06:30:00Z"],
  ["2026/3/4", undefined, "2026-03-04T00:00:00Z"],
  ["4 March 2026", undefined, "2026-03-04T00:00:00Z"],
  ["Mar 4, 2026 12:10 AM", undefined, "2026-03-04T00:10:00Z"],
  ["03/04/2026 5:00 pm", "mdy", "2026-03-04T17:00:00Z"],
  ["03.04.2026", "dmy", "2026-04-03T00:00:00Z"],
])("reads %s", (text, order, iso) => {
  expect(startOf(text, order)).toBe(Date.parse(iso));
});

test.each(["2026-02-30", "2026-13-01", "yesterday", "45000", "2026-03-04T25:00", "2026-03-04 10:00 EST"])(
  "refuses %s",
  (text) => expect(() => startOf(text)).toThrow("is not a date"),
);

test("the usual machine forms of one moment agree", () => {
  const property = fc.property(fc.integer({ min: 1e9, max: 4e9 }), (seconds) => {
    const date = new Date(seconds * 1000);
    const forms = [date.toISOString(), date.toUTCString(), `${seconds}`, `${seconds}000`, `${seconds}000000`];
    expect(new Set(forms.map((form) => startOf(form)))).toEqual(new Set([seconds * 1000]));
  });
  fc.assert(property, { seed: 1 });
});

test("a day ends just before the next starts, and a moment ends at once", () => {
  expect(endOf("2026-03-04")).toBe(startOf("2026-03-05") - 1);
  expect(endOf("2026-03-04T00:00")).toBe(startOf("2026-03-04"));
});
