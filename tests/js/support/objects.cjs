// The four classes with every statistic that each takes, for tests that treat them alike.
const { KeyedHistory, KeyedWindow, SlidingWindow, TiltedHistory } = require('windrow');
const { delayed, orderedEvents, withKeys } = require('./data.cjs');
const { pushBatch } = require('./push.cjs');
const { EVERY, MERGEABLE, UNTIMED } = require('./stat-names.cjs');

const KEYS = ['a', 'ünï', '__proto__', '', 7, '7', -0.5];

const PANES = { stats: [...MERGEABLE, 'rate'], duration: 2000, step: 250, grace: 100 };
const FRAME = { stats: [...MERGEABLE, 'rate'], partition: 100, retain: 3000, drawers: 3 };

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
      return keyed ? withKeys(random, events, KEYS) : events;
    },
  };
}

const KINDS = [
  kind('a window by size', SlidingWindow, { stats: UNTIMED, size: 150, ddof: 0, interpolation: 'nearest', k: 3 }),
  kind('a window by duration', SlidingWindow, { stats: EVERY, duration: 2000, accuracy: 0.05, precision: 10 }),
  kind('a DABA window', SlidingWindow, { stats: UNTIMED, duration: 2000, size: 180, algorithm: 'daba' }),
  kind('a step window', SlidingWindow, PANES),
  kind('a keyed window', KeyedWindow, { stats: EVERY, duration: 2000 }),
  kind('a keyed window by size', KeyedWindow, { stats: UNTIMED, size: 20 }),
  kind('a keyed step window', KeyedWindow, PANES),
  kind('a history', TiltedHistory, FRAME),
  kind('a keyed history', KeyedHistory, FRAME),
];

/** All that can be read from an object. */
function observe(target) {
  const { dropped } = target;
  if (target instanceof SlidingWindow) return { dropped, length: target.length, stats: target.read() };
  if (target instanceof TiltedHistory) return { dropped, query: target.query(), layout: target.layout() };
  const keys = target.keys().sort((a, b) => (`${typeof a} ${a}` < `${typeof b} ${b}` ? -1 : 1));
  if (target instanceof KeyedWindow) return { dropped, keys, stats: keys.map((key) => target.read(key)) };
  return { dropped, keys, all: target.queryAll(), layouts: keys.map((key) => target.layout(key)) };
}

/** Pushes the events of a snapshot fixture, taking each value from its `field`. */
function replay(target, { className, options, field = 'x' }, events) {
  const keyed = className.startsWith('Keyed');
  pushBatch(
    target,
    options.stats,
    events.map((event) => ({ ...event, x: event[field], key: keyed ? event.key : undefined })),
  );
  return target;
}

module.exports = { KEYS, KINDS, observe, replay };
