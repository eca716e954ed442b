import { withoutLookalikes } from "../lookalikes.ts";
import { withoutMarkup } from "../markup.ts";

type Rewrite = [RegExp, (match: string, ...groups: string[]) => string];

/** Unicode lays out every script's digits in runs of ten, from zero. */
function digitValue(digit: string): string {
  const code = digit.codePointAt(0) ?? 0;
  let first = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(first - 1))) first--;
  return String((code - first) % 10);
}

/** What would lose its meaning once lookalikes are folded. */
const CHARACTERS: Rewrite[] = [
  // A number may be looked for in JSON that nobody has parsed.
  [/\\u([\da-f]{4})/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16))],
  [/\\n(?![a-z])/g, () => "\n"],
  [/[⁺⁻]?[⁰¹²³⁴-⁹]+(?![⁄⁰¹²³⁴-⁹])/g, (power) => `^${power.normalize("NFKC")}`],
  [
    /[¼-¾⅐-⅞]|(?<![⁰¹²³⁴-⁹])[⁰¹²³⁴-⁹]+⁄[₀-₉]+/g,
    (fraction) => `\\frac{${fraction.normalize("NFKC").replace("⁄", "}{")}}`,
  ],
  [/<su([pb])>([-−+]?\d{1,4})<\/su[pb]>/g, (_, place, digits) => (place === "p" ? "^" : "_") + digits],
  // A footnote or a citation. Elsewhere, square brackets may hold the answer.
  [/\[\^\d+\]|【\d[\d:]*†[^】]{0,40}】|(?<=\d%?\.? ?)(?:\[\d\])+/g, () => ""],
  [/~~[^~\n]{1,40}~~/g, () => ""],
  [/➖/g, () => "-"],
  [/[₀-₉]+/g, (index) => `_${index.normalize("NFKC")}`],
  // Chinese and Japanese put no space after a comma or a colon.
  [/(?<![０-９])[，：]|，(?![０-９]{3})/g, (mark) => `${mark} `],
  [/(?![0-9])\p{Nd}/gu, digitValue],
  [/[٫٬٪]/g, (mark) => ".,%".charAt("٫٬٪".indexOf(mark))],
];

const TERM = String.raw`\{ ?(-?)\p{Sc}?(\d(?:[\d,. ]{0,40}\d)?) ?\}`;

const MATHEMATICS: Rewrite[] = [
  [/\{([,.])\}/g, (_, mark) => mark],
  [/\^ ?\{?\\circ\}?|\\degree/g, () => "°"],
  [
    /\^(?:\{ ?([-+]?\d+) ?\}|\(([-+]?\d+)\))|(?<=\d) ?\*\* ?(?=-?\d)/g,
    (_, braced, bracketed) => `^${braced ?? bracketed ?? ""}`,
  ],
  [/_\{(\d+)\}/g, (_, index) => `_${index}`],
  [/(?<=\d)(?=\\[dtcs]?frac)/g, () => " "],
  [/(\\[dtcs]?frac) ?(\d)/g, (_, command, top) => `${command}{${top}}`],
  [
    new RegExp(String.raw`\\[dtcs]?frac ?${TERM} ?(?:${TERM}|(\d))`, "gu"),
    (_, topSign, top, bottomSign, bottom, digit) => `${!topSign === !bottomSign ? "" : "-"}${top}/${bottom ?? digit}`,
  ],
  [/ ?\\over(?![a-z]) ?/g, () => "/"],
  [/(?<!\d)(\d{1,20})分[之の](\d+)/g, (_, bottom, top) => `${top}/${bottom}`],
  [/(?<=\d) and a half\b/g, () => " 1/2"],
  [/\\(?:times|cdot)(?![a-z])|[⋅∙✕]/g, () => "×"],
  [/\\div(?![a-z])/g, () => "÷"],
  [/\\(?:pm|mp)(?![a-z])|\+\/-/g, () => "±"],
  [/\\neq?(?![a-z])|\\not ?=|(?<= )!=/g, () => "≠"],
  [/\\l(?:t|eq?(?:slant)?)(?![a-z])|<=/g, () => "≤"],
  [/\\g(?:t|eq?(?:slant)?)(?![a-z])|>=/g, () => "≥"],
  // With a decimal, it is a multiple such as a price-earnings ratio.
  [/(?<=\.\d{1,4})x(?![\w^]| ?[-+*/=\d])/g, () => " times"],
  [/\\pi(?![a-z])|(?<![a-z])pi\b/g, () => "π"],
  [/\\?sqrt|[∛∜]/g, () => "√"],
  [/\\(?:approx|sim|simeq|to|[rR]ightarrow|implies)(?![a-z])|[-=]>|≈/g, () => " = "],
  [/\\(?:euro|pounds|yen)(?![a-z])/g, () => "¤"],
  [/~(?=\p{L})/gu, () => " "],
  [/[ \t]{2,}|\t/g, () => " "],
];

const rewritten = (text: string, rewrites: Rewrite[]): string =>
  rewrites.reduce((result, [pattern, rewrite]) => result.replace(pattern, rewrite), text);

/** A text with its numbers in one notation: ASCII digits, `1 1/2`, `10^3`, `H_2O`, and no Markdown or LaTeX around them. */
export const plainNotation = (text: string): string =>
  rewritten(withoutMarkup(withoutLookalikes(rewritten(text, CHARACTERS))), MATHEMATICS);
