const fc = require('fast-check');
const { restore, SlidingWindow } = require('windrow');
require('./support/matchers.cjs');
const { pushBatch, pushOne } = require('./support/push.cjs');
const { EVERY, UNTIMED, without } = require('./support/stat-names.cjs');
const { WindowModel } = require('./support/window-model.cjs');

const ordinary = fc.oneof(
  fc.integer({ min: -3, max: 3 }),
  fc.integer({ min: -1e6, max: 1e6 }).map((n) => n / 1000),
);
const mostly = (usual, rare) => fc.oneof({ weight: 20, arbitrary: usual }, { weight: 1, arbitrary: rare });
const tame = mostly(ordinary, fc.constant(null));
const wild = mostly(ordinary, fc.constantFrom(null, NaN, Infinity, -Infinity, 1e20));

/** An event's `ahead` is from the newest time so far. */
function steps(x, { pops }) {
  const event = (ahead) => fc.record({ x, y: mostly(fc.integer({ min: 1, max: 9 }), fc.constant(null)), ahead });
  const [onTime, late] = [event(fc.nat(4)), event(fc.integer({ min: -130, max: 0 }))];
  const step = (weight, kind, argument = fc.constant()) => ({
    weight,
    arbitrary: fc.tuple(fc.constant(kind), argument),
  });
  return fc.array(
    fc.oneof(
      step(10, 'push', onTime),
      step(4, 'push', late),
      step(2, 'batch', fc.array(mostly(onTime, late), { maxLength: 40, size: 'max' })),
      step(pops ? 2 : 0, 'pop', fc.nat(12)),
      step(1, 'advance', fc.integer({ min: -20, max: 120 })),
      step(1, 'reload'),
      step(5, 'read'),
    ),
    { maxLength: 80, size: 'max' },
  );
}

function play(options, script) {
  let window = new SlidingWindow(options);
  const model = new WindowModel(options);
  let newest = -50;
  function timed({ x, y, ahead }) {
    const event = { x, y, time: newest + ahead };
    newest = Math.max(newest, event.time);
    model.push(event);
    return event;
  }
  const actions = {
    push: (event) => pushOne(window, options.stats, timed(event)),
    batch: (events) => pushBatch(window, options.stats, events.map(timed)),
    pop(count) {
      if (count > model.events.length) expect(() => window.pop(count)).toThrow(RangeError);
      else [window, model].forEach((either) => either.pop(count));
    },
    advance(ahead) {
      [window, model].forEach((either) => either.advance(newest + ahead));
      newest += Math.max(0, ahead);
    },
    reload() {
      const bytes = window.snapshot();
      window.dispose();
      window = restore(bytes);
    },
    read() {
      model.verify(window.read());
      expect([window.length, window.dropped]).toEqual([model.events.length, { late: model.late, ahead: 0 }]);
    },
  };
  for (const [kind, argument] of script) actions[kind](argument);
  actions.read();
  window.dispose();
}

const some = (stats) => fc.oneof(fc.constant(stats), fc.shuffledSubarray(stats, { minLength: 1, maxLength: 3 }));
const duration = fc.integer({ min: 1, max: 120 });
const size = fc.integer({ min: 1, max: 50 });
const TIMED = without(EVERY, 'timeWeightedMean');

describe.each(['two-stacks', 'daba'])(
  'under random pushes, late pushes, pops, advances and reloads, %s',
  (algorithm) => {
    test.each([
      ['by duration', { stats: some(TIMED), duration }, steps(wild, { pops: true })],
      ['by duration and size', { stats: some(TIMED), duration, size }, steps(wild, { pops: true })],
      ['by size', { stats: some(UNTIMED), size }, steps(wild, { pops: true })],
      ['with no bound', { stats: some(UNTIMED) }, steps(tame, { pops: true })],
      [
        'weighted by time',
        { stats: fc.constant(['timeWeightedMean', 'last']), duration },
        steps(tame, { pops: false }),
      ],
    ])('a window %s equals a sorted list', (_, options, script) => {
      const property = fc.property(fc.record({ ...options, algorithm: fc.constant(algorithm) }), script, play);
      fc.assert(property, { seed: 1, numRuns: 100 });
    });
  },
);

test('clear empties a window and leaves it ready for more', () => {
  const window = new SlidingWindow({ stats: EVERY, duration: 100 });
  window.pushPairs([1, 2, 3], [4, 5, 6], [0, 150, 160]);
  window.clear();
  expect(window.length).toBe(0);
  expect(window.read()).toEqual(new SlidingWindow({ stats: EVERY, duration: 100 }).read());
  window.pushPair(8, 2, 170);
  expect(window.read()).toBeStatsOf([{ x: 8, y: 2, time: 170 }], { stats: EVERY, duration: 100, now: 170 });
});
