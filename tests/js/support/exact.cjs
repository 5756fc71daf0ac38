// Sums and moments of finite doubles in BigInt arithmetic, rounded only at the end.

const bits = new DataView(new ArrayBuffer(8));

function split(value) {
  bits.setFloat64(0, value);
  const high = bits.getUint32(0);
  const biased = (high >>> 20) & 0x7ff;
  const mantissa = ((high & 0xfffff) + (biased ? 0x100000 : 0)) * 2 ** 32 + bits.getUint32(4);
  return { mantissa: value < 0 ? -mantissa : mantissa, exponent: (biased || 1) - 1075 };
}

/** Whole numbers and one exponent, such that each value is its `whole * 2 ** exponent`. */
function scaled(values) {
  const parts = values.map(split);
  const exponent = parts.reduce((least, part) => (part.mantissa && part.exponent < least ? part.exponent : least), 0);
  return { wholes: parts.map((part) => BigInt(part.mantissa) << BigInt(part.exponent - exponent)), exponent };
}

const bitLength = (whole) => whole.toString(16).length * 4;

/** The double nearest to `top / bottom * 2 ** exponent`. */
function quotient(top, bottom, exponent = 0) {
  if (bottom === 0n) return NaN;
  if (top === 0n) return 0;
  const shift = 128 + bitLength(bottom) - bitLength(top);
  const power = exponent - shift;
  const half = power >> 1;
  return Number((top << BigInt(shift)) / bottom) * 2 ** half * 2 ** (power - half);
}

const total = (wholes) => wholes.reduce((a, b) => a + b, 0n);

function once(compute) {
  let result;
  return () => (result ??= compute());
}

/** Each deviation is from the mean, times the count, so that it stays whole. */
function sample(values) {
  const { wholes, exponent } = scaled(values);
  const n = BigInt(values.length);
  const sum = total(wholes);
  const deviations = once(() => wholes.map((whole) => n * whole - sum));
  const squares = once(() => deviations().map((deviation) => deviation * deviation));
  return { wholes, exponent, n, sum, deviations, squares, spread: once(() => total(squares())) };
}

const dot = (a, b) => total(a.map((whole, i) => whole * b[i]));

/** A function for each statistic of one column. */
function exactStats(values, ddof = 1) {
  const { exponent, n, sum, deviations, squares, spread } = sample(values);
  const count = values.length;
  const variance = () => (count > ddof ? quotient(spread(), n * n * (n - BigInt(ddof)), 2 * exponent) : NaN);
  return {
    sum: () => quotient(sum, 1n, exponent),
    mean: () => quotient(sum, n, exponent),
    variance,
    std: () => Math.sqrt(variance()),
    skew() {
      if (count < 3) return NaN;
      const cubes = dot(squares(), deviations());
      const size = Math.sqrt(quotient(cubes * cubes * n * n * (n - 1n), spread() ** 3n * (n - 2n) ** 2n));
      return cubes < 0n ? -size : size;
    },
    kurtosis() {
      if (count < 4) return NaN;
      const top = (n + 1n) * n * dot(squares(), squares()) - 3n * (n - 1n) * spread() ** 2n;
      return quotient(top * (n - 1n), spread() ** 2n * (n - 2n) * (n - 3n));
    },
  };
}

/** A function for each statistic of pairs. */
function exactPairStats(xs, ys, ddof = 1) {
  const [x, y] = [sample(xs), sample(ys)];
  const { n } = x;
  const products = once(() => dot(x.wholes, y.wholes));
  const joint = once(() => dot(x.deviations(), y.deviations()));
  const both = x.exponent + y.exponent;
  return {
    sumXY: () => quotient(products(), 1n, both),
    weightedMean: () => quotient(products(), y.sum, x.exponent),
    covariance: () => (xs.length > ddof ? quotient(joint(), n * n * (n - BigInt(ddof)), both) : NaN),
    correlation: () => (joint() < 0n ? -1 : 1) * Math.sqrt(quotient(joint() ** 2n, x.spread() * y.spread())),
    slope: () => quotient(joint(), x.spread(), y.exponent - x.exponent),
    intercept: () => quotient(y.sum * x.spread() - joint() * x.sum, n * x.spread(), y.exponent),
    /** What the errors of the others are measured against. */
    scales: () => ({
      x: Math.sqrt(quotient(x.spread(), n ** 3n, 2 * x.exponent)),
      y: Math.sqrt(quotient(y.spread(), n ** 3n, 2 * y.exponent)),
    }),
  };
}

module.exports = { exactStats, exactPairStats };
