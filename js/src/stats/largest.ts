import { compareKeys, type Key } from '../input/key.js';

/** From alternating ids and scores: the `n` largest scores that are not NaN, with ties by the names of their ids. */
export function largest(pairs: Float64Array, n: number, nameOf: (id: number) => Key): [Key, number][] {
  const order = (a: [Key, number], b: [Key, number]): number =>
    a[1] === b[1] ? compareKeys(a[0], b[0]) : a[1] < b[1] ? 1 : -1;
  const best: [Key, number][] = [];
  let weakest: [Key, number] | undefined;
  const trim = (): void => {
    best.sort(order).length = Math.min(n, best.length);
  };
  for (let i = 0; i < pairs.length && n > 0; i += 2) {
    const score = pairs[i + 1];
    if (!(score >= (weakest?.[1] ?? -Infinity))) continue;
    const candidate: [Key, number] = [nameOf(pairs[i]), score];
    if (weakest && order(candidate, weakest) > 0) continue;
    if (best.push(candidate) < 2 * n + 16) continue;
    trim();
    weakest = best[n - 1];
  }
  trim();
  return best;
}
