import type { Report } from "../core/report.ts";
import { abridge, oneLine } from "../text/abridge.ts";
import { printable } from "../text/printable.ts";
import { noticeBody, reportBody } from "./mail-body.tsx";
import { renderMailText } from "./text.ts";

export interface Mail {
  subject: string;
  text: string;
  html: string;
  attachment?: { name: string; html: string };
}

/** One line, so that no name can add a header. */
const subjectLine = (text: string): string => abridge(printable(oneLine(text)), 250);

/** `location` is where the stored report can be found. */
export function reportMail(report: Report, reportHtml: string, location: string): Mail {
  const closing = `The full report of run ${report.run} is attached, and stored at ${location}`;
  return {
    subject: subjectLine(`${report.suite}: ${report.decision.headline}${report.simulated ? " (simulated)" : ""}`),
    text: `${renderMailText(report)}\n\n${printable(closing)}\n`,
    html: reportBody(report, closing),
    attachment: { name: "report.html", html: reportHtml },
  };
}

export const noticeMail = (subject: string, paragraphs: string[]): Mail => ({
  subject: subjectLine(subject),
  text: `${printable(paragraphs.join("\n\n"))}\n`,
  html: noticeBody(paragraphs),
});
