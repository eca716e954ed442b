import type { z } from "zod";
import { DecisionPlan } from "../../core/decision-plan.ts";
import type { Fields } from "../../core/fields.ts";
import { isFields } from "../../core/fields.ts";
import { Entry } from "../../entries/entry.ts";
import { Grader } from "../../grading/grader.ts";
import { SuiteFile } from "../settings.ts";

/** The parts of a suite file that are sound, so that one mistake does not hide the others. A faulty item is a gap. */
export type Draft = Omit<Partial<SuiteFile>, "decision" | "entries" | "graders"> & {
  decision: Partial<DecisionPlan>;
  entries: (Entry | undefined)[];
  graders: (Grader | undefined)[];
  /** Whether that key is there but wrong, in which case checks that rest on it are skipped. */
  isFaulty(key: keyof SuiteFile): boolean;
};

function soundKeys<Schema extends z.ZodObject>(schema: Schema, value: unknown): Partial<z.infer<Schema>> {
  const fields = isFields(value) ? value : {};
  const parsed = Object.entries(schema.shape).map(([key, member]) => [key, member.safeParse(fields[key]).data]);
  return Object.fromEntries(parsed);
}

const soundItems = <Item>(schema: z.ZodType<Item>, list: unknown): (Item | undefined)[] =>
  Array.isArray(list) ? list.map((item) => schema.safeParse(item).data) : [];

export function draftOf(written: Fields): Draft {
  const sound = soundKeys(SuiteFile, written);
  return {
    ...sound,
    decision: soundKeys(DecisionPlan, written.decision),
    entries: soundItems(Entry, written.entries),
    graders: soundItems(Grader, written.graders),
    isFaulty: (key) => written[key] !== undefined && sound[key] === undefined,
  };
}
