import type { Finding } from "../../core/report.ts";
import type { Spending } from "../../core/spending.ts";
import type { Snapshot } from "../../suite/snapshot.ts";
import { moneyUsed, multiple, usd } from "../../text/format.ts";
import { warning } from "./finding.ts";

/** The ledger rounds each call up. */
const ROUNDING = { share: 0.02, usd: 0.005 };

export const overshootOf = (
  { entries }: Snapshot,
  { caller, dearestUsd, times }: Spending["overshoots"][number],
): string =>
  `Calls to ${entries[Number(caller)]?.id ?? "the judge"} were billed up to ${usd(dearestUsd)}, or ${multiple(times)} what ` +
  "their prompt and token cap allow for. The server may bill thinking beyond the cap, or make further calls of its own.";

export function spendingFindings(snapshot: Snapshot, spending: Spending, storedUsd: number | null): Finding[] {
  const { budgetUsd, billedUsd, presumedUsd, overshoots } = spending;
  const findings: Finding[] = overshoots.map((overshoot) => ({
    code: "overshoot",
    entry: snapshot.entries[Number(overshoot.caller)]?.id ?? null,
    level: "note",
    message: `${overshootOf(snapshot, overshoot)} Later calls reserved more.`,
  }));
  if (overshoots.length > 0 && billedUsd > budgetUsd) {
    const message = `The run was billed ${usd(billedUsd)}, which is ${usd(billedUsd - budgetUsd)} over its budget of ${usd(budgetUsd)}: a server billed more than was reserved.`;
    findings.push(warning("over-budget", null, message));
  }
  if (storedUsd !== null && billedUsd > storedUsd * (1 + ROUNDING.share) + ROUNDING.usd) {
    const message = `The run was billed ${usd(billedUsd)}. The report's costs cover the ${usd(storedUsd)} for replies that it uses; the rest went on calls that failed, or whose replies were set aside.`;
    findings.push({ code: "unused-spend", entry: null, level: "note", message });
  }
  if (presumedUsd > 0) {
    const message = `The budget counts ${moneyUsed(spending)}. What is presumed stands for replies that were lost, or that stated no usage. Only the vendor's bill can tell what those cost.`;
    findings.push({ code: "presumed-spend", entry: null, level: "note", message });
  }
  return findings;
}
