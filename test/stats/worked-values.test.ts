import { describe, expect, test } from "vitest";
import { scoresFrom } from "../../src/analysis/results/scores.ts";
import { adjustedP, differenceOf, intervalOf, rateOf, verdictOf } from "../../src/stats/bracket.ts";
import { kappa } from "../../src/stats/kappa.ts";
import { futilityLimit, isFutile, looks } from "../../src/stats/looks.ts";
import { normalCdf, normalQuantile } from "../../src/stats/normal.ts";
import { onlineDifference, sampleRatio, unitsNeeded } from "../../src/stats/online.ts";
import { momentsOf } from "../../src/stats/padded.ts";
import { casesNeeded, detectableGap } from "../../src/stats/planning.ts";
import { repeat } from "../analysis/runs.ts";

const near = (value) => expect.toSatisfy((got) => Math.abs(got - value) <= 1e-6, `within 1e-6 of ${value}`);
const between = (lower, upper) => ({ lower: near(lower), upper: near(upper) });
const scores = (cases) => scoresFrom([...cases.join("")].map(Number), cases[0].length);
const inClustersOf = (size, cases) => size && Int32Array.from(cases, (_, at) => Math.floor(at / size));

/** Each case is "challenger/incumbent". */
function paired(cases, clusterSize?) {
  const [own, other] = [0, 1].map((side) => scores(cases.map((pair) => pair.split("/")[side])));
  return differenceOf(own, other, inClustersOf(clusterSize, cases));
}

const WIN = repeat([70, "111/111"], [12, "111/110"], [10, "111/000"], [6, "110/111"], [2, "000/111"]);

test("the normal distribution is right in the middle and far out", () => {
  expect(normalCdf(1)).toBeCloseTo(0.8413447460685429, 14);
  expect(normalCdf(-8) / 6.220960574271785e-16).toBeCloseTo(1, 12);
  expect(normalQuantile(0.975)).toBeCloseTo(1.959963984540054, 12);
  expect(normalQuantile(1e-10)).toBeCloseTo(-6.361340902404056, 10);
  expect(normalQuantile(0.5)).toBeCloseTo(0, 12);
});

describe("a pass rate", () => {
  const mixed = repeat([14, "111"], [3, "110"], [1, "100"], [2, "000"]);
  test.each([
    ["all passing", repeat([20, "111"]), undefined, 1, 0.833993, 1],
    ["mixed", mixed, undefined, 0.816667, 0.607633, 0.935078],
    ["one seed", repeat([8, "1"], [2, "0"]), undefined, 0.8, 0.443918, 0.987768],
    ["clusters of two", mixed, 2, 0.816667, 0.442426, 0.979018],
    ["one case", ["111"], undefined, 1, 0, 1],
    ["invalid trials", repeat([19, "111"], [1, "1xx"]), undefined, 1, 0.789768, 1],
  ])("%s", (_, cases, size, estimate, lower, upper) => {
    const interval = intervalOf(rateOf(scores(cases), inClustersOf(size, cases)));
    expect(interval).toEqual({ estimate: near(estimate), ...between(lower, upper) });
  });

  test("is unknown with no valid trial, and unbounded with fewer than two clusters", () => {
    expect(intervalOf(rateOf(scores(["xx", "xx"])))).toEqual({ estimate: null, lower: 0, upper: 1 });
    expect(intervalOf(rateOf(scores(mixed), inClustersOf(15, mixed)))).toMatchObject({ lower: 0, upper: 1 });
    expect(() => momentsOf(new Float64Array())).toThrow("at least one case");
  });
});

describe("a difference", () => {
  const swapped = WIN.map((pair) => pair.split("/").reverse().join("/"));
  test.each([
    ["50 ties", repeat([50, "111/111"]), { margin: 0.05 }, -0.070436, 0.070436, 0.148372, "inconclusive"],
    ["100 ties", repeat([100, "111/111"]), { margin: 0.05 }, -0.035937, 0.035937, 0.012164, "non-inferior"],
    ["a win", WIN, {}, 0.018542, 0.183656, 0.012098, "better"],
    ["one of four", WIN, { tail: 0.025 / 4 }, 0.000386, 0.205963, 0.048392, "better"],
    ["clusters of five", WIN, { size: 5 }, -0.107157, 0.307966, 0.484291, "inconclusive"],
    ["three wins in 20", repeat([3, "111/000"], [17, "111/111"]), {}, -0.072915, 0.378428, 0.291207, "inconclusive"],
    ["a loss", swapped, {}, -0.183656, -0.018542, 1, "worse"],
  ])("%s", (_, cases, { margin = 0, tail = 0.025, size }, lower, upper, p, verdict) => {
    const difference = paired(cases, size);
    expect(intervalOf(difference, tail)).toMatchObject(between(lower, upper));
    expect(adjustedP(difference, margin, 0.05, tail)).toEqual(near(p));
    expect(verdictOf(intervalOf(difference, tail), margin)).toBe(verdict);
  });

  test.each([
    [4, "111/111", 0.019721],
    [4, "11x/111", 0.004867],
    [4, "xxx/111", -0.033031],
    [6, "xxx/111", -0.0581],
  ])("with %i cases of %s, the lower bound takes the worst case", (count, odd, lower) => {
    const cases = repeat([86 - count, "111/111"], [12, "111/000"], [2, "000/111"], [count, odd]);
    expect(intervalOf(paired(cases))).toEqual({ estimate: near(0.1), ...between(lower, 0.184795) });
  });
});

describe("early stopping", () => {
  test.each([
    [1000, [100, 250, 500, 750, 1000], 0.8],
    [150, [38, 75, 113, 150], 0.85],
    [20, [20], 1],
  ])("the looks at %i units", (units, sizes, share) => {
    expect(looks(units).map((look) => look.units)).toEqual(sizes);
    expect(looks(units).at(-1).share).toEqual(near(share));
  });

  test("an interim look needs a clearer gap", () => {
    expect(intervalOf(paired(WIN), 0.00125)).toMatchObject(between(-0.016956, 0.228411));
    const clear = repeat([75, "111/111"], [23, "111/000"], [2, "000/111"]);
    expect(intervalOf(paired(clear), 0.00125)).toMatchObject(between(0.065442, 0.363891));
  });

  test("a level score is futile at half way, and not at a quarter", () => {
    const level = (size) => momentsOf(Float64Array.from(repeat([size, 1], [size, -1], [23 * size, 0])));
    expect([0.25, 0.5].map((done) => futilityLimit(done, 0.02))).toEqual([near(-0.705176), near(0.038006)]);
    expect(isFutile(level(20), 0, 0.5, 0.02)).toBe(true);
    expect(isFutile(level(10), 0, 0.25, 0.02)).toBe(false);
  });
});

describe("planning", () => {
  const design = { variance: 0.11, margin: 0, tail: 0.025 };
  test.each([
    [0.05, {}, 391],
    [0.03, {}, 1031],
    [0.1, {}, 112],
    [0.05, { tail: 0.025 / 4 }, 537],
    [0, { margin: 0.03 }, 1029],
    [0, { variance: 0, margin: 0.05 }, 72],
    [0.05, { clusters: { size: 5, designEffect: 2 } }, 790],
    [0, {}, null],
    [0.0001, {}, null],
  ])("a gap of %f with %j takes %s cases", (gap, other, cases) => {
    expect(casesNeeded(gap, { ...design, ...other })).toBe(cases);
  });

  test("the detectable gap is the inverse", () => {
    expect([391, 390, 2].map((cases) => detectableGap(cases, design))).toEqual([0.05, 0.051, null]);
  });
});

test.each([
  [[75, 5, 4, 16], { estimate: near(0.723926), ...between(0.497017, 0.872214) }],
  [[15, 0, 0, 5], { estimate: 1, ...between(0.557316, 1) }],
  [[95, 0, 5, 0], { estimate: near(0), ...between(-1, 0.678311) }],
  [[20, 0, 0, 0], null],
])("kappa of %j", ([bothPass, onlyReferencePasses, onlyJudgePasses, bothFail], expected) => {
  const found = kappa({ bothPass, onlyReferencePasses, onlyJudgePasses, bothFail });
  expect(found.kappa).toEqual(expected);
  expect(found.falseFailRate.estimate).toBe(onlyReferencePasses / (bothPass + onlyReferencePasses));
  expect(found.falsePassRate?.estimate ?? Number.NaN).toBe(onlyJudgePasses / (onlyJudgePasses + bothFail));
});

describe("a production experiment", () => {
  test.each([
    [800, 840, 1000, undefined, 0.006312, 0.073621],
    [800, 840, 1000, 0.03, -0.013929, 0.093757],
    [8000, 8400, 10000, 0.03, 0.023044, 0.056939],
    [0, 0, 50, undefined, -0.071348, 0.071348],
  ])("%i and %i of %i, with effect %s", (a, b, units, effect, lower, upper) => {
    const difference = onlineDifference({ hits: a, units }, { hits: b, units }, { alpha: 0.05, effect });
    expect(difference).toMatchObject(between(lower, upper));
  });

  test("an uneven split takes more units", () => {
    expect([0.5, 0.1].map((share) => unitsNeeded(0.8, 0.83, share, 0.05))).toEqual([10178, 26852]);
  });

  test.each([
    [5050, 4950, 0.5, 0.317311, false],
    [5200, 4800, 0.5, 0.000063, true],
    [9100, 900, 0.1, 0.000858, true],
  ])("arms of %i and %i against a share of %f", (a, b, share, p, mismatch) => {
    expect(sampleRatio(a, b, share)).toEqual({ pValue: near(p), mismatch });
  });
});
