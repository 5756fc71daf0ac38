import { compareKeys, type Key } from '../input/key.js';

/**
 * The module gives a code and a count for the `k` most frequent and all that tie with the last of them, since only this
 * side knows the items that break ties.
 */
export function mostFrequent<T extends Key>(
  pairs: Float64Array,
  k: number,
  itemOf: (code: number) => T,
  compare: (a: T, b: T) => number = compareKeys,
): { value: T; count: number }[] {
  type Entry = { value: T; count: number };
  const byRank = (a: Entry, b: Entry): number => b.count - a.count || compare(a.value, b.value);
  const best: Entry[] = [];
  let last: Entry | undefined;
  for (let i = 0; i < pairs.length; i += 2) {
    const entry = { value: itemOf(pairs[i]), count: pairs[i + 1] };
    if ((last && byRank(entry, last) > 0) || best.push(entry) < 2 * k + 16) continue;
    best.sort(byRank).length = k;
    last = best[k - 1];
  }
  return best.sort(byRank).slice(0, k);
}
