/** Groups rows that share a key, directly or through other rows. */
export class Clusters {
  /** Each row's link towards the first row of its cluster. */
  private readonly links: Int32Array;
  private readonly firstRows = new Map<string, number>();
  private joined = false;

  constructor(rows: number) {
    this.links = new Int32Array(rows).map((_, row) => row);
  }

  /** True if that has made two clusters one. */
  add(row: number, key: string): boolean {
    const first = this.firstRows.get(key) ?? row;
    if (first === row) this.firstRows.set(key, row);
    const roots = [this.rootOf(first), this.rootOf(row)];
    if (roots[0] === roots[1]) return false;
    this.links[Math.max(...roots)] = Math.min(...roots);
    this.joined = true;
    return true;
  }

  /** A number for each row's cluster. Undefined if every row is alone. */
  of(rows: number[]): Int32Array | undefined {
    return this.joined ? new Int32Array(rows).map((row) => this.rootOf(row)) : undefined;
  }

  private rootOf(row: number): number {
    let root = row;
    while (this.links[root] !== root) root = this.links[root] ?? root;
    this.links[row] = root;
    return root;
  }
}
