// Runs in Node.js and in the browser.

/**
 * @typedef {object} Side
 * @property {() => any} [prepare] Makes fresh state for one run. It is not timed.
 * @property {(state: any) => any} run The timed work.
 * @property {(output: any) => any} [result] Turns what `run` gave into what is compared. It is not timed.
 * @property {(state: any) => unknown} [release] Frees what the run used. It is not timed.
 * @property {number} [units] How many values one run handles, if not the race's `units`.
 */

const SAMPLE_MS = 15;
const WARM_UP_MS = 150;

/** @param {number[]} samples */
export function median(samples) {
  return samples.toSorted((a, b) => a - b)[samples.length >> 1];
}

/** A `release` for sides that return fresh arrays. Without it they would be charged for ever new pages of memory. */
export async function collectGarbage() {
  globalThis.gc();
  await new Promise((resolve) => setTimeout(resolve));
}

/**
 * A side that runs on a new windrow object each time.
 * @returns {Side}
 */
export const disposing = (prepare, run) => ({ prepare, run, release: (object) => object.dispose() });

/** @param {Side} side */
export function resultOf(side) {
  const state = side.prepare?.();
  const output = side.run(state);
  const result = side.result ? side.result(output) : output;
  side.release?.(state);
  return result;
}

/** Milliseconds for one run, averaged over enough runs to dwarf the timer's resolution. */
async function sample(side, leastMs) {
  let elapsed = 0;
  let runs = 0;
  do {
    const state = side.prepare?.();
    const start = performance.now();
    side.run(state);
    elapsed += performance.now() - start;
    await side.release?.(state);
    runs++;
  } while (elapsed < leastMs);
  return elapsed / runs;
}

/**
 * Checks the sides' results, warms them up, then times them in turn, swapping the order every round.
 * @template {string} Name
 * @param {Record<Name, Side>} sides
 * @param {{ units: number, check: (results: Record<Name, any>) => void, rounds?: number }} options
 *   `check` throws if the results are wrong.
 * @returns {Promise<Record<Name, number>>} The median nanoseconds for each unit.
 */
export async function race(sides, { units, check, rounds = 9 }) {
  const names = Object.keys(sides);
  const each = (make) => Object.fromEntries(names.map((name) => [name, make(name)]));
  check(each((name) => resultOf(sides[name])));
  for (const name of names) await sample(sides[name], WARM_UP_MS);
  const samples = each(() => []);
  for (let round = 0; round < rounds; round++) {
    const order = round % 2 ? names.toReversed() : names;
    for (const name of order) samples[name].push(await sample(sides[name], SAMPLE_MS));
  }
  return each((name) => (median(samples[name]) * 1e6) / (sides[name].units ?? units));
}

/**
 * Throws unless two columns agree from row `from` on.
 * @param {ArrayLike<number>} ours
 * @param {ArrayLike<number>} theirs
 */
export function checkAgreement(ours, theirs, { from = 0, tolerance = 1e-9 } = {}) {
  if (ours.length !== theirs.length || ours.length <= from) {
    throw new Error(`Cannot compare ${ours.length} rows with ${theirs.length}, from row ${from}.`);
  }
  for (let i = from; i < ours.length; i++) {
    if (Object.is(ours[i], theirs[i]) || Math.abs(ours[i] - theirs[i]) <= tolerance * Math.abs(theirs[i])) continue;
    throw new Error(`The results differ at row ${i}: ${ours[i]} against ${theirs[i]}.`);
  }
}
