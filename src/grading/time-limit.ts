import { createContext, Script } from "node:vm";
import { messageOf } from "../core/errors.ts";
import { GraderError } from "./grader-error.ts";

export const TIME_LIMIT_MS = 1000;

const context = createContext({ work: undefined });
const callWork = new Script("work()");

/** Only the engine can stop a pattern that backtracks without end, and `vm` is the way to ask it. */
export function withTimeLimit<T>(what: string, work: () => T): T {
  context.work = work;
  try {
    return callWork.runInContext(context, { timeout: TIME_LIMIT_MS });
  } catch (error) {
    if (error instanceof GraderError) throw error;
    const timedOut = (error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    throw new GraderError(
      timedOut ? `${what} ran for more than ${TIME_LIMIT_MS} ms` : `${what} failed: ${messageOf(error)}`,
      { cause: error },
    );
  } finally {
    context.work = undefined;
  }
}
