// Holds the decision rule to its promises on simulated runs. Seeded, so every machine prints the same figures.
import { percent } from "../src/text/format.ts";
import { simulate } from "../test/analysis/simulation.ts";
import { exactCoverage } from "./exact-coverage.ts";

let missed = 0;

function show(label: string, share: number, holds: boolean): void {
  if (!holds) missed++;
  console.log(`${label.padEnd(88)} ${percent(share).padStart(7)}${holds ? "" : "  MISSED"}`);
}

const clear = simulate({ rates: { old: 0.76, next: 0.86 }, cases: 2000, runs: 300, decision: { earlyStop: true } });
show("A 10-point gap on 2000 cases, 300 runs: switches", clear.switched, clear.switched >= 0.99);
show("A 10-point gap on 2000 cases, 300 runs: calls used", clear.callsUsed, clear.callsUsed <= 0.25);

const equal = { old: 0.76, next: 0.76 };
for (const earlyStop of [false, true]) {
  for (const [what, runs, setting] of [
    ["1 equal challenger, 200 cases", 4000, { rates: equal, cases: 200 }],
    ["1 equal challenger, 1000 cases", 4000, { rates: equal, cases: 1000 }],
    ["4 equal challengers, 200 cases", 2000, { rates: { ...equal, b: 0.76, c: 0.76, d: 0.76 }, cases: 200 }],
    ["cheaper, worse by the margin, 200 cases", 2000, { rates: { old: 0.76, next: 0.73 }, cases: 200, margin: 0.03 }],
  ] as const) {
    const decision = { earlyStop, margin: "margin" in setting ? setting.margin : 0 };
    const { switched } = simulate({ ...setting, runs, decision, cost: { next: 50 } });
    const label = `False switches${earlyStop ? ", stopping early" : ""}: ${what}, ${runs} runs`;
    show(label, switched, switched <= 0.025);
  }
}

const tenSlices = (at: number) => ({ slices: [`s${at % 10}`] });
const guarded = { guardSlices: ["s0"] };
for (const [what, runs, setting] of [
  ["twelve reruns", 1000, {}],
  [
    "twelve reruns, ten slices, a guard, stopping early",
    1000,
    { row: tenSlices, decision: { ...guarded, earlyStop: true } },
  ],
] as const) {
  const { switched } = simulate({ rates: equal, cases: 200, runs, reruns: 12, ...setting });
  show(`False switches: 200 cases, ${what}, ${runs} suites`, switched, switched <= 0.025);
}

for (const seeds of [1, 3]) {
  // Every fifteenth case is guarded. The challenger is so far ahead elsewhere that only the guard can stop it.
  const rates = { old: (at: number) => (at % 15 ? 0.6 : 0.95), next: (at: number) => (at % 15 ? 0.9 : 0.75) };
  const row = (at: number) => ({ slices: at % 15 ? [] : ["s0"] });
  const { switched } = simulate({ rates, cases: 300, runs: 4000, seeds, row, decision: guarded });
  show(`A 20-case guard that falls from 95% to 75% is cleared, seeds: ${seeds}, 4000 runs`, switched, switched <= 0.2);
}

for (const [seeds, earlyStop] of [
  [3, false],
  [3, true],
  [1, false],
] as const) {
  const setting = { rates: { old: 0.76, next: 0.86 }, cases: 300, runs: 1000, seeds, row: tenSlices };
  const { switched } = simulate({ ...setting, decision: { ...guarded, earlyStop } });
  const label = `10 points better on 300 cases, ten slices, a guard${earlyStop ? ", stopping early" : ""}, seeds: ${seeds}: switches`;
  show(label, switched, switched >= 0.9);
}

for (const [cases, runs] of [
  [10, 2000],
  [30, 2000],
  [100, 1500],
  [300, 1000],
  [1000, 1000],
] as const) {
  for (const [rates, seeds] of [
    [{ old: 0.76, next: 0.81 }, 3],
    [{ old: 0.95, next: 0.99 }, 1],
  ] as const) {
    const setting = `${cases} cases, ${rates.old} and ${rates.next}, seeds: ${seeds}`;
    // A rate's coverage is so near 95% that no affordable number of runs could tell which side it is on.
    const rateCovered = Math.min(...Object.values(rates).map((rate) => exactCoverage(rate, cases, seeds)));
    show(`Coverage of a rate: ${setting}, the lower, exactly`, rateCovered, rateCovered >= 0.95);
    const { gapCovered } = simulate({ rates, cases, runs, seeds });
    show(`Coverage of a gap:  ${setting}, ${runs} runs`, gapCovered, gapCovered >= 0.95);
  }
}
process.exitCode = missed > 0 ? 1 : 0;
