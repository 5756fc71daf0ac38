const fc = require('fast-check');
const { CustomWindow } = require('windrow');

const concat = { empty: () => '', unit: (value) => `${value},`, combine: (a, b) => a + b, finalize: (text) => text };
const joined = (values) => values.map(concat.unit).join('');
const coded = (code) => expect.objectContaining({ code });

/** The window's rules, on a plain list. */
class Model {
  events = [];
  now = -Infinity;
  late = 0;

  constructor({ size = Infinity, duration }) {
    Object.assign(this, { size, duration });
  }

  advance(time) {
    if (!this.duration) return;
    this.now = Math.max(this.now, time);
    this.events = this.events.filter((event) => event.time > this.now - this.duration);
  }

  push(value, time) {
    this.advance(time);
    const event = { value, time };
    this.events.push(event);
    if (this.duration) this.events.sort((a, b) => a.time - b.time);
    if (this.events.length > this.size || time <= this.now - this.duration) {
      if (this.events.shift() === event) this.late++;
    }
  }

  pop(count) {
    this.events.splice(0, count);
  }

  read() {
    return joined(this.events.map((event) => event.value));
  }
}

/** A sum that counts its combines. */
function counting(options) {
  let combines = 0;
  const sum = { empty: () => 0, unit: (x) => x, combine: (a, b) => (combines++, a + b), finalize: (x) => x };
  const combinesIn = (work) => {
    const before = combines;
    work();
    return combines - before;
  };
  return { window: new CustomWindow(sum, options), combinesIn };
}

function repeat(times, work) {
  for (let i = 0; i < times; i++) work(i);
}

const shapes = fc.record(
  { size: fc.integer({ min: 1, max: 40 }), duration: fc.integer({ min: 1, max: 120 }) },
  { requiredKeys: [] },
);
const steps = fc.array(
  fc.record({
    call: fc.constantFrom('push', 'push', 'push', 'push', 'push', 'push', 'late', 'late', 'pop', 'advance', 'read'),
    amount: fc.nat(30),
    failAt: fc.nat(12),
  }),
  { maxLength: 400, size: 'max' },
);

/** Turns steps into the method calls that they stand for, as the model then stands. */
function* calls(plan, model) {
  let time = 0;
  for (const [index, { call, amount, failAt }] of plan.entries()) {
    if (call === 'push') yield ['push', [index, (time += amount % 3)], failAt];
    if (call === 'late') yield ['push', [index, time - amount], failAt];
    if (call === 'pop') yield ['pop', [Math.min(amount % 7, model.events.length)], failAt];
    if (call === 'advance') yield ['advance', [(time += amount - 10)], failAt];
    if (call === 'read') yield ['read', [], failAt];
  }
}

function expectSame(window, model) {
  expect([window.read(), window.length, window.dropped.late]).toEqual([model.read(), model.events.length, model.late]);
}

describe.each(['two-stacks', 'daba'])('under %s', (algorithm) => {
  test('any run of pushes, late pushes, pops and advances agrees with a sorted list', () => {
    fc.assert(
      fc.property(shapes, steps, (shape, plan) => {
        const window = new CustomWindow(concat, { ...shape, algorithm });
        const model = new Model(shape);
        for (const [method, args] of calls(plan, model)) {
          window[method](...args);
          model[method](...args);
          expectSame(window, model);
        }
      }),
    );
  });

  test('a callback that throws at any point leaves the window as it was', () => {
    const failure = new Error('from a callback');
    let failures = 0;
    fc.assert(
      fc.property(shapes, steps, (shape, plan) => {
        let fuse = Infinity;
        const failing = (callback) => (a, b) => {
          if (fuse-- === 0) throw failure;
          return callback(a, b);
        };
        const aggregation = Object.fromEntries(Object.entries(concat).map(([name, f]) => [name, failing(f)]));
        const window = new CustomWindow(aggregation, { ...shape, algorithm });
        const model = new Model(shape);
        for (const [method, args, failAt] of calls(plan, model)) {
          fuse = failAt;
          try {
            window[method](...args);
            model[method](...args);
          } catch (error) {
            expect(error).toBe(failure);
            failures++;
          }
          fuse = Infinity;
          expectSame(window, model);
        }
      }),
    );
    expect(failures).toBeGreaterThan(100);
  });

  test('a throw deep in a long eviction is undone, and the eviction can be tried again', () => {
    let fuse = Infinity;
    const combine = (a, b) => {
      if (fuse-- === 0) throw new Error('deep');
      return a + b;
    };
    const window = new CustomWindow({ ...concat, combine }, { duration: 3000, algorithm });
    const values = Array.from({ length: 3000 }, (_, i) => i);
    for (const value of values) window.push(value, value);
    fuse = 700;
    expect(() => window.push('new', 4999)).toThrow('deep');
    expect(window.read()).toBe(joined(values));
    window.push('new', 4999);
    expect(window.read()).toBe(joined([...values.slice(2000), 'new']));
  });

  test('it grows and shrinks across many chunks of storage', () => {
    const window = new CustomWindow(concat, { algorithm });
    const model = new Model({});
    let next = 0;
    for (const change of [255, -255, 1, 256, -1, 3000, -2900, 700, -1056, 5000, -1, -4000, 9000]) {
      for (const target of [window, model]) {
        if (change < 0) target.pop(-change);
        else repeat(change, (i) => target.push(next + i));
      }
      next += Math.abs(change);
      expectSame(window, model);
    }
  });

  test.each(['push', 'pop', 'advance', 'read'])('%s from inside a callback is refused, and changes nothing', (call) => {
    let reenter = false;
    const combine = (a, b) => (reenter ? window[call](1) : a + b);
    const window = new CustomWindow({ ...concat, combine }, { size: 2, algorithm });
    repeat(2, (i) => window.push(i));
    reenter = true;
    expect(() => window.push(2)).toThrow(/inside its own callbacks/);
    reenter = false;
    expect([window.read(), window.length]).toEqual(['0,1,', 2]);
  });

  test('a shuffled stream costs O(log n) combines an event', () => {
    const count = 2 ** 14;
    const { window, combinesIn } = counting({ duration: count, algorithm });
    const combines = combinesIn(() => repeat(count, (i) => window.push(1, (i * 10_007) % count)));
    expect(window.read()).toBe(count);
    expect(combines / count).toBeLessThan(2 * Math.log2(count));
  });

  test('once a late event has expired, the stream costs what it did before', () => {
    const { window, combinesIn } = counting({ duration: 1000, algorithm });
    const slide = (from) => combinesIn(() => repeat(1000, (i) => window.push(1, from + i)));
    slide(0);
    window.push(1, 500);
    slide(1000);
    expect(slide(2000)).toBeLessThanOrEqual(algorithm === 'daba' ? 5000 : 3000);
  });

  test('aggregates may be undefined, and methods keep their this', () => {
    class Last {
      fallback = 'nothing';
      empty() {}
      unit(value) {
        return value;
      }
      combine(older, newer) {
        return newer ?? older;
      }
      finalize(last) {
        return last ?? this.fallback;
      }
    }
    const window = new CustomWindow(new Last(), { size: 2, algorithm });
    const seen = ['a', undefined, undefined, 'b'].map((value) => (window.push(value), window.read()));
    expect(seen).toEqual(['a', 'a', 'nothing', 'b']);
  });
});

describe('combines', () => {
  const pushesAndPops = fc.array(fc.integer({ min: -60, max: 80 }), { maxLength: 40 });

  /** The combines of each push, single pop and read, for runs of pushes (positive) and pops (negative). */
  function costs(algorithm, runs) {
    const { window, combinesIn } = counting({ algorithm });
    const cost = { push: [], pop: [], read: [] };
    for (const run of runs) {
      const method = run > 0 ? 'push' : 'pop';
      repeat(run > 0 ? run : Math.min(-run, window.length), () => {
        cost[method].push(combinesIn(() => window[method](1)));
        cost.read.push(combinesIn(() => window.read()));
      });
    }
    return cost;
  }

  test('DABA never takes more than three for a push, two for a pop and one for a read', () => {
    fc.assert(
      fc.property(pushesAndPops, (runs) => {
        const { push, pop, read } = costs('daba', runs);
        expect(Math.max(...push)).toBeLessThanOrEqual(3);
        expect(Math.max(...pop)).toBeLessThanOrEqual(2);
        expect(Math.max(...read)).toBeLessThanOrEqual(1);
      }),
    );
  });

  test('two stacks take at most two in the life of an event, and one for a read', () => {
    fc.assert(
      fc.property(pushesAndPops, (runs) => {
        const { push, pop, read } = costs('two-stacks', runs);
        expect([...push, ...pop].reduce((a, b) => a + b, 0)).toBeLessThanOrEqual(2 * push.length);
        expect(Math.max(...read)).toBeLessThanOrEqual(1);
      }),
    );
  });

  test('DABA keeps its bound in a large time window', () => {
    const { window, combinesIn } = counting({ duration: 20_000, algorithm: 'daba' });
    let worst = 0;
    repeat(70_000, (time) => {
      const combines = combinesIn(() => window.push(1, time));
      worst = Math.max(worst, combines);
    });
    expect(window.read()).toBe(20_000);
    expect(worst).toBeLessThanOrEqual(5);
  });
});

describe('events with no time', () => {
  beforeEach(() => jest.useFakeTimers({ now: 1e12 }));
  afterEach(() => jest.useRealTimers());

  test('expire with the wall clock', () => {
    const window = new CustomWindow(concat, { duration: '1m' });
    window.push('a');
    jest.advanceTimersByTime(59_999);
    window.push('b');
    expect(window.read()).toBe('a,b,');
    jest.advanceTimersByTime(1);
    expect([window.length, window.read()]).toEqual([1, 'b,']);
  });

  test('keep their order and still expire when the wall clock steps back', () => {
    const window = new CustomWindow(concat, { duration: '1m' });
    window.push('a');
    jest.setSystemTime(1e12 - 3_600_000);
    window.push('b');
    expect(window.read()).toBe('a,b,');
    jest.advanceTimersByTime(60_000);
    expect(window.read()).toBe('');
  });

  test('are the only thing that makes the clock live', () => {
    const window = new CustomWindow(concat, { duration: '1m' });
    window.push('a', '2001-01-01T00:00:00Z');
    jest.advanceTimersByTime(3_600_000);
    expect(window.read()).toBe('a,');
  });
});

describe('bad input', () => {
  test.each([
    [undefined, {}, 'WINDROW_INVALID_OPTION', /empty, unit, combine, finalize/],
    [{ ...concat, combine: 1 }, {}, 'WINDROW_INVALID_OPTION', /combine must be a function/],
    [concat, { sise: 3 }, 'WINDROW_UNKNOWN_OPTION', /Did you mean 'size'/],
    [concat, { size: 0 }, 'WINDROW_INVALID_OPTION', /size/],
    [concat, { duration: '1 month' }, 'WINDROW_INVALID_DURATION', /months/],
    [concat, { algorithm: 'fiba' }, 'WINDROW_INVALID_OPTION', /'daba'/],
  ])('the constructor refuses case %#', (aggregation, options, code, message) => {
    expect(() => new CustomWindow(aggregation, options)).toThrow(coded(code));
    expect(() => new CustomWindow(aggregation, options)).toThrow(message);
  });

  test('a refused call changes nothing', () => {
    const window = new CustomWindow(concat, { duration: 10 });
    window.push('a', 1);
    expect(() => window.push('b', '01/02/2014')).toThrow(coded('WINDROW_INVALID_TIME'));
    expect(() => window.advance(NaN)).toThrow(coded('WINDROW_INVALID_TIME'));
    expect(() => window.pop(2)).toThrow(/Cannot pop 2: the window holds 1/);
    expect(() => window.pop(-1)).toThrow(/whole number/);
    expect([window.read(), window.length, window.dropped]).toEqual(['a,', 1, { late: 0, ahead: 0 }]);
  });
});
