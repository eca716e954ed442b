import { CASES_FILE, type EntryInput, type ImportedSuite, jsonLines } from "./draft.ts";
import type { Notes } from "./notes.ts";

export const STARTER_ENTRIES: EntryInput[] = [
  { id: "current", role: "incumbent", provider: "openai", model: "gpt-5.5-2026-04-23" },
  { id: "sonnet", provider: "anthropic", model: "claude-sonnet-5-6" },
  { id: "luna", role: "cheap", provider: "openai", model: "gpt-6-luna" },
];

const JUDGES = [
  { provider: "anthropic", model: "claude-opus-5-6", family: /anthropic|claude/i },
  { provider: "openai", model: "gpt-6.2-sol", family: /openai|gpt/i },
];

/** Judges favour their own family, so it comes from a vendor that has no entry, or else is left to the user. */
export function starterJudge(entries: EntryInput[], notes: Notes): ImportedSuite["suite"]["judge"] {
  const judge = JUDGES.find(({ family }) => !entries.some(({ provider, model }) => family.test(provider + model)));
  if (!judge) {
    notes.add(
      "chosen",
      "No judge, as both OpenAI and Anthropic have an entry. Take one from a third vendor if you can.",
    );
    return undefined;
  }
  const { provider, model } = judge;
  notes.add(
    "chosen",
    `The judge is ${model}, as its vendor has no entry. \`bakeoff calibrate\` tests it against your own labels.`,
  );
  return { provider, model };
}

/** Examples that leave a vendor free to judge. */
export const JUDGED_ENTRIES = STARTER_ENTRIES.filter(({ provider }) => provider === "openai");

/** The cap leaves room for reasoning, which counts against it. */
export const STARTER_LIMITS = { seeds: 3, maxOutputTokens: 4096, budgetUsd: 10 };

const CASES = [
  ["charged-twice", "My card was charged twice for the same order.", "billing"],
  ["vat-number", "Could you add our VAT number to last month's invoice?", "billing"],
  ["stuck-parcel", "Tracking has said 'label created' for nine days.", "shipping"],
  ["paid-for-express", "I paid for express and it still isn't here. Where is it?", "shipping"],
  ["no-reset-mail", "The password reset mail never arrives.", "account"],
  ["cannot-see-invoices", "I can't sign in to see my invoices since I changed phones.", "account"],
];

export const starter = (name: string): ImportedSuite => ({
  suite: {
    name,
    ...STARTER_LIMITS,
    prompt: {
      system: "Route the customer's message. Reply with one word: billing, shipping or account.",
      user: "Message: {{input}}",
    },
    cases: CASES_FILE,
    entries: STARTER_ENTRIES,
    graders: [{ type: "exact", ignoreCase: true, extract: { regex: "(\\w+)" }, errorType: "wrong-route" }],
  },
  files: { [CASES_FILE]: jsonLines(CASES.map(([id, input, expected]) => ({ id, input, expected }))) },
});
