import type { VNode } from "preact";
import type { Report } from "../../core/report.ts";
import type { CaseView } from "../../store/case-views.ts";
import { count, plural } from "../../text/format.ts";
import { SIGNS } from "../trial-words.ts";
import { CaseDetails } from "./case.tsx";
import { markup, verbatim } from "./document.tsx";
import { Hint } from "./parts.tsx";

/** Characters of any one text. Fewer cases that can be read are worth more than many that cannot. */
const EXCERPT = { least: 1200, most: 8000 };

export interface RenderedCase {
  id: string;
  anchor: string;
  html: string;
}

/** The leading cases that fit in `bytes`, measured as they will be written. */
export function renderCases(report: Report, views: CaseView[], bytes: number): RenderedCase[] {
  const texts = views.reduce((sum, { trials }) => sum + trials.length + 1, 0);
  const most = Math.min(EXCERPT.most, Math.max(EXCERPT.least, Math.floor(bytes / texts)));
  const cases: RenderedCase[] = [];
  let left = bytes;
  for (const [at, view] of views.entries()) {
    const anchor = `case-${at + 1}`;
    const html = markup(<CaseDetails report={report} view={view} anchor={anchor} most={most} />);
    left -= Buffer.byteLength(html);
    if (left < 0) break;
    cases.push({ id: view.row.id, anchor, html });
  }
  return cases;
}

function extentOf({ run, method }: Report, cases: RenderedCase[]): string {
  const all = method.cases.capability + method.cases.regression + method.cases.tuning;
  const here = new Set(cases.map(({ id }) => id)).size;
  const extent =
    here >= all
      ? `Every case (${count(all)}), most telling first.`
      : `This page holds ${count(here)} of ${plural(all, "case")}, chosen as the most telling, so they are not a fair sample.`;
  return `${extent} \`bakeoff show ${run} CASE\` prints any case in full, and \`bakeoff export ${run}\` gives every verdict.`;
}

/** Hidden until the script, which also fills in the slices and errors, makes it work. */
const FILTERS = (
  <form id="filters" hidden>
    <label>
      Show
      <select name="show">
        <option value="">All cases</option>
        <option value="disagree">Entries disagree</option>
        <option value="unsteady">Seeds disagree</option>
        <option value="all-fail">Every entry fails</option>
        <option value="invalid">A trial is invalid</option>
      </select>
    </label>
    <label>
      Slice
      <select name="slice">
        <option value="">Any</option>
      </select>
    </label>
    <label>
      Error type
      <select name="error">
        <option value="">Any</option>
      </select>
    </label>
    <label>
      Text
      <input name="search" type="search" placeholder="Id, input, output or reason" />
    </label>
  </form>
);

export const Explorer = ({ report, cases }: { report: Report; cases: RenderedCase[] }): VNode => (
  <>
    <Hint text={extentOf(report, cases)} />
    {cases.length > 0 && FILTERS}
    {cases.length > 0 && (
      <p class="hint tally">
        <output id="matches" />
        <span>{SIGNS}</span>
      </p>
    )}
    <div {...verbatim(cases.map(({ html }) => html).join(""))} />
    <button id="more" type="button" hidden>
      Show more
    </button>
  </>
);
