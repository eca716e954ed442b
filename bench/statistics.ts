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
    ["1 equal challenger, 200 cases", 1500, { rates: equal, cases: 200 }],
    ["1 equal challenger, 1000 cases", 400, { rates: equal, cases: 1000 }],
    ["4 equal challengers, 200 cases", 400, { rates: { ...equal, b: 0.76, c: 0.76, d: 0.76 }, cases: 200 }],
    ["cheaper, worse by the margin, 200 cases", 800, { rates: { old: 0.76, next: 0.73 }, cases: 200, margin: 0.03 }],
  ] as const) {
    const decision = { earlyStop, margin: "margin" in setting ? setting.margin : 0 };
    const { switched } = simulate({ ...setting, runs, decision, cost: { next: 50 } });
    const label = `False switches${earlyStop ? ", stopping early" : ""}: ${what}, ${runs} runs`;
    show(label, switched, switched <= 0.025);
  }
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
