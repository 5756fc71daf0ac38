// The four classes with every statistic that each takes, for tests that treat them alike.
const { Cube, KeyedHistory, KeyedWindow, restore, SlidingWindow, TiltedHistory } = require('windrow');
const { delayed, orderedEvents, START, withKeys } = require('./data.cjs');
const { pushBatch } = require('./push.cjs');
const { EVERY, MERGEABLE, NEWER, RATES, UNTIMED, without } = require('./stat-names.cjs');

const KEYS = ['a', 'ünï', '__proto__', '', 7, '7', -0.5];

const PANES = { stats: [...MERGEABLE, 'rate'], duration: 2000, step: 250, grace: 100 };
const FRAME = { stats: [...MERGEABLE, 'rate'], partition: 100, retain: 3000, drawers: 3 };

const DIMENSIONS = ['name', 'side'];

/** Spreads a plain key over `DIMENSIONS`, if the options have them. */
const keyFor = ({ dimensions }, { key, time }) => (dimensions ? { name: key, side: time % 2 } : key);

function kind(name, Class, options) {
  const keyed = Class === KeyedWindow || Class === KeyedHistory;
  return {
    name,
    Class,
    options,
    keyed,
    create: (more) => new Class({ ...options, ...more }),
    /** Events about 10 ms apart, some of them late. */
    events(random, length, more) {
      const events = delayed(random, orderedEvents(random, length, more), 0.1, 2500);
      return keyed ? withKeys(random, events, KEYS).map((it) => ({ ...it, key: keyFor(options, it) })) : events;
    },
  };
}

/** What the first release had. */
const FIRST_KINDS = [
  kind('a window by size', SlidingWindow, { stats: UNTIMED, size: 150, ddof: 0, interpolation: 'nearest', k: 3 }),
  kind('a window by duration', SlidingWindow, { stats: EVERY, duration: 2000, accuracy: 0.05, precision: 10 }),
  kind('a DABA window', SlidingWindow, { stats: UNTIMED, duration: 2000, size: 180, algorithm: 'daba' }),
  kind('a step window', SlidingWindow, PANES),
  kind('a keyed window', KeyedWindow, { stats: EVERY, duration: 2000 }),
  kind('a keyed window by size', KeyedWindow, { stats: UNTIMED, size: 20 }),
  kind('a keyed step window', KeyedWindow, PANES),
  kind('a history', TiltedHistory, FRAME),
  kind('a keyed history', KeyedHistory, FRAME),
].map(({ name, Class, options }) => kind(name, Class, { ...options, stats: without(options.stats, NEWER) }));

const withHistogram = (stats) => ({ stats: [...stats, 'histogram'], buckets: [-1, 2.5, 7] });
const CELLS = withHistogram([...MERGEABLE, ...RATES]);
const DECAYED = ['mean', 'variance', 'std', 'covariance', 'correlation'];
const COUNTER = { stats: ['count', 'sum', 'sumRate'], counter: true };
const TIERS = { '250ms': '1s', '1s': '3s', '4s': '12s' };

const NEWER_KINDS = [
  kind('a ranked window', SlidingWindow, { ...withHistogram(UNTIMED), size: 40 }),
  kind('a window with dimensions', KeyedWindow, { ...withHistogram(EVERY), duration: 2000, dimensions: DIMENSIONS }),
  kind('a step window with an origin', SlidingWindow, { ...PANES, ...CELLS, origin: 70, rateOver: 'elapsed' }),
  kind('a window of stale values', KeyedWindow, { stats: ['timeWeightedMean'], duration: 500, staleAfter: 150 }),
  kind('a window that decays by event', SlidingWindow, { stats: DECAYED, decay: { span: 9, adjust: false } }),
  kind('a window that decays by time', KeyedWindow, { stats: [...DECAYED, ...RATES], decay: { halfLife: '30ms' } }),
  kind('a counter window', SlidingWindow, { ...COUNTER, duration: 2000 }),
  kind('a counter history', KeyedHistory, { ...FRAME, ...COUNTER, staleAfter: 400 }),
  kind('a session window', SlidingWindow, { ...CELLS, gap: 18, grace: 300 }),
  kind('a keyed session window', KeyedWindow, { ...CELLS, gap: 150, grace: 900, dimensions: DIMENSIONS }),
  kind('a history with tiers', TiltedHistory, { ...CELLS, tiers: TIERS }),
  kind('a history with a zone', KeyedHistory, {
    ...withHistogram(['count', 'mean']),
    tiers: TIERS,
    timeZone: 'Europe/Berlin',
    dimensions: DIMENSIONS,
  }),
];

const KINDS = [...FIRST_KINDS, ...NEWER_KINDS];

const keyText = (key) => `${typeof key} ${typeof key === 'object' ? JSON.stringify(key) : key}`;

/** All that can be read from an object. */
function observe(target) {
  const { dropped } = target;
  if (target instanceof Cube) return { dropped, rows: target.rows(), absent: target.absent, alerts: target.alerts() };
  if (target instanceof SlidingWindow) return { dropped, length: target.length, stats: target.read() };
  if (target instanceof TiltedHistory) return { dropped, query: target.query(), layout: target.layout() };
  const keys = target.keys().sort((a, b) => (keyText(a) < keyText(b) ? -1 : 1));
  if (target instanceof KeyedWindow) return { dropped, keys, stats: keys.map((key) => target.read(key)) };
  return { dropped, keys, all: target.queryAll(), layouts: keys.map((key) => target.layout(key)) };
}

/** Pushes the events of a snapshot fixture, with each value from its `field`, and times from `start` on `stretch`ed. */
function replay(target, { className, options, field = 'x', start = START, stretch = 1 }, events) {
  if (className === 'Cube') return (target.pushMany(events), target);
  const keyed = className.startsWith('Keyed');
  const fitted = events.map((event) => ({
    x: event[field],
    y: event.y,
    key: keyed ? keyFor(options, event) : undefined,
    time: start + (event.time - START) * stretch,
  }));
  pushBatch(target, options.stats, fitted);
  return target;
}

/** The object that a fixture is a snapshot of. One with a `keep` has been restored with that. */
function build(fixture, events) {
  const Class = { SlidingWindow, KeyedWindow, TiltedHistory, KeyedHistory, Cube }[fixture.className];
  const formerDefaults = { nan: 'propagate', ...(fixture.options.duration && { rateOver: 'duration' }) };
  const target = replay(
    new Class({ ...(!(fixture.version >= 3) && formerDefaults), ...fixture.options }),
    fixture,
    events,
  );
  return fixture.keep ? restore(target.snapshot(), fixture.keep) : target;
}

module.exports = { KEYS, KINDS, build, keyFor, observe, replay };
