import { z } from "zod";
import { render } from "../../text/template.ts";
import { COMMON_KEYS, defineGrader } from "../definition.ts";

export const judge = defineGrader({
  schema: z.strictObject({
    type: z.literal("judge"),
    ...COMMON_KEYS,
    rubric: z.string().min(1).describe("A template."),
  }),
  errorType: "rubric",
  templates: ({ rubric }) => [rubric],
  rubric: ({ rubric }) => rubric,
  grade: ({ rubric }, answer, subject) => subject.judge(render(rubric, subject.case), answer.text),
});
