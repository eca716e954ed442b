import { gateWording } from "../analysis/recommendation/gate.ts";
import { incumbentOf } from "../core/entry.ts";
import type { Finding, Report } from "../core/report.ts";
import { plural } from "../text/format.ts";
import { textTable, wrap } from "../text/terminal-layout.ts";
import { LEVELS, SIMULATED } from "./captions.ts";
import { entryTable } from "./columns.ts";
import {
  briefAlerts,
  circumstances,
  comparisons,
  diagnostics,
  findingsAt,
  results,
  type Section,
  textSections,
} from "./sections.ts";

const MAIL_TABLE_WIDTH = 76;

const blocks = (parts: (string | false | null)[]): string => parts.filter(Boolean).join("\n\n");

export const findingList = (findings: Finding[], width: number): string =>
  findings
    .map(({ level, code, message }) => wrap(`${LEVELS[level].word} (${code}): ${message}`, width, "- "))
    .join("\n");

const sectionText = ({ title, text, table }: Section, width: number, paragraphWidth = width): string =>
  blocks([wrap(`${title}. ${text}`, paragraphWidth), textTable(table, width)]);

/** The incumbent's gate if it is not passed, and the names of what only the page shows. */
function leftToPage(report: Report): string {
  const incumbent = incumbentOf(report);
  const gate = incumbent.regression?.gate?.passed === false && report.decision.outcome !== "stay";
  const notes = report.findings.filter(({ level }) => level === "note").length;
  const parts = diagnostics(report).map(({ title }) => title.replace(/^./, (first) => first.toLowerCase()));
  if (notes > 0) parts.push(`${plural(notes, "note")} on the protocol`);
  return [
    gate && gateWording(incumbent, "The incumbent"),
    parts.length > 0 && `The full report also has ${parts.join("; ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** For a terminal, where the last screen is the one that is read: it is short, and ends with the decision. */
export function renderText(report: Report, width: number): string {
  const { outcome, headline, summary } = report.decision;
  const whole = results(report);
  const fits = !textTable(whole.table, width).includes("\n\n");
  const paired = comparisons(report);
  return blocks([
    report.simulated && wrap(SIMULATED, width),
    sectionText(fits ? whole : { ...whole, table: entryTable(report, "core") }, width),
    paired && sectionText(paired, width),
    wrap([...circumstances(report), leftToPage(report)].join(" "), width),
    findingList(
      briefAlerts(report).filter(({ message }) => !summary.includes(message)),
      width,
    ),
    wrap(outcome === "invalid" ? headline : `Decision: ${headline}`, width),
    wrap(summary.startsWith(`${headline}. `) ? summary.slice(headline.length + 2) : summary, width),
  ]);
}

/** For a mail, which is read from the top, and whose reader wraps paragraphs itself. */
export const renderMailText = (report: Report): string =>
  blocks([
    ...[report.decision.headline, report.simulated ? SIMULATED : "", report.decision.summary].map((text) =>
      wrap(text, Infinity),
    ),
    findingList(briefAlerts(report), Infinity),
    ...circumstances(report).map((text) => wrap(text, Infinity)),
    ...textSections(report).map((section) => sectionText(section, MAIL_TABLE_WIDTH, Infinity)),
    findingList(findingsAt(report, "note"), Infinity),
  ]);
