import { InputError } from "../core/errors.ts";
import { canonical } from "../core/hash.ts";
import { GRADING_VERSION } from "../grading/grader.ts";
import type { RunSpec } from "../store/run-spec.ts";
import type { Snapshot } from "../suite/snapshot.ts";

const pricesIn = ({ entries, judge }: Snapshot): string => canonical([entries.map(({ price }) => price), judge?.price]);

/** With the prices of `now`, for the entries that it has. */
export function withPricesOf(snapshot: Snapshot, now: Snapshot): Snapshot {
  const entries = snapshot.entries.map((entry) => ({
    ...entry,
    price: (now.entries.find(({ id }) => id === entry.id) ?? entry).price,
  }));
  return {
    ...snapshot,
    entries,
    judge: snapshot.judge && { ...snapshot.judge, price: (now.judge ?? snapshot.judge).price },
  };
}

/**
 * The spec under this version of the grading code, with the prices and concurrency of `now`. A revision sets every
 * verdict aside, so each trial runs again over its stored replies. Gives the same spec if nothing has changed.
 */
export function revised(spec: RunSpec, now = spec.snapshot): RunSpec {
  const { snapshot, revisions = [] } = spec;
  if (snapshot.gradingVersion > GRADING_VERSION)
    throw new InputError(`Run ${spec.id} was graded by a later bakeoff. Upgrade to go on with it.`);
  const priced = { ...withPricesOf(snapshot, now), concurrency: now.concurrency };
  const changes = [
    ...(snapshot.gradingVersion < GRADING_VERSION ? (["grading"] as const) : []),
    ...(pricesIn(priced) === pricesIn(snapshot) ? [] : (["prices"] as const)),
  ];
  if (changes.length === 0) return now.concurrency === snapshot.concurrency ? spec : { ...spec, snapshot: priced };
  return { ...spec, snapshot: { ...priced, gradingVersion: GRADING_VERSION }, revisions: [...revisions, changes] };
}
