import { InputError, type Problem } from "../core/errors.ts";

/** One mistake at a known place. */
export class FileError extends InputError {
  readonly problem: Problem;

  constructor(file: string, line: number | undefined, message: string) {
    super(InputError.of([{ file, line, message }]).message);
    this.problem = { file, line, message };
  }
}

/** Up to this many of a kind are each told: of the very same mistake, and of those that differ in a value. */
const FEW = { same: 3, alike: 10 };
/** Past these, reading on would only keep the user waiting. */
const MOST_KINDS = 1000;
const MOST_PROBLEMS = 100_000;

const VALUES = /"(?:[^"\\]|\\.)*"(?:, )?|\b\d+\b/g;

interface Kind {
  first: Problem;
  /** The next few. */
  others: Problem[];
  more: number;
}

function told({ first, others, more }: Kind): Problem[] {
  const few = others.every(({ message }) => message === first.message) ? FEW.same : FEW.alike;
  if (more < few) return [first, ...others];
  const lines = others.slice(0, FEW.same).map(({ line }) => line);
  const rest = `${more} more like it, on lines ${lines.join(", ")}${more > lines.length ? ", …" : ""}`;
  return [{ ...first, message: `${first.message} (And ${rest})` }];
}

/** Gathers mistakes, so that all are reported at once and one that repeats on many rows is told once. */
export class Problems {
  readonly #kinds = new Map<string, Kind>();
  count = 0;

  add(problem: Problem): void {
    this.count++;
    const key = `${problem.file}\n${problem.message.replace(VALUES, "")}`;
    const kind = this.#kinds.get(key);
    const repeats = ({ line, message }: Problem): boolean => line === problem.line && message === problem.message;
    if (!kind) this.#kinds.set(key, { first: problem, others: [], more: 0 });
    else if (![kind.first, ...kind.others].some(repeats) && ++kind.more < FEW.alike) kind.others.push(problem);
    if (this.#kinds.size === MOST_KINDS || this.count === MOST_PROBLEMS) this.throwIfAny();
  }

  /** The result of `read`, or undefined if it met a mistake, which is then placed at this row. */
  inRow<T>(file: string, line: number, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.add({ file, line, message: error.message });
      return undefined;
    }
  }

  /** The result of `read`, or undefined if it met a mistake in a file. */
  async catching<T>(read: () => Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      this.add(error.problem);
      return undefined;
    }
  }

  throwIfAny(): void {
    if (this.count === 0) return;
    const problems = [...this.#kinds.values()].flatMap(told);
    const files = [...new Set(problems.map(({ file }) => file))];
    problems.sort((a, b) => files.indexOf(a.file) - files.indexOf(b.file) || (a.line ?? 0) - (b.line ?? 0));
    throw InputError.of(problems);
  }
}
