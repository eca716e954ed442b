// This file is copied into, or imported by, production code on any JavaScript runtime. It imports nothing.

export type Arm = "incumbent" | "challenger";

export interface Experiment {
  /** Names the split. Another name splits the same units afresh. */
  experiment: string;
  /** The challenger's share of units, from 0 to 1. Raising it only adds units to that arm; 0 rolls back. */
  share: number;
}

/** Uniform on [0, 1). Changing this function would move units between the arms of running experiments. */
function position(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) {
    hash = Math.imul(hash ^ text.charCodeAt(at), 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
    hash ^= hash >>> 16;
  }
  return (hash >>> 0) / 2 ** 32;
}

/** The arm of a user, account or other randomised unit. The same config and id always give the same arm. */
export function assignArm({ experiment, share }: Experiment, unitId: string | number): Arm {
  if (typeof experiment !== "string" || !experiment) throw new TypeError("The config needs an `experiment` name.");
  if (typeof share !== "number" || !(share >= 0 && share <= 1)) {
    throw new RangeError(`\`share\` must be a number from 0 to 1, not ${JSON.stringify(share)}.`);
  }
  // Units with no id would all fall in one arm.
  if (typeof unitId === "string" ? !unitId : !Number.isFinite(unitId)) throw new TypeError("The unit has no id.");
  return position(`${experiment}\0${unitId}\0`) < share ? "challenger" : "incumbent";
}
