import { z } from "zod";
import type { regradeOf } from "../app/derive.ts";
import { launch } from "../app/launch.ts";
import { openSuite } from "../app/suites.ts";
import { RunId } from "../core/ids.ts";
import { type Command, defineCommand } from "./command.ts";
import { conclude, GATE_OPTIONS, Gate } from "./conclude.ts";
import { progressDisplay } from "./progress.ts";

/** A command that makes a new run from an earlier one and the suite file as it is now. */
export const derivedRunCommand = (help: Pick<Command, "summary" | "examples">, derive: typeof regradeOf): Command =>
  defineCommand({
    ...help,
    arguments: "<run> <suite>",
    options: { "--id <run>": "name the new run", ...GATE_OPTIONS },
    input: z.object({ run: z.string(), suite: z.string(), id: RunId.optional(), ...Gate.shape }),
    async run({ run, suite, id, ...gate }, session) {
      const backend = await session.backend();
      const frozen = await openSuite(suite);
      const { snapshot, origin } = await derive(backend.store, run, frozen.snapshot);
      const derived = await launch(
        backend,
        { ...frozen, snapshot },
        { id, origin, against: gate.against },
        progressDisplay(session),
      );
      return conclude(session, derived, gate);
    },
  });
