import type { Problem } from "../core/errors.ts";
import type { Fields } from "../core/fields.ts";

export interface FileRow {
  line: number;
  /** Scalars are text, as written; nulls and empty cells are absent. Lists and objects keep their JSON types. */
  fields: Fields;
  /** Only for a table: the columns whose cell is empty in this row. */
  blank?: string[];
  /** Only for JSON and YAML: the fields that are null in this row, if any are. */
  nulls?: string[];
  /** Only for a table in text: what separates its cells. */
  separator?: string;
}

/** Told of a bad row, after which reading goes on. */
export type OnProblem = (problem: Problem) => void;
