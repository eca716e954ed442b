import type { VNode } from "preact";
import type { Run } from "../core/run.ts";
import { abridge } from "../text/abridge.ts";
import { plural, setPercent, UNKNOWN } from "../text/format.ts";
import { inline } from "../text/table.ts";
import { caveatsIn, moment, OUTCOMES, SIMULATED } from "./captions.ts";
import { rateCell } from "./columns.ts";
import { renderDocument } from "./page/document.tsx";
import { BadgeView, Hint, Noted, Part } from "./page/parts.tsx";
import { along, linearScale, type Scale } from "./page/scale.ts";

const MOST_RUNS = 200;
const MOST_PLOTTED = 40;
const MOST_ENTRIES = 24;
const HEIGHT = 120;

type RunEntry = NonNullable<Run["result"]>["entries"][number];

const entryIn = (run: Run, id: string): RunEntry | undefined => run.result?.entries.find((entry) => entry.id === id);

const noteOn = (run: Run, entry: RunEntry): string => caveatsIn(run.origin, entry).join(", ");

function causeOf({ origin }: Run): string {
  if (origin.kind === "watch") return abridge(origin.trigger, 400);
  if (!("earlier" in origin)) return "";
  return origin.kind === "regrade" ? `Regrade of ${origin.earlier}` : `Late entrant to ${origin.earlier}`;
}

/** One entry over `runs`, oldest first. Points are joined only where the fingerprint stayed the same. */
function Trend({ id, runs, scale }: { id: string; runs: Run[]; scale: Scale }): VNode {
  const y = (rate: number): number => Math.round((1 - scale.share(rate)) * HEIGHT);
  const points = runs.flatMap((run, at) => {
    const entry = entryIn(run, id);
    if (!entry || entry.passRate.estimate === null) return [];
    return [{ run, entry, x: along((at + 0.5) / runs.length), y: y(entry.passRate.estimate) }];
  });
  const last = points.at(-1);
  return (
    <div class="trend">
      <h3>
        <Noted text={id} note={last && noteOn(last.run, last.entry)} />
      </h3>
      <div class="chart">
        <svg height={HEIGHT} class="calm" role="img" aria-label="Pass rate by run. The figures are in the table below.">
          {scale.ticks.map((tick) => [
            <line class="grid" x2="100%" y1={y(tick)} y2={y(tick)} />,
            <text x="-8" y={y(tick) + 4} text-anchor="end">
              {setPercent(tick)}
            </text>,
          ])}
          {points.map((point, at) => {
            const { lower, upper } = point.entry.passRate;
            const next = points[at + 1];
            return [
              next?.run.fingerprint === point.run.fingerprint && (
                <line class="leader" x1={point.x} y1={point.y} x2={next.x} y2={next.y} />
              ),
              <line class="span" x1={point.x} x2={point.x} y1={y(lower)} y2={y(upper)} />,
              <circle
                class={point.run.result?.outcome === "invalid" ? "dot hollow" : "dot"}
                cx={point.x}
                cy={point.y}
                r="3"
              />,
            ];
          })}
          <text y={HEIGHT + 18}>{runs[0]?.createdAt.slice(0, 10)}</text>
          <text x="100%" y={HEIGHT + 18} text-anchor="end">
            {runs.at(-1)?.createdAt.slice(0, 10)}
          </text>
        </svg>
      </div>
    </div>
  );
}

function Trends({ runs, ids }: { runs: Run[]; ids: string[] }): VNode | null {
  const plotted = runs
    .filter(({ result }) => result)
    .slice(0, MOST_PLOTTED)
    .reverse();
  const rates = plotted.flatMap(({ result }) => result?.entries.map(({ passRate }) => passRate) ?? []);
  const ends = rates.flatMap(({ estimate, lower, upper }) => (estimate === null ? [] : [lower, upper]));
  if (plotted.length < 2 || ends.length === 0) return null;
  const scale = linearScale(ends);
  const hint =
    "One point a run, with its interval. The line breaks where the fingerprint changed, since rates across a break " +
    "do not compare. A hollow point is from a run with no decision.";
  return (
    <Part title="Pass rates over time" hint={hint}>
      <div class="trends">
        {ids.map((id) => plotted.some((run) => entryIn(run, id)) && <Trend id={id} runs={plotted} scale={scale} />)}
      </div>
    </Part>
  );
}

function outcomeOf(run: Run): VNode {
  const { result, status } = run;
  const winner = result?.entries.find(({ id }) => id === result.entry);
  return (
    <>
      {result && <BadgeView {...OUTCOMES[result.outcome]} />}
      {winner && <Noted text={` to ${winner.id}`} note={noteOn(run, winner)} />}
      {status !== "finished" && <small>{status}</small>}
    </>
  );
}

function rateOf(run: Run, id: string): VNode | string {
  const entry = entryIn(run, id);
  const cell = entry && rateCell(entry.passRate);
  if (!cell) return UNKNOWN;
  return (
    <>
      {Noted(cell)}
      <small>{inline({ text: entry.model, note: noteOn(run, entry) })}</small>
    </>
  );
}

const RunTable = ({ runs, ids }: { runs: Run[]; ids: string[] }): VNode => (
  <div class="scroll">
    <table>
      <thead>
        <tr>
          {["Run", "Decision", ...ids, "Fingerprint"].map((title) => (
            <th scope="col" class="words">
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <tr>
            <th scope="row" class="words">
              {run.result ? <a href={`../../${run.id}/report.html`}>{run.id}</a> : run.id}
              <small>{moment(run.createdAt)}</small>
              <small>{causeOf(run)}</small>
            </th>
            <td class="words">{outcomeOf(run)}</td>
            {ids.map((id) => (
              <td class="words">{rateOf(run, id)}</td>
            ))}
            <td>
              <code>{run.fingerprint.slice(0, 8)}</code>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  </div>
);

/** A suite's `history.html`, which lives at reports/_suites/NAME/. `damage` names the files that were passed over. */
export function renderHistory(suite: string, all: Run[], damage: string[] = []): string {
  const runs = all.toSorted((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt)).slice(0, MOST_RUNS);
  const everyId = [...new Set(runs.flatMap(({ result }) => result?.entries.map(({ id }) => id) ?? []))];
  const ids = everyId.slice(0, MOST_ENTRIES);
  return renderDocument(
    `${suite}: history`,
    <>
      <header class="masthead">
        <span>
          <b>{suite}</b> · {plural(all.length, "run")}
        </span>
        {all.some(({ status }) => status === "finished") && <a href="latest.html">Latest report</a>}
      </header>
      <main>
        {runs.some(({ result }) => result?.simulated) && <p class="banner">{SIMULATED}</p>}
        <section>
          <h1>History</h1>
          {damage.map((fault) => (
            <Hint text={`${fault} It was passed over.`} />
          ))}
          <Trends runs={runs} ids={ids} />
          <Part title="Decisions, newest first">
            <RunTable runs={runs} ids={ids} />
            {all.length > runs.length && (
              <Hint text={`The newest ${MOST_RUNS} runs. \`bakeoff runs\` lists them all.`} />
            )}
            {everyId.length > ids.length && (
              <Hint text="Entries that ran only in older runs are in those runs' reports." />
            )}
          </Part>
        </section>
      </main>
    </>,
  );
}
