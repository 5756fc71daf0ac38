/** Keeps slots in the order of their keys, so that a question after a few keys have come or gone need not sort them all. */
export class SortedSlots {
  private sorted: Uint32Array | undefined = undefined;
  private readonly changed = new Set<number>();

  noteChange(slot: number): void {
    if (this.sorted) this.changed.add(slot);
  }

  /** It must not be changed. */
  list(keys: { slots(): Uint32Array; has(slot: number): boolean; compare(a: number, b: number): number }): Uint32Array {
    const { sorted, changed } = this;
    if (sorted && changed.size === 0) return sorted;
    const kept = sorted?.filter((slot) => !changed.has(slot)) ?? new Uint32Array(0);
    const added = sorted ? [...changed].filter((slot) => keys.has(slot)) : Array.from(keys.slots());
    added.sort((a, b) => keys.compare(a, b));
    const all = new Uint32Array(kept.length + added.length);
    let from = 0;
    added.forEach((slot, i) => {
      let [low, high] = [from, kept.length];
      while (low < high) {
        const middle = (low + high) >>> 1;
        if (keys.compare(kept[middle], slot) < 0) low = middle + 1;
        else high = middle;
      }
      if (low > from) all.set(kept.subarray(from, low), from + i);
      all[low + i] = slot;
      from = low;
    });
    all.set(kept.subarray(from), from + added.length);
    changed.clear();
    return (this.sorted = all);
  }
}
