import type { ComponentChildren, VNode } from "preact";
import type { Report } from "../core/report.ts";
import { splitTable, type Table } from "../text/table.ts";
import { LEVELS, moment, SIMULATED } from "./captions.ts";
import { markup } from "./page/document.tsx";
import { Prose } from "./page/parts.tsx";
import { briefAlerts, circumstances, type Section, textSections } from "./sections.ts";

/** Mail clients drop style sheets and cannot scroll a table sideways, so styles are inline and tables are cut. */
const MOST_COLUMNS = 6;
const SOFT = "color:#6b7178;font-size:12px;font-weight:400";
const CELL = "border-bottom:1px solid #d8d8d8;vertical-align:top";

const page = (body: ComponentChildren): string =>
  `<!doctype html>${markup(
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
      </head>
      <body>
        <div style="max-width:680px;font:15px/1.5 Helvetica,Arial,sans-serif;overflow-wrap:break-word">{body}</div>
      </body>
    </html>,
  )}`;

const paragraph = (text: string, style?: string): VNode => (
  <p style={style}>
    <Prose text={text} />
  </p>
);

function MailTable({ columns, rows }: Table): VNode {
  const style = (at: number): string =>
    `${CELL};text-align:${columns[at]?.figure ? "right" : "left"};padding:6px 0 6px ${at ? 12 : 0}px`;
  return (
    <table style="width:100%;margin:8px 0 16px;border-collapse:collapse;font-size:14px">
      <tr>
        {columns.map(({ title }, at) => (
          <th style={`${style(at)};${SOFT}`}>{title}</th>
        ))}
      </tr>
      {rows.map((row) => (
        <tr>
          {row.map(({ text, note }, at) => (
            <td style={style(at)}>
              {at === 0 ? <b>{text}</b> : text}
              {note && <div style={columns[at]?.figure ? `${SOFT};white-space:nowrap` : SOFT}>{note}</div>}
            </td>
          ))}
        </tr>
      ))}
    </table>
  );
}

function MailSection({ title, text, table }: Section): VNode {
  const widths = table.columns.map(() => 1);
  return (
    <>
      <h2 style="margin:28px 0 0;font-size:17px">{title}</h2>
      {paragraph(text, `margin:0;${SOFT}`)}
      {splitTable(table, widths, MOST_COLUMNS).map(MailTable)}
    </>
  );
}

export const reportBody = (report: Report, closing: string): string =>
  page([
    paragraph(`${report.suite} · ${moment(report.createdAt)}`, `margin:0;${SOFT}`),
    <h1 style="margin:4px 0 12px;font:600 28px/1.2 Georgia,serif">{report.decision.headline}</h1>,
    report.simulated && paragraph(SIMULATED, "padding:6px 10px;border:1px dashed #a06a00;font-size:13px"),
    paragraph(report.decision.summary),
    briefAlerts(report).map(({ level, message }) => (
      <p style="padding-left:10px;border-left:3px solid #a06a00">
        <b>{LEVELS[level].word}:</b> <Prose text={message} />
      </p>
    )),
    circumstances(report).map((sentence) => paragraph(sentence)),
    textSections(report).map(MailSection),
    paragraph(closing, SOFT),
  ]);

export const noticeBody = (paragraphs: string[]): string =>
  page(paragraphs.map((text) => paragraph(text, "white-space:pre-wrap")));
