import { regradeOf } from "../../app/derive.ts";
import { derivedRunCommand } from "../derived-run.ts";

export default derivedRunCommand(
  {
    summary: "grade a run's stored replies with the suite's present graders and judge, as a new run",
    examples: ["bakeoff regrade pr-481 suite.yaml"],
  },
  regradeOf,
);
