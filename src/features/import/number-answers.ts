import type { Case } from "../../suite/case.ts";
import { quoted } from "../../text/abridge.ts";
import { answersOf, type Grading, most, twinsIn } from "./answers.ts";
import type { Notes } from "./notes.ts";

/** A leading zero marks a code, in which `007` is not `7`. A comma must group thousands: `1,2` may be a list. */
export const NUMBER = /^[-−]?(0|[1-9]\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?([eE][-+]\d{1,3})?$/;
/** An answer with more was computed and never rounded, as 0.30000000000000004 is. */
const MOST_DECIMALS = 8;

const decimalsOf = (answer: string): number => /\.(\d+)/.exec(answer)?.[1]?.length ?? 0;
const hasFraction = (answer: string): boolean => /\.\d*[1-9]/.test(answer);
const isPadded = (answer: string): boolean => hasFraction(answer) && /0(?!\d*\.)\D*$/.test(answer);
const digitsOf = (answer: string): string => answer.replace(/[^-−\d.eE]/g, "");

/** The per cent sign or the currency that all the answers have, which then tells none from another. */
function sharedSign(answers: string[]): string {
  const sign = /%$|^\p{Sc}|\p{Sc}$/u.exec(answers[0] ?? "")?.[0] ?? "";
  return answers.every((answer) => answer.includes(sign)) ? sign : "";
}

/** Answers whose last zero may count. Amounts are padded with zeros evenly or not at all, unlike 3.9 and 3.10. */
function versionsIn(cases: Case[], answers: string[]): string | undefined {
  const twins = twinsIn(cases, (answer) => digitsOf(answer).replace(/\.0+$|(?<=\.\d*[1-9])0+$/, ""), digitsOf);
  const padded = answers.find(isPadded) ?? "";
  const shorter = answers.find((answer) => hasFraction(answer) && decimalsOf(answer) < decimalsOf(padded));
  return twins ?? (shorter && `${quoted(shorter)} and ${quoted(padded)}`);
}

/** What the model is told about rounding, if the answers show how they were rounded. */
function roundingOf(answers: string[], notes: Notes): string {
  const fractions = answers.filter(hasFraction);
  const longest = fractions.reduce((a, b) => (decimalsOf(b) > decimalsOf(a) ? b : a), "");
  const places = decimalsOf(longest);
  if (places > MOST_DECIMALS) {
    notes.add(
      "todo",
      `A right reply will not repeat every digit of ${quoted(longest)}. Give \`number\` a \`tolerance\`.`,
    );
    return "";
  }
  if (places === 3 && most(fractions, (answer) => /^[1-9]\d{0,2}\.\d\d0$/.test(digitsOf(answer)))) {
    notes.add(
      "todo",
      `The point in ${quoted(longest)} is read as a decimal point. If it groups thousands, take it out.`,
    );
  }
  return places > 0 ? ` Unless told otherwise, round it to ${places} decimal place${places === 1 ? "" : "s"}.` : "";
}

/** Undefined unless the answers are numbers, of which only the value counts. */
export function asNumbers(cases: Case[], notes: Notes): Grading | undefined {
  const answers = answersOf(cases);
  const sign = sharedSign(answers);
  if (!answers.every((answer) => NUMBER.test(answer.replace(sign, "").trim()))) return undefined;
  // The digits before an exponent say nothing of how an answer was padded or rounded.
  const plain = answers.filter((answer) => !/e/i.test(answer));
  const versions = versionsIn(cases, plain);
  if (versions) {
    const cause = `Answers such as ${versions} may be versions or codes, in which a last zero counts`;
    notes.add("todo", `${cause}, so they are compared as text. If they are amounts, use the grader \`number\`.`);
    return undefined;
  }
  notes.add(
    "chosen",
    "The expected answers are numbers, so `number` compares the one that a reply marks, or else its last.",
  );
  const request = `End your reply with "Answer:" and the answer as a ${sign === "%" ? "percentage" : "number"}.`;
  return {
    grader: { type: "number" },
    request: request + (plain.length < answers.length ? "" : roundingOf(answers, notes)),
  };
}
