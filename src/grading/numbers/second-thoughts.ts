/** What a reply says after it has marked an answer. An explanation uses "so", "however" and "instead" too. */

const { raw } = String;

const SENTENCE_START = raw`(?:^|[.!?,;:(—…"-] {0,2}|\b(?:but|oh|no) )\*{0,2}`;
/** Leads straight to the number that takes the answer's place. */
const IT_IS = raw`(?:(?:it|that|this)(?: is|['’]s| was| should be| must be| makes) (?:really |actually )?)`;
const NUMBER = raw`[^\p{L}\d\n]{0,4}\d`;

/** The writer speaks of its own answer, and not of the things in the question. */
const CORRECTION = new RegExp(
  [
    raw`${SENTENCE_START}(?:(?:wait|hold on|sorry|correction)(?: a \w+)?\*{0,2} ?[,.:!—…-]|wait (?:no|I|that)\b|hmm|oops|whoops)`,
    raw`\bI(?:['’]ve| have| think I)? (?:made an? (?:\w+ )?(?:mistake|error)|was (?:wrong|mistaken)|mis(?:read|calculated|counted)|apologi[sz]e|meant?\b)|\bmy (?:mistake|error|bad|apologies)`,
    raw`\b(?:that|this|which|answer)(?: is|['’]s| was) (?:wrong|incorrect|not (?:right|correct)|a mistake|an error)`,
    raw`\bthere (?:is|was|\w+ to be) an? (?:\w+ )?(?:mistake|error) in|\bthe correct [^.\n]{1,60} (?:is|should be) ${NUMBER}`,
    raw`\blet(?: me|['’]s| us) (?:re-?(?:check|comput|calculat|do|consider)|correct|try again)|\bon second thought|\bscratch that`,
    raw`${SENTENCE_START}(?:actually|no|or rather|but|however),? (?:actually,? )?(?:${IT_IS}${NUMBER}|${NUMBER}[\d,.]{0,30}\W{0,20}$)`,
    raw`\b(?:answer|it) (?:should be|is actually) ${NUMBER}`,
  ].join("|"),
  "imu",
);

/** "The answer is 3 boxes of 6, so 18." */
const RUNS_ON = new RegExp(
  raw`^[^\n.]{0,100}, (?:so|making|for a total of) ${IT_IS}?${NUMBER}[\d,.]*(?: \w+)?(?:\.|$)`,
  "u",
);

/** A check that ends well takes nothing back. */
const CONFIRMS = /[.!,] (?:Yes|Correct|(?:That|It|This)(?: is|['’]s) (?:right|correct)|\w+ checks out)\W*$/;

const leadsToNumber = (text: string, words: RegExp): boolean => {
  const at = text.search(words);
  return at >= 0 && /\p{Nd}/u.test(text.slice(at));
};

export const takesBack = (rest: string): boolean =>
  RUNS_ON.test(rest) || (leadsToNumber(rest, CORRECTION) && !CONFIRMS.test(rest.slice(-60)));

export const concludesIn = (rest: string): boolean =>
  leadsToNumber(rest, /\b(?:so|therefore|thus|hence|then|total)\b/i);
