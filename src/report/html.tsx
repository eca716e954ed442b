import type { ComponentChildren } from "preact";
import type { Report } from "../core/report.ts";
import type { CaseView } from "../store/case-views.ts";
import { moment, SIMULATED } from "./captions.ts";
import { Decision } from "./page/decision.tsx";
import { Differences } from "./page/differences.tsx";
import { renderDocument } from "./page/document.tsx";
import { Explorer, type RenderedCase, renderCases } from "./page/explorer.tsx";
import { EXPLORER_SCRIPT } from "./page/explorer-script.ts";
import { failureSection, Slices } from "./page/failures.tsx";
import { Method } from "./page/method.tsx";
import { DataTable, Hint, Part } from "./page/parts.tsx";
import { QualityAgainstCost } from "./page/quality-cost.tsx";
import { diagnostics, results } from "./sections.ts";

/** Under 5 MB, with room for the filters and links that come with the cases. */
const MOST_BYTES = 4_900_000;

function page(report: Report, cases: RenderedCase[]): string {
  const { table, text } = results(report);
  const anchors = new Map(cases.map(({ id, anchor }) => [id, `#${anchor}`]));
  const parts = diagnostics(report).map((section) => (
    <Part title={section.title} hint={section.text}>
      {DataTable(section.table)}
    </Part>
  ));
  const all: [title: string, body: ComponentChildren][] = [
    [
      "Results",
      [
        DataTable(table),
        <Hint text={text} />,
        <Differences report={report} />,
        <div class={report.entries.length > 4 ? undefined : "pair"}>
          <QualityAgainstCost report={report} />
          <Slices report={report} />
        </div>,
      ],
    ],
    ["Failures", failureSection(report, anchors)],
    ["Diagnostics", parts.length > 0 && parts],
    ["Cases", <Explorer report={report} cases={cases} />],
    ["Method", <Method report={report} />],
  ];
  const sections = all.filter(([, body]) => body);
  return renderDocument(
    `${report.suite}: ${report.decision.headline}`,
    <>
      <header class="masthead">
        <span>
          <b>{report.suite}</b> · {moment(report.createdAt)}
        </span>
        <nav>
          {sections.map(([title]) => (
            <a href={`#${title.toLowerCase()}`}>{title}</a>
          ))}
        </nav>
      </header>
      <main>
        {report.simulated && <p class="banner">{SIMULATED}</p>}
        <Decision report={report} />
        {sections.map(([title, body]) => (
          <section id={title.toLowerCase()}>
            <h2>{title}</h2>
            {body}
          </section>
        ))}
      </main>
    </>,
    cases.length > 0 ? EXPLORER_SCRIPT : undefined,
  );
}

/** `report.html`. `cases` come most telling first, and get the room that the rest of the page leaves. */
export function renderHtml(report: Report, cases: CaseView[]): string {
  const room = MOST_BYTES - Buffer.byteLength(page(report, []));
  return page(report, renderCases(report, cases, room));
}
