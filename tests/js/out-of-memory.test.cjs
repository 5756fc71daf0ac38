const { inChild } = require('./support/child.cjs');

const CAP = { flags: ['--wasm-max-mem-pages=320'] };
const REFUSAL = 'RangeError WINDROW_OUT_OF_MEMORY';

/** Pushes until memory runs out, a batch at a time and then singly. */
function exhaust(windrow, { className, options, ownKeys, late, text, pairs, untimed }) {
  const bystander = new windrow.SlidingWindow({ stats: ['sum', 'median'], size: 3 });
  bystander.pushMany([1, 2, 3, 4]);
  bystander.read();
  const stats = ['count', ...options.stats];
  const target = new windrow[className]({ ...options, stats });
  const keyed = className.startsWith('Keyed');
  const column = (from, length, make) => Array.from({ length }, (_, i) => make(from + i));
  const key = (i) => (ownKeys ? i : i % 3);
  const value = (i) => (text ? `item-${i}` : 1.001 ** (i % 500_000));
  const time = (i) => (late && i % 5 === 0 ? i - 700 : i);

  let accepted = 0;
  const errors = [500, 1].map((length) => {
    try {
      for (; accepted < 2e7; accepted += length) {
        const parts = [...(keyed ? [key] : []), value, ...(pairs ? [(i) => i] : []), ...(untimed ? [] : [time])];
        const columns = parts.map((make) => column(accepted, length, make));
        if (length === 1) target[pairs ? 'pushPair' : 'push'](...columns.flat());
        else target[pairs ? 'pushPairs' : 'pushMany'](...columns);
      }
    } catch (error) {
      return `${error.name} ${error.code}`;
    }
  });

  const counts = {
    SlidingWindow: () => target.read().count,
    KeyedWindow: () => target.keys().reduce((total, name) => total + target.read(name).count, 0),
    TiltedHistory: () => target.query().stats.count,
    KeyedHistory: () => target.queryAll().stats.count,
  };
  const held = counts[className]();
  bystander.push(5);
  const others = bystander.read();
  target.dispose();
  const fresh = new windrow.SlidingWindow({ stats: ['sum'] });
  fresh.pushMany(new Float64Array(100_000).fill(1));
  return { errors, accepted, held, others, afterwards: fresh.get('sum') };
}

const FAMILIES = {
  moments: ['sum', 'max', 'kurtosis'],
  pairs: ['sum', 'max', 'kurtosis', 'correlation'],
  sketches: ['approxP50', 'approxDistinct'],
  quantiles: ['median'],
  counts: ['distinct', 'topK'],
};
const WINDOW = { duration: 1e9 };
const PANES = { duration: 1e6, step: 1 };
const FRAME = { partition: 1, retain: 1e7, drawers: 65_536 };

const cases = (families, className, name, options, more) =>
  families.map((family) => [
    `${name} of ${family}`,
    { className, options: { ...options, stats: FAMILIES[family] }, pairs: family === 'pairs', ...more },
  ]);
const [ALL, MERGING] = [Object.keys(FAMILIES), ['moments', 'pairs', 'sketches']];

test.each([
  ...cases(ALL, 'SlidingWindow', 'a window', {}),
  ...cases(['moments', 'quantiles'], 'SlidingWindow', 'a window with no times', {}, { untimed: true }),
  ...cases(MERGING, 'SlidingWindow', 'a DABA window', { algorithm: 'daba' }),
  ...cases(MERGING, 'SlidingWindow', 'a window with late events', WINDOW, { late: true }),
  ...cases(['counts'], 'SlidingWindow', 'a window with strings', WINDOW, { text: true }),
  ...cases(MERGING, 'SlidingWindow', 'a step window', PANES),
  ...cases(ALL, 'KeyedWindow', 'a window with many keys', WINDOW, { ownKeys: true }),
  ...cases(['moments', 'pairs'], 'KeyedWindow', 'a window with a few keys', WINDOW),
  ...cases(['sketches'], 'KeyedWindow', 'a step window with many keys', PANES, { ownKeys: true }),
  ...cases(['sketches'], 'KeyedWindow', 'many sessions', { gap: 1e9 }, { ownKeys: true }),
  ...cases(MERGING, 'TiltedHistory', 'a history', FRAME),
  ...cases(MERGING, 'KeyedHistory', 'a history with many keys', { ...FRAME, drawers: 32 }, { ownKeys: true }),
])('when memory runs out, %s keeps what it had and the others work on', (_, input) => {
  const { accepted, ...outcome } = inChild(exhaust, { ...CAP, input });
  expect(accepted).toBeGreaterThan(1000);
  expect(outcome).toEqual({
    errors: [REFUSAL, REFUSAL],
    held: accepted,
    others: { sum: 12, median: 4 },
    afterwards: 100_000,
  });
});

test('every other call that needs too much memory is refused, and leaks nothing', () => {
  function script({ KeyedHistory, memoryUsage, restore, rolling, SlidingWindow }) {
    const refusal = (call) => {
      try {
        call();
      } catch (error) {
        return `${error.name} ${error.code}`;
      }
    };
    const values = Float64Array.from({ length: 4e6 }, (_, i) => i);
    const [history, other] = [0, 1].map(() => new KeyedHistory({ partition: 1, retain: 1e6 }));
    const window = new SlidingWindow({ stats: ['sum'] });
    history.push('own', 1, 0);
    window.push(1);
    for (let i = 0; i < 10_000; i++) other.push(i, 1, i);
    const bytes = other.snapshot();
    // These reads take in the pushes above, which is no leak.
    history.keys();
    window.read();
    const before = memoryUsage().used;
    const errors = [
      refusal(() => window.pushMany(values)),
      refusal(() => rolling(values, { stats: ['median'], size: 3e6 })),
    ];
    const ballast = [];
    const fill = (make) => errors.push(refusal(() => values.forEach(() => ballast.push(make()))));
    fill(() => restore(bytes));
    fill(() => new SlidingWindow({ stats: ['std'], size: 5 }));
    errors.push(refusal(() => history.merge(other)));
    ballast.forEach((object) => object.dispose());
    return { errors, kept: [window.get('sum'), history.keys()], leaked: memoryUsage().used - before };
  }
  expect(inChild(script, CAP)).toEqual({ errors: Array(5).fill(REFUSAL), kept: [1, ['own']], leaked: 0 });
});

test('with no memory left, a question or change gives its answer or is refused, and harms nothing', () => {
  function script({ KeyedHistory, KeyedWindow, SlidingWindow }) {
    const values = Array.from({ length: 9000 }, (_, i) => i);
    const keys = values.map((i) => ({ a: i % 3, b: i % 2 }));
    const sketches = ['sum', 'approxP50', 'approxDistinct'];
    function create(Class, options) {
      const target = new Class({ ...options, dimensions: ['a', 'b'] });
      target.pushMany(keys, values, values);
      return target;
    }
    const events = { duration: 1e5, stats: [...sketches, 'median', 'topK'] };
    const [window, other] = [create(KeyedWindow, events), create(KeyedWindow, events)];
    const panes = create(KeyedWindow, { duration: 1e5, step: 1000, stats: sketches });
    const history = create(KeyedHistory, { tiers: { '1s': '1m' }, stats: sketches });
    const calls = [
      () => window.readAll({ last: 5000 }),
      () => window.read(keys[0], { last: 3000 }),
      () => window.groups({ by: ['a'] }),
      () => window.top('median', 2, { by: ['b'] }),
      () => window.replaceLast(keys[0], 8994),
      () => panes.groups({ by: ['b'], last: 1e5 }),
      () => history.groups({ by: ['a'] }),
      () => history.seriesAll({ every: '1s', over: '3s' }),
    ];
    function attempt(call) {
      try {
        return JSON.stringify([call()]);
      } catch (error) {
        return error.code ?? error.message;
      }
    }
    const ballast = [];
    const fill = (make) => attempt(() => values.forEach(() => values.forEach(make)));
    fill(() => ballast[ballast.push(new SlidingWindow({ stats: ['sum'] })) - 1].pushMany(values));
    fill(() => ballast.push(new SlidingWindow({ stats: ['sum'] })));
    const starved = calls.map(attempt);
    const merged = attempt(() => window.merge(other));
    ballast.forEach((object) => object.dispose());
    const wrong = starved.filter((got, i) => got !== 'WINDROW_OUT_OF_MEMORY' && got !== attempt(calls[i]));
    return { wrong, merged, isWhole: attempt(() => window.groups()) === attempt(() => other.groups()) };
  }
  expect(inChild(script, CAP)).toEqual({ wrong: [], merged: 'WINDROW_OUT_OF_MEMORY', isWhole: true });
});
