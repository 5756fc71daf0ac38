import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

/** Only a failing test waits this long. */
export const PATIENCE = 60_000;

/** Repeats a check until it passes, and gives its result. */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}

export const numberIn = (text) => Number(/NaN|-?[\d,.]+(e\d+)?/.exec(text)?.[0].replaceAll(',', ''));

export function near(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}

export const total = (values) => values.reduce((sum, value) => sum + value, 0);

/** The orders in [from, to). */
export const between = (orders, from, to) => [...orders.values()].filter(({ time }) => time >= from && time < to);
