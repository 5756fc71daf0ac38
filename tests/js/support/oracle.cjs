// What each statistic must be for a plain list of events `{ x, y, time }`, and how far off it may be.
const { exactPairStats, exactStats } = require('./exact.cjs');

// Globals are slow to reach inside Jest's sandbox.
const { abs, ceil, floor, max, min } = Math;
const { isFinite, isNaN } = Number;

const exactly = (value) => ({ value, slack: 0 });
const relative = (value, share, extra = 0) => ({ value, slack: share * abs(value) + extra });
const plainSum = (values) => values.reduce((a, b) => a + b, 0);
const largest = (values) => values.reduce((most, value) => max(most, abs(value)), 0);

function lazily(makers) {
  const made = {};
  return (name) => (made[name] ??= makers[name]());
}

function sumOf(values, stat, exact = () => exactStats(values)) {
  if (!values.every(isFinite)) return exactly(plainSum(values.filter((value) => !isFinite(value))));
  return relative(exact()[stat](), 1e-15, 1e-25 * largest(values));
}

function quantile(sorted, percent, interpolation = 'linear') {
  if (sorted.length === 0 || isNaN(sorted.at(-1))) return exactly(NaN);
  const rank = (percent * (sorted.length - 1)) / 100;
  const [low, high, share] = [sorted[floor(rank)], sorted[ceil(rank)], rank % 1];
  if (low === high || interpolation === 'lower') return exactly(low);
  if (interpolation === 'higher') return exactly(high);
  if (interpolation === 'nearest') return exactly(share < 0.5 || (share === 0.5 && floor(rank) % 2 === 0) ? low : high);
  const weight = interpolation === 'midpoint' ? 0.5 : share;
  return { value: low * (1 - weight) + high * weight, slack: 1e-11 * max(abs(low), abs(high)) };
}

function byKey(a, b) {
  if (typeof a !== typeof b) return typeof a === 'number' ? -1 : 1;
  // NaN comes after the other numbers.
  return isNaN(a) - isNaN(b) || (a < b ? -1 : Number(a > b));
}

function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].map(([value, count]) => ({ value, count }));
}

function pairStat(stat, pairs, exact) {
  const [xs, ys] = [pairs.map((pair) => pair.x), pairs.map((pair) => pair.y)];
  if (stat === 'sumY') return sumOf(ys, 'sum');
  const products = pairs.map(({ x, y }) => x * y);
  if (!products.every(isFinite)) {
    return exactly({ sumXY: plainSum(products), weightedMean: plainSum(products) / plainSum(ys) }[stat] ?? NaN);
  }
  const value = exact()[stat]();
  const productSlack = 1e-15 * plainSum(products.map(abs));
  if (stat === 'sumXY') return { value, slack: productSlack };
  if (stat === 'weightedMean') return relative(value, 1e-14, productSlack / abs(plainSum(ys)));
  const { x, y } = exact().scales();
  const intercept = largest(ys) + (y / x) * largest(xs);
  return relative(value, 1e-9, 1e-9 * { covariance: x * y, correlation: 1, slope: y / x, intercept }[stat]);
}

/** `events` are in time order and include the last one from before the window. */
function timeWeightedMean(events, { now, duration }) {
  if (events.length === 0) return exactly(NaN);
  const edges = [...events.map((event) => max(event.time, now - duration)), now];
  if (edges[0] === now) return exactly(events.at(-1).x);
  const areas = events.flatMap(({ x }, i) => (edges[i + 1] > edges[i] ? x * (edges[i + 1] - edges[i]) : []));
  return { value: plainSum(areas) / (now - edges[0]), slack: 1e-12 * largest(events.map((event) => event.x)) };
}

/** As that, where a value holds for `staleAfter` at most, and a missing one ends the hold. */
function meanOfHolds(events, { now, duration, staleAfter }) {
  const holds = events.flatMap(({ x, time }, i) => {
    const length = min(events[i + 1]?.time ?? now, time + staleAfter) - max(time, now - duration);
    return x !== null && length > 0 ? { x, length } : [];
  });
  if (holds.length === 0) return exactly(events.at(-1)?.time === now ? (events.at(-1).x ?? NaN) : NaN);
  const value = plainSum(holds.map(({ x, length }) => x * length)) / plainSum(holds.map(({ length }) => length));
  return { value, slack: 1e-12 * largest(holds.map(({ x }) => x)) };
}

function rankOf(newest, values) {
  if (!values.includes(newest) || values.some(isNaN)) return NaN;
  return values.filter((x) => x < newest).length + (values.filter((x) => x === newest).length + 1) / 2;
}

const histogram = (values, buckets) =>
  [...buckets, Infinity].map((upper, i) => values.filter((x) => x <= upper && !(x <= buckets[i - 1])).length);

const scaled = ({ value, slack }, factor) => relative(value * factor, 1e-15, slack * factor);

/**
 * Gives a function from a statistic's name to `{ value, slack }`. `events` are in order of arrival, or of time with
 * ties by arrival. `options` are the window's own, with `now` and `before` (the last value to have left) if needed.
 */
function oracle(events, options = {}) {
  const { ddof, interpolation, accuracy = 0.01, precision = 14, k = 10 } = options;
  const counts = (value) => value !== null && value !== undefined && !(options.nan === 'skip' && isNaN(value));
  const present = events.filter((event) => counts(event.x));
  const xs = present.map((event) => event.x);
  const get = lazily({
    exact: () => exactStats(xs, ddof),
    sorted: () => Float64Array.from(xs).sort(),
    byTime: () => present.toSorted((a, b) => a.time - b.time),
    tally: () => tally(xs),
    pairs: () => present.filter((event) => counts(event.y)),
    exactPairs: () => exactPairStats(...['x', 'y'].map((side) => get('pairs').map((pair) => pair[side])), ddof),
  });
  const extreme = (pick) => (xs.length ? xs.reduce((a, b) => pick(a, b)) : NaN);
  const timeOf = (value) => exactly(get('byTime').find((event) => event.x === value)?.time ?? NaN);
  const moment = (stat, extra) => (xs.every(isFinite) ? relative(get('exact')[stat](), 1e-9, extra) : exactly(NaN));
  const named = {
    count: () => exactly(xs.length),
    sum: () => sumOf(xs, 'sum', () => get('exact')),
    mean: () => sumOf(xs, 'mean', () => get('exact')),
    min: () => exactly(extreme(min)),
    max: () => exactly(extreme(max)),
    first: () => exactly(get('byTime').at(0)?.x ?? NaN),
    last: () => exactly(get('byTime').at(-1)?.x ?? NaN),
    variance: () => moment('variance'),
    std: () => moment('std'),
    sem: () => scaled(moment('std'), xs.length ** -0.5),
    rank: () => exactly(rankOf(events.at(-1)?.x, xs)),
    histogram: () => exactly(histogram(xs, options.buckets)),
    skew: () => moment('skew', 1e-8),
    kurtosis: () => moment('kurtosis', 1e-8),
    timeOfMin: () => timeOf(extreme(min)),
    timeOfMax: () => timeOf(extreme(max)),
    median: () => quantile(get('sorted'), 50, interpolation),
    distinct: () => exactly(get('tally').length),
    topK: () =>
      exactly(
        get('tally')
          .toSorted((a, b) => b.count - a.count || byKey(a.value, b.value))
          .slice(0, k),
      ),
    // Five standard errors, and room for a few items that share a register.
    approxDistinct: () => relative(get('tally').length, 5.2 / 2 ** (precision / 2), min(2, get('tally').length / 2)),
    rate: () => relative(xs.length && (1000 * xs.length) / options.duration, 1e-15),
    sumRate: () => scaled(named.sum(), 1000 / options.duration),
    timeWeightedMean() {
      const before = options.before ? [options.before] : [];
      return options.staleAfter
        ? meanOfHolds([...before, ...events], options)
        : timeWeightedMean([...before, ...present], options);
    },
  };
  return (stat) => {
    if (named[stat]) return named[stat]();
    if (/^p\d/.test(stat)) return quantile(get('sorted'), Number(stat.slice(1)), interpolation);
    if (!stat.startsWith('approxP')) return pairStat(stat, get('pairs'), () => get('exactPairs'));
    const { value } = quantile(get('sorted'), Number(stat.slice(7)), 'lower');
    return { ...relative(value, accuracy * (1 + 1e-9)), range: [extreme(min), extreme(max)] };
  };
}

const entryText = (entry) => (entry.count ? `${typeof entry.value} ${entry.value} ×${entry.count}` : entry);
const text = (value) => (Array.isArray(value) ? value.map(entryText) : value);

function agrees(actual, { value, slack, range }) {
  if (Array.isArray(value)) return Array.isArray(actual) && String(text(actual)) === String(text(value));
  if (!isFinite(value)) return Object.is(actual, value);
  if (range && !(actual >= range[0] && actual <= range[1])) return false;
  return typeof actual === 'number' && abs(actual - value) <= slack;
}

/** A sentence for each of `options.stats` that `actual` has wrong. */
function mismatches(actual, events, options) {
  const expected = oracle(events, options);
  return options.stats.flatMap((stat) => {
    const wanted = expected(stat);
    return agrees(actual[stat], wanted) ? [] : `${stat} is ${text(actual[stat])}, not ${text(wanted.value)}`;
  });
}

module.exports = { oracle, mismatches, byKey };
