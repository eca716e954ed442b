import { UNKNOWN } from "./format.ts";

/** `note` is secondary: an interval beside its estimate, or the caveats beside an entry's name. */
export interface Cell {
  text: string;
  note?: string;
}

/** A table in no format's terms. Each row's first cell names it. */
export interface Table {
  columns: { title: string; figure: boolean }[];
  rows: Cell[][];
}

export interface Column<Item> {
  title: string;
  /** Words are aligned left, and figures right. */
  words?: true;
  /** Null if unknown. */
  cell(item: Item): Cell | string | null;
}

/** A column that is unknown in every row is left out. */
export function tabulate<Item>(items: Item[], columns: Column<Item>[]): Table {
  const kept = columns.filter(({ cell }) => items.some((item) => cell(item) !== null));
  const asCell = (value: Cell | string): Cell => (typeof value === "string" ? { text: value } : value);
  return {
    columns: kept.map(({ title, words }) => ({ title, figure: !words })),
    rows: items.map((item) => kept.map(({ cell }) => asCell(cell(item) ?? UNKNOWN))),
  };
}

/** Cuts a table into several that fit `room`, each starting with the first column. */
export function splitTable({ columns, rows }: Table, widths: number[], room: number): Table[] {
  const [first = 0, ...others] = widths;
  const parts: number[][] = [];
  let used = Number.POSITIVE_INFINITY;
  for (const [at, width] of others.entries()) {
    if (used + width > room) {
      parts.push([0]);
      used = first;
    }
    parts.at(-1)?.push(at + 1);
    used += width;
  }
  if (parts.length === 0) return [{ columns, rows }];
  return parts.map((part) => ({
    columns: columns.filter((_, at) => part.includes(at)),
    rows: rows.map((row) => row.filter((_, at) => part.includes(at))),
  }));
}

export const inline = ({ text, note }: Cell): string => (note ? `${text} (${note})` : text);
