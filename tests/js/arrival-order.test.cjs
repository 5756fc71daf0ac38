const { KeyedHistory, KeyedWindow, restore } = require('windrow');
const { range, START } = require('./support/data.cjs');
const { seeded } = require('./support/random.cjs');

const stats = ['first', 'last'];
const endsOf = (target) => (target.readAll ? target.readAll() : target.queryAll().stats);

describe.each([
  ['a window', () => new KeyedWindow({ stats, duration: 1000 })],
  ['a window with a step', () => new KeyedWindow({ stats, duration: 1000, step: 100 })],
  ['a history', () => new KeyedHistory({ stats, partition: 100, retain: 1000 })],
])('across the keys of %s, first and last of one instant', (_, create) => {
  test('go by arrival, through snapshots too', () => {
    for (let seed = 0; seed < 20; seed++) {
      const random = seeded(seed);
      const values = range(40, () => random());
      let target = create();
      for (const value of values) {
        target.push(random.int(0, 4), value, START);
        if (random() < 0.1) target = restore(target.snapshot());
      }
      expect(endsOf(target)).toEqual({ first: values[0], last: values.at(-1) });
    }
  });

  test('go by value between merged objects, whichever takes the other', () => {
    const pair = () =>
      [9, 2].map((value) => [create(), value]).map(([it, value]) => (it.push(value, value, START), it));
    for (const [into, other] of [pair(), pair().reverse()]) {
      into.merge(other);
      expect(endsOf(into)).toEqual({ first: 2, last: 9 });
    }
  });
});
