import { normal } from "jstat";

/** Φ. */
export const normalCdf = (z: number): number => normal.cdf(z, 0, 1);

/** Φ⁻¹, for p in (0, 1). */
export const normalQuantile = (p: number): number => normal.inv(p, 0, 1);
