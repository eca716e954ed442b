import { hash } from "node:crypto";
import { InputError } from "../../core/errors.ts";
import { byText } from "../../core/hash.ts";
import type { Case } from "../../suite/case.ts";
import type { Suite } from "../../suite/load/load.ts";
import { count } from "../../text/format.ts";
import { essenceReader, promptMatcher } from "./known-inputs.ts";
import { CopyIndex } from "./near-copies.ts";
import type { Request } from "./traffic.ts";

export interface Draw {
  /** In the order of their ids. */
  cases: Case[];
  rows: { read: number; earlier: number; unusable: number; eligible: number };
  firstUnusable: { line: number; reason: string } | null;
  /** Candidates that were looked at and left. A log's other copies are never examined, so these are floors. */
  passedOver: Record<CopyOf, number>;
  slices: { slice: string | null; trafficShare: number; wanted: number; drawn: number }[];
}

type CopyOf = "existingCase" | "promptExample" | "anotherInput";

const MOST_SLICES = 10_000;
/** Candidates held for each case wanted, so that one reading is nearly always enough. */
const SURPLUS = 4;
const LEAST_CANDIDATES = 50;

const sliceOf = ({ slices = [] }: Pick<Case, "slices">): string => slices.join(", ");
const roomFor = (wanted: number): number => Math.ceil(wanted) * SURPLUS + LEAST_CANDIDATES;

interface Candidate {
  rank: string;
  text: string;
  case: Case;
}

/** Every candidate offered, up to a rank that falls as it fills. A repeat has the same rank, so it takes no room. */
class Shortlist {
  #held = new Map<string, Candidate>();
  cutOff: string | undefined;

  wants = (rank: string): boolean => (this.cutOff === undefined || rank < this.cutOff) && !this.#held.has(rank);

  add(candidate: Candidate, room: number): void {
    // A copy, since a string cut from a piece of the log keeps that whole piece in memory.
    if (this.#held.set(candidate.rank, structuredClone(candidate)).size < 2 * room) return;
    const kept = this.best().slice(0, room);
    this.#held = new Map(kept.map((each) => [each.rank, each]));
    this.cutOff = kept.at(-1)?.rank;
  }

  best = (): Candidate[] => [...this.#held.values()].sort((a, b) => byText(a.rank, b.rank));
}

interface Survey extends Pick<Draw, "rows" | "firstUnusable"> {
  /** Requests after the date. One with no label counts, or the slices that get labelled would be overdrawn. */
  traffic: number;
  slices: Map<string, { traffic: number; shortlist: Shortlist }>;
}

/** One reading of the log. A slice's room follows its share so far, which holds enough however the log is sorted. */
async function survey(
  requests: AsyncIterable<Request>,
  size: number,
  candidateOf: (testCase: Case) => Candidate,
  isTaken: (candidate: Candidate) => boolean,
): Promise<Survey> {
  const rows = { read: 0, earlier: 0, unusable: 0, eligible: 0 };
  const found: Survey = { rows, firstUnusable: null, traffic: 0, slices: new Map() };
  for await (const request of requests) {
    rows.read++;
    rows["skipped" in request ? request.skipped : "eligible"]++;
    if ("reason" in request) found.firstUnusable ??= { line: request.line, reason: request.reason };
    if ("skipped" in request && !request.slices) continue;

    const name = sliceOf(request);
    const slice = found.slices.get(name) ?? { traffic: 0, shortlist: new Shortlist() };
    if (found.slices.set(name, slice).size > MOST_SLICES) {
      throw new InputError(`The log has over ${count(MOST_SLICES)} slices. Give --slice a column with fewer values.`);
    }
    const share = ++slice.traffic / ++found.traffic;
    if ("skipped" in request) continue;
    const candidate = candidateOf(request);
    if (slice.shortlist.wants(candidate.rank) && !isTaken(candidate)) {
      slice.shortlist.add(candidate, roomFor(share * size));
    }
  }
  return found;
}

/** Whole shares of `size`, by largest remainder. */
function apportion({ slices: counted, traffic: total }: Survey, size: number): Draw["slices"] {
  const slices = [...counted]
    .sort(([a, one], [b, other]) => other.traffic - one.traffic || byText(a, b))
    .map(([slice, { traffic }]) => ({
      slice: slice || null,
      trafficShare: traffic / total,
      wanted: Math.floor((traffic * size) / total),
      drawn: 0,
    }));
  const remainder = ({ trafficShare, wanted }: Draw["slices"][number]): number => trafficShare * size - wanted;
  const left = slices.reduce((rest, { wanted }) => rest - wanted, size);
  for (const slice of slices.toSorted((a, b) => remainder(b) - remainder(a)).slice(0, left)) slice.wanted++;
  return slices;
}

/**
 * Takes from each slice the inputs with the lowest seeded hashes, so the order of the log does not matter. `read` is
 * called once, and again only while copies crowd out a slice's candidates.
 */
export async function draw(
  read: () => AsyncIterable<Request>,
  suite: Suite,
  { size, seed }: { size: number; seed: string },
): Promise<Draw> {
  const existing = suite.cases;
  const essenceOf = essenceReader(suite.settings, existing);
  const isInPrompt = promptMatcher(suite.settings);
  const known = new CopyIndex<CopyOf>(existing.length + size);
  for (const placed of existing) known.add(essenceOf(placed.whole()), "existingCase");
  const copyOf = (text: string): CopyOf | undefined => (isInPrompt(text) ? "promptExample" : known.find(text)?.of);
  const candidateOf = (testCase: Case): Candidate => {
    const text = essenceOf(testCase);
    return { rank: hash("sha256", `${seed}\n${text}`), text, case: testCase };
  };

  const cases: Case[] = [];
  const passedOver = { existingCase: 0, promptExample: 0, anotherInput: 0 };
  /** Gives the slices that are still short, and have candidates that the reading had no room for. */
  const fill = (open: Draw["slices"], reading: Survey): Draw["slices"] =>
    open.filter((slice) => {
      const shortlist = reading.slices.get(slice.slice ?? "")?.shortlist;
      for (const { text, case: testCase } of shortlist?.best() ?? []) {
        if (slice.drawn === slice.wanted) break;
        const copy = copyOf(text);
        if (copy) passedOver[copy]++;
        else {
          known.add(text, "anotherInput");
          cases.push({ ...testCase, id: `fresh-${hash("sha256", text).slice(0, 12)}`, kind: "capability" });
          slice.drawn++;
        }
      }
      return slice.drawn < slice.wanted && shortlist?.cutOff !== undefined;
    });

  const first = await survey(read(), size, candidateOf, () => false);
  const { rows, firstUnusable } = first;
  const slices = apportion(first, Math.min(size, rows.eligible));
  for (let open = fill(slices, first); open.length > 0; ) {
    open = fill(open, await survey(read(), size, candidateOf, ({ text }) => copyOf(text) !== undefined));
  }
  return { cases: cases.sort((a, b) => byText(a.id, b.id)), rows, firstUnusable, passedOver, slices };
}
