import { brief } from "../../text/abridge.ts";
import { gap, pointsInterval } from "../../text/format.ts";
import { shortfall } from "../results/invalid-trials.ts";
import { invalidShare } from "../results/scores.ts";
import type { Compared, Evidence, Fault } from "./compare.ts";

/** One condition of a switch, where it is not met. */
export interface Unmet {
  status: "ruled-out" | "invalid" | "open";
  /** A clause about the challenger. */
  reason: string;
  /** A sentence that says what would settle or mend it. Absent where that is more cases. */
  next?: string;
  /** No number of cases would settle it. */
  uncheckable?: boolean;
  /** The run shows the challenger to be worse, and not just dearer or slower. */
  setback?: boolean;
  /** The comparison whose invalid trials are to blame. */
  voids?: Compared;
}

export const leftOpen = (reason: string, next?: string): Unmet => ({ status: "open", reason, next });

export function voidedBy(evidence: Evidence, compared: Compared): Unmet {
  const { cause, fix } = faultIn(evidence, compared);
  return { status: "invalid", reason: cause, next: fix, voids: compared };
}

/** What keeps a comparison from being made. A voided entry comes before one with invalid trials. */
export function faultIn({ run, results, voided: faults }: Evidence, compared: Compared): Fault {
  const { pair, rows, slice } = compared;
  const [own, other] = [invalidShare(results, pair.challenger, rows), invalidShare(results, pair.against, rows)];
  const culprit = other >= own ? pair.against : pair.challenger;
  const { cause, fix } = shortfall(run, results, culprit, rows);
  const place =
    compared.kind === "critical" ? "on the cases that can be critical" : slice !== null && placeOf(compared);
  const where = place ? `${place}, ` : "";
  return faults.get(pair.against) ?? faults.get(pair.challenger) ?? { cause: where + cause, fix };
}

export const sizeOf = (compared: Compared, margin: number): string =>
  `${gap(compared.difference.estimate ?? 0)} (${pointsInterval(compared, margin)})`;

export const placeOf = ({ slice, kind }: Compared): string =>
  slice === null ? "in critical errors" : `on the ${kind === "guard" ? "guard slice" : "slice"} ${brief(slice)}`;
