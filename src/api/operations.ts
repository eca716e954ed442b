import type { Runner, Services } from "../app/runs.ts";
import { cancelRun, listRuns, readProgress, readReport, readRun, resumeRun } from "../app/runs.ts";
import { startPushed } from "../app/start-pushed.ts";
import { InputError } from "../core/errors.ts";
import type { Operation, RequestOf, ResponseOf } from "./contract.ts";

export type ApiServices = Pick<Services, "store" | "log"> & { runner: Runner };

export const OPERATIONS: {
  [Name in Operation]: (services: ApiServices, request: RequestOf<Name>) => Promise<ResponseOf<Name>>;
} = {
  startRun: async ({ store, runner }, { header, body }) =>
    readRun(store, await startPushed(store, runner, header["idempotency-key"], body)),

  async listRuns({ store }, { query: { suite, limit, after } }) {
    const damaged: string[] = [];
    const all = await listRuns(store, suite, ({ summary }) => damaged.push(summary));
    const start = all.findIndex(({ id }) => id === after) + 1;
    if (after && start === 0) throw new InputError(`after: ${after} is not in this list. Give a page's \`next\`.`);
    const runs = all.slice(start, start + limit);
    const next = start + limit < all.length ? (runs.at(-1)?.id ?? null) : null;
    return { runs, next, damaged: damaged.length > 0 ? damaged : undefined };
  },

  getRun: async ({ store }, { path }) => ({
    ...(await readRun(store, path.run)),
    progress: await readProgress(store, path.run),
  }),

  getReport: ({ store }, { path }) => readReport(store, path.run),

  async cancelRun({ store, runner }, { path }) {
    await cancelRun(store, runner, path.run);
    return readRun(store, path.run);
  },

  async resumeRun({ store, runner }, { path, body }) {
    await resumeRun(store, runner, path.run, body);
    return readRun(store, path.run);
  },
};
