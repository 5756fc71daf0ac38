/**
 * @typedef {object} Section The default export of each file named in sections.mjs.
 * @property {string} title
 * @property {string[]} columns The headings of the rows' `cells`, then that of the figure if the rows have one.
 * @property {Row[]} rows
 *
 * @typedef {object} Row
 * @property {string} name
 * @property {Target} [target]
 * @property {boolean} [charted] Whether it is a bar in the chart, whose order is that of the sections.
 * @property {string} [unit] The figure's; '×' by default.
 * @property {() => Measurement | Promise<Measurement>} measure Runs in a process of its own, with `gc` exposed.
 *
 * @typedef {{ cells: string[], figure?: number }} Measurement
 * @typedef {{ least?: number, most?: number, aim?: number }} Target
 */

/** @returns {Target} */
export const atLeast = (/** @type {number} */ least, /** @type {number=} */ aim) => ({ least, aim });

/** @returns {Target} */
export const atMost = (/** @type {number} */ most) => ({ most });

/** Three significant digits, with thousands separated. */
export const rounded = (/** @type {number} */ figure) =>
  figure.toLocaleString('en-US', { maximumSignificantDigits: 3 });

export const counted = (/** @type {number} */ count) => count.toLocaleString('en-US');

export function duration(/** @type {number} */ ns) {
  if (ns < 1e3) return `${rounded(ns)} ns`;
  return ns < 1e6 ? `${rounded(ns / 1e3)} µs` : `${rounded(ns / 1e6)} ms`;
}

export const KB = 1024;
export const MB = 1024 * KB;

export function size(/** @type {number} */ bytes) {
  return Math.abs(bytes) < MB ? `${rounded(bytes / KB)} KB` : `${rounded(bytes / MB)} MB`;
}

/**
 * Two times in nanoseconds, and the second as a multiple of the first.
 * @returns {Measurement}
 */
export function timeRatio(/** @type {number} */ first, /** @type {number} */ second) {
  return { cells: [duration(first), duration(second)], figure: second / first };
}
