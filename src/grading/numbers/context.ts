/** What the text on either side of some digits, in plain notation, says about them. Each side is a short window. */

const pattern = (...alternatives: string[]): RegExp => new RegExp(alternatives.join("|"), "u");
const { raw } = String;

/** Of scripts that put spaces between words. In the others, a number or its sign follows a word directly. */
const LETTER = raw`[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}]`;
const CODES = "USD|EUR|GBP|JPY|CNY|RMB|INR|CHF|CAD|AUD|BRL|MXN|SEK|NOK|DKK|PLN|RUB|ZAR|KRW|SGD|HKD|NZD|Rs\\.?|Rp|RM";
const CURRENCY = raw`(?:(?:US|[ACR]|AU|CA|HK|NZ)?\p{Sc}|(?<!${LETTER})(?:${CODES}))`;
const VARIABLE = raw`(?<!${LETTER}|')(?:${LETTER})(?!${LETTER})`;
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
  raw`(?<![\d.,]|(?:[Ff]rom|[Rr]ound\w*) \p{Sc}?)\d[\d.,]* to $`,
  // An argument: √3, f(3), \binom{3}{2}.
  raw`${FUNCTION} ?[({[]?$`,
  raw`(?:[\d)-]|${LETTER})\($`,
  raw`(?:\\[a-z]+|[}\]_]) ?\{ ?$`,
);

const TERM_AFTER = pattern(
  // A factor, or an operator with something that is no unit: 2π, 2 + x, 2/x.
  raw`^ ?(?:[×÷^π]|${FUNCTION}|\\(?:[dt]?frac|binom|infty))`,
  raw`^[a-z]? ?(?:[+*] ?|- )(?:\d|π|√|${VARIABLE}(?! ${LETTER}{2}))`,
  raw`^ ?/ ?(?:[abnxyzπ√](?!${LETTER})|\()`,
  // 2i, 101_b, 0.\overline{3}, 3x^2, 3xy.
  raw`^(?:i\b|_\w|\.\\|[a-ln-rt-z]\^|[xyz]{2})`,
);

/** Either side of the 30 in "5 hours 30 minutes". */
const LARGE_UNIT = /\d ?(?:hours?|hrs?|h|minutes?|min|feet|foot|ft|pounds?|lbs?|dollars?),? (?:and )?$/;
const SMALL_UNIT = /^ ?(?:min|sec|inch|in\b|ounce|oz|cent)/;

/** It is one term of something larger, such as 2√3, 5 + x, 3-5 or 10:30, whose value it is not. */
export const isTerm = ({ before, isNegative }: Lead, after: string): boolean =>
  TERM_BEFORE.test(before) ||
  TERM_AFTER.test(after) ||
  (LARGE_UNIT.test(before) && SMALL_UNIT.test(after)) ||
  (isNegative && /[\d)}] $/.test(before));

/** Brackets around an amount that stands alone or completes a sentence. After a noun, they are an aside. */
export const isInAccountingBrackets = (before: string, after: string): boolean =>
  /^ ?(?:%|\p{Sc})?\)/u.test(after) && /(?:^|[\n:=|"]|\b(?:is|was|are|were|be|of|to)|\p{Sc}) ?\($/u.test(before);
