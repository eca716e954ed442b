export type Point = [x: number, y: number];

/** A least-squares line, with how far each of its values may be off. */
export interface Line {
  slope: number;
  slopeError: number;
  /** The least and the greatest x. */
  from: number;
  to: number;
  at(x: number): number;
  errorAt(x: number): number;
}

const MIN_POINTS = 8;
/** Real text is only roughly linear, and more points do not cure that. So error stops shrinking at this many. */
const MOST_POINTS = 40;
/** Token counts are whole numbers. */
const MIN_NOISE = 0.3;

/** Undefined with too few points, or if they all have one x. */
export function fitLine(points: Point[]): Line | undefined {
  const size = points.length;
  const from = points.reduce((least, [x]) => Math.min(least, x), Infinity);
  const to = points.reduce((most, [x]) => Math.max(most, x), -Infinity);
  if (size < MIN_POINTS || from === to) return undefined;
  const mean = (value: (x: number, y: number) => number): number =>
    points.reduce((sum, point) => sum + value(point[0], point[1]), 0) / size;
  const [meanX, meanY] = [mean((x) => x), mean((_, y) => y)];
  const variance = mean((x) => (x - meanX) ** 2);
  const slope = mean((x, y) => (x - meanX) * (y - meanY)) / variance;
  const at = (x: number): number => meanY + slope * (x - meanX);
  const noise = Math.max(MIN_NOISE, Math.sqrt((mean((x, y) => (y - at(x)) ** 2) * size) / (size - 2)));
  // Three standard errors, and more where the noise itself is known from few points.
  const error = ((3 + 16 / size) * noise) / Math.sqrt(Math.min(size, MOST_POINTS));
  return {
    slope,
    slopeError: error / Math.sqrt(variance),
    from,
    to,
    at,
    errorAt: (x) => error * Math.sqrt(1 + (x - meanX) ** 2 / variance),
  };
}
