const START = Date.UTC(2024, 0, 1);

const range = (length, make = (i) => i) => Array.from({ length }, (_, i) => make(i));

/** Each gives the value for index `i`. */
const SHAPES = {
  'random values': (random) => random() * 200 - 100,
  'a few repeated values': (random) => random.int(-3, 3),
  'a rising line': (_, i) => i / 8,
  'a falling line': (_, i) => -i / 10,
  'a constant': () => 0.1,
  '1e9 plus noise': (random) => 1e9 + random(),
  'values of all sizes': (random) => random.pick([-1, 1]) * 10 ** (random() * 16 - 8),
  'values with gaps': (random) => (random() < 0.3 ? null : random() * 10),
};

/** Ordinary values, of which a `share` are NaN, infinite, huge or missing. */
const withOddities = (share) => (random) =>
  random() < share ? random.pick([NaN, Infinity, -Infinity, 1e20, -1e20, null]) : random.int(-4000, 4000) / 16 + 0.1;

/** A positive weight, now and then missing. */
const weight = (random) => (random() < 0.05 ? null : random() * 9 + 1);

const ordinary = SHAPES['values with gaps'];

/** Events in time order, up to `gap` apart, so that some share a time. */
function orderedEvents(random, length, { shape = ordinary, gap = 20, start = START } = {}) {
  let time = start;
  return range(length, (i) => ({ x: shape(random, i), y: weight(random), time: (time += random.int(0, gap)) }));
}

/** Moves a `share` of the events back in time by up to `most`. */
const delayed = (random, events, share, most) =>
  events.map((event) => (random() < share ? { ...event, time: event.time - random.int(0, most) } : event));

const withKeys = (random, events, keys) => events.map((event) => ({ ...event, key: random.pick(keys) }));

const withIndexAsTime = (events) => events.map((event, time) => ({ ...event, time }));

/** A typed array where it can hold the values, since the two kinds of array take different paths. */
function columnOf(events, field) {
  const values = events.map((event) => event[field]);
  return values.every((value) => typeof value === 'number') ? Float64Array.from(values) : values;
}

module.exports = {
  START,
  SHAPES,
  range,
  withOddities,
  weight,
  orderedEvents,
  delayed,
  withKeys,
  withIndexAsTime,
  columnOf,
};
