import { beta } from "jstat";

/** The chance that, of changes as likely to go either way, at least this many go the first way. */
export const signTest = (first: number, second: number): number => (first === 0 ? 1 : beta.cdf(0.5, first, second + 1));
