import type { z } from "zod";
import type { CaseData } from "../core/case.ts";
import type { BaseEntry } from "../core/entry.ts";
import type { RecordedOutput } from "../core/reply.ts";
import type { EntryReport } from "../core/report.ts";
import type { Transcript } from "../core/trial.ts";
import type { ModelCall, Task } from "../providers/client.ts";

/** One trial, as its entry sees it. */
export interface EntryTrial {
  entry: BaseEntry;
  case: CaseData;
  /** What the suite asks of this entry. Only a prompted one may ask for it. */
  task(): Task;
  maxSteps: number;
  /** What was frozen with the suite for this entry, case and seed. */
  recorded: RecordedOutput | undefined;
  /**
   * The reply at a step, counting from 1: the stored one, or else a new one from a model call or from `make`, which is
   * stored before it is returned. So a trial that runs again pays for nothing twice.
   */
  reply(step: number, from: NewReply): Promise<Transcript | undefined>;
}

export interface NewReply {
  call?: ModelCall;
  make?(): Promise<Transcript | undefined>;
}

/** One kind of thing that can compete. To add one, write it in `kinds/` and export it from `registry.ts`. */
export interface EntryKind<Keys extends z.ZodRawShape = z.ZodRawShape, Own = BaseEntry & z.infer<z.ZodObject<Keys>>> {
  /** The `provider` that selects it. */
  provider?: string;
  /** The keys that only this kind takes. Each must be optional. */
  keys: Keys;
  mistakes(entry: Own): string[];
  /** What decides its replies, besides its own prompt and tools. A change of it makes another entry. */
  identity(entry: Own): object;
  /** It is sent the suite's prompt and tools. */
  prompted: boolean;
  /** The run pays for its replies. */
  paid: boolean;
  /** bakeoff itself calls its provider, and so knows its parameters, price, version and tokens. */
  direct: boolean;
  /** What the report says of how it was asked. */
  describe(entry: Own, maxOutputTokens: number): Pick<EntryReport, "api" | "params">;
  /** The start of a sentence that says how to get longer replies, and of one that ends in a number of seeds. */
  advice: { raiseCap: string; addSeeds: string };
  /** Its replies in order, of which the last is graded. None makes the trial invalid. */
  respond(trial: EntryTrial & { entry: Own }): AsyncIterable<Transcript>;
}

export const defineEntryKind = <Keys extends z.ZodRawShape>(kind: EntryKind<Keys>): EntryKind<Keys> => kind;
