import fc from "fast-check";
import { expect, test } from "vitest";
import { graded } from "./graded.ts";

const r = String.raw;
const NUMBER = { type: "number" };
const passes = async (output, expected, more = {}) => (await graded({ ...NUMBER, ...more }, output, expected)).pass;

/** A reply, its value, and what it must not be taken for. */
const READ = [
  ["25", "25", "5"],
  ["42.0", "42"],
  ["42 at first, then 43", "43", "42"],
  ["It's 42!", "42"],
  ["(42).", "42", "-42"],
  ["about .5", "0.5", "5"],
  ["It ends here.5", "5"],
  ["12345678901234567891", "12345678901234567891", "12345678901234567890"],
  ["6 + 7 = 13", "13"],
  ["In 2020, 45 people came.", "45"],
  ['{"answer": 5}', "5"],
  ['{"answer":"-5"}', "-5", "5"],
  ["2:00 pm", "2", "0"],
  ["6th place", "6"],
  ["3x faster", "3"],
  ["x = +5", "5"],
  ["a change of +5%", "5"],
  // Signs
  ["It is −5.", "-5", "5"],
  ["It is \u20117.", "-7", "7"],
  ["a loss of -$5", "-5", "5"],
  ["$-5", "-5", "5"],
  ["USD -5", "-5", "5"],
  [r`-\$5`, "-5", "5"],
  ["-**5**", "-5", "5"],
  ["答案是-5", "-5", "5"],
  ["答えは－５です", "-5", "5"],
  ["答案是负5", "-5", "5"],
  ["답은 -5입니다", "-5", "5"],
  ["negative 5", "-5", "5"],
  ["\u200e-\u200e5", "-5", "5"],
  [r`\boxed{- 5}`, "-5", "5"],
  ["Result:\n- 5 apples", "5", "-5"],
  ["Total - 5", "5", "-5"],
  ["the answer—5", "5", "-5"],
  ["($79.50)", "-79.5", "79.5"],
  ["Net income was (1,200).", "-1200", "1200"],
  ["$(1.2) million", "-1200000", "1.2"],
  ["Pay the total ($1,200).", "1200", "-1200"],
  // Grouping and digits
  ["$1,234.50", "1234.5"],
  ["1,250", "1250", "1.25"],
  ["1.250", "1.25", "1250"],
  ["2,5", "2.5", "5", "25"],
  ["0,125", "0.125", "125"],
  ["1.234,56 €", "1234.56", "56"],
  ["1.250.000", "1250000"],
  ["1 250 000,5", "1250000.5"],
  ["$9 500", "9500", "500"],
  ["CHF 1’250.50", "1250.5"],
  ["₹1,25,000", "125000", "25000"],
  ["Rs.500", "500", "0.5"],
  ["USD100", "100"],
  [r`\boxed{70{,}000}`, "70000"],
  [r`70\,000 or 70,\!000`, "70000"],
  ["70\u202f000", "70000"],
  ["答えは４２です", "42"],
  ["１，２００円", "1200"],
  ["先算3，125个", "125", "3125"],
  ["٣٫٥", "3.5"],
  ["۱۲۳", "123"],
  ["उत्तर ४२ है", "42"],
  ["4\u200b2", "42", "2"],
  // Fractions and powers of ten
  ["3/4", "0.75", "4", "3"],
  ["0.75", "3/4"],
  ["1/3", "2/6", "0.33"],
  [r`\boxed{\frac{1}{2}}`, "0.5", "2"],
  [r`$-\dfrac{3}{4}$`, "-0.75", "0.75"],
  [r`\frac{3}{-4}`, "-0.75"],
  [r`\frac12`, "0.5", "12"],
  [r`\\frac{1}{4}`, "0.25"],
  ["\frac{1}{4}", "0.25"],
  [r`2\frac{1}{2}`, "2.5", "10.5"],
  ["-2 1/2 cups", "-2.5", "0.5"],
  ["2½", "2.5", "2"],
  ["-¾", "-0.75"],
  ["1/2 or 0.5", "0.5"],
  ["1e3", "1000", "3"],
  ["1.5E-3", "0.0015"],
  [r`6.02 \times 10^{23}`, "6.02e23", "23"],
  ["3 × 10⁻⁴ m", "0.0003", "4", "-4"],
  ["3x10^8 m/s", "300000000"],
  ["10^3", "1000", "3"],
  // Units and names
  [r`\boxed{48\text{ m}^2}`, "48", "2"],
  [r`$48\,\mathrm{cm}^{3}$`, "48", "3"],
  ["48 m²", "48", "482"],
  ["48 m2", "48", "2"],
  ["48m^2", "48", "2"],
  ["9.8 m/s^2", "9.8", "2"],
  ["9.8 m s⁻²", "9.8", "-2"],
  ["120 kg of CO2", "120", "2"],
  [r`120 kg of \text{CO}_2`, "120", "2"],
  ["3 mol H₂SO₄", "3", "4"],
  ["12 cases of COVID-19", "12", "19", "-19"],
  [r`90^\circ`, "90"],
  ["5.6 L/100 km", "5.6", "100"],
  ["18 cases per 100,000", "18"],
  ["$10,000/day", "10000"],
  ["5.0 ± 0.2", "5", "0.2"],
  ["300 K", "300"],
  ["5m", "5"],
  ["5千克", "5", "5000"],
  ["12%", "12", "0.12"],
  ["42[^1]", "42"],
  ["42 [1][2]", "42", "2"],
  ["42 kg【4†source】", "42", "4"],
  ["3 plus 4 is [7]", "7", "4"],
  [r`First, \boxed{9} eggs. So she makes 18.`, "18", "9"],
  ["[42]", "42"],
  ["7 out of 10", "7", "10"],
  ["48 m<sup>2</sup>", "48", "2"],
  [r`48 \mathrm{~m}^{2}`, "48", "2"],
  ["8.3 J·mol⁻¹·K⁻¹", "8.3"],
  ["$20 t-shirts", "20"],
  ["3 and a half", "3.5", "3"],
  ["4分之1", "0.25", "1"],
  ["It rose from 15 to 17.", "17"],
  ["The answer is 20% of 50, which is 10.", "10", "20"],
  // Scales
  ["$1.2 billion", "1200000000", "1.2", "$1.2M"],
  ["$3,400,000", "$3.4M"],
  ["£5m", "5000000", "5"],
  ["10k", "10000", "10"],
  ["1,5 Mio. €", "1500000"],
  ["2 Milliarden", "2e9"],
  ["3 mil millones", "3e9"],
  ["2,5 млн", "2500000"],
  ["₹2 lakh 50 thousand", "250000", "50000"],
  ["1.2 crore", "12000000"],
  ["3.5万", "35000", "3.5"],
  ["1億2000万円", "120000000", "2000"],
  ["1万2千500", "12500"],
  ["5 miles", "5"],
  [r`\boxed{1.2} million`, "1200000"],
  // Boxes and emphasis
  [r`She makes $\boxed{18}$ dollars in 3 days.`, "18", "3"],
  [r`\boxed{42}. Wait, it is 43.`, "43", "42"],
  ["**Answer:** **42**", "42"],
  ["The answer is 18, over 3 days.", "18", "3"],
  ["**Final answer:** $1.5 million\n\nThis covers 2 years.", "1500000", "2"],
  ['{"answer": "36"}\n\nThe steps:\n1. Add.\n2. Double.', "36", "2"],
  ['{"answer": 36, "confidence": 0.9}', "36", "0.9"],
  ["<answer>7</answer> (see step 2)", "7", "2"],
  ["#### 72\nChecked 2 ways.", "72", "2"],
  ["The answer is 2(11) = 22.", "22", "2"],
  ["It takes 2 * 24 = 48 hours for 5 people.", "48", "5"],
  ["She buys 2 * 3 = 6 pens for school, leaving 4.", "4", "6"],
  ["She buys 3 pens for $6.", "6", "3"],
  ["That is $0.25 or 25 cents.", "25"],
  ["The answer is 6 + 7 = 13.", "13", "6"],
  ["The answer is 3 boxes of 6, so 18.", "18", "3"],
  ["I thought the answer is 42, but it is 43.", "43", "42"],
  ["The answer is 42. Let me recompute: 6 × 7 + 1 = 43.", "43", "42"],
  ["Answer:\n1. Add 4 and 5.\n2. That makes 9.", "9", "1"],
  ["The answer is not 42; it is 43.", "43", "42"],
  // A marked answer stands while the reply explains it
  ["Answer: 8\n\nTherefore, it is 8 cm shorter after 4 hours.", "8", "4"],
  ["Answer: 8 cm shorter than before\n\nSo it is 8 cm shorter after 4 hours.", "8", "4"],
  ["Answer: 18\nShe has 20. However, instead of keeping them she actually gives away 2.", "18", "2"],
  ["Answer: She has 18 eggs.\n\nExplanation: So she sold 2.", "18", "2"],
  ["\\boxed{18}\n\nSo with tax it would be 20.", "18", "20"],
  ['{"answer": 18, "why": "The wait is 9 min each for 2"}', "18", "2"],
  ["#### 18\nHe must wait 2 days", "18", "2"],
  ["The answer is 18 minutes, so she must wait until 5.", "18", "5"],
  ["The answer is 18. Actually, that's a lot for 2 people!", "18", "2"],
  ["The answer is 18. Wait, let me check: 18 - 9 = 9. Yes.", "18", "9"],
  ['{"answer": "18"}\n\n## Question:\nWhat is 2 + 3?\n{"answer": "5"}', "18", "5"],
  // But not once it is taken back, or where it only opens the working
  ["Answer: 18\n\nActually, it's 20.", "20", "18"],
  ["Answer: 18\n\nI made a mistake in the sum, which comes to 20.", "20", "18"],
  ['{"answer": 18}\nThe correct total, as shown above, is 20.', "20", "18"],
  ["The answer is ~~20~~ 18", "18", "20"],
  ["Answer: 3 apples cost $6. So nine cost $18.", "18", "3"],
  ["Question: How many in a box?\nAnswer: 9\nQuestion: And in two?\nAnswer: 18", "18", "9"],
  // What stands beside a marked answer
  ["Answer: USD 500 for 2 people", "500", "2"],
  ["The answer is GBP 15,541. See Exhibit 2.", "15541", "2"],
  ["Final answer: THB500 (2023)", "500", "2023"],
  ["Answer: Rs. 500 for 2", "500", "2"],
  ["The answer is 0.25 (or 25%).", "0.25", "0.5"],
  ["The answer is 25% or 0.25.", "0.25"],
  ["That leaves 0.25 (or 25%).", "0.25"],
  ["The answer is 0.254, or about 25.4%.", "25.4%"],
  ["The answer is 135 minutes or 2 hours 15 minutes.", "135", "2"],
  ['{"answer": "6 pizzas (3 cheese and 3 ham)"}', "6", "3"],
  ['{"answer": "She pays $255 a month for 3 months."}', "255", "3"],
  ['{"answer": "The cost of 3 pens in a box is $6."}', "6", "3"],
  ["It is 18, not 20.", "18", "20"],
  ["She needs at least 18 boxes.", "18"],
  ["The answer is 5 pens to 3 people.", "5"],
  ["The answer is 18 in 2023.", "18"],
  ["The answer is 12.5x.", "12.5"],
  ["It is half of 36, or 18.", "18"],
  ["> 42", "42"],
  ["<p>42</p>", "42"],
  ["It is *42*.", "42"],
  ["It is _42_.", "42"],
  ["Steps:\n* 42", "42"],
];

test.each(READ)("%j is %s", async (output, value, ...others) => {
  expect(await passes(output, value)).toBe(true);
  for (const other of others) expect(await passes(output, other), other).toBe(false);
});

test.each([
  r`\boxed{2\sqrt{3}}`,
  r`\frac{\pi}{2}`,
  r`\frac{2}{x}`,
  r`\frac{\sqrt{3}}{2}`,
  r`\sqrt[3]{2}`,
  r`0.\overline{3}`,
  r`\log_2 3`,
  r`\binom{3}{2}`,
  r`3 \boxed{x}`,
  "sqrt(3)",
  "2π",
  "2pi",
  "2^3",
  "2³",
  "2**3",
  "2 + 3",
  "2+3i",
  "3 - 2",
  "3 -2",
  "2 * 3",
  "2 x 3",
  "2x3",
  "3 minus 2",
  "x - 2",
  "x/2",
  "3x/2",
  "2 + x",
  "3x^2",
  "±2",
  "2-3",
  "2–3 days",
  "2 or 3",
  "2, 3",
  "2 to 3",
  "2 hours 30 minutes",
  "-(3)",
  r`\boxed{3!}`,
  r`\boxed{2} or \boxed{3}`,
  "2 and 3",
  "The answer is 2 or 3.",
  '{"working": "multiples of 3", "answer": "infinitely many"}',
  "1,2,3",
  "(2,3)",
  "2:30",
  "2/3/2026",
  "2026-02-03",
  "1.2.3",
  "2/0",
  "2_3",
  "3万2",
  "1e99999",
  "several",
])("%j is not read as a part of itself", async (output) => {
  for (const part of ["0", "1", "2", "3", "-2", "-3", "30", "2.3", "0.3", "2026", "30002"]) {
    expect(await graded(NUMBER, output, part), part).toMatchObject({ pass: false, errorType: "format" });
    expect(await passes(output, part, { not: true })).toBe(false);
  }
});

test.each([
  ["100–500", "100", "500"],
  ["3 to 5 years", "3", "5"],
  ["$3 to $5", "3", "5"],
  ["3% - 5%", "3", "5"],
  ["3 kg to 5 kg", "3", "5"],
  ["from 3 to 5", "3", "5"],
  ["between 3 and 5 years", "3", "5"],
  ["either 3 cats or 5 cats", "3", "5"],
  ["3 (or 5)", "3", "5"],
  ["1 in 6", "1", "6"],
  ["2 thirds", "2"],
  ["5 hundredths", "5"],
  ["5 squared", "5"],
  ["5 ft 6 in", "5", "6"],
  ["5'6\"", "5", "6"],
  ["3 years and 4 months", "3", "4"],
  ["3 dollars and 50 cents", "3", "50"],
  ["2 kg 300 g", "2", "300"],
  ["not 18", "18"],
  ["less than 18", "18"],
  ["x<5", "5"],
  ["x > 5", "5"],
  [r`x \neq 5`, "5"],
  [r`x \geq 5`, "5"],
  ["1-p", "1"],
  ["1/e", "1"],
  ["2x", "2"],
  ["y=2x", "2"],
  [r`2\theta`, "2"],
  ["7!/12", "7", "12"],
])("%j is none of its parts, however it is marked", async (answer, ...parts) => {
  for (const form of ["@", "The answer is @.", "Final answer: @", r`\boxed{@}`, '{"answer": "@"}']) {
    const output = form.replace("@", () => (form.startsWith("{") ? JSON.stringify(answer).slice(1, -1) : answer));
    for (const part of parts) expect(await passes(output, part), `${output} as ${part}`).toBe(false);
  }
});

test.each([
  ["50%", "0.5", true],
  ["0.5", "50%", true],
  ["1.2 billion", "1.2", true],
  ["1.250 €", "1250", true],
  ["She pays $255 a month for 3 months.", "255", true],
  ["The answer is 18. So 2 more make 20.", "20", true],
  ["She makes **$18** in 3 days.", "18", true],
  ["$18 (9 × $2)", "18", true],
  ["18 at first, then 19", "18", false],
  ["50", "0.5", false],
  ["The answer is 2√3", "2", false],
])("%j fails against %s, and may hold the right answer: %s", async (output, expected, missed) => {
  const result = await graded(NUMBER, output, expected);
  expect(result.pass).toBe(false);
  expect(Boolean(result.missed)).toBe(missed);
});

test("a tolerance includes its edge", async () => {
  expect(await passes("1.1", "1", { tolerance: 0.1 })).toBe(true);
  expect(await passes("1.11", "1", { tolerance: 0.1 })).toBe(false);
  expect(await passes("2500000.02", "2500000.01", { tolerance: 0.01 })).toBe(true);
  expect(await passes("1/3", "0.3333333", { tolerance: 1e-7 })).toBe(true);
});

test("an amount is read as any locale writes it, in any wrapper, and as nothing else", async () => {
  const locales = ["en-US", "en-IN", "de-DE", "de-CH", "fr-FR", "sv-SE", "pt-BR", "ar-EG", "fa-IR", "bn-BD", "mr-IN"];
  const wrappers = ["#", "**#**", "`#`", r`\(#\)`, r`$\boxed{#}$`, r`\boxed{#\text{ m}^2}`, "# kg of CO2", "€#"];
  const property = fc.asyncProperty(
    fc.integer(),
    fc.constantFrom(...locales),
    fc.constantFrom(...wrappers),
    async (cents, locale, wrapper) => {
      const amount = (cents / 100).toLocaleString(locale, { minimumFractionDigits: 2 });
      const output = `From 7 and 12, the total is ${wrapper.replace("#", amount)}.`;
      expect(await passes(output, `${cents / 100}`)).toBe(true);
      expect(await passes(output, `${(cents + 1) / 100}`)).toBe(false);
      expect(await passes(output, `${-cents / 100}`)).toBe(cents === 0);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a scale is read as the languages' own data spells it", async () => {
  const locales = ["en", "en-IN", "de", "fr", "es", "pt", "it", "nl", "sv", "pl", "ru", "id", "vi", "zh", "ja", "ko"];
  for (const locale of locales) {
    for (const value of [2e3, 5e4, 1e6, 2.5e6, 5e6, 3e8, 1e9, 7e9]) {
      const output = value.toLocaleString(locale, { notation: "compact", compactDisplay: "long" });
      expect(await passes(output, `${value}`), `${locale} ${output}`).toBe(true);
    }
  }
});
