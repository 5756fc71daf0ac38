/** The indexes of the `n` largest of `count` scores that are not NaN, largest first. `order` settles ties. */
export function largest(
  count: number,
  n: number,
  scoreOf: (index: number) => number,
  order: (a: number, b: number) => number,
): number[] {
  const byRank = (a: number, b: number): number => (scoreOf(a) === scoreOf(b) ? order(a, b) : scoreOf(b) - scoreOf(a));
  const best: number[] = [];
  let weakest = -1;
  let least = -Infinity;
  const trim = (): void => {
    best.sort(byRank).length = Math.min(n, best.length);
  };
  for (let i = 0; i < count && n > 0; i++) {
    const score = scoreOf(i);
    if (!(score >= least) || (score === least && weakest >= 0 && order(i, weakest) > 0)) continue;
    if (best.push(i) < 2 * n + 16) continue;
    trim();
    weakest = best[n - 1];
    least = scoreOf(weakest);
  }
  trim();
  return best;
}
