import { task } from "../src/aws/lambda.ts";
import { RunState } from "../src/pipeline/state.ts";
import { layOutLanes } from "../src/pipeline/steps/lay-out-lanes.ts";

export const handler = task(process.env, RunState, layOutLanes);
