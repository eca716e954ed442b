import { hash } from "node:crypto";

/** Two texts are near-copies if they share this much of their words and word pairs (Jaccard). */
const SIMILARITY = 0.7;
/** MinHash bands. A pair at the threshold meets in one of them 99 times in 100, and a closer pair nearly always. */
const BANDS = 16;
const HASHES_PER_BAND = 4;
/** Bounds the work for one text, so that a crowd of similar texts cannot make the search quadratic. */
const MOST_PER_BUCKET = 8;
/** Of a longer text, only its lowest features are kept: a fair sample, which gives a similarity to about two points. */
const MOST_FEATURES = 512;

/** In scripts written without spaces, each character stands for a word. */
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
const WORD = new RegExp(`[${UNSPACED}\\p{S}]|[[\\p{L}\\p{M}\\p{N}]--[${UNSPACED}]]+`, "gv");

/** Texts that differ only in letter case and spacing are the same text. */
export const plain = (text: string): string =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\s{2,}|[^\S ]/g, " ")
    .trim();

function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

function hashOf(word: string): number {
  let state = 0x811c9dc5;
  for (let at = 0; at < word.length; at++) state = Math.imul(state ^ word.charCodeAt(at), 0x01000193);
  return mix(state);
}

/** Hashes of a plain text's words, and of each pair of neighbours. */
export function shingles(text: string): { words: number[]; pairs: number[] } {
  const words = (text.match(WORD) ?? []).map(hashOf);
  return { words, pairs: words.slice(1).map((word, at) => mix(word + Math.imul(words[at] ?? 0, 31))) };
}

/** Sorted, with no repeats. */
function featuresOf(text: string): Int32Array {
  const { words, pairs } = shingles(text);
  return new Int32Array(words.concat(pairs)).sort().filter((feature, at, all) => feature !== all[at - 1]);
}

function bandsOf(features: Int32Array): number[] {
  const bands: number[] = [];
  for (let band = 0; band < BANDS && features.length > 0; band++) {
    let key = band;
    for (let row = 0; row < HASHES_PER_BAND; row++) {
      const multiplier = mix(band * HASHES_PER_BAND + row + 1) | 1;
      let least = 0x7fffffff;
      for (let at = 0; at < features.length; at++) least = Math.min(least, Math.imul(features[at] ?? 0, multiplier));
      key = mix(key ^ least);
    }
    bands.push(key >>> 0);
  }
  return bands;
}

/** All that is needed of a text to find its copies. */
interface Sketch {
  digest: string;
  bands: number[];
  features: Int32Array;
}

function sketchOf(text: string): Sketch {
  const features = featuresOf(text);
  return { digest: hash("sha1", text, "base64"), bands: bandsOf(features), features: features.slice(0, MOST_FEATURES) };
}

function similarity(a: Int32Array, b: Int32Array): number {
  let [shared, inA, inB] = [0, 0, 0];
  while (inA < a.length && inB < b.length) {
    const order = (a[inA] ?? 0) - (b[inB] ?? 0);
    if (order === 0) shared++;
    if (order <= 0) inA++;
    if (order >= 0) inB++;
  }
  // Past the end of a sample, nothing is known of its text.
  const isSample = inA === MOST_FEATURES || inB === MOST_FEATURES;
  return shared / ((isSample ? inA + inB : a.length + b.length) - shared);
}

export interface Copy<Item> {
  of: Item;
  exact: boolean;
}

/** Finds the earlier text that a new one copies, in time that does not grow with their number. Texts are `plain`. */
export class CopyIndex<Item> {
  readonly #exact = new Map<string, Item>();
  readonly #texts: { item: Item; features: Int32Array }[] = [];
  /** A hash table of chains. Link `text × BANDS + band + 1` leads to the one before it in its bucket; 0 ends. */
  readonly #heads: Int32Array;
  readonly #links: Int32Array;
  /** A text is mostly added just after it was looked for. */
  #last: { text: string; sketch: Sketch } | undefined;

  constructor(capacity: number) {
    this.#heads = new Int32Array(capacity * BANDS * 4 + 1);
    this.#links = new Int32Array(capacity * BANDS + 1);
  }

  find(text: string): Copy<Item> | undefined {
    const { digest, bands, features } = this.#sketch(text);
    const same = this.#exact.get(digest);
    if (same !== undefined) return { of: same, exact: true };
    for (const key of bands) {
      let link = this.#heads[key % this.#heads.length];
      for (let tried = 0; link && tried < MOST_PER_BUCKET; tried++, link = this.#links[link]) {
        const other = this.#texts[Math.floor((link - 1) / BANDS)];
        if (other && similarity(features, other.features) >= SIMILARITY) return { of: other.item, exact: false };
      }
    }
    return undefined;
  }

  add(text: string, item: Item): void {
    const { digest, bands, features } = this.#sketch(text);
    if (this.#exact.has(digest)) return;
    for (const [band, key] of bands.entries()) {
      const [link, bucket] = [this.#texts.length * BANDS + band + 1, key % this.#heads.length];
      this.#links[link] = this.#heads[bucket] ?? 0;
      this.#heads[bucket] = link;
    }
    this.#exact.set(digest, item);
    this.#texts.push({ item, features });
  }

  #sketch(text: string): Sketch {
    if (this.#last?.text !== text) this.#last = { text, sketch: sketchOf(text) };
    return this.#last.sketch;
  }
}
