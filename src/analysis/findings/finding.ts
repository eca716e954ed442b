import type { Finding } from "../../core/report.ts";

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
