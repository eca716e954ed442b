const folds = new Map<string, string>();
const MOST_FOLDS = 10_000;

/** Makes `Bound To `, `bound_to` and `boundTo` the same name. Its source also runs in the scripts' sandbox. */
export const foldName = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replace(/(?<=[a-z\d])[\s_-]+/g, "");

/** The same, remembered, since every row repeats its names. */
export function fold(name: string): string {
  let folded = folds.get(name);
  if (folded === undefined) {
    folded = foldName(name);
    if (folds.size < MOST_FOLDS) folds.set(name, folded);
  }
  return folded;
}

/** The key under which `fields` holds that name, however it is cased or spaced. */
export function keyOf(fields: Fields, name: string): string | undefined {
  if (Object.hasOwn(fields, name)) return name;
  const folded = fold(name);
  return Object.keys(fields).find((key) => fold(key) === folded);
}

export function fieldOf(fields: Fields, name: string): unknown {
  const key = keyOf(fields, name);
  return key === undefined ? undefined : fields[key];
}

/** What a path such as `customer.name` leads to. */
export function fieldAt(value: unknown, path: string): unknown {
  const step = (parent: unknown, key: string): unknown =>
    typeof parent === "object" && parent !== null ? fieldOf(parent as Fields, key) : undefined;
  return path.split(".").reduce(step, value) ?? undefined;
}

export type Fields = Record<string, unknown>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);
