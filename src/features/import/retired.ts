import type { Notes } from "./notes.ts";

/** The vendors' announcements as of 2027-01-02, by id. The first match counts. No date means that it is gone. */
const SHUTDOWNS: [ids: RegExp, date?: string][] = [
  [/^(gpt-3\.5|gpt-4(-|$)|gpt-4\.1-nano|gpt-4o-2024-05-13|o1|o3-mini|o4-mini)|^(gpt|chatgpt)-.*-latest$/],
  [/^(o3|gpt-5(-mini|-nano)?)(-[\d-]{10})?$/],
  [/^gpt-(4o|4\.1)(-mini)?(-[\d-]{10})?$/, "2027-01-14"],
  [/^gpt-(5\.1|5\.4-nano)(-[\d-]{10})?$/, "2027-04-01"],
  [/^claude-(instant|[23]|(sonnet|opus)-4(-0|-1|-\d{8}|$)|sonnet-4-5)/],
  [/^claude-opus-4-5/, "2027-01-22"],
];

/** Other tools' files are often years old, and so are the models that they name. */
export function noteShutdown(provider: string, model: string, notes: Notes): void {
  const shutdown = ["openai", "anthropic"].includes(provider) && SHUTDOWNS.find(([ids]) => ids.test(model));
  if (!shutdown) return;
  const [, date] = shutdown;
  if (date && new Date(date) > new Date()) notes.add("chosen", `${model} is kept, though it shuts down on ${date}.`);
  else notes.add("todo", `${model} is retired. Name a current model in its place, or remove it.`);
}
