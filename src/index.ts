import { type Backend, type BackendOptions, openBackend } from "./app/backend.ts";
import { type DeleteRequest, type DeleteResult, deleteFrom } from "./app/delete.ts";
import { launch } from "./app/launch.ts";
import { currentReport, readRun } from "./app/runs.ts";
import { openSuite } from "./app/suites.ts";
import type { Report } from "./core/report.ts";

export { DamageError, InputError } from "./core/errors.ts";
export type { Comparison, EntryReport, Finding, Report, Setback } from "./core/report.ts";
export * from "./features/migrate/assign.ts";
export type { DeleteRequest, DeleteResult };

export interface StoreOptions extends BackendOptions {
  /** Keys and base URLs. Default: `process.env`. */
  env?: Record<string, string | undefined>;
}

export interface RunOptions extends StoreOptions {
  /** The same suite under the same id resumes the run. */
  id?: string;
  /** Use the vendors' Batch APIs. */
  batch?: boolean;
  /** The earlier run that the report's changes and setbacks are told against. */
  against?: string;
  /** Cancels a local run, which then stores its replies in flight and reports what it has. */
  signal?: AbortSignal;
}

const backendFor = ({ env = process.env, signal, ...options }: RunOptions): Promise<Backend> =>
  openBackend(options, env, (listener) => {
    const cancel = (): void => listener();
    if (signal?.aborted) queueMicrotask(cancel);
    signal?.addEventListener("abort", cancel);
    return () => signal?.removeEventListener("abort", cancel);
  });

/** Runs a suite file to its report, whatever the outcome. Throws an `InputError` for bad input or set-up. */
export async function runSuite(file: string, options: RunOptions = {}): Promise<Report> {
  const { id, batch, against } = options;
  const frozen = await openSuite(file);
  const backend = await backendFor(options);
  return currentReport(backend.store, await launch(backend, frozen, { id, batch, against }));
}

/** A run's report. For a run that has not ended, it shows what is stored so far, with no decision. */
export async function readReport(run: string, options: StoreOptions = {}): Promise<Report> {
  const { store } = await backendFor(options);
  return currentReport(store, await readRun(store, run));
}

/** Removes runs for good, with all text that only they used. It does not ask. */
export async function deleteRuns(request: DeleteRequest, options: StoreOptions = {}): Promise<DeleteResult> {
  return deleteFrom(await backendFor(options), request);
}
