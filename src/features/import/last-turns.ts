/** A conversation's last turn is its true answer in a fine-tuning file, but not in a log or among rejected replies. */

import { type Fields, fieldOf, isFields } from "../../core/fields.ts";
import { structureIn } from "../../files/json.ts";
import { readRows } from "../../files/rows.ts";
import type { Case } from "../../suite/case.ts";
import { variable } from "../../text/template.ts";
import type { CaseColumns } from "./case-columns.ts";
import { listOf } from "./expect-shape.ts";

export const REWARDS_AGREEMENT = "and a test against those would reward agreement with that model";

/** On the row, or on its last turn. */
const VERDICTS = ["label", "weight", "train", "status"];
const REJECTED = /^(false|0(\.0+)?|-1|no|bad|negative|wrong|incorrect|rejected|fail(ed)?)$/i;
const APPROVED = /^(true|1|yes|good|positive|correct|chosen|pass(ed)?)$/i;

/** Whether the cases' `expected` can only have come from the last turns of their conversations. */
export async function answersAreTurns(file: string): Promise<boolean> {
  for await (const { fields } of readRows(file)) {
    if (["expected", "expected[]", "ideal", "target"].some((name) => fieldOf(fields, name) !== undefined)) return false;
  }
  return true;
}

function rejectionIn(row: Fields): string | undefined {
  const messages = fieldOf(row, "messages");
  const last: unknown = listOf((typeof messages === "string" && structureIn(messages)) || messages).at(-1);
  return VERDICTS.find((name) =>
    [row, last].some((each) => isFields(each) && REJECTED.test(String(fieldOf(each, name)))),
  );
}

/** Why the last turns may not be the true answers. */
export async function turnsDoubt(
  file: string,
  cases: Case[],
  { logMark, replies }: CaseColumns,
): Promise<string | undefined> {
  if (logMark) {
    return `With \`${logMark}\`, this looks like a log. Its last turns are then a model's replies, ${REWARDS_AGREEMENT}.`;
  }
  for await (const { fields, line } of readRows(file)) {
    const mark = rejectionIn(fields);
    if (mark) return `On line ${line}, \`${mark}\` rejects the last turn. Take out such rows, and import again.`;
  }
  const differs = (name: string, each: Case): boolean => {
    const value = variable(name, each);
    return value !== undefined && value !== each.expected && !(/label/i.test(name) && APPROVED.test(value));
  };
  const rival = replies.find((name) => /^(answer|label)/i.test(name) && cases.some((each) => differs(name, each)));
  return rival && `Each of \`${rival}\` and the last turns could hold the true answers, and they differ.`;
}
