/** A value whose long texts may be on disk, so that a list of many takes little memory. */
export interface Kept<Whole, Outline> {
  /** Its short fields, which are always in memory. A change to them shows in the whole. */
  outline: Outline;
  /** Hold few of these at a time, and change none. */
  whole(): Whole;
}

export const inMemory = <Value>(value: Value): Kept<Value, Value> => ({ outline: value, whole: () => value });
