import { count, plural } from "../../text/format.ts";
import type { Fault } from "../decision/compare.ts";
import type { PromptSize } from "../results/prompt-sizes.ts";
import { fitLine, type Line, type Point } from "./line.ts";

// Billed input tokens show what reached the model. Tokenisers differ, and vendors add tokens of their own, but none
// takes any away. So every test here looks for too few tokens. The constants are in tokens per word.

/** No tokeniser gets below this on any text. Today's most compact need about 1 for plain English. */
const IMPOSSIBLE_TOKENS_PER_WORD = 0.45;
const FEWEST_TOKENS_PER_WORD = 0.85;
const MOST_TOKENS_PER_WORD = 1.8;
/** Below this slope, added text is not being billed. */
const FLAT_SLOPE = 0.3;

/** Less text than this is lost among the tokens that vendors add. */
const MIN_WORDS = 20;
/** What a chat template commonly adds at most, without tools. */
const TEMPLATE_TOKENS = 25;
/** A fault counts when it hits more than this share of the cases. */
const MIN_SHARE = 0.05;

/** The first request of one case, with the input tokens that it was billed. */
export interface Billed extends PromptSize {
  tokens: number;
}

const wordsOf = ({ system, rest }: Billed): number => system + rest;
const tokensOf = ({ tokens }: Billed): number => tokens;
const systemOf = ({ system }: Billed): number => system;
const mean = (requests: Billed[], value: (request: Billed) => number): number =>
  requests.reduce((sum, request) => sum + value(request), 0) / requests.length;
const byCaseLength = (requests: Billed[], y = tokensOf): Line | undefined =>
  fitLine(requests.map((request) => [request.rest, y(request)]));

function onSameCases(requests: Billed[], rival: Billed[]): Billed[] {
  const rows = new Set(requests.map(({ row }) => row));
  return rival.filter(({ row }) => rows.has(row));
}

function grows(requests: Billed[], slope: number): boolean {
  const line = byCaseLength(requests);
  return line !== undefined && line.slope - line.slopeError > slope;
}

/** The longest cases are all billed alike, however long they are. */
function plateau(requests: Billed[], rivals: Billed[][]): string | undefined {
  const longestFirst = requests.toSorted((a, b) => b.rest - a.rest);
  for (const share of [1, 0.75, 0.5, 0.35, 0.25, 0.15, 0.1, MIN_SHARE]) {
    const top = longestFirst.slice(0, Math.ceil(share * requests.length));
    const line = byCaseLength(top);
    if (!line || line.to - line.from < MIN_WORDS || Math.abs(line.slope) + line.slopeError > FLAT_SLOPE) continue;
    // Dear short cases and cheap long ones can be level by chance, but then each kind grows by itself.
    if (grows(top.slice(0, top.length / 2), FLAT_SLOPE) || grows(top.slice(top.length / 2), FLAT_SLOPE)) continue;
    // Text that its owner cut to a number of tokens is flat too, but for every entry, and over a narrow range.
    const rivalGrows = rivals.some((rival) => grows(onSameCases(top, rival), 2 * FLAT_SLOPE));
    if (!rivalGrows && line.to < 1.5 * line.from) continue;
    const cases = `cases of ${count(line.from)} to ${count(line.to)} words`;
    return `${cases} were all billed about ${count(mean(top, tokensOf))} input tokens`;
  }
  return undefined;
}

function tooFewTokens(requests: Billed[]): string | undefined {
  const short = requests.filter(
    (each) => wordsOf(each) >= MIN_WORDS && each.tokens < IMPOSSIBLE_TOKENS_PER_WORD * wordsOf(each),
  );
  if (short.length <= MIN_SHARE * requests.length) return undefined;
  const billed = `about ${count(mean(short, wordsOf))} words were billed as ${count(mean(short, tokensOf))} tokens`;
  return `on ${plural(short.length, "case")}, ${billed}, too few for any tokeniser`;
}

/** Where system prompts come with the cases, a longer one costs nothing more. */
function systemUnbilled(requests: Billed[]): boolean {
  const [tokens, system] = [byCaseLength(requests), byCaseLength(requests, systemOf)];
  if (!tokens || !system || tokens.slope - tokens.slopeError < FLAT_SLOPE) return false;
  // What the case's own length leaves unexplained of each, since the two lengths may go together.
  const line = fitLine(
    requests.map((each): Point => [each.system - system.at(each.rest), each.tokens - tokens.at(each.rest)]),
  );
  return Boolean(line && line.to - line.from >= MIN_WORDS && Math.abs(line.slope) + line.slopeError < FLAT_SLOPE);
}

/** The tokens that do not grow with the case, against those that the system prompt would take. */
function fixedPart(requests: Billed[]): (Line & { least: number; most: number; prompt: number }) | undefined {
  const line = byCaseLength(requests);
  if (!line || line.slope - line.slopeError < FLAT_SLOPE) return undefined;
  const prompt = mean(requests, systemOf) * Math.min(line.slope, MOST_TOKENS_PER_WORD);
  return { ...line, least: line.at(0) - line.errorAt(0), most: line.at(0) + line.errorAt(0), prompt };
}

function noRoomForSystem(requests: Billed[], rivals: Billed[][]): boolean {
  const own = fixedPart(requests);
  const system = mean(requests, systemOf);
  if (!own || system < MIN_WORDS) return false;

  // Alone, allow for the worst: all of a case may be cheap boilerplate, whatever the slope says of the rest.
  const cheapest = FEWEST_TOKENS_PER_WORD * Math.min(own.slope - own.slopeError, 1);
  const tooShort = requests.filter((each) => each.tokens < cheapest * (each.rest + 0.9 * each.system));
  if (tooShort.length > Math.max(1, MIN_SHARE * requests.length)) return true;

  // A rival whose fixed tokens are just what the prompt takes shows that there is no such boilerplate.
  if (own.most < 0 || own.most > 0.65 * own.prompt) return false;
  return rivals.some((rival) => {
    const other = fixedPart(onSameCases(requests, rival));
    if (!other || own.slope > MOST_TOKENS_PER_WORD * other.slope) return false;
    const holdsIt = other.least > 0.7 * other.prompt && other.least < other.prompt + TEMPLATE_TOKENS;
    return holdsIt && other.at(0) / other.prompt - own.at(0) / own.prompt > 0.8;
  });
}

/** What shows that an entry's input did not all arrive. `rivals` are the other entries' requests. */
export function lostInput(id: string, requests: Billed[], rivals: Billed[][]): Fault | undefined {
  const whole = "Check that its gateway or server passes the whole request on, then run again.";
  const cut = plateau(requests, rivals);
  if (cut) return { cause: `the input was cut on its way to ${id}: ${cut}`, fix: whole };
  if (systemUnbilled(requests) || noRoomForSystem(requests, rivals)) {
    return {
      cause: `the system prompt did not reach ${id}: the input tokens that it was billed leave no room for it`,
      fix: "Check that its gateway or server passes system messages on, then run again.",
    };
  }
  const sparse = tooFewTokens(requests);
  return sparse ? { cause: `the system prompt or other input did not reach ${id}: ${sparse}`, fix: whole } : undefined;
}
