import { servedKey } from "../../src/analysis/decision/earlier-looks.ts";
import { normalQuantile } from "../../src/stats/normal.ts";
import { seededRandom } from "../../src/stats/random.ts";
import { run } from "./runs.ts";

/** The share of a trial's latent variance that its case fixes, and the share of that which all models have in common. */
export const STEADY = 0.8;
const COMMON = 0.8;

/** Draws a suite, and gives what draws one run of it. A rate may be a function of the case's place. */
function draw(rates, cases, seeds, random) {
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const hardness = Array.from({ length: cases }, normal);
  const trialsOf = (rate) => {
    return hardness.map((shared, at) => {
      const limit = normalQuantile(typeof rate === "function" ? rate(at) : rate);
      const own = Math.sqrt(STEADY) * (Math.sqrt(COMMON) * shared + Math.sqrt(1 - COMMON) * normal());
      return () =>
        Array.from({ length: seeds }, () => (own + Math.sqrt(1 - STEADY) * normal() < limit ? 1 : 0)).join("");
    });
  };
  const entries = Object.entries(rates).map(([id, rate]) => [id, trialsOf(rate)]);
  return () => Object.fromEntries(entries.map(([id, cases]) => [id, cases.map((trials) => trials())]));
}

/**
 * Runs of models with these true pass rates, through the product's own schedule and analysis. Gives shares of runs.
 * With `reruns`, a suite is run again up to so many times, until it gives a switch.
 */
export function simulate({ rates, cases, runs, seeds = 3, decision = {}, cost = {}, row, reruns = 0 }) {
  const random = seededRandom(JSON.stringify([rates, cases, seeds, decision]));
  const holds = ({ lower, upper }, truth) => Number(lower <= truth && truth <= upper);
  const sums = { rateCovered: 0, gapCovered: 0, switched: 0, callsUsed: 0 };
  for (let done = 0; done < runs; done++) {
    const drawRun = draw(rates, cases, seeds, random);
    let found = run(drawRun(), { decision, cost, row });
    for (let earlier = 1; earlier <= reruns && found.outcome !== "switch"; earlier++) {
      const earlierLooks = {
        late: 0,
        byServed: { [servedKey(found.results, { challenger: 1, against: 0 })]: earlier },
      };
      found = run(drawRun(), { decision, cost, row, on: { next: { earlierLooks } } });
    }
    const { entry, comparison, outcome, added } = found;
    sums.rateCovered += (holds(entry("old").passRate, rates.old) + holds(entry("next").passRate, rates.next)) / 2;
    sums.gapCovered += holds(comparison("next").difference, rates.next - rates.old);
    sums.switched += Number(outcome === "switch");
    sums.callsUsed += added.length / (cases * seeds * Object.keys(rates).length);
  }
  return Object.fromEntries(Object.entries(sums).map(([name, sum]) => [name, sum / runs]));
}
