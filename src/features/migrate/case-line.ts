import { fold } from "../../core/fields.ts";
import { portable } from "../../grading/grader.ts";
import type { Case } from "../../suite/case.ts";
import type { Columns } from "../../suite/settings.ts";

/** A case as a line of JSONL that a suite with these `columns` reads back. `notes` say where it came from. */
export function caseLine(
  { vars = {}, ...own }: Case,
  columns: Columns = {},
  notes: Record<string, string> = {},
): string {
  // The loader inlined each script, and its path was relative to another file.
  const graders = own.graders?.map(portable);
  const fields = Object.entries({ ...own, graders }).map(([field, value]) => [
    columns[field as keyof Columns] ?? field,
    value,
  ]);
  const mapped = new Set(Object.values(columns).map(fold));
  const others = Object.entries(vars).filter(([name]) => !mapped.has(fold(name)));
  const row = {
    ...Object.fromEntries(fields),
    ...notes,
    vars: others.length > 0 ? Object.fromEntries(others) : undefined,
  };
  return `${JSON.stringify(row)}\n`;
}
