import { incumbentOf } from "../core/entry.ts";
import type { CaseList, Finding, Report } from "../core/report.ts";
import { abridge, oneLine, someOf } from "../text/abridge.ts";
import { plural, pointsRange, sentence } from "../text/format.ts";
import { printable } from "../text/printable.ts";
import { inline, type Table } from "../text/table.ts";
import { LEVELS, moment, SIMULATED } from "./captions.ts";
import { alerts, circumstances, findingsAt, type Section, textSections } from "./sections.ts";

/** GitHub takes comments of up to 65,536 characters. */
const MOST_CHARACTERS = 60_000;

/** Forges make mentions, references, emoji and links after escapes are undone. Only a zero-width space stops them. */
const LINK_STARTS = /@|[#!](?=\d)|:(?=\/\/|[\w+-]+:)|www(?=\.)|\bGH-(?=\d)/gi;

/** Text that shows as itself. */
const escaped = (text: string): string =>
  text
    .replace(/[\\`*_[\]|~]|\$(?!\d)|#(?!\d)/g, "\\$&")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replace(LINK_STARTS, "$&&#8203;");

const literal = (text: string): string => escaped(printable(oneLine(text)));

/** A paragraph in which only `commands` are marked up, and whose start cannot open a list or a rule. */
const prose = (text: string): string =>
  printable(oneLine(abridge(text, 8000)))
    .split(/(?<!`)(`[^`]+`)(?!`)/)
    .map((part, at) => (at % 2 ? part : escaped(part)))
    .join("")
    .replace(/^[-+]|(?<=^\d+)[.)]/, "\\$&");

function markdownTable({ columns, rows }: Table): string {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  return [
    line(columns.map(({ title }) => literal(title))),
    line(columns.map(({ figure }) => (figure ? "--:" : ":--"))),
    ...rows.map((row) => line(row.map((cell) => literal(inline(cell))))),
  ].join("\n");
}

const finding = ({ level, code, message }: Finding): string =>
  `- **${LEVELS[level].word}** (${literal(code)}): ${prose(message)}`;

const section = ({ title, text, table }: Section): string =>
  [`### ${literal(title)}`, markdownTable(table), prose(text)].join("\n\n");

const MOST_SETBACKS = 10;

const failing = ({ count, ids }: CaseList): string =>
  literal(`${plural(count, "case newly fails", "cases newly fail")}: ${someOf(ids, ids.length, count)}.`);

/** What a reviewer of a change looks for first. In a run that has a winner, the other challengers' losses can wait. */
function whatGotWorse(report: Report): string[] {
  const { setbacks = [], decision, changes } = report;
  const { id } = incumbentOf(report);
  if (decision.outcome === "invalid") return [];
  const told = setbacks.filter(({ entry }) => entry === id || decision.outcome !== "switch").slice(0, MOST_SETBACKS);
  const items = told.map(
    ({ message, newlyFailing }) => `- ${prose(message)}${newlyFailing.count > 0 ? `\n  ${failing(newlyFailing)}` : ""}`,
  );
  const own = changes?.named && !told.some(({ since }) => since) && changes.entries.find((entry) => entry.id === id);
  if (own) {
    const finding = changes.incomparable
      ? sentence(`the two runs cannot be compared: ${changes.incomparable}`)
      : `The incumbent is not shown worse than in run ${changes.earlier}: its pass rate changed by ${pointsRange(own.difference)} points.`;
    items.push(`- ${prose(finding)}${own.broken.count > 0 ? `\n  ${failing(own.broken)}` : ""}`);
  }
  return items.length > 0 ? ["### What got worse", items.join("\n"), "### Decision"] : [];
}

/** The report for a pull request or a CI summary. */
export function renderMarkdown(report: Report): string {
  const notes = findingsAt(report, "note").map(finding);
  const blocks = [
    `## ${literal(report.decision.headline)}`,
    `Suite ${literal(report.suite)}, run \`${report.run}\`, ${moment(report.createdAt)}, fingerprint \`${report.fingerprint.slice(0, 12)}\``,
    ...(report.simulated ? [`> ${SIMULATED}`] : []),
    ...whatGotWorse(report),
    prose(report.decision.summary),
    ...alerts(report).map(finding),
    ...circumstances(report).map(prose),
    ...textSections(report).map(section),
    ...(notes.length > 0 ? [`### Notes on the protocol\n\n${notes.join("\n")}`] : []),
  ];
  let size = 0;
  const fitting = blocks.filter((block) => (size += block.length + 2) <= MOST_CHARACTERS);
  if (fitting.length < blocks.length) fitting.push("The rest is too long for a comment. It is in report.html.");
  return `${fitting.join("\n\n")}\n`;
}
