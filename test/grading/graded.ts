import { grade } from "../../src/grading/grade.ts";
import { Grader } from "../../src/grading/grader.ts";

export const graded = async (grader, output, expected?, more = {}) => {
  const subject = {
    case: { id: "c", input: "q", expected, vars: more.vars },
    output,
    toolCalls: [],
    answerSet: ["spam", "ham"],
    ...more,
  };
  return (await grade(Grader.parse(grader), subject)).grade;
};
