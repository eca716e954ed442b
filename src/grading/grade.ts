import type { Grade } from "../core/grade.ts";
import { clip } from "../text/abridge.ts";
import type { CheckResult, Subject } from "./definition.ts";
import { type Answer, extract, fromBrokenJson } from "./extract.ts";
import type { Grader } from "./grader.ts";
import { comparesWithExpected, typeOf } from "./grader.ts";
import { GraderError } from "./grader-error.ts";
import { wantedBy } from "./matching.ts";
import { mentionsAlone } from "./missed.ts";

/** A reply can be nested too deeply for the stack. That voids its trial, and must not end the run at every resume. */
async function read(grader: Grader, subject: Subject): Promise<[Answer | undefined, CheckResult]> {
  try {
    const answer = extract(subject.output, grader.extract, "ignoreCase" in grader && grader.ignoreCase);
    return [
      answer,
      answer
        ? await typeOf(grader).grade(grader, answer, subject)
        : { pass: false, reason: "Nothing to extract.", unreadable: true },
    ];
  } catch (error) {
    throw error instanceof RangeError ? new GraderError("The reply is too large or too deeply nested to grade") : error;
  }
}

/** There was nothing to extract. Is the right answer in the reply all the same? */
async function missedByExtraction(grader: Grader, subject: Subject): Promise<boolean> {
  const field = grader.extract && "json" in grader.extract && fromBrokenJson(subject.output, grader.extract.json);
  if (field && comparesWithExpected(grader)) return (await typeOf(grader).grade(grader, field, subject)).pass;
  // A grader that only forbids something has missed the answer that the case expects.
  const sought = grader.not ? [subject.case.expected ?? []].flat() : wantedBy(grader, subject.case);
  return mentionsAlone(subject.output, sought, subject.answerSet);
}

/** Throws a `GraderError` where there is no verdict. */
export async function grade(grader: Grader, subject: Subject): Promise<{ grade: Grade; answer: string | null }> {
  const [answer, found] = await read(grader, subject);
  const pass = !found.unreadable && found.pass !== Boolean(grader.not);
  const missed = answer ? found.missed && !grader.not : await missedByExtraction(grader, subject);
  return {
    answer: answer?.text.trim() ?? null,
    grade: {
      grader: grader.type,
      pass,
      errorType: found.unreadable ? "format" : (grader.errorType ?? typeOf(grader).errorType),
      // An unreadable reply has not made the critical mistake that this grader looks for.
      severity: found.unreadable && grader.severity === "critical" ? "major" : grader.severity,
      reason: clip(found.reason, 240),
      ...(!pass && missed && { missed }),
    },
  };
}
