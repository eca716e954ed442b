/** What the text on either side of some digits, in plain notation, says about them. Each side is a short window. */

const pattern = (...alternatives: string[]): RegExp => new RegExp(alternatives.join("|"), "u");
const { raw } = String;

/** Of scripts that put spaces between words. In the others, a number or its sign follows a word directly. */
const LETTER = raw`[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}]`;
const CODES = raw`(?=[A-Z]{3})(?:${Intl.supportedValuesOf("currency").join("|")}|RMB)|Rs\.?|Rp|RM`;
export const CURRENCY = raw`(?:(?:US|[ACRS]|AU|CA|HK|NZ)?\p{Sc}|(?<!${LETTER})(?:${CODES}))`;
const VARIABLE = raw`(?<!${LETTER}|')(?:${LETTER})(?!${LETTER})`;
/** Letters that stand for an unknown, and hardly ever for a unit. */
const UNKNOWN = raw`(?:[abenqxyzα-λν-ψ](?!${LETTER})|\\(?:alpha|beta|gamma|delta|theta|lambda|sigma|phi|omega))`;
/** "At least 18" and "no more than 18" are not among them: that is how a minimum or a maximum is given. */
const DENIAL = raw`(?:\b[Nn]ot|\bNOT|n't|(?<!\bno )\b(?:[Ll]ess|[Ff]ewer|[Mm]ore|[Gg]reater|[Ss]maller|[Ll]arger) than)(?: be| equal(?: to)?| exactly)? $`;
const OPERAND = raw`(?:[\d)}%°!]|${VARIABLE})`;
const FUNCTION = raw`(?:√|(?<![a-z])(?:ln|(?:arc)?(?:sin|cos|tan)|log)(?= ?[({\d])|log_\w+|\\(?:log|ln|sin|cos|tan|overline|bar|dot))`;

const CURRENCY_BEFORE = pattern(raw`${CURRENCY} ?$`);
const CURRENCY_BEFORE_SIGN = pattern(raw`${CURRENCY} ?-$`);
const CURRENCY_AFTER = pattern(raw`^[a-zA-Z]{0,2} ?(?:\p{Sc}|(?:${CODES}|dollars|euros)\b)`);

/** A hyphen that touches a word or a number before it is no sign, and one with a space after it is mostly a bullet. */
const SIGN = pattern(
  raw`(?<!${LETTER}|[\d)}%°-])-$`,
  raw`(?<=[=(] ?)- $`,
  raw`(?<!${LETTER})(?:[Nn]egative|[Mm]inus|[Mm]oins|[Mm]enos|[Мм]инус) $`,
  "(?:[负負]|零下|マイナス|마이너스) ?$",
);

export interface Lead {
  /** The text before the number's sign and currency. */
  before: string;
  isNegative: boolean;
  isMoney: boolean;
}

/** Takes the sign and the currency, in either order, off the text before a number. */
export function leadOf(text: string, after: string): Lead {
  const unpriced = text.replace(CURRENCY_BEFORE, "");
  const signed = unpriced.replace(CURRENCY_BEFORE_SIGN, "-");
  const before = signed.replace(SIGN, "");
  return {
    before,
    isNegative: before !== signed,
    isMoney: signed !== text || CURRENCY_AFTER.test(after),
  };
}

const LABEL_BEFORE = pattern(
  // CO2, H_2O, COVID-19.
  raw`(?:(?<!\d ?)${LETTER}|(?<!\d)${LETTER}{2}|\d ?m|\p{Lu})_?$`,
  raw`\p{Lu}{2}-$`,
  // A unit's power or base: m^2, L/100 km, per 1,000, out of 10.
  raw`(?:${LETTER}{2}|[\d /·×(][ms]|[ /·×(][gKLJNWA]|米)\^$`,
  raw`\d ?(?![abnxyzπ]/)${LETTER}{1,12}/$`,
  raw`\d[^\d\n]{0,20} (?:per|out of) $`,
  // A margin of error.
  raw`\d%? ?± ?$`,
  // What the number before it is held against: "18, not 20".
  raw`\d[^\d\n.]{0,20}(?:,| and| \() ?(?:which is )?${DENIAL}`,
);

/** It belongs to a name or a unit, and is not a number of its own. */
export const isLabel = ({ before, isMoney, isNegative }: Lead): boolean =>
  LABEL_BEFORE.test(before) && !((isMoney || isNegative) && /\p{L}$/u.test(before));

const TERM_BEFORE = pattern(
  // An operator. A plus may be a sign, and a hyphen, star or slash mere punctuation.
  raw`[×÷^±√] ?[({]?$`,
  raw`[^\s=:(] ?\+ ?$(?<!${LETTER}{2} \+|[,"'] ?\+)`,
  raw`${OPERAND} ?[-*/·] ?\(?$`,
  raw`${LETTER} [*/] $`,
  raw`[\d)] ?x ?$|\d (?:plus|times|divided by) $`,
  // A time, a ratio, a base, a range or a version.
  raw`\d[:_~〜.,']$|\d : $|\d${LETTER}$`,
  // A bound. A lone > may be a quotation's mark, or close a tag.
  raw`(?:[≠≤≥]|(?<!<)<|(?:${OPERAND}|[=:]|\bis) ?>(?<!</?\w+>)) ?$|^>$`,
  DENIAL,
  // An argument: √3, f(3), \binom{3}{2}.
  raw`${FUNCTION} ?[({[]?$`,
  raw`(?:[\d)-]|${LETTER})\($`,
  raw`(?:\\[a-z]+|[}\]_]) ?\{ ?$`,
);

const TERM_AFTER = pattern(
  // A factor, or an operator with something that is no unit: 2π, 2 + x, 2/x.
  raw`^ ?(?:[×÷^π]|${FUNCTION}|\\(?:[dt]?frac|binom|infty))`,
  raw`^[a-z]? ?(?:[+*] ?|- )(?:\d|π|√|${VARIABLE}(?! ${LETTER}{2}))`,
  raw`^ ?[-/] ?(?:(?![dghlmst])[a-z](?!${LETTER}|[-.']${LETTER}| ${LETTER}{2})|${UNKNOWN}(?! ${LETTER}|-))|^ ?/ ?[(√π]`,
  raw`^ ?(?:[≠≤≥]|[<>] ?(?:-?\d|${VARIABLE}(?!>)))`,
  // 2x, but not the multiple in "3x faster".
  raw`^${UNKNOWN}(?![ .-]${LETTER})`,
  raw`^! ?[-+*/×)]`,
  // 2 thirds, 5 squared.
  raw`^[ -](?:third|(?:four|fif|six|seven|eigh|nin|ten|hundred|thousand)th)(?:s\b|(?![ -]?${LETTER})| of)`,
  raw`^[ -](?:(?:half|quarters?) of|(?:squared|cubed|factorial)(?! ?${LETTER}))`,
  // 2i, 101_b, 0.\overline{3}, 3x^2, 3xy.
  raw`^(?:i\b|_\w|\.\\|[a-ln-rt-z]\^|[abcxyz][xyz]\b|[xyz]{2}|abc?\b)`,
);

/** It is one term of something larger, such as 2√3, 5 + x, 3-5 or 10:30, whose value it is not. */
export const isTerm = ({ before, isNegative }: Lead, after: string): boolean =>
  TERM_BEFORE.test(before) || TERM_AFTER.test(after) || (isNegative && /[\d)}] $/.test(before));

/** Brackets around an amount that stands alone or completes a sentence. After a noun, they are an aside. */
export const isInAccountingBrackets = (before: string, after: string): boolean =>
  /^ ?(?:%|\p{Sc})?\)/u.test(after) && /(?:^|[\n:=|"]|\b(?:is|was|are|were|be|of|to)|\p{Sc}) ?\($/u.test(before);
