import type { ComponentChildren, VNode } from "preact";
import type { Interval } from "../../core/interval.ts";
import type { Calibration, EntryReport, Report } from "../../core/report.ts";
import { abridge, brief, someOf } from "../../text/abridge.ts";
import { count, duration, gap, multiple, percent, percentRange, plural, setPercent, usd } from "../../text/format.ts";
import { type Cell, tabulate } from "../../text/table.ts";
import { ifKnown } from "../columns.ts";
import { ENTRY, findingsAt } from "../sections.ts";
import { FindingBox } from "./decision.tsx";
import { DataTable, Part, Prose } from "./parts.tsx";

const sentences = (parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join(" ");

function ruleOf({ plan }: Report): string {
  const { minor, major, critical } = plan.severityWeights;
  return sentences([
    plan.metric === "severity" &&
      `A trial scores 1 less the weight of its worst error (minor ${minor}, major ${major}, critical ${critical}).`,
    `A challenger qualifies if it is shown better${plan.margin > 0 ? `, or ${plan.retiring ? "" : "is cheaper and "}shown less than ${gap(plan.margin)} worse` : ""}.`,
    plan.test === "overlap" && "To be better, its interval must also lie apart from the incumbent's.",
    ifKnown(plan.minPassRate, (rate) => `Its pass rate's lower bound must reach ${setPercent(rate)}.`),
    ifKnown(plan.maxCostRatio, (ratio) => `It may cost at most ${multiple(ratio)} the incumbent.`),
    ifKnown(plan.maxLatencyP95Ms, (most) => `Its p95 latency may be at most ${duration(most)}.`),
    `It is ruled out if shown worse overall or in critical errors${plan.guardSlices.length > 0 ? `, or on a guard slice: ${someOf(plan.guardSlices, 20)}` : ""}.`,
    `A switch is held back while it trails by more than ${gap(plan.guardMargin)} on a guard slice, is shown to on any other slice${plan.ignoreSlices?.length ? ` but ${someOf(plan.ignoreSlices, 20)}` : ""}, or makes clearly more critical errors.`,
    plan.retiring && "The incumbent is being retired, so the outcome is never to stay.",
    `Tests are paired by case, at α = ${plan.alpha}.`,
    `A truncated reply counts as ${plan.truncation === "fail" ? "a failure" : "invalid"}, and more than ${setPercent(plan.maxInvalidRate)} of invalid trials voids a comparison that they leave open.`,
  ]);
}

function casesOf({ method: { cases, clusters, seeds } }: Report): string {
  return sentences([
    `${plural(cases.capability, "capability case")}${clusters === null ? "" : ` in ${plural(clusters, "cluster")}`}, ${plural(seeds, "seed")}.`,
    cases.regression > 0 && `${plural(cases.regression, "regression case")}.`,
    cases.tuning > 0 && `${count(cases.tuning)} held out to choose prompts.`,
    cases.untagged > 0 && `${count(cases.untagged)} untagged, counted as capability.`,
    cases.modelLabelled > 0 && `${count(cases.modelLabelled)} model-labelled.`,
  ]);
}

function calibrationOf(calibration: Calibration | null): string {
  if (!calibration) return "Not calibrated: `bakeoff calibrate` holds it against reference labels.";
  const { run, labels, kappa, falsePassRate, falseFailRate } = calibration;
  const rate = (interval: Interval): string => `${percent(interval.estimate)} (${percentRange(interval)})`;
  return sentences([
    `Calibrated against ${plural(labels, "reference label")} on run ${run}.`,
    kappa && `Agreement κ = ${kappa.estimate?.toFixed(2)} (${kappa.lower.toFixed(2)} to ${kappa.upper.toFixed(2)}).`,
    falsePassRate && `It passes ${rate(falsePassRate)} of bad answers.`,
    falseFailRate && `It fails ${rate(falseFailRate)} of good ones.`,
  ]);
}

function factsOf(report: Report): [string, ComponentChildren][] {
  const { judge, tools, maxOutputTokens, batch, costUsd, presumedUsd, budgetUsd } = report.method;
  const prose = (text: string): VNode | null => (text ? <Prose text={text} /> : null);
  return [
    ["Decision rule", ruleOf(report)],
    ["Cases", casesOf(report)],
    [
      "Calls",
      sentences([
        ifKnown(maxOutputTokens, (cap) => `One cap of ${count(cap)} output tokens for every entry.`),
        tools.length > 0 && `Tools: ${someOf(tools, 20)}.`,
        batch && "Sent through the vendors' Batch APIs.",
      ]),
    ],
    [
      "Judge",
      judge &&
        prose(
          sentences([
            `${judge.model} on ${judge.provider}${judge.simulated ? " (simulated)" : ""}.`,
            judge.served.length > 0 && `Served as ${someOf(judge.served, 5)}.`,
            ifKnown(judge.costUsd, (cost) => `Billed ${usd(cost)}.`),
            calibrationOf(judge.calibration),
          ]),
        ),
    ],
    [
      "Cost of this run",
      ifKnown(
        costUsd || null,
        (cost) =>
          `${usd(cost)}${presumedUsd ? ` billed and ${usd(presumedUsd)} presumed,` : ""}${budgetUsd ? ` of a ${usd(budgetUsd)} budget` : ""}`,
      ),
    ],
    ["Run", <code>{report.run}</code>],
    ["Fingerprint", <code>{report.fingerprint}</code>],
    ["Hashes", Object.entries(report.hashes).map(([name, hash]) => [name, " ", <code>{hash.slice(0, 12)}</code>, " "])],
  ];
}

function servedOf({ served, pin }: EntryReport): Cell | null {
  if (served.length === 0) return null;
  const names = served.map(({ model, trials }) => (served.length > 1 ? `${model} (${count(trials)})` : model));
  return {
    text: someOf(names, 5),
    note: { pinned: "pinned", alias: "asked by an alias", unknown: "pin unknown" }[pin],
  };
}

/** A list price is never rounded. */
const listed = (price: number): string => `$${String(price).replace(/\.\d$/, "$&0")}`;

function sentOf({ api, params }: EntryReport): string | null {
  const sent = Object.entries(params.sent).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  return api && (abridge(sent.join(", "), 600) || "none");
}

const entryMethods = ({ entries }: Report): VNode =>
  DataTable(
    tabulate(entries, [
      ENTRY,
      {
        title: "Model",
        words: true,
        cell: ({ model, provider, api }) => ({ text: model, note: brief(api ? `${provider}, ${api} API` : provider) }),
      },
      { title: "Served as", words: true, cell: servedOf },
      { title: "Parameters sent", words: true, cell: sentOf },
      { title: "Left to the vendor", words: true, cell: ({ params }) => someOf(params.leftToVendor, 12) || null },
      {
        title: "Price per million in / out",
        cell: ({ price }) => price && `${listed(price.input)} / ${listed(price.output)}`,
      },
      { title: "Billed", cell: ({ costUsd }) => ifKnown(costUsd, usd) },
      { title: "Uncached", cell: ({ uncachedCostUsd }) => ifKnown(uncachedCostUsd, usd) },
    ]),
  );

export function Method({ report }: { report: Report }): VNode {
  const notes = findingsAt(report, "note");
  return (
    <>
      <dl class="facts">{factsOf(report).map(([name, fact]) => fact && [<dt>{name}</dt>, <dd>{fact}</dd>])}</dl>
      <Part title="What each entry ran with">{entryMethods(report)}</Part>
      {notes.length > 0 && (
        <Part title="Notes on the protocol">
          {notes.map((finding) => (
            <FindingBox report={report} finding={finding} />
          ))}
        </Part>
      )}
    </>
  );
}
