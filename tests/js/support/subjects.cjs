// Each kind of object that has a clock, with its lengths given as text.
const { KeyedHistory, KeyedWindow, SlidingWindow, TiltedHistory } = require('windrow');

const SUBJECTS = [
  ['a window', SlidingWindow, { duration: '1h' }],
  ['a keyed window', KeyedWindow, { duration: '1h' }],
  ['a step window', KeyedWindow, { duration: '1h', step: '1s', onStep() {} }],
  ['a session window', SlidingWindow, { gap: '1h' }],
  ['a history', TiltedHistory, { partition: '1s', retain: '1h' }],
  ['a keyed history with tiers', KeyedHistory, { tiers: { '1s': '1m', '1m': '1h' }, timeZone: 'Asia/Kolkata' }],
].map(([name, Class, options]) => {
  const keyed = Class.name.startsWith('Keyed');
  return {
    name,
    Class,
    keyed,
    options: { ...options, stats: ['sum'] },
    /** Each value has a key of its own. */
    events: (...pairs) => pairs.map(([x, time]) => ({ key: keyed ? `key ${x}` : undefined, x, time })),
    sumOf: (it) => (it.readAll?.() ?? it.read?.() ?? (it.queryAll?.() ?? it.query()).stats).sum,
  };
});

module.exports = { SUBJECTS };
