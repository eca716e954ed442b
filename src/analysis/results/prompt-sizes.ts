import type { Message, Prompt } from "../../core/prompt.ts";
import { isInstruction } from "../../core/prompt.ts";
import { kindOf } from "../../entries/entry.ts";
import type { FrozenEntry, Row, Snapshot } from "../../suite/snapshot.ts";
import { conversation } from "../../text/conversation.ts";
import { firstCapabilityRow } from "./case-table.ts";

/** Cases are shuffled, so the first few hundred stand for all. */
const SAMPLE_ROWS = 500;

/**
 * Tokenisers split text into pieces like these before they look anything up, so each takes at least one token: two
 * Chinese characters, a word with the mark before it, up to three digits, or a run of marks.
 */
const WORD = /\p{sc=Han}{1,2}|[^\s\p{L}\p{N}]?[\p{L}\p{M}]+|\p{N}{1,3}|[^\s\p{L}\p{N}]+/gu;

function wordsIn(text: string): number {
  let words = 0;
  while (WORD.test(text)) words++;
  return words;
}

/** In words, of the system and developer messages and of the rest. */
export interface PromptSize {
  row: number;
  system: number;
  rest: number;
}

/** How much each entry was sent for a sample of the capability cases. */
export class PromptSizes {
  /** By an entry's own prompt, or else by the number of the suite's variant. */
  private readonly sizes = new Map<Prompt | number, PromptSize[]>();

  constructor(private readonly snapshot: Snapshot) {
    const variants = snapshot.variants?.map((_, variant) => variant) ?? [0];
    for (const entry of snapshot.entries.filter((each) => kindOf(each).prompted)) {
      for (const key of entry.prompt ? [entry.prompt] : variants) this.sizes.set(key, []);
    }
  }

  add(row: number, testCase: Row): void {
    const place = row - firstCapabilityRow(this.snapshot);
    if (place < 0 || place >= SAMPLE_ROWS) return;
    const words = (messages: Message[]): number => messages.reduce((sum, { content }) => sum + wordsIn(content), 0);
    for (const [key, sizes] of this.sizes) {
      const sent =
        typeof key === "number"
          ? conversation(this.snapshot, {}, testCase, key)
          : conversation(this.snapshot, { prompt: key }, testCase);
      sizes[place] = {
        row,
        system: words(sent.filter(isInstruction)),
        rest: words(sent.filter((each) => !isInstruction(each))),
      };
    }
  }

  /** For the rows below `end`. */
  of(entry: FrozenEntry, variant: number | undefined, end: number): PromptSize[] {
    return this.sizes.get(entry.prompt ?? variant ?? 0)?.filter(({ row }) => row < end) ?? [];
  }
}
