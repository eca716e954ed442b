import { Finding } from "../../core/report.ts";
import type { Fault } from "../decision/compare.ts";

export const warning = (code: string, entry: string | null, message: string): Finding => ({
  code,
  entry,
  level: "warning",
  message,
});

export const note = (code: string, entry: string | null, message: string): Finding => ({
  ...warning(code, entry, message),
  level: "note",
});

/** A fault that voids every comparison of its entry, or of all entries if that is null. */
export interface Voiding extends Fault {
  code: string;
  entry: number | null;
}

export const gravestFirst = (findings: Finding[]): Finding[] =>
  Finding.shape.level.options.flatMap((level) => findings.filter((finding) => finding.level === level));
