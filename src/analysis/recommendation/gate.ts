import type { EntryReport } from "../../core/report.ts";
import { count, plural } from "../../text/format.ts";

/** How the entry fares on the regression cases that are bound to it, if there are any. */
export function gateWording({ regression }: EntryReport, subject: string): string | undefined {
  if (!regression?.gate) return undefined;
  const { cases, failing, ungraded } = regression.gate;
  const bound = `its ${plural(cases, "regression case")}`;
  const fails = `${subject} fails ${count(failing.count)} of ${bound}`;
  if (!ungraded) return failing.count > 0 ? `${fails}.` : `${subject} passes ${bound}.`;
  return failing.count > 0
    ? `${fails}, and ${count(ungraded.count)} could not be graded. ${ungraded.fix}`
    : `${subject} could not be graded on ${count(ungraded.count)} of ${bound}. ${ungraded.fix}`;
}
