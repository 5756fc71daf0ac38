// What one would write for a live feed without a library: sums that subtract, and no missing values or input checks.

/** A ring's slots from `oldest` to `end`, in a ring twice as long. Positions count up for ever, and are masked. */
function doubled(ring, oldest, end) {
  const larger = new ring.constructor(2 * ring.length);
  for (let at = oldest; at < end; at++) larger[at & (larger.length - 1)] = ring[at & (ring.length - 1)];
  return larger;
}

/** The events of the last `span`, with a queue of those that may yet be the maximum. */
export class Recent {
  values = new Float64Array(16);
  times = new Float64Array(16);
  peaks = new Int32Array(16);
  oldest = 0;
  end = 0;
  firstPeak = 0;
  endPeak = 0;
  total = 0;
  squares = 0;

  constructor(span) {
    this.span = span;
  }

  push(value, time) {
    if (this.end - this.oldest === this.values.length) {
      this.values = doubled(this.values, this.oldest, this.end);
      this.times = doubled(this.times, this.oldest, this.end);
      this.peaks = doubled(this.peaks, this.firstPeak, this.endPeak);
    }
    const { values, times, peaks } = this;
    const mask = values.length - 1;
    while (this.endPeak > this.firstPeak && values[peaks[(this.endPeak - 1) & mask] & mask] <= value) this.endPeak--;
    peaks[this.endPeak++ & mask] = this.end;
    values[this.end & mask] = value;
    times[this.end++ & mask] = time;
    this.total += value;
    this.squares += value * value;
    for (const edge = time - this.span; times[this.oldest & mask] <= edge; this.oldest++) {
      const leaving = values[this.oldest & mask];
      this.total -= leaving;
      this.squares -= leaving * leaving;
      if (peaks[this.firstPeak & mask] === this.oldest) this.firstPeak++;
    }
  }

  at(position) {
    return this.values[position & (this.values.length - 1)];
  }

  variance() {
    const count = this.end - this.oldest;
    return (this.squares - (this.total * this.total) / count) / (count - 1);
  }

  read() {
    const max = this.at(this.peaks[this.firstPeak & (this.peaks.length - 1)]);
    return { sum: this.total, mean: this.total / (this.end - this.oldest), max, std: Math.sqrt(this.variance()) };
  }

  readOthers() {
    const { oldest, end } = this;
    return { count: end - oldest, variance: this.variance(), first: this.at(oldest), last: this.at(end - 1) };
  }
}

/** The pairs of the last `span`, three numbers to a slot of four. */
export class RecentPairs {
  ring = new Float64Array(64);
  oldest = 0;
  end = 0;
  sumX = 0;
  sumY = 0;
  sumXY = 0;

  constructor(span) {
    this.span = span;
  }

  push(x, y, time) {
    if (this.end - this.oldest === this.ring.length) this.ring = doubled(this.ring, this.oldest, this.end);
    const { ring } = this;
    const mask = ring.length - 1;
    const slot = this.end & mask;
    ring[slot] = time;
    ring[slot + 1] = x;
    ring[slot + 2] = y;
    this.end += 4;
    this.sumX += x;
    this.sumY += y;
    this.sumXY += x * y;
    for (let old = this.oldest & mask; ring[old] <= time - this.span; old = (this.oldest += 4) & mask) {
      this.sumX -= ring[old + 1];
      this.sumY -= ring[old + 2];
      this.sumXY -= ring[old + 1] * ring[old + 2];
    }
  }

  read() {
    const { sumX, sumY, sumXY } = this;
    const count = (this.end - this.oldest) / 4;
    return { sumY, weightedMean: sumXY / sumY, covariance: (sumXY - (sumX * sumY) / count) / (count - 1) };
  }
}

/** A candle for each key, handed to `onClose` by the key's next trade or by `closeAll`. */
export class Candles {
  forming = new Map();

  constructor(step, onClose) {
    this.step = step;
    this.onClose = onClose;
  }

  push(key, price, volume, time) {
    let candle = this.forming.get(key);
    if (!candle || time >= candle.end) {
      if (candle) this.onClose(candle);
      const end = time - (time % this.step) + this.step;
      candle = { end, first: price, max: price, min: price, last: price, volume: 0, turnover: 0 };
      this.forming.set(key, candle);
    }
    if (price > candle.max) candle.max = price;
    if (price < candle.min) candle.min = price;
    candle.last = price;
    candle.volume += volume;
    candle.turnover += price * volume;
  }

  closeAll() {
    for (const candle of this.forming.values()) this.onClose(candle);
  }
}

/** The last `paneCount` steps, handed to `onStep` as each ends. It expects an event in every step. */
export class Hopping {
  panes = [];
  end = -Infinity;

  constructor(step, paneCount, onStep) {
    Object.assign(this, { step, paneCount, onStep });
  }

  push(value, time) {
    if (time >= this.end) this.hop(time);
    const pane = this.panes[this.panes.length - 1];
    pane.count++;
    pane.sum += value;
    pane.squares += value * value;
    if (value > pane.max) pane.max = value;
  }

  hop(time) {
    if (this.panes.length > 0) {
      const [count, sum, squares] = ['count', 'sum', 'squares'].map((f) => this.panes.reduce((a, p) => a + p[f], 0));
      const max = Math.max(...this.panes.map((pane) => pane.max));
      this.onStep({ sum, mean: sum / count, max, std: Math.sqrt((squares - (sum * sum) / count) / (count - 1)) });
    }
    if (this.panes.push({ count: 0, sum: 0, squares: 0, max: -Infinity }) > this.paneCount) this.panes.shift();
    this.end = time - (time % this.step) + this.step;
  }
}

/** Adds a value to its second's bucket in a Map, which is kept for ever. */
export function addToBucket(buckets, value, time) {
  const second = Math.floor(time / 1000);
  let bucket = buckets.get(second);
  if (!bucket) buckets.set(second, (bucket = { count: 0, sum: 0, min: Infinity, max: -Infinity }));
  bucket.count++;
  bucket.sum += value;
  if (value < bucket.min) bucket.min = value;
  if (value > bucket.max) bucket.max = value;
}

/** @param {{ count: number, sum: number, min: number, max: number }[]} buckets */
export function bucketTotals(buckets) {
  const fold = (name, combine) => buckets.map((bucket) => bucket[name]).reduce((a, b) => combine(a, b));
  const add = (a, b) => a + b;
  return [fold('count', add), fold('sum', add), fold('min', Math.min), fold('max', Math.max)];
}
