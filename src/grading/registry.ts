// Each type of grader.
export { contains } from "./graders/contains.ts";
export { cost } from "./graders/cost.ts";
export { exact } from "./graders/exact.ts";
export { jsonSchema } from "./graders/json-schema.ts";
export { judge } from "./graders/judge.ts";
export { latency } from "./graders/latency.ts";
export { number } from "./graders/number.ts";
export { regex } from "./graders/regex.ts";
export { script } from "./graders/script.ts";
export { toolCall } from "./graders/tool-call.ts";
