const { Cube, KeyedWindow, memoryUsage, restore } = require('windrow');
const { inChild } = require('./support/child.cjs');
const { thrownBy } = require('./support/matchers.cjs');
const { pack, unpack } = require('./support/snapshot-bytes.cjs');

const [SECOND, MINUTE, DAY] = [1000, 60_000, 86_400_000];
const T = Date.UTC(2025, 2, 3);
const OPTIONS = { time: 'at', dimensions: ['host'], measures: { n: 'count()', top: 'max(x)' } };
const HOT = { when: 'top > 5', every: '1s' };
const GONE = { silent: '30s', every: '1s' };

const at = (seconds, host = 'a', x = 0, more = {}) => ({ at: T + seconds * SECOND, host, x, ...more });
const each = (from, to, rowAt) => Array.from({ length: to - from }, (_, i) => rowAt(from + i));

/** A listener that keeps each change as a line of text, with its time in seconds. */
function listener() {
  const heard = [];
  const onAlert = ({ alert, state, key, time }) =>
    heard.push([alert, state, ...Object.values(key), (time - T) / SECOND].join(' '));
  return { heard, onAlert };
}

function watched(alerts, more = { duration: '10s' }) {
  const { heard, onAlert } = listener();
  return { heard, onAlert, cube: new Cube({ ...OPTIONS, alerts, onAlert, ...more }) };
}

afterEach(() => jest.useRealTimers());

describe('the constructor', () => {
  const [WINDOW, STEPS] = [{ duration: '1h' }, { duration: '1h', step: '1m' }];
  const TIERS = { tiers: { '1m': '1h', '1h': '30d' } };
  const when = 'n > 1';

  test.each([
    [WINDOW, { when: 'tpo > 1' }, /"tpo".*'top'/],
    [WINDOW, { when: '1 > 0' }, /names no measure/],
    [WINDOW, { when: 'p99(x) > 1' }, /does not follow/],
    [WINDOW, { when: 5 }, /when/],
    [WINDOW, {}, /either when/],
    [WINDOW, { when, silent: '1m' }, /either when/],
    [WINDOW, { when, fro: '1m' }, /"fro".*'for'/],
    [WINDOW, null, /object of options/],
    [WINDOW, { when, by: ['hots'] }, /"hots"/],
    [WINDOW, { when, by: 'host' }, /by must be an array/],
    [WINDOW, { when, where: { hots: 'a' } }, /"hots"/],
    [WINDOW, { when, where: () => true }, /where must be/],
    [WINDOW, { when, last: [] }, /at least one/],
    [WINDOW, { when, last: ['1m', undefined] }, /last/],
    [WINDOW, { when, last: ['1m', '2h'] }, /longer than the duration/],
    [WINDOW, { when, for: -1 }, /for must be/],
    [WINDOW, { when, every: 0.001 }, /at least 1 ms/],
    [WINDOW, { silent: 0 }, /silent must be/],
    [STEPS, { when, last: '90s' }, /whole number of steps/],
    [STEPS, { when, every: '10s' }, /every must be a whole number of steps of '1m'/],
    [{ gap: '1m' }, { when, last: '1m' }, /has none/],
    [TIERS, { when }, /needs last/],
    [TIERS, { when, last: '90s' }, /whole number of cells/],
    [TIERS, { when, last: '2h' }, /cells are of '1h'/],
    [TIERS, { when, last: '31d', every: '1h' }, /does not keep so much/],
    [{ partition: '1m', retain: '1d' }, { when, last: '32m' }, /only 31 partitions/],
  ])('of %j refuses %j, and names the alert', (kept, alert, message) => {
    const before = memoryUsage().used;
    const error = thrownBy(() => new Cube({ ...OPTIONS, ...kept, alerts: { mine: alert } }));
    expect(error.code).toMatch(/^WINDROW_/);
    expect(error.message).toMatch(/^The alert "mine": /);
    expect(error.message).toMatch(message);
    expect(memoryUsage().used).toBeLessThanOrEqual(before);
  });

  test.each([
    [{ size: 5, alerts: { HOT } }, 'Give the cube a duration'],
    [{ ...WINDOW, clock: 'key', alerts: { HOT } }, "clock: 'key'"],
    [{ ...WINDOW, alerts: [HOT] }, 'alerts must be like'],
    [{ ...WINDOW, alerts: { HOT }, onAlert: 'log' }, 'onAlert must be a function'],
    [{ ...WINDOW, onAlert() {} }, 'onAlert needs alerts'],
  ])('refuses %j', (options, words) => {
    expect(() => new Cube({ ...OPTIONS, ...options })).toBeRefused('INVALID_OPTION', words);
  });

  test.each([
    [{ duration: '10m' }, { when: 'n > 0' }, 60],
    [{ duration: '10m' }, { when: 'n > 0', last: ['5m', '1m'] }, 6],
    [{ duration: '5s' }, { when: 'n > 0' }, 1],
    [{ duration: '10m', step: '20s' }, { when: 'n > 0' }, 20],
    [{ duration: '10m', step: '100ms' }, { when: 'n > 0' }, 1],
    [TIERS, { when: 'n > 0', last: '5m' }, 60],
    [TIERS, { when: 'n > 0', last: '1d', every: '2h' }, 7200],
    [{ duration: '1m' }, { silent: '100s' }, 110],
  ])('of %j first looks at %j after %d s', (kept, it, seconds) => {
    const { cube, heard } = watched({ it }, kept);
    cube.push(at(0.01));
    cube.advance(T + DAY);
    expect(heard[0]).toBe(`it firing a ${seconds}`);
  });
});

describe('a row', () => {
  function rowsOf(options, rows, until) {
    const heard = [];
    const cube = new Cube({ ...OPTIONS, ...options, onAlert: ({ row }) => heard.push(row) });
    cube.pushMany(rows);
    cube.advance(T + until * SECOND);
    return heard;
  }

  test('has lists, and in a history its range', () => {
    const measures = { top: 'max(x)', sizes: 'histogram(x, [5])' };
    const alerts = { hot: { ...HOT, last: '2s' } };
    expect(rowsOf({ tiers: { '1s': '1h' }, measures, alerts }, [at(0, 'a', 9)], 9)).toEqual([
      { host: 'a', top: 9, sizes: [0, 1], from: T - SECOND, to: T + SECOND, exact: true },
      null,
    ]);
  });

  test("has null for a measure of one key's events, where keys are taken together", () => {
    const options = { duration: '1m', measures: { top: 'max(x)', place: 'rank(x)' } };
    const rows = [at(0, 'a', 9), at(0, 'b', 1)];
    expect(rowsOf({ ...options, alerts: { hot: { ...HOT, by: [] } } }, rows, 1)).toEqual([{ top: 9, place: null }]);
    expect(() => rowsOf({ ...options, alerts: { hot: { when: 'place > 1', by: [] } } })).toBeRefused('.*', 'one key');
  });

  test('over a month of days is of the calendar month', () => {
    const alerts = { any: { when: 'n > 0', last: '1mo', every: '1mo' } };
    const options = { tiers: { '1d': '1y' }, timeZone: 'Europe/Berlin', alerts };
    expect(rowsOf(options, [at(0)], 31 * 86_400)).toMatchObject([
      { from: Date.parse('2025-03-01T00:00+01:00'), to: Date.parse('2025-04-01T00:00+02:00'), exact: true },
    ]);
  });
});

describe('silence', () => {
  const options = { duration: '10s', dimensions: ['host', 'disk'] };

  test('holds until each key of the group is deleted, although they have left the window', () => {
    const { cube, heard } = watched({ gone: { ...GONE, by: ['host'] } }, options);
    cube.pushMany([at(0, 'a', 0, { disk: 1 }), at(1, 'a', 0, { disk: 2 })]);
    cube.advance(T + 40 * SECOND);
    expect([1, 1].map((disk) => cube.delete({ host: 'a', disk }))).toEqual([true, false]);
    cube.advance(T + 50 * SECOND);
    cube.delete({ host: 'a', disk: 2 });
    cube.advance(T + DAY);
    expect(heard).toEqual(['gone firing a 31', 'gone resolved a 51']);
  });

  test('remembers a bounded number of keys for a group', () => {
    const { cube, heard } = watched({ gone: { ...GONE, by: ['host'] } }, options);
    for (let disk = 0; disk < 3000; disk++) cube.push(at(disk, 'a', 0, { disk }));
    expect(cube.snapshot().length).toBeLessThan(8000);
    cube.advance(T + DAY);
    expect(heard).toEqual(['gone firing a 3029']);
  });

  test('remembers maxKeys groups, and forgets the longest silent', () => {
    const { cube } = watched({ GONE }, { duration: '1s', maxKeys: 3 });
    for (let host = 0; host < 50; host++) cube.push(at(2 * host, host % 2 === 0 ? host : 'often'));
    cube.advance(T + DAY);
    expect(cube.alerts().map(({ key }) => key.host)).toEqual(['46', '48', 'often']);
  });

  test('is not ended by an event that is dropped', () => {
    const { cube, heard } = watched({ GONE });
    cube.pushMany([at(0), ...each(1, 60, (s) => at(s, 'b')), at(45), at(61, 'b')]);
    expect([heard, cube.dropped.late]).toEqual([['GONE firing a 30'], 1]);
  });
});

describe('a gap', () => {
  // At a look for each instant, these would take hours.
  test.each([
    [{ duration: '1000d' }, {}],
    [
      { duration: '1000d', rateOver: 'elapsed' },
      { last: '10s', when: 'rate() > 0' },
    ],
    [{ duration: '10d', step: '1s' }, { last: '10d' }],
    [{ tiers: { '1s': '100d' }, timeZone: 'Europe/Berlin' }, { last: '100d' }],
  ])('is crossed with few looks in %j', (kept, more) => {
    const { cube, heard } = watched({ hot: { ...HOT, for: '5s', ...more }, gone: { ...GONE, silent: '50d' } }, kept);
    cube.pushMany(each(0, 100, (host) => at(host * 3600, host, 9)));
    cube.advance(T + 10_000 * DAY);
    expect(heard).toHaveLength(300);
    expect(heard).toContain(`gone firing 99 ${99 * 3600 + 50 * 86_400}`);
    const seconds = parseInt(more.last ?? kept.duration) * (more.when ? 1 : 86_400);
    expect(heard).toContain(`hot resolved 99 ${99 * 3600 + seconds + 1}`);
  });
});

describe('a stray', () => {
  const stream = each(0, 400, (s) => at(s, 'a', s >= 300 && s < 305 ? 9 : 0));
  const CHANGES = ['HOT firing a 301', 'HOT resolved a 315'];

  test('in a batch causes no alert', () => {
    const { cube, heard } = watched({ HOT, GONE });
    cube.pushMany(stream.toSpliced(150, 0, at(9999, 'b', 9)));
    expect([heard, cube.dropped.ahead]).toEqual([CHANGES, 1]);
  });

  test('past the wall clock causes none when it comes alone', () => {
    jest.useFakeTimers({ now: T + 400 * SECOND });
    const { cube, heard } = watched({ HOT, GONE });
    for (const row of stream.toSpliced(150, 0, at(9999, 'b', 9))) cube.push(row);
    expect([heard, cube.dropped.ahead]).toEqual([CHANGES, 1]);
  });

  test('that was believed does not stop the alerts after it', () => {
    const { cube, heard } = watched({ HOT, GONE });
    const errors = stream.toSpliced(150, 0, at(9999, 'b')).flatMap((row) => thrownBy(() => cube.push(row)) ?? []);
    expect(errors.map(({ code }) => code)).toEqual(['WINDROW_INVALID_TIME']);
    expect(heard.filter((line) => line.startsWith('HOT'))).toEqual(CHANGES);
    expect(cube.alerts().map(({ alert, key }) => [alert, key.host])).toEqual([['GONE', 'b']]);
  });
});

describe('the listener', () => {
  test('may throw, and the rows and the other changes are not lost', () => {
    const heard = [];
    const onAlert = ({ key }) => heard.push(key.host) === 1 && JSON.parse('');
    const { cube } = watched({ HOT }, { duration: '1m', onAlert });
    expect(() => cube.pushMany([at(0, 'a', 9), at(0, 'b', 9), at(5)])).toThrow(SyntaxError);
    expect([heard, cube.total().n, cube.alerts().length]).toEqual([['a', 'b'], 3, 2]);
  });

  test('may push, or dispose of the cube', () => {
    const heard = [];
    const onAlert = ({ state, time }) => (heard.push(state) === 1 ? cube.push({ ...at(60), time }) : cube.dispose());
    const { cube } = watched({ HOT, GONE }, { duration: '10s', onAlert });
    cube.pushMany([at(0, 'a', 9), at(1)]);
    expect(heard).toEqual(['firing', 'resolved']);
  });

  test('may save in the middle of a batch with very many changes', () => {
    const hosts = 17_000;
    const rows = [...each(0, hosts, (host) => at(0, host, 9)), at(1), at(20)];
    let [count, bytes] = [0];
    const onAlert = () => ++count === 100 && (bytes = cube.snapshot());
    const { cube } = watched({ HOT }, { duration: '10s', onAlert });
    cube.pushMany(rows);
    expect(count).toBe(2 * hosts);
    const after = listener();
    restore(bytes, { onAlert: after.onAlert }).push(at(20));
    expect([after.heard[0], after.heard.length]).toEqual(['HOT firing 100 1', 2 * hosts - 100]);
  });
});

describe('the timer', () => {
  const live = { duration: '10s', time: undefined };
  beforeEach(() => jest.useFakeTimers({ now: T }));

  test.each([undefined, 'live', () => Date.now()])(
    'under the clock %p looks until the cube is disposed of',
    (clock) => {
      const { cube, heard } = watched({ HOT, GONE }, { ...live, clock });
      cube.push({ host: 'a', x: 9 });
      jest.advanceTimersByTime(999);
      expect(heard).toEqual([]);
      jest.advanceTimersByTime(1);
      expect(heard).toEqual(['HOT firing a 1']);
      jest.advanceTimersByTime(MINUTE);
      expect(heard.slice(1)).toEqual(['HOT resolved a 11', 'GONE firing a 30']);
      cube.dispose();
      expect(jest.getTimerCount()).toBe(0);
    },
  );

  test('runs after a restore, and after a listener has thrown', () => {
    const { cube, heard, onAlert } = watched({ HOT }, live);
    cube.push({ host: 'a', x: 9 });
    const bytes = cube.snapshot();
    cube.dispose();
    const copy = restore(bytes, { onAlert: (change) => onAlert(change) === 1 && JSON.parse('') });
    expect(() => jest.advanceTimersByTime(SECOND)).toThrow(SyntaxError);
    jest.advanceTimersByTime(MINUTE);
    expect(heard).toEqual(['HOT firing a 1', 'HOT resolved a 11']);
    copy.dispose();
  });

  test('is not set under the event clock', () => {
    watched({ HOT }).cube.push(at(0));
    expect(jest.getTimerCount()).toBe(0);
  });

  test('holds no process open', () => {
    const script = ({ Cube }) => {
      const alerts = { any: { when: 'n > 0' } };
      const cube = new Cube({ duration: '1m', measures: { n: 'count()' }, alerts, onAlert() {} });
      cube.push({});
      return cube.total().n;
    };
    expect(inChild(script)).toBe(1);
  });
});

describe('restore', () => {
  function saved(more) {
    const { cube } = watched({ hot: HOT, slow: { ...HOT, for: '5s' } }, more);
    cube.pushMany([at(0.5, 'b'), at(1, 'a', 9), at(2, 'a', 9)]);
    return cube.snapshot();
  }

  function changesWith(alerts, bytes = saved()) {
    const { heard, onAlert } = listener();
    restore(bytes, { alerts, onAlert }).advance(T + DAY);
    return heard;
  }

  test('with other alerts keeps the state of those that are unchanged', () => {
    expect(changesWith({ slow: { for: '5s', ...HOT } })).toEqual(['slow firing a 7', 'slow resolved a 13']);
    expect(changesWith({ slow: { ...HOT, for: '6s' } })).toEqual(['slow firing a 9', 'slow resolved a 13']);
    expect(changesWith({})).toEqual([]);
  });

  test('resolves a firing alert whose condition has changed', () => {
    expect(changesWith({ hot: { ...HOT, when: 'top > 50' } })).toEqual(['hot resolved a 3']);
  });

  test('starts a new alert on silence from the events that are kept', () => {
    expect(changesWith({ GONE })).toEqual(['GONE firing b 31', 'GONE firing a 32']);
  });

  test('with other tiers keeps the alerts, if those can answer them', () => {
    const { cube, heard, onAlert } = watched({ hot: { ...HOT, last: '10s' } }, { tiers: { '1s': '1h' } });
    cube.pushMany([at(0, 'a', 9), at(1)]);
    restore(cube.snapshot(), { tiers: { '1s': '1m' }, onAlert }).advance(T + DAY);
    expect(heard).toEqual(['hot firing a 1', 'hot resolved a 11']);
    expect(() => restore(cube.snapshot(), { tiers: { '1s': '5s' } })).toBeRefused('INVALID_OPTION', '"hot"');
  });

  test('refuses what would never be heard', () => {
    const onAlert = () => {};
    expect(() => restore(new KeyedWindow({ size: 1, stats: ['sum'] }).snapshot(), { onAlert })).toBeRefused(
      'INVALID_OPTION',
      'Cube',
    );
    const plain = new Cube({ ...OPTIONS, duration: '1m' }).snapshot();
    expect(() => restore(plain, { onAlert })).toBeRefused('INVALID_OPTION', 'needs alerts');
    expect(() => restore(plain, { alerts: { hot: { when: 'm > 1' } } })).toBeRefused('INVALID_OPTION', '"hot"');
  });

  test.each([
    ['"passed":', '"passed":"x","was":'],
    ['"active":[', '"active":[7,'],
    ['["a"],true', '[],true'],
    ['"untold":[', '"untold":[["hot","firing",7]'],
    ['"when":"top', '"when":"tip'],
  ])('refuses a header in which %s is %s', (from, to) => {
    const parts = unpack(saved());
    expect(parts.header).toContain(from);
    expect(() => restore(pack({ ...parts, header: parts.header.replace(from, to) }))).toBeRefused('BAD_SNAPSHOT');
  });

  test('keeps any name and any text', () => {
    const heard = [];
    const alerts = { number: { when: 'number > 0', every: '1s' }, ['__proto__']: { silent: '1s' } };
    let bytes;
    const options = { duration: '1m', time: 'at', dimensions: ['host'], measures: { number: 'count()' }, alerts };
    const cube = new Cube({ ...options, onAlert: () => (bytes ??= cube.snapshot()) });
    cube.pushMany([at(0, null), at(1, '"')]);
    restore(bytes, { onAlert: (change) => heard.push(change) }).alerts();
    const key = { host: null };
    expect(heard).toEqual([{ alert: '__proto__', state: 'firing', key, time: T + SECOND, row: { ...key, number: 1 } }]);
  });
});

describe('merge', () => {
  test.each([{ GONE }, undefined])('counts as heard what a cube with the alerts %j has', (alerts) => {
    const { cube, heard } = watched({ HOT, GONE }, { duration: '1m' });
    cube.pushMany([at(0, 'a'), at(0, 'b')]);
    const other = new Cube({ ...OPTIONS, duration: '1m', alerts });
    other.pushMany([at(25, 'a', 9), at(40, 'c')]);
    cube.merge(other);
    expect(heard.splice(0)).toEqual(['GONE firing b 30']);
    cube.advance(T + 70 * SECOND);
    expect(heard).toEqual(['HOT firing a 41', 'GONE firing a 55', 'GONE firing c 70']);
  });

  test('that is refused looks at nothing', () => {
    const { cube, heard } = watched({ HOT }, { duration: '1m', maxKeys: 1 });
    cube.push(at(0, 'a', 9));
    const other = new Cube({ ...OPTIONS, duration: '1m' });
    other.push(at(5, 'b'));
    expect(() => cube.merge(other)).toBeRefused('LIMIT');
    expect([heard, cube.alerts()]).toEqual([[], []]);
  });
});

test('clear forgets the state, and earlier times are then looked at', () => {
  const { cube, heard } = watched({ HOT, GONE });
  cube.pushMany([at(100, 'a', 9), at(101)]);
  cube.clear();
  expect(cube.alerts()).toEqual([]);
  cube.pushMany([at(0, 'b', 9), at(1, 'b')]);
  cube.advance(T + DAY);
  expect(heard).toEqual(['HOT firing a 101', 'HOT firing b 1', 'HOT resolved b 11', 'GONE firing b 31']);
});

test('alerts() names a field that seems misspelt', () => {
  const { cube } = watched({ HOT }, { duration: '1m', measures: { top: 'max(latncy)' } });
  cube.push(at(0, 'a', 0, { latency: 9 }));
  expect(() => cube.alerts()).toBeRefused('INVALID_OPTION', '"latency"');
});

test('alerts change none of the steps', () => {
  const stepsWith = (alerts) => {
    const steps = [];
    const measures = { used: 'sum(rise(x))' };
    const cube = new Cube({ ...OPTIONS, duration: '2s', step: '1s', measures, alerts, onStep: (it) => steps.push(it) });
    for (const seconds of [0, 0.5, 3.5, 4, 9]) cube.push(at(seconds, 'a', 10 * seconds));
    return steps;
  };
  expect(stepsWith({ any: { when: 'used > 0' } })).toEqual(stepsWith(undefined));
});

test("a span of events is exactly as long as it says, so a steady stream sits on an alert's threshold", () => {
  const rows = [];
  const cube = new Cube({
    time: 'at',
    duration: '1m',
    measures: { rate: 'rate()', joules: 'integral(watts)', used: 'sum(rise(meter))' },
    alerts: {
      slow: { when: 'rate < 1', every: '1s' },
      short: { when: 'rate != 1 || joules > 50 || used > 45', last: '10s', every: '1s' },
      full: { when: 'used >= 45', last: '10s', every: '1s' },
    },
    onAlert: ({ alert, row }) => rows.push([alert, row]),
  });
  cube.pushMany(each(0, 200, (i) => ({ at: T + i * SECOND, watts: 5, meter: 5 * i })));
  expect(rows).toEqual([['full', { rate: 1, joules: 50, used: 45 }]]);
});
