import type { VNode } from "preact";
import type { Comparison, Report } from "../../core/report.ts";
import { gap, level, plural, points } from "../../text/format.ts";
import { inline } from "../../text/table.ts";
import { HELD_BACK, nameIn, verdictBadge } from "../captions.ts";
import { differenceCell, ifKnown, scopeOf } from "../columns.ts";
import { groupBy } from "../group-by.ts";
import { tellingComparisons } from "../sections.ts";
import { BadgeView, Noted, Part, Rest } from "./parts.tsx";
import { along, linearScale, type Scale } from "./scale.ts";

const MOST_ROWS = 40;

const upright = (share: number, kind: string): VNode => (
  <line class={kind} x1={along(share)} x2={along(share)} y2="100%" />
);

/** `follows` says that the row above is of the same pair, which is then not named again. */
function Row(props: { report: Report; comparison: Comparison; scale: Scale; follows: boolean }): VNode {
  const { report, comparison, scale, follows } = props;
  const { challenger, against, kind, difference, cases, confidence, verdict, heldBack } = comparison;
  const margin = kind === "critical" ? 0 : report.plan.margin;
  const badge = verdictBadge(comparison);
  const x = (value: number): string => along(scale.share(value));
  const settled = verdict === "better" || verdict === "non-inferior" || verdict === "worse";
  return (
    <div class={`forest ${badge.tone}${follows ? " follows" : ""}`}>
      <div>
        {!follows && [<b>{Noted(nameIn(report, challenger))}</b>, " against ", Noted(nameIn(report, against))]}
        <div class="hint">
          {scopeOf(comparison)} · {plural(cases, "case")} · {level(confidence)} interval
        </div>
      </div>
      <div class="strip">
        <svg aria-hidden="true">
          {scale.ticks.map((tick) => upright(scale.share(tick), tick === 0 ? "zero" : "grid"))}
          {margin > 0 && upright(scale.share(-margin), "limit")}
          {difference.estimate !== null && (
            <>
              <line class="span" x1={x(difference.lower)} x2={x(difference.upper)} y1="50%" y2="50%" />
              <circle class={settled ? "dot" : "dot hollow"} cx={x(difference.estimate)} cy="50%" r={follows ? 3 : 5} />
            </>
          )}
        </svg>
      </div>
      <div>
        <BadgeView {...badge} />
        <div class="hint">
          {ifKnown(differenceCell(difference, margin), inline)}
          {heldBack && `, ${HELD_BACK[heldBack]}`}
        </div>
      </div>
    </div>
  );
}

/** Of more comparisons than fit, those that settle the most are kept. */
function Forest({ report, all, telling }: { report: Report; all: Comparison[]; telling: Comparison[] }): VNode {
  const shown = all.length > MOST_ROWS ? telling.slice(0, MOST_ROWS) : all;
  const ends = shown.flatMap(({ difference: { estimate, lower, upper } }) => (estimate === null ? [] : [lower, upper]));
  const scale = linearScale([0, -report.plan.margin, ...ends]);
  const axis = (
    <div class="forest axis" aria-hidden="true">
      <div />
      <div class="strip">
        <svg aria-hidden="true">
          {scale.ticks.map((tick) => (
            <text x={along(scale.share(tick))} y="17" text-anchor="middle">
              {points(tick).replace(/\.0$/, "")}
            </text>
          ))}
        </svg>
      </div>
    </div>
  );
  return (
    <>
      {axis}
      {shown.map((comparison, at) => {
        const { challenger, against } = shown[at - 1] ?? {};
        const follows = challenger === comparison.challenger && against === comparison.against;
        return <Row report={report} comparison={comparison} scale={scale} follows={follows} />;
      })}
      {shown.length > 5 && axis}
      <Rest of={all.length} shown={shown.length} what="comparisons" />
    </>
  );
}

/** Each paired difference with its interval, against zero and the margin. */
export function Differences({ report }: { report: Report }): VNode | null {
  const { comparisons, plan } = report;
  const byPair = groupBy(
    comparisons.filter(({ kind }) => kind !== "exploratory"),
    ({ challenger, against }) => JSON.stringify([challenger, against]),
  );
  const planned = [...byPair.values()].flat();
  const exploratory = comparisons.filter(({ kind }) => kind === "exploratory");
  if (planned.every(({ difference }) => difference.estimate === null)) return null;
  const hint =
    `In points of ${plan.metric === "severity" ? "severity score" : "pass rate"}, on the same cases. An entry is ` +
    "shown better when its whole interval is right of zero." +
    (plan.margin > 0
      ? ` The dashed line is the margin: ${plan.retiring ? "a replacement" : "a cheaper entry"} may be up to ${gap(plan.margin)} worse.`
      : "");
  return (
    <Part title="Paired differences" hint={hint}>
      <Forest report={report} all={planned} telling={tellingComparisons(report)} />
      {exploratory.length > 0 && (
        <details>
          <summary class="hint">
            {plural(exploratory.length, "exploratory comparison")}, not registered and no part of the decision
          </summary>
          <Forest report={report} all={exploratory} telling={exploratory} />
        </details>
      )}
    </Part>
  );
}
