import {
  appendFileSync,
  closeSync,
  fdatasyncSync,
  fstatSync,
  ftruncateSync,
  openSync,
  readSync,
  writeSync,
} from "node:fs";
import { type Disk, flush, flushFolder } from "./disk.ts";
import { ifPresent } from "./layout.ts";

const BLOCK_BYTES = 1 << 18;
const NEWLINE = 0x0a;
const SPACE = 0x20;
/** Leaves the disk the rest of a second. */
const FLUSH_AFTER_MS = 700;

/** Of a line, without its newline. `line` counts from 1. */
export interface Place {
  offset: number;
  length: number;
  line: number;
}

/**
 * An append-only file of lines. A line counts once its newline is written, so a crash leaves at most a torn tail,
 * which readers pass over and the next writer cuts off. Writes are synchronous: a reply is with the operating system
 * before anything else can go wrong, at a fraction of the cost of a file each. It is on the disk within a second.
 */
export class Journal {
  #fd: number | undefined;
  #writable = false;
  /** Where the last whole line seen ends. */
  #end = 0;
  #lines = 0;
  #flushTimer: NodeJS.Timeout | undefined;
  /** A flush that failed, which the next write reports. */
  #failure: unknown;

  constructor(
    private readonly disk: Disk,
    private readonly key: string,
    private readonly onLine: (line: Buffer, place: Place) => void = () => {},
  ) {}

  get #path(): string {
    return this.disk.path(this.key);
  }

  locate = ({ line }: Place): string => `${this.#path}:${line}`;

  /** Passes each line not yet seen to `onLine`. Returns the length of the torn tail. */
  catchUp(): number {
    this.#fd ??= ifPresent(() => openSync(this.#path, "r"));
    if (this.#fd === undefined) return 0;
    const size = fstatSync(this.#fd).size;
    let length = BLOCK_BYTES;
    while (this.#end < size) {
      const block = this.read(this.#end, Math.min(length, size - this.#end));
      let start = 0;
      for (let stop = block.indexOf(NEWLINE); stop >= 0; stop = block.indexOf(NEWLINE, start)) {
        this.#pass(block.subarray(start, stop));
        start = stop + 1;
      }
      if (start > 0) continue;
      if (block.length < length) break;
      length *= 2;
    }
    return size - this.#end;
  }

  #pass(line: Buffer): void {
    const place = { offset: this.#end, length: line.length, line: ++this.#lines };
    this.#end += line.length + 1;
    if (line.some((byte) => byte !== SPACE)) this.onLine(line, place);
  }

  read(offset: number, length: number): Buffer {
    this.#fd ??= openSync(this.#path, "r");
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, readSync(this.#fd, buffer, 0, length, offset));
  }

  /** Appends the line, unless `unless` holds once the lines of other writers have been seen. */
  append(text: string, unless: () => boolean = () => false): boolean {
    if (this.#failure) throw this.#failure;
    const fd = this.#openToWrite();
    if (this.catchUp() > 0) ftruncateSync(fd, this.#end);
    if (unless()) return false;
    const line = Buffer.from(`${text}\n`);
    appendFileSync(fd, line);
    this.#pass(line.subarray(0, -1));
    this.#flushTimer ??= setTimeout(() => {
      this.#flushTimer = undefined;
      flush(this.#path).catch(this.#fail);
    }, FLUSH_AFTER_MS);
    return true;
  }

  /** Overwrites lines with spaces, which readers pass over. Every other line keeps its place. */
  async blank(places: Place[]): Promise<void> {
    if (places.length === 0) return;
    const fd = openSync(this.#path, "r+");
    for (const { offset, length } of places) writeSync(fd, Buffer.alloc(length, SPACE), 0, length, offset);
    closeSync(fd);
    await flush(this.#path);
  }

  /** Returns once its lines are on the disk, so that no record can count a line that a power cut then loses. */
  close(): void {
    clearTimeout(this.#flushTimer);
    const [fd, wrote] = [this.#fd, this.#writable];
    this.#fd = this.#flushTimer = undefined;
    this.#writable = false;
    if (fd === undefined) return;
    try {
      if (wrote) fdatasyncSync(fd);
    } finally {
      closeSync(fd);
    }
  }

  #openToWrite(): number {
    if (this.#writable && this.#fd !== undefined) return this.#fd;
    this.close();
    const { fd, folders } = this.disk.open(this.key, "a+");
    this.#fd = fd;
    this.#writable = true;
    this.disk.cover(this.key);
    Promise.all(folders.map(flushFolder)).catch(this.#fail);
    return fd;
  }

  readonly #fail = (error: unknown): void => {
    this.#failure = error;
  };
}
