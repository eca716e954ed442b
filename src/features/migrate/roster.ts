import type { Entry } from "../../entries/entry.ts";
import { FileError } from "../../files/problems.ts";
import { isSameModel } from "../../providers/model-ids.ts";
import { withoutDate } from "../../providers/versions.ts";
import type { CaseOutline } from "../../suite/case.ts";
import { isCapability } from "../../suite/freeze/order.ts";
import type { Suite } from "../../suite/load/load.ts";
import { quoted } from "../../text/abridge.ts";

/** A regression case that names no model is the incumbent's. One may name the snapshot that an alias served. */
export const isBoundTo = ({ boundTo }: CaseOutline, { id, model, role }: Entry): boolean =>
  boundTo === undefined ? role === "incumbent" : [id, model].includes(boundTo) || withoutDate(boundTo) === model;

/** A labeller may be entered long after the draw, and would then win on its own answers. */
export function refuseOwnLabels(suite: Suite): Suite {
  const labellers = new Set(
    suite.cases.map((placed) => isCapability(placed.outline) && placed.whole().vars?.labelledBy),
  );
  for (const [at, { id, model }] of suite.settings.entries.entries()) {
    if (![...labellers].some((labeller) => typeof labeller === "string" && isSameModel(labeller, model))) continue;
    const cause = `The model of ${quoted(id)} labelled some of the cases, so it would be marked against its own answers.`;
    const advice = "`bakeoff audit` lists them. Draw them again with another labeller, or remove the entry.";
    throw new FileError(suite.file, suite.lineOf(["entries", at]), `${cause} ${advice}`);
  }
  return suite;
}
