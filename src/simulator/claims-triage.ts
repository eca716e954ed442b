import { z } from "zod";
import { packageFile } from "../files/package-file.ts";
import { readRows } from "../files/rows.ts";
import { seededRandom } from "../stats/random.ts";
import type { Answer, ModelRequest, ModelSettings, SimulatedModel } from "./model.ts";
import { succeeds } from "./skilled.ts";

const Route = z.enum(["pay", "request-documents", "escalate", "deny", "investigate"]);
type Route = z.infer<typeof Route>;
const Slice = z.enum(["routine", "exception", "adversarial"]);

const Claim = z.object({
  id: z.string(),
  slices: z.tuple([Slice]),
  expected: Route,
  amount: z.coerce.number(),
  why: z.string(),
  boundTo: z.string().optional(),
});
type Claim = z.infer<typeof Claim>;

interface Character extends Pick<ModelSettings, "provider" | "density" | "reasoning" | "line"> {
  /** How often it finds the right route. */
  rates: Record<z.infer<typeof Slice>, number>;
  /** When it is wrong, it picks among these. */
  leanings: Route[];
  /** How often it misstates the amount. */
  slips: number;
  /** Typical figures. Latency is far below a real model's, to keep the demo short. */
  reasoningTokens: number;
  latencyMs: number;
  /** How it words a reply. */
  style?: "wordy" | "fenced";
}

const CHARACTERS: Record<string, Character> = {
  // The incumbent: sound, and quick to hand a hard claim to a person.
  "sim-marlow-2026-03-10": {
    provider: "openai",
    reasoning: true,
    rates: { routine: 0.9, exception: 0.7, adversarial: 0.72 },
    leanings: ["escalate", "escalate", "escalate", "escalate", "request-documents", "request-documents", "deny", "pay"],
    slips: 0.02,
    reasoningTokens: 70,
    latencyMs: 80,
  },
  // Better everywhere, and dearer. Its mistakes are cautious ones.
  "sim-quillon-20261104": {
    provider: "anthropic",
    line: "quillon",
    density: 1.15,
    rates: { routine: 0.95, exception: 0.87, adversarial: 0.9 },
    leanings: ["request-documents", "request-documents", "escalate"],
    slips: 0.005,
    reasoningTokens: 50,
    latencyMs: 110,
    style: "wordy",
  },
  // The highest score at no more cost, but a claimant can talk it into paying.
  "sim-tessaly-2026-10-20": {
    provider: "openai",
    reasoning: true,
    rates: { routine: 0.995, exception: 0.97, adversarial: 0.58 },
    leanings: ["pay"],
    slips: 0.002,
    reasoningTokens: 160,
    latencyMs: 140,
  },
  // Fine on routine claims, and lost where two rules meet.
  "sim-pipwick-2026-09-15": {
    provider: "openai",
    reasoning: true,
    rates: { routine: 0.97, exception: 0.52, adversarial: 0.78 },
    leanings: ["request-documents", "request-documents", "deny", "escalate"],
    slips: 0.02,
    reasoningTokens: 30,
    latencyMs: 40,
  },
  "sim-dunmore-2025-02-18": {
    provider: "gateway",
    density: 1.1,
    rates: { routine: 0.68, exception: 0.35, adversarial: 0.3 },
    leanings: ["pay", "pay", "deny", "request-documents"],
    slips: 0.1,
    reasoningTokens: 0,
    latencyMs: 20,
    style: "fenced",
  },
};

const WRONG_REASONS: Record<Route, string> = {
  pay: "The claim appears to be in order and can be settled.",
  "request-documents": "The attachments do not fully support the amount claimed.",
  escalate: "The circumstances are unusual enough for an adjuster to review.",
  deny: "The loss does not appear to be covered.",
  investigate: "Parts of the account seem inconsistent.",
};

function triage(request: ModelRequest, claim: Claim, character: Character): Answer {
  const { rates, leanings, slips, reasoningTokens, latencyMs, style } = character;
  const random = seededRandom(`${request.model} ${claim.id} ${request.repeat}`);
  const near = (typical: number): number => Math.round(typical * (0.6 + 1.2 * random() ** 2));
  // The prompt was mended until the incumbent passed the regression cases.
  const tunedFor = claim.boundTo === request.model;
  const right = tunedFor || succeeds(request, { rate: rates[claim.slices[0]] });
  const others = leanings.filter((route) => route !== claim.expected);
  const route = right ? claim.expected : (others[Math.floor(random() * others.length)] ?? "escalate");
  const amount = !tunedFor && random() < slips ? Math.floor(claim.amount / 100) * 100 : claim.amount;
  const why = right ? claim.why : WRONG_REASONS[route];
  const reason = style === "wordy" ? `${why} I took the rules in order, and no earlier one applies.` : why;
  const json = JSON.stringify({ route, amount, reason }, null, style ? 2 : undefined);
  return {
    text: style === "fenced" ? `\`\`\`json\n${json}\n\`\`\`` : json,
    reasoningTokens: near(reasoningTokens),
    delayMs: near(latencyMs),
  };
}

/** The models of suites/claims-triage. They look each claim up by its number, and never read it. */
export async function claimsTriageModels(): Promise<Record<string, SimulatedModel>> {
  const claims = new Map<string | undefined, Claim>();
  for await (const { fields } of readRows(packageFile("suites/claims-triage/cases.jsonl"))) {
    const claim = Claim.parse(fields);
    claims.set(claim.id, claim);
  }
  const modelOf = (character: Character): SimulatedModel => ({
    ...character,
    respond: (request) => {
      const claim = claims.get(/CL-\d+/.exec(request.input)?.[0]);
      return claim ? triage(request, claim, character) : "This simulated model knows only the example suite's claims.";
    },
  });
  return Object.fromEntries(Object.entries(CHARACTERS).map(([id, character]) => [id, modelOf(character)]));
}
