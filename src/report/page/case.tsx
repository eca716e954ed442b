import type { VNode } from "preact";
import type { Grade } from "../../core/grade.ts";
import type { Report } from "../../core/report.ts";
import type { CaseView, TrialView } from "../../store/case-views.ts";
import { abridge, brief, oneLine } from "../../text/abridge.ts";
import { count } from "../../text/format.ts";
import { type Badge, nameIn } from "../captions.ts";
import { groupBy } from "../group-by.ts";
import { byEntry, callOf, describeKind, expectedOf, statusOf } from "../trial-words.ts";
import { BadgeView, Noted } from "./parts.tsx";

/** Of slices, grades or tool calls in one place. */
const MOST_LISTED = 20;

const excerpt = (text: string, most: number): string =>
  abridge(text, most, (cut) => `\n[… ${count(cut)} characters left out …]\n`);

/** All that the page shows of a trial, so that seeds which look alike can be shown once. */
interface Shown {
  status: Badge;
  output: string | undefined;
  toolCalls: string;
  invalid: { cause: string; message: string } | undefined;
  grades: Grade[];
}

function shownOf(trial: TrialView, most: number): Shown {
  const { calls, verdict } = trial;
  const text = trial.damage ? `[The reply cannot be shown. ${trial.damage}]` : calls.at(-1)?.reply.text;
  const grades = (verdict?.grades ?? []).toSorted((a, b) => Number(a.pass) - Number(b.pass)).slice(0, MOST_LISTED);
  return {
    status: statusOf(trial),
    output: text && excerpt(text, most),
    toolCalls: excerpt(calls.flatMap(({ reply }) => reply.toolCalls.map(callOf)).join("\n"), most / 2),
    invalid: verdict?.invalid && { cause: verdict.invalid.cause, message: abridge(verdict.invalid.message, most / 2) },
    grades: grades.map((grade) => ({ ...grade, reason: abridge(grade.reason, most / 2) })),
  };
}

function gradeLine({ grader, pass, errorType, severity, reason, missed }: Grade): VNode {
  const said = `${brief(grader)}${reason && `: ${reason}`}`;
  if (pass) return <p class="hint">{`✓ ${said}`}</p>;
  return (
    <p>
      <span class="error">{brief(errorType)}</span>
      {` (${severity}) ${said}${missed ? " The right answer is in the reply, in another form." : ""}`}
    </p>
  );
}

const trialBox = ({ status, output, toolCalls, invalid, grades }: Shown, seeds: string): VNode => (
  <div class={`trial ${status.tone}`}>
    <p>
      {BadgeView(status)} <small>{seeds}</small>
    </p>
    {toolCalls && [<small>Tool calls</small>, <pre>{toolCalls}</pre>, output && <small>Reply</small>]}
    {output ? <pre>{output}</pre> : output === "" && <p class="hint">The reply has no text.</p>}
    {invalid && (
      <p>
        <span class="error">{invalid.cause}</span> {invalid.message}
      </p>
    )}
    {grades.map(gradeLine)}
  </div>
);

function trialBoxes(trials: TrialView[], most: number): VNode[] {
  const shown = trials.map((trial) => ({ seed: trial.seed, shown: shownOf(trial, most) }));
  return [...groupBy(shown, (trial) => JSON.stringify(trial.shown)).values()].map((alike) => {
    const seeds = `${alike.length > 1 ? "seeds" : "seed"} ${alike.map(({ seed }) => seed).join(", ")}`;
    return trialBox(alike[0].shown, trials.length > 1 ? seeds : "");
  });
}

/** What the explorer's "Show" filter can ask of a case. */
function marksOf(view: CaseView): string {
  const tallies = byEntry(view).map(([, trials]) => {
    const having = (status: string): number => trials.filter(({ verdict }) => verdict?.status === status).length;
    return { passed: having("passed"), failed: having("failed"), invalid: having("invalid") };
  });
  const graded = tallies.filter(({ passed, failed }) => passed + failed > 0);
  const marks = {
    disagree: new Set(graded.map(({ passed, failed }) => passed > failed)).size > 1,
    unsteady: graded.some(({ passed, failed }) => passed > 0 && failed > 0),
    "all-fail": graded.length > 0 && graded.every(({ passed }) => passed === 0),
    invalid: tallies.some(({ invalid }) => invalid > 0),
  };
  return Object.entries(marks)
    .flatMap(([mark, holds]) => (holds ? [mark] : []))
    .join(" ");
}

function scoreOf(report: Report, [entry, trials]: [string, TrialView[]]): VNode {
  const statuses = trials.map(statusOf);
  const tones = new Set(statuses.map(({ tone }) => tone));
  return (
    <span title={statuses.map(({ word }) => word).join(", ")}>
      {Noted(nameIn(report, entry))}{" "}
      <span class={`mark ${tones.size === 1 ? statuses[0]?.tone : "warn"}`}>
        {statuses.map(({ sign }) => sign).join("")}
      </span>
    </span>
  );
}

/** One case, folded, with every entry's outputs side by side. No text in it runs past `most` characters. */
export function CaseDetails(props: { report: Report; view: CaseView; anchor: string; most: number }): VNode {
  const { report, view, anchor, most } = props;
  const { row, question } = view;
  const [entries, expected, kind] = [byEntry(view), expectedOf(row), describeKind(row)];
  return (
    <details class="case" id={anchor} data-marks={marksOf(view)}>
      <summary>
        <span class="gist">
          <b>{brief(row.id)}</b> {kind && <span class="kind">{brief(kind)}</span>} {oneLine(abridge(question, 400))}
        </span>
        <span class="scores">{entries.map((entry) => scoreOf(report, entry))}</span>
      </summary>
      <div>
        {row.slices?.slice(0, MOST_LISTED).map((slice) => [<span class="slice">{brief(slice)}</span>, " "])}
        {question && [<h4>Input</h4>, <pre>{excerpt(question, most)}</pre>]}
        {expected !== undefined && [<h4>Expected</h4>, <pre>{excerpt(expected, most)}</pre>]}
        <div class="outputs">
          {entries.map(([entry, trials]) => (
            <div>
              <h4>{Noted(nameIn(report, entry))}</h4>
              {trialBoxes(trials, most)}
            </div>
          ))}
        </div>
      </div>
    </details>
  );
}
