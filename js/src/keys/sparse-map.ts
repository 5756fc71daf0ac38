// V8's Map has two entries for each bucket, and searches a bucket newest first. Padding gives a few keys a bucket each,
// so that no lookup guesses wrong. Without it, a push among 100 keys takes a fifth longer. The padding is symbols,
// which no key can be.

const PADDING_EACH = 8;
const MOST_PADDING = 16_384;
const symbols: symbol[] = [];

export function paddedMap(padding: number): Map<unknown, number> {
  const map = new Map<unknown, number>();
  for (let i = 0; i < padding; i++) map.set((symbols[i] ??= Symbol()), 0);
  return map;
}

/** So many lookups among `size` keys repay the padding. */
export function lookupsToRepay(size: number): number {
  return 1000 + 50 * Math.min(PADDING_EACH * size, MOST_PADDING);
}

/** A map with the same `size` entries, and the padding that suits them. */
export function sparse(map: Map<unknown, number>, size: number): Map<unknown, number> {
  const padding = Math.min(PADDING_EACH * size, MOST_PADDING);
  if (size > MOST_PADDING || map.size > size + padding / 2) return map;
  const padded = paddedMap(padding);
  for (const [key, value] of map) if (typeof key !== 'symbol') padded.set(key, value);
  return padded;
}
