export const countOf = <Item>(items: Item[], fits: (item: Item) => unknown): number =>
  items.reduce((sum, item) => sum + (fits(item) ? 1 : 0), 0);

/** Each distinct key with its count, commonest first. Ties keep the order in which they first appear. */
export function tally<Key>(keys: (Key | undefined)[]): [Key, number][] {
  const counts = new Map<Key, number>();
  for (const key of keys) if (key !== undefined) counts.set(key, (counts.get(key) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}
