// The made-up shop behind both the live feed and the synthetic past. An order depends only on its id and its time.

const SEED = 0x5eed;
const CUSTOMERS = 250_000;
const MINUTE = 60_000;
const DAY = 1440 * MINUTE;

/** The best sellers come first. @type {readonly (readonly [name: string, price: number])[]} */
const PRODUCTS = [
  ['Garden trowel', 34],
  ['Seed tray', 28],
  ['Watering can', 46],
  ['Pruning shears', 52],
  ['Straw hat', 38],
  ['Hay rake', 64],
  ['Bird feeder', 42],
  ['Rain gauge', 30],
  ['Harvest basket', 56],
  ['Rubber boots', 72],
];

const REGIONS = ['North', 'South', 'West'];

/** One region's payments keep failing for a while, which the page's alert is there to catch. */
const OUTAGE = { region: 'West', every: 30_000, length: 8000 };

/** The most orders a second that the feed sends, and the rate that it starts at. */
export const MAX_RATE = 200_000;
export const DEFAULT_RATE = 1000;

/** How far back a new subscription starts, in milliseconds, so that the live charts open full. */
export const BACKFILL = 70_000;

/** The two bursts of the `late` fault: one still fits a five-second window, and one does not. */
export const LATE_BURSTS = [
  { orders: 500, delay: 1000 },
  { orders: 500, delay: 30_000 },
];

/**
 * @typedef {object} Order
 * @property {number | string} id
 * @property {number} time
 * @property {string} product
 * @property {string} region
 * @property {number} customer
 * @property {number} price The product's price at that moment. An order's amount is spread around it.
 * @property {number | 'NaN'} amount JSON has no NaN, so that fault travels as text.
 * @property {boolean} failed Whether its payment was declined.
 * @property {true} [fault]
 */

/**
 * A number in [0, 1), the same for the same arguments.
 * @param {number} id
 * @param {number} draw
 */
function chance(id, draw) {
  let bits = Math.imul(id ^ SEED, 0x9e3779b1) + Math.imul(draw, 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 16), 0x7feb352d);
  bits = Math.imul(bits ^ (bits >>> 15), 0x846ca68b);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

/**
 * Wanders smoothly between -1 and 1, turning about once a period.
 * @param {number} time
 * @param {number} period
 */
function drift(time, period) {
  const knot = Math.floor(time / period);
  const along = time / period - knot;
  const eased = along * along * (3 - 2 * along);
  return 2 * (chance(knot, period) * (1 - eased) + chance(knot + 1, period) * eased) - 1;
}

/**
 * How busy the shop is: 1 on average.
 * @param {number} time
 */
export function demand(time) {
  return 1 + 0.09 * Math.sin(time / 3700) + 0.04 * drift(time, 4000);
}

/**
 * How busy a day of the made-up past was: about 1, and more at weekends.
 * @param {number} time
 */
export function dailyTrade(time) {
  return (new Date(time).getDay() % 6 === 0 ? 1.5 : 1) + 0.3 * drift(time, 2 * DAY);
}

/**
 * Prices move on every scale, so that each span of the history has something to show.
 * @param {number} time
 */
export function priceLevel(time) {
  const daily = Math.sin((2 * Math.PI * time) / DAY);
  const slow = 0.1 * daily + 0.08 * drift(time, 90 * MINUTE) + 0.14 * drift(time, 4 * DAY);
  return 1 + 0.025 * drift(time, 900) + 0.13 * drift(time, 7000) + 0.08 * drift(time, 3 * MINUTE) + slow;
}

/**
 * @param {number} id
 * @param {number} time
 * @param {number} level From `priceLevel`, which changes too slowly to be worth asking for each order.
 * @returns {Order & { amount: number }}
 */
export function makeOrder(id, time, level) {
  const [product, listPrice] = PRODUCTS[Math.floor(PRODUCTS.length * chance(id, 1) ** 1.6)];
  const spread = 0.6 + 0.4 * (chance(id, 2) + chance(id, 3));
  const customer = Math.floor(CUSTOMERS * chance(id, 4) ** 3);
  const region = REGIONS[Math.floor(REGIONS.length * chance(id, 5) ** 1.4)];
  const cents = listPrice * level * 100;
  const price = Math.round(cents * (0.99 + 0.02 * chance(id, 6))) / 100;
  const isInOutage = region === OUTAGE.region && time % OUTAGE.every < OUTAGE.length;
  const failed = chance(id, 7) < (isInOutage ? 0.3 : 0.02);
  return { id, time, product, region, customer, price, amount: Math.round(cents * spread) / 100, failed };
}
