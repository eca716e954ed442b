import { isSystem } from "../core/entry.ts";
import { isSimulated } from "../core/model.ts";
import type { Comparison, EntryReport, Finding, Report } from "../core/report.ts";
import type { Origin, Outcome } from "../core/run.ts";
import type { Entry } from "../entries/entry.ts";
import type { Cell } from "../text/table.ts";

export type Tone = "good" | "bad" | "warn" | "calm" | "plain";

/** A state as a reader meets it. The sign and the word say it all, and the tone's colour only repeats them. */
export interface Badge {
  sign: string;
  word: string;
  tone: Tone;
}

export const OUTCOMES: Record<Outcome, Badge> = {
  switch: { sign: "→", word: "Switch", tone: "good" },
  stay: { sign: "■", word: "Stay", tone: "calm" },
  undecided: { sign: "○", word: "Undecided", tone: "warn" },
  invalid: { sign: "!", word: "No decision", tone: "bad" },
};

const VERDICTS: Record<NonNullable<Comparison["verdict"]> | "exploratory", Badge> = {
  better: { sign: "▲", word: "better", tone: "good" },
  "non-inferior": { sign: "✓", word: "within the margin", tone: "calm" },
  inconclusive: { sign: "○", word: "inconclusive", tone: "warn" },
  worse: { sign: "▼", word: "worse", tone: "bad" },
  invalid: { sign: "!", word: "invalid", tone: "bad" },
  exploratory: { sign: "○", word: "exploratory", tone: "plain" },
};

export const isGuard = ({ kind }: Comparison): boolean => kind === "guard" || kind === "critical" || kind === "slice";

/** A guard stands unless it is shown worse, and a baseline is meant to be worse. */
export function verdictBadge(comparison: Comparison): Badge {
  const { kind, verdict, heldBack } = comparison;
  if (isGuard(comparison) && verdict === "inconclusive" && !heldBack)
    return { sign: "○", word: "not shown worse", tone: "calm" };
  if (kind === "baseline" && verdict === "worse") return { sign: "▼", word: "worse, as expected", tone: "plain" };
  return VERDICTS[verdict ?? "exploratory"];
}

/** Why a verdict is weaker than its interval looks. */
export const HELD_BACK: Record<NonNullable<Comparison["heldBack"]>, string> = {
  overlap: "held back: the two rates' intervals overlap",
  "extractor-misses": "held back: the extractor missed right answers",
};

export const STANDINGS: Record<NonNullable<EntryReport["standing"]>["status"], Badge> = {
  qualifies: { sign: "✓", word: "qualifies", tone: "good" },
  "ruled-out": { sign: "✕", word: "ruled out", tone: "bad" },
  open: { sign: "○", word: "open", tone: "warn" },
  invalid: { sign: "!", word: "invalid", tone: "bad" },
};

export const LEVELS: Record<Finding["level"], Badge> = {
  invalid: { sign: "!", word: "Invalid", tone: "bad" },
  warning: { sign: "△", word: "Warning", tone: "warn" },
  note: { sign: "·", word: "Note", tone: "plain" },
};

export const SIMULATED = "Simulated models took part. Their results say nothing about any real model.";

const CAVEATS = ["system", "simulated", "late"] as const;

/** The caveats that go wherever the entry's name goes. */
export const caveatsOf = (entry: Partial<Pick<EntryReport, (typeof CAVEATS)[number]>>): string[] =>
  CAVEATS.filter((caveat) => entry[caveat]);

/** The same caveats where there is no report: for an entry of a suite, or of a run's short result. */
export const caveatsIn = (origin: Origin, entry: Entry | Pick<EntryReport, "id" | "model" | "system">): string[] =>
  caveatsOf({
    system: "system" in entry ? entry.system : isSystem(entry),
    simulated: isSimulated(entry.model),
    late: origin.kind === "add" && origin.late.includes(entry.id),
  });

export const nameOf = (entry: EntryReport): Cell => ({ text: entry.id, note: caveatsOf(entry).join(", ") });

export function nameIn({ entries }: Report, id: string): Cell {
  const entry = entries.find((other) => other.id === id);
  return entry ? nameOf(entry) : { text: id };
}

/** Challenger is the default role, and goes without saying. */
export const nameAndRole = (entry: EntryReport): Cell => ({
  text: entry.id,
  note: [...(entry.role === "challenger" ? [] : [entry.role]), ...caveatsOf(entry)].join(", "),
});

/** "2027-01-02 15:04 UTC". */
export const moment = (iso: string): string => `${iso.slice(0, 16).replace("T", " ")} UTC`;
