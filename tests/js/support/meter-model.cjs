// Meters and gauges as plain lists. A record is `{ key, time, total, watts }`: a counter's reading and a gauge's value,
// either of which may be null.
const { range, START } = require('./data.cjs');

const sum = (numbers) => numbers.reduce((total, x) => total + x, 0);
const overlap = (from, to, start, end) => Math.max(0, Math.min(to, end) - Math.max(from, start));

/** The rise to a reading from `highest`, and the highest from then on. */
function riseTo(reading, highest, counter) {
  const { dip = 0.1, wrap = 0 } = typeof counter === 'object' ? counter : {};
  if (counter === 'signed' || reading >= highest) return [reading - highest, reading];
  if (reading >= (1 - dip) * highest) return [0, highest];
  return [wrap ? wrap - highest + reading : reading, reading];
}

/** One key. */
class MeterModel {
  /** Each is `{ x, since, time }`. */
  rises = [];
  /** In order of time. */
  values = [];
  #last;

  constructor({ counter = true, staleAfter } = {}) {
    Object.assign(this, { counter, staleAfter });
  }

  /** Gives the rise, or null if there is none, or undefined if the reading is late. */
  addReading({ total, time }) {
    const last = this.#last;
    if (time <= last?.time) return undefined;
    if (total === null) return null;
    const isFirst = !(time - last?.time < (this.staleAfter ?? Infinity));
    const [x, highest] = isFirst ? [null, total] : riseTo(total, last.highest, this.counter);
    this.#last = { highest, time };
    if (isFirst) return null;
    this.rises.push({ x, since: last.time, time });
    return this.rises.at(-1);
  }

  /** Gives false if it falls between two others of its cell, if it has one. */
  addValue({ watts, time }, cell) {
    if (watts === null && this.staleAfter === undefined) return true;
    const others = cell ? this.values.filter((it) => it.time >= cell.from && it.time < cell.to) : [];
    if (others[0]?.time < time && time < others.at(-1).time) return false;
    this.values.splice(this.values.findLastIndex((it) => it.time <= time) + 1, 0, { watts, time });
    return true;
  }

  add(record) {
    this.addReading(record);
    this.addValue(record);
  }

  /** `mean` is left out where no value held for any time. */
  over(from, to) {
    const holds = this.values.flatMap(({ watts, time }, i) => {
      const end = Math.min(this.values[i + 1]?.time ?? Infinity, time + (this.staleAfter ?? Infinity));
      return watts === null ? [] : [{ watts, seconds: overlap(from, to, time, end) / 1000 }];
    });
    const joules = sum(holds.map(({ watts, seconds }) => watts * seconds));
    const held = sum(holds.map(({ seconds }) => seconds));
    return { rise: sum(this.rises.map((it) => shareOf(it, from, to))), joules, ...(held && { mean: joules / held }) };
  }

  hasRiseIn(from, to) {
    return this.rises.some(({ since, time }) => overlap(from, to, since, time) > 0);
  }
}

const shareOf = ({ x, since, time }, from, to) => (x * overlap(from, to, since, time)) / (time - since);

/** Of several keys, which have no mean. */
function together(results) {
  return { rise: sum(results.map(({ rise }) => rise)), joules: sum(results.map(({ joules }) => joules)) };
}

/**
 * Records in order of time, some `tick`s apart and now and then far more, so that many lie on the edges of cells. No key
 * has two at one time. Counters dip and restart, and never come within a rounding of the limit of a dip.
 */
function meterRecords(random, length, { keys = [...'abc'], tick = 10, start = START } = {}) {
  const [totals, times] = [new Map(), new Map()];
  let time = start;
  return range(length, () => {
    const key = random.pick(keys);
    time += tick * random.int(0, random() < 0.06 ? 90 : 6);
    if (times.get(key) === time) time += tick;
    times.set(key, time);
    const [fate, last] = [random(), totals.get(key) ?? 800];
    totals.set(key, fate < 0.05 ? random() * 9 : fate < 0.15 ? last * (1 - random() / 9) : last + random.int(0, 40));
    const [total, watts] = [totals.get(key), random.int(-50, 3000)].map((x) => (random() < 0.12 ? null : x));
    return { key, time, total, watts };
  });
}

/** Delays the arrival of a `share` of the records by up to `most` places. */
function disordered(random, records, share, most) {
  const places = records.map((record, i) => ({ record, at: i + (random() < share ? random() * most : 0) }));
  return places.sort((a, b) => a.at - b.at).map(({ record }) => record);
}

module.exports = { MeterModel, disordered, meterRecords, shareOf, sum, together };
