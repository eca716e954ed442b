import type { CheckResult } from "./definition.ts";
import { GraderError } from "./grader-error.ts";
export function atMost(what: string, value: number | null, limit: number): CheckResult {
  if (value === null) throw new GraderError(`The ${what} is unknown`);
  return { pass: value <= limit, reason: `The ${what} was ${value}; the limit is ${limit}.` };
}
