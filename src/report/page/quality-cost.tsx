import type { VNode } from "preact";
import type { Report } from "../../core/report.ts";
import { setPercent, usd } from "../../text/format.ts";
import { nameAndRole } from "../captions.ts";
import { decidingRate } from "../columns.ts";
import { Noted, Part } from "./parts.tsx";
import { along, linearScale } from "./scale.ts";

/** Labels stand in a column beside the plot, where they cover no point at any width. */
const LABEL_HEIGHT = 40;

/** Moves labels apart, keeping their order and staying above `floor`. `wanted` runs from the top down. */
function spread(wanted: number[], floor: number): number[] {
  let last = Number.NEGATIVE_INFINITY;
  return wanted
    .map((y) => (last = Math.max(y, last + LABEL_HEIGHT)))
    .map((y, at) => Math.min(y, floor - (wanted.length - 1 - at) * LABEL_HEIGHT));
}

export function QualityAgainstCost({ report }: { report: Report }): VNode | null {
  const points = report.entries
    .flatMap((entry) => {
      const { estimate, lower, upper } = decidingRate(entry);
      const cost = entry.costPerCaseUsd;
      return estimate === null || cost === null ? [] : [{ entry, estimate, lower, upper, cost: cost * 1000 }];
    })
    .sort((a, b) => b.estimate - a.estimate || b.cost - a.cost);
  if (points.length < 2) return null;

  const severity = report.plan.metric === "severity";
  const floor = severity ? undefined : report.plan.minPassRate;
  const height = Math.max(260, points.length * LABEL_HEIGHT);
  const costs = linearScale([0, ...points.map(({ cost }) => cost)]);
  const scores = linearScale([...points.flatMap(({ lower, upper }) => [lower, upper]), ...(floor ? [floor] : [])]);
  const y = (score: number): number => Math.round((1 - scores.share(score)) * height);
  const level = (score: number, kind: string): VNode => <line class={kind} x2="100%" y1={y(score)} y2={y(score)} />;
  const labels = spread(
    points.map(({ estimate }) => y(estimate)),
    height,
  );
  const hint =
    `${severity ? "Severity score" : "Pass rate"} with its interval. Higher and further left is better.` +
    (floor ? " The dashed line is the least pass rate allowed." : "") +
    (points.length < report.entries.length ? " Entries with no known cost or score are left out." : "");
  return (
    <Part title="Quality against cost" hint={hint}>
      <div class="chart labelled">
        <svg height={height} role="img" aria-label="Quality against cost. The figures are in the results table.">
          {scores.ticks.map((tick) => [
            level(tick, "grid"),
            <text x="-10" y={y(tick) + 4} text-anchor="end">
              {setPercent(tick)}
            </text>,
          ])}
          {costs.ticks.map((tick) => (
            <text x={along(costs.share(tick))} y={height + 20} text-anchor="middle">
              {usd(tick).replace(/\.00$/, "")}
            </text>
          ))}
          <text x="50%" y={height + 40} text-anchor="middle">
            Billed per 1,000 cases
          </text>
          {floor ? level(floor, "limit") : null}
          {points.map(({ entry, estimate, lower, upper, cost }, at) => {
            const x = along(costs.share(cost));
            const labelY = labels[at] ?? 0;
            return (
              <g class={entry.id === report.decision.entry ? "good" : "plain"}>
                <line class="pointer" x1={x} x2="103%" y1={y(estimate)} y2={labelY} />
                <line class="span" x1={x} x2={x} y1={y(lower)} y2={y(upper)} />
                <circle class={entry.role === "incumbent" ? "dot hollow" : "dot"} cx={x} cy={y(estimate)} r="4.5" />
                <foreignObject x="104%" y={labelY - 9} width="1" height={LABEL_HEIGHT}>
                  <div class="name">{Noted(nameAndRole(entry))}</div>
                </foreignObject>
              </g>
            );
          })}
        </svg>
      </div>
    </Part>
  );
}
