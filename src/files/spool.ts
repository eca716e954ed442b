import { randomUUID } from "node:crypto";
import { appendFileSync, closeSync, openSync, readSync, unlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { InputError, messageOf } from "../core/errors.ts";
import { inMemory, type Kept } from "../core/kept.ts";

/** In characters of JSON. It holds 100,000 short cases. */
const USUAL_ROOM = 32_000_000;

const abandoned = new FinalizationRegistry(closeSync);

/** The file has no name, so no one else can open it, and it is gone however the process ends. */
function openNameless(): number {
  const path = join(tmpdir(), `bakeoff-${randomUUID()}`);
  const fd = openSync(path, "ax+", 0o600);
  unlinkSync(path);
  return fd;
}

/** Keeps JSON values: in memory while it has room, and then in a temporary file. */
export class Spool {
  #room: number;
  #fd: number | undefined;
  #end = 0;
  #buffer = Buffer.alloc(0);

  constructor(room = USUAL_ROOM) {
    this.#room = room;
  }

  /** What stays in memory is a copy, since a parsed text can be a view that keeps a far longer one alive. */
  keep<Whole extends Outline, Outline extends object>(
    value: Whole,
    outlineOf: (value: Whole) => Outline,
  ): Kept<Whole, Outline> {
    if (this.#room > 0) {
      const json = JSON.stringify(value);
      this.#room -= json.length;
      return inMemory(JSON.parse(json));
    }
    const offset = this.#end;
    const length = this.#append(serialize(value));
    const outline: Outline = JSON.parse(JSON.stringify(outlineOf(value)));
    return { outline, whole: () => Object.assign(deserialize(this.#read(offset, length)), outline) };
  }

  /** Frees the file now, and not when the last of its values is collected. */
  close(): void {
    abandoned.unregister(this);
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }

  #append(bytes: Buffer): number {
    try {
      if (this.#fd === undefined) {
        this.#fd = openNameless();
        abandoned.register(this, this.#fd, this);
      }
      appendFileSync(this.#fd, bytes);
    } catch (error) {
      const cause = `A large suite is kept in a temporary file, which cannot be written in ${tmpdir()}`;
      throw new InputError(`${cause}: ${messageOf(error)}. Make room there, or set TMPDIR to another folder.`);
    }
    this.#end += bytes.length;
    return bytes.length;
  }

  #read(offset: number, length: number): Buffer {
    if (this.#fd === undefined) throw new Error("The spool is closed.");
    if (this.#buffer.length < length) this.#buffer = Buffer.allocUnsafe(length);
    return this.#buffer.subarray(0, readSync(this.#fd, this.#buffer, 0, length, offset));
  }
}
