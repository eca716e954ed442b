/** The name of the error that an imported run's script throws where the other tool kept no verdict. */
export const NO_RECORDED_VERDICT = "NoRecordedVerdict";

/** A grader threw, ran away or gave no verdict. The trial is invalid, not failed. */
export class GraderError extends Error {
  override name = "GraderError";

  /** Set where no change to the grader would mend it. */
  get failure(): typeof NO_RECORDED_VERDICT | undefined {
    return this.cause instanceof Error && this.cause.name === NO_RECORDED_VERDICT ? NO_RECORDED_VERDICT : undefined;
  }
}
