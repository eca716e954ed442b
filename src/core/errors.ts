/** A mistake in a user's file. `line` counts from 1. */
export interface Problem {
  file: string;
  line?: number;
  message: string;
}

const MAX_PROBLEMS_SHOWN = 50;

/** Bad input or set-up. The message names the cause and what to do next, and is shown with no stack trace. */
export class InputError extends Error {
  override name = "InputError";

  static of(problems: Problem[]): InputError {
    const lines = problems
      .slice(0, MAX_PROBLEMS_SHOWN)
      .map(({ file, line, message }) => `${file}${line === undefined ? "" : `:${line}`}: ${message}`);
    if (problems.length > lines.length) lines.push(`… and ${problems.length - lines.length} more.`);
    return new InputError(lines.join("\n"));
  }
}

/** No run, suite or case has that name. */
export class NotFoundError extends InputError {
  override name = "NotFoundError";
}

/** The request is sound, but the run's present state rules it out. */
export class ConflictError extends InputError {
  override name = "ConflictError";
}

const REMEDY =
  "`bakeoff resume RUN` mends a run's verdicts and reports. For anything else, restore the file from a backup, or `bakeoff delete RUN`.";

/** Something in the store is not as it was written. */
export class DamageError extends InputError {
  override name = "DamageError";
  /** The file and its fault, as a sentence without the remedy. */
  readonly summary: string;

  constructor(location: string, fault: string, { remedy = REMEDY, cause }: { remedy?: string; cause?: unknown } = {}) {
    const summary = `${location} is damaged: ${fault}.`;
    super(`${summary} ${remedy}`, { cause });
    this.summary = summary;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** For `catch`: this kind of error gives undefined, and any other is thrown on. */
export const unless =
  (Expected: new (...args: never[]) => Error) =>
  (error: unknown): undefined => {
    if (!(error instanceof Expected)) throw error;
  };

/** A mistake at a place in a document. */
export interface Mistake {
  path: PropertyKey[];
  message: string;
}
