import type { Report } from "../core/report.ts";
import { countOf } from "../stats/count.ts";
import { printable } from "../text/printable.ts";
export interface TestResult {
  name: string;
  status: "met" | "failed" | "unknown";
  message?: string;
}

const ELEMENTS = { met: undefined, failed: "failure", unknown: "error" };

/** `printable` spells out the control characters, which XML cannot hold even as references. */
const xml = (text: string): string =>
  printable(text)
    .replace(/\p{Surrogate}|[\ufffe\uffff]/gu, "\ufffd")
    .replace(/[&<>"\n\t]/g, (char) => `&#${char.charCodeAt(0)};`);

/** The decision and each further result as one test, so that a CI server's view agrees with the exit code. */
export function renderJunit({ suite, run, decision }: Report, results: TestResult[]): string {
  const tests: TestResult[] = [
    { name: "decision", status: decision.outcome === "invalid" ? "unknown" : "met", message: decision.summary },
    ...results,
  ];
  const cases = tests.map(({ name, status, message = "" }) => {
    const [element, text] = [ELEMENTS[status], xml(message)];
    const body = element ? `<${element} message="${text}">${text}</${element}>` : `<system-out>${text}</system-out>`;
    return `    <testcase classname="${xml(suite)}" name="${xml(name)}">${body}</testcase>\n`;
  });
  const having = (wanted: TestResult["status"]): number => countOf(tests, ({ status }) => status === wanted);
  const totals = `tests="${tests.length}" failures="${having("failed")}" errors="${having("unknown")}"`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="bakeoff" ${totals}>
  <testsuite name="${xml(suite)}" id="${xml(run)}" ${totals}>
${cases.join("")}  </testsuite>
</testsuites>
`;
}
