import { seeded } from '../../js/support/random.cjs';

export const LENGTH = 1_000_000;
export const SIZE = 1000;
export const START = Date.UTC(2024, 0, 1);

/**
 * @param {number} length
 * @param {(index: number, random: () => number) => number} valueAt
 */
export function column(length, valueAt, seed = 1) {
  const random = seeded(seed);
  const values = new Float64Array(length);
  for (let i = 0; i < length; i++) values[i] = valueAt(i, random);
  return values;
}

export const randomValues = (length = LENGTH) => column(length, (_, random) => random() * 100);

/** Times `gap` milliseconds apart. */
export const evenTimes = (length, gap) => column(length, (i) => START + i * gap);

/** 0, 1 or 2 ms apart. */
export function irregularTimes() {
  let time = START;
  return column(LENGTH, (_, random) => (time += Math.floor(3 * random())), 3);
}

/** `length` keys, each drawn from `count` strings. */
export function randomKeys(length, count) {
  const names = Array.from({ length: count }, (_, i) => `key-${i}`);
  const random = seeded(2);
  return Array.from({ length }, () => names[Math.floor(random() * count)]);
}
