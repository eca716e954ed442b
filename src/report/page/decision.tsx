import type { ComponentChildren, VNode } from "preact";
import { incumbentOf } from "../../core/entry.ts";
import type { EntryReport, Finding, Report } from "../../core/report.ts";
import { abridge } from "../../text/abridge.ts";
import { level, multiple, percent, sentence, setPercent, usd } from "../../text/format.ts";
import { type Cell, inline } from "../../text/table.ts";
import { LEVELS, nameAndRole, nameIn, nameOf, OUTCOMES, STANDINGS } from "../captions.ts";
import { decidingRate, differenceCell, ifKnown } from "../columns.ts";
import { alerts, circumstances } from "../sections.ts";
import { BadgeView, Hint, Noted, Prose, RangeBar } from "./parts.tsx";
import { linearScale } from "./scale.ts";

const MOST_RANKED = 8;

/** Of findings or standings, so that the results stay near the top. */
const MOST_UNFOLDED = 4;

function folded(items: (VNode | null)[], what: string): ComponentChildren {
  const rest = items.slice(MOST_UNFOLDED);
  if (rest.length < 2) return items;
  return (
    <>
      {items.slice(0, MOST_UNFOLDED)}
      <details>
        <summary>{`${rest.length} more ${what}`}</summary>
        {rest}
      </details>
    </>
  );
}

const scoreOf = (entry: EntryReport): number | null => decidingRate(entry).estimate;

/** The winner, then the others from the best score down. */
function challengersOf({ entries, decision }: Report): EntryReport[] {
  const rank = (entry: EntryReport): number =>
    entry.id === (decision.entry ?? decision.leaning) ? 2 : (scoreOf(entry) ?? -1);
  return entries.filter((entry) => entry.standing).sort((a, b) => rank(b) - rank(a));
}

/** The leading challenger against the incumbent. A run with no decision has no figures to lead with. */
function Figures({ report, leader }: { report: Report; leader: EntryReport }): VNode | null {
  const incumbent = incumbentOf(report);
  const main = report.comparisons.find(({ kind, challenger }) => kind === "main" && challenger === leader.id);
  if (report.decision.outcome === "invalid" || !main || main.verdict === "invalid") return null;
  const score = (entry: EntryReport): Cell => ({ text: percent(scoreOf(entry)), note: inline(nameOf(entry)) });
  const verb = leader.severityScore ? "scores" : "passes";
  const figures: [string, Cell | null][] = [
    [`Challenger ${verb}`, score(leader)],
    [`Incumbent ${verb}`, score(incumbent)],
    [`Difference (${level(main.confidence)} interval)`, differenceCell(main.difference, report.plan.margin)],
    [
      "Relative cost",
      ifKnown(leader.costRatio, (ratio) => ({
        text: multiple(ratio),
        note: leader.costPerCaseUsd === null ? "" : `${usd(leader.costPerCaseUsd)} a case`,
      })),
    ],
  ];
  return (
    <dl class="figures">
      {figures.map(
        ([title, cell]) =>
          cell && (
            <div>
              <dt>{title}</dt>
              <dd>{Noted(cell)}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** Every entry at a glance, best first. It is left out where a ranking would mislead or crowd the first screen. */
function Ranking({ report: { entries, decision, comparisons, plan } }: { report: Report }): VNode | null {
  const sound = decision.outcome !== "invalid" && comparisons.every(({ verdict }) => verdict !== "invalid");
  if (!sound || entries.length < 2 || entries.length > MOST_RANKED) return null;
  const scale = linearScale(entries.map(decidingRate).flatMap(({ lower, upper }) => [lower, upper]));
  const chosen = ({ id, role }: EntryReport): boolean =>
    decision.entry === null ? role === "incumbent" : id === decision.entry;
  return (
    <>
      <h3>{plan.metric === "severity" ? "Severity score" : "Pass rate"}, with its 95% interval</h3>
      <div class="ranking">
        {entries
          .toSorted((a, b) => (scoreOf(b) ?? 0) - (scoreOf(a) ?? 0))
          .map((entry) => [
            chosen(entry) ? <b>{Noted(nameAndRole(entry))}</b> : <span>{Noted(nameAndRole(entry))}</span>,
            <RangeBar
              rate={decidingRate(entry)}
              scale={scale}
              tone={chosen(entry) ? OUTCOMES[decision.outcome].tone : "plain"}
            />,
            <span>{percent(scoreOf(entry))}</span>,
          ])}
        <small class="ends">
          {[0, -1].map((end) => (
            <span>{setPercent(scale.ticks.at(end) ?? 0)}</span>
          ))}
        </small>
      </div>
    </>
  );
}

export function FindingBox({ report, finding }: { report: Report; finding: Finding }): VNode {
  const { level, code, entry, message } = finding;
  return (
    <div class={`finding ${LEVELS[level].tone}`}>
      <BadgeView {...LEVELS[level]} />{" "}
      <small>{entry === null ? code : `${code} · ${inline(nameIn(report, entry))}`}</small>
      <p>
        <Prose text={message} />
      </p>
    </div>
  );
}

const standingOf = (entry: EntryReport): VNode | null =>
  entry.standing && (
    <div class="standing">
      <BadgeView {...STANDINGS[entry.standing.status]} />
      <b>{Noted(nameAndRole(entry))}</b>
      <Hint text={sentence(abridge(entry.standing.reason, 1000))} />
    </div>
  );

export function Decision({ report }: { report: Report }): VNode {
  const { outcome, headline, summary } = report.decision;
  const challengers = challengersOf(report);
  const [leader] = challengers;
  return (
    <section id="decision">
      <div>
        <p class="kicker">
          <BadgeView {...OUTCOMES[outcome]} word="Decision" />
        </p>
        <h1>{headline}</h1>
        {leader && <Figures report={report} leader={leader} />}
        <p class="summary">
          <Prose text={summary} />
        </p>
        {circumstances(report).map((text) => (
          <Hint text={text} />
        ))}
      </div>
      <aside>
        {folded(
          alerts(report).map((finding) => <FindingBox report={report} finding={finding} />),
          "findings",
        )}
        <h3>What this decides</h3>
        <p>{abridge(report.plan.statement, 1000)}</p>
        <Ranking report={report} />
        {leader && <h3>Where each challenger stands</h3>}
        {folded(challengers.map(standingOf), "challengers")}
      </aside>
    </section>
  );
}
