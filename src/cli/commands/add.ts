import { additionTo } from "../../app/derive.ts";
import { derivedRunCommand } from "../derived-run.ts";

export default derivedRunCommand(
  {
    summary: "admit the suite's new entries to a finished run, calling only them, as a new run",
    examples: ["bakeoff add pr-481 suite.yaml"],
  },
  additionTo,
);
