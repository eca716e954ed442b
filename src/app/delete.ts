import { z } from "zod";
import { InputError } from "../core/errors.ts";
import { type Choice, choose } from "../features/delete/choose.ts";
import { remove } from "../features/delete/remove.ts";
import { SUITE_PAGES } from "../store/keys.ts";
import type { Backend } from "./backend.ts";

const DAY_MS = 86_400_000;

export interface DeleteRequest {
  /** Ids. If one is unknown, at work, or needed by a run that stays, nothing is deleted. */
  runs?: string[];
  /** Every run that began longer ago, but for those that must stay. */
  olderThanDays?: number;
  /** The names of pushed suites to withdraw. Their runs stay. */
  pushed?: string[];
  /** Only list what would go. */
  dryRun?: boolean;
}

const Request = z.object({
  runs: z.array(z.string()).default([]),
  olderThanDays: z.number().nonnegative().optional(),
  pushed: z.array(z.string()).default([]),
  dryRun: z.boolean().default(false),
});

export interface DeleteResult {
  /** False for a dry run, and if the user said no. */
  deleted: boolean;
  /** A `leftover` is what remained of a run that was removed by hand, or by a deletion that was cut short. */
  runs: { id: string; suite: string | null; createdAt: string | null; leftover: boolean }[];
  pushed: string[];
  /** Where the frozen cases, recorded outputs and calibrations are that nothing else uses. */
  files: string[];
  /** Where the suites' pages are that are made anew without these runs, or removed. */
  pages: string[];
  /** What stays, and why. A sentence each. */
  kept: string[];
}

export const isEmpty = ({ runs, pushed, files, pages }: DeleteResult): boolean =>
  runs.length + pushed.length + files.length + pages.length === 0;

/** Removes runs, and all text that only they used. `confirm` is shown the list first, unless it is empty. */
export async function deleteFrom(
  { store, runner }: Backend,
  request: DeleteRequest,
  confirm: (listed: DeleteResult) => Promise<boolean> = async () => true,
): Promise<DeleteResult> {
  const parsed = Request.safeParse(request);
  if (!parsed.success) throw new InputError(z.prettifyError(parsed.error));
  const { runs, olderThanDays, pushed, dryRun } = parsed.data;
  if (runs.length + pushed.length === 0 && olderThanDays === undefined)
    throw new InputError("Say what to delete: runs, an age in days, or a pushed suite.");
  if (runs.length > 0 && olderThanDays !== undefined) throw new InputError("Give either runs or an age, not both.");

  const resultOf = (choice: Choice, deleted: boolean): DeleteResult => ({
    deleted,
    runs: choice.runs.map(({ id, suite, createdAt, isLeftover, unfinished }) => ({
      id,
      suite,
      createdAt,
      leftover: isLeftover || unfinished !== undefined,
    })),
    pushed: choice.pushed,
    files: choice.shared.map(store.files.locate),
    pages: choice.pages.map(({ slug }) => store.files.locate(`${SUITE_PAGES}/${slug}`)),
    kept: choice.kept,
  });
  const wanted = {
    runs,
    pushed,
    before: olderThanDays === undefined ? undefined : Date.now() - olderThanDays * DAY_MS,
  };
  const listed = resultOf(await choose(store, runner, wanted), false);
  if (dryRun) return listed;
  if (isEmpty(listed)) {
    await store.files.removeDrafts();
    return { ...listed, deleted: true };
  }
  if (!(await confirm(listed))) return listed;
  const done = resultOf(await remove(store, runner, { ...wanted, only: listed.runs.map(({ id }) => id) }), true);
  return { ...done, kept: [...new Set([...listed.kept, ...done.kept])] };
}
