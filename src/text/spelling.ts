import { distance } from "fastest-levenshtein";
import { quoted } from "./abridge.ts";

export const editDistance = (word: string, choice: string): number =>
  distance(word.slice(0, 80).toLowerCase(), choice.toLowerCase());

export const nearest = (word: string, choices: readonly string[]): string | undefined =>
  choices.toSorted((a, b) => editDistance(word, a) - editDistance(word, b))[0];

export function didYouMean(word: string, choices: readonly string[]): string {
  const choice = nearest(word, choices);
  return choice === undefined ? "" : ` Did you mean ${quoted(choice)}?`;
}
