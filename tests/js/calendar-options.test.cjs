const { KeyedHistory, memoryUsage, restore, SlidingWindow, TiltedHistory } = require('windrow');
const { ingester } = require('windrow/feed');
const { range } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { seeded } = require('./support/random.cjs');
const { pack, unpack } = require('./support/snapshot-bytes.cjs');

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const START = Date.UTC(2025, 0, 6);
const tiers = { '1m': '3h', '1h': '2d', '1d': '30d' };

function hourly(options, hours, start = START) {
  const history = new TiltedHistory(options);
  history.pushMany(
    range(hours, () => 1),
    range(hours, (i) => start + i * HOUR),
  );
  return history;
}

function withHeader(bytes, change) {
  const parts = unpack(bytes);
  const header = JSON.parse(parts.header);
  change(header);
  return pack({ ...parts, header: JSON.stringify(header) });
}

describe('options', () => {
  test.each([
    [{ tiers: {} }, 'at least one unit'],
    [{ tiers: ['1m', '1h'] }, 'at least one unit'],
    [{ tiers: { '7m': '1d' } }, 'divide a day'],
    [{ tiers: { '2d': '1y' } }, "'1w', '1mo'"],
    [{ tiers: { '1M': '1y' } }, "'1mo' for months"],
    [{ tiers: { '2d': '1m' } }, 'cannot be "2d"'],
    [{ tiers: { '1d': '1m' } }, 'unit first'],
    [{ tiers: { '2m': '1d', '5m': '2d' } }, "'5m' is not of '2m'"],
    [{ tiers: { '1w': '1y', '1mo': '5y' } }, "Use '1d'"],
    [{ tiers: { '1m': '2d', '1h': '1d' } }, 'longer than the 2d'],
    [{ tiers: { '60s': '1d', '1m': '2d' } }, 'twice'],
    [{ tiers: { '1s': '1y' } }, 'coarser tier'],
    [{ tiers: { '1y': '2000y' } }, '1000 years'],
    [{ tiers, retain: '1d' }, 'Leave out retain'],
    [{ tiers, timeZone: 'Europe/Berln' }, "'Europe/Berlin'?"],
    [{ tiers, timeZone: 'New York' }, "'America/New_York'?"],
    [{ tiers, timeZone: 1 }, 'IANA'],
    [{ tiers, weekStart: 0 }, "'sunday'"],
    [{}, 'or else tiers'],
  ])('%j is refused, with what would work', (options, words) => {
    expect(() => new TiltedHistory(options)).toBeRefused('.+', words);
  });

  test.each([
    [{ period: '2d' }, "'1d', '1w'"],
    [{ period: 'yesterday' }, 'period'],
    [{ period: '1d', ago: -1 }, 'from 0'],
    [{ period: '1d', last: '1h' }, 'either'],
    [{ ago: 1 }, "period: '1d'"],
    [{ exact: 'yes' }, 'false, true'],
  ])('the range %j is refused', (asked, words) => {
    expect(() => hourly({ tiers }, 3).query(asked)).toBeRefused('.+', words);
  });

  test('histories merge if their calendars are the same, however spelled', () => {
    const history = hourly({ tiers, timeZone: 'Asia/Kolkata' }, 5);
    const spelled = { '24 hours': 'P30D', 60_000: 3 * HOUR, '60m': '48h' };
    history.merge(hourly({ tiers: spelled, timeZone: 'asia/calcutta', weekStart: 'Monday' }, 5));
    history.merge(history);
    expect(history.query().stats.count).toBe(20);
    for (const other of [{ tiers: { '1d': '30d' } }, { timeZone: 'UTC' }, { weekStart: 'sunday' }]) {
      const different = new TiltedHistory({ tiers, timeZone: 'Asia/Kolkata', ...other });
      expect(() => history.merge(different)).toBeRefused('OPTIONS_DIFFER', Object.keys(other)[0]);
    }
  });

  test('text with no zone is local in rows and feeds too', () => {
    const history = new TiltedHistory({
      tiers,
      timeZone: 'Asia/Tokyo',
      clock: 'event',
      stats: ['timeOfMin', 'timeOfMax'],
    });
    history.pushRows([{ v: 1, at: '2025-01-06 09:00:00' }], { value: 'v', time: 'at' });
    ingester({ value: 'v', time: 'at', into: [history] })('{"v":2,"at":"2025-01-06 09:00:05"}');
    expect(history.query().stats).toEqual({ timeOfMin: START, timeOfMax: START + 5000 });
  });

  test('a history with no events answers every kind of question', () => {
    const history = new TiltedHistory({ tiers, timeZone: 'Europe/Berlin' });
    expect(history.query({ period: '1d', ago: 1, exact: true }).stats.count).toBe(0);
    expect([history.series({ every: '1d' }).from, history.series().from, history.layout()]).toEqual([[], [], []]);
    expect(restore(history.snapshot(), { tiers: { ...tiers, '1d': '1y' } }).query().stats.count).toBe(0);
  });
});

describe('exact: true', () => {
  test('says what grain is kept where the range cuts, or what was discarded', () => {
    const history = hourly({ tiers }, 40 * 24);
    const from = START + 20 * DAY + HOUR;
    expect(() => history.query({ from, exact: true })).toBeRefused('INEXACT', /2025-01-26T01.* grain kept is '1d'/);
    expect(() => history.series({ from, every: '1h', exact: true })).toBeRefused('INEXACT', "'1d'");
    expect(() => history.series({ from, exact: true })).toBeRefused('INEXACT', "'1d'");
    expect(() => history.query({ from: START, exact: true })).toBeRefused('INEXACT', 'before 2025-01-15');
    expect(() => history.series({ from: START, every: '1d', exact: true })).toBeRefused('INEXACT', 'discarded');
    expect(history.series({ from: START, every: '1d', exact: true, limit: 2 }).count).toEqual([24, 24]);
  });

  test('keeps top from naming the wrong winner', () => {
    const history = new KeyedHistory({ tiers });
    history.pushMany(['early', 'late'], [9, 1], [START + HOUR, START + 20 * HOUR]);
    history.advance(START + 5 * DAY);
    const afternoon = { from: START + 12 * HOUR, to: START + DAY };
    expect(history.top('sum', 1, afternoon)[0].key).toBe('early');
    expect(() => history.top('sum', 1, { ...afternoon, exact: true })).toBeRefused('INEXACT', "'1d'");
    expect(history.top('sum', 1, { period: '1d', ago: 5, exact: true })).toEqual([{ key: 'early', value: 9 }]);
  });
});

describe('restore with another keep', () => {
  test('a longer one keeps more from then on, and does not pretend to know what was merged or lost', () => {
    const longer = { '1m': '3h', '1h': '20d', '1d': '1y' };
    const first = restore(hourly({ tiers }, 40 * 24).snapshot(), { tiers: longer });
    first.push(1, START + 50 * DAY);
    const merged = new TiltedHistory({ tiers: longer });
    merged.merge(first);
    for (const history of [first, restore(first.snapshot()), merged]) {
      const hour = (day) => history.query({ from: START + day * DAY + HOUR, to: START + day * DAY + 2 * HOUR });
      expect(hour(38)).toMatchObject({ exact: true, stats: { count: 1 } });
      expect(hour(35)).toMatchObject({ exact: false, bounds: { count: [0, 24] } });
      expect(history.query({ from: START + 9 * DAY })).toMatchObject({ exact: true, stats: { count: 31 * 24 + 1 } });
      expect(history.query({ from: START }).exact).toBe(false);
      expect(history.series({ from: START, every: '1d' }).exact.indexOf(true)).toBe(9);
    }
  });

  test.each([
    [{ tiers, timeZone: 'Asia/Kathmandu' }, { tiers: { '1m': '1h', '1h': '1d', '1d': '5d' } }],
    [{ partition: '1h', retain: '30d', drawers: 4 }, { retain: '5d' }],
    [{ partition: '1h', retain: '30d', drawers: Infinity }, { retain: '5d' }],
    [{ partition: '1h', retain: '30d', drawers: 4 }, { retain: '300d' }],
  ])('%j as %j is the history that always had it', (options, keep) => {
    const [restored, expected] = [restore(hourly(options, 500).snapshot(), keep), hourly({ ...options, ...keep }, 500)];
    expect(restored.snapshot()).toEqual(expected.snapshot());
  });

  test('a longer retain remembers what was discarded', () => {
    const bytes = hourly({ partition: '1h', retain: '1d', drawers: Infinity }, 100).snapshot();
    const history = restore(restore(bytes, { retain: '30d' }).snapshot());
    expect([history.query({ from: START }).exact, history.query({ last: '24h' }).exact]).toEqual([false, true]);
  });

  test('a shorter one forgets keys', () => {
    const history = new KeyedHistory({ tiers });
    history.pushMany(['old', 'new'], [1, 1], [START, START + 10 * DAY]);
    expect(restore(history.snapshot(), { tiers: { ...tiers, '1d': '3d' } }).keys()).toEqual(['new']);
  });

  test('other units, or another kind of frame, are refused and leak nothing', () => {
    const objects = [
      hourly({ tiers }, 5),
      hourly({ partition: 1, retain: 9 }, 5),
      new SlidingWindow({ stats: ['sum'] }),
    ];
    const [byTiers, byPartition, window] = objects.map((object) => object.snapshot());
    const before = memoryUsage().used;
    expect(() => restore(byTiers, { tiers: { '1d': '1y' } })).toBeRefused('INVALID_OPTION', 'same units');
    expect(() => restore(byTiers, { retain: '1y' })).toBeRefused('INVALID_OPTION', 'same units');
    expect(() => restore(byPartition, { tiers })).toBeRefused('INVALID_OPTION', 'Give retain');
    expect(() => restore(byPartition, { retain: 'long' })).toBeRefused('INVALID_DURATION', 'retain');
    expect(() => restore(window, { retain: '1d' })).toBeRefused('INVALID_OPTION', 'SlidingWindow');
    expect(memoryUsage().used).toBeLessThanOrEqual(before);
  });
});

describe("a snapshot from when its zone's rules were others", () => {
  const saved = () => hourly({ tiers, timeZone: 'Asia/Kolkata' }, 240);
  const moved = () => withHeader(saved().snapshot(), (header) => (header.options.timeZone = 'Asia/Dubai'));

  test('keeps its cells, and cuts later ones by the present rules', () => {
    const [history, { from, sum }] = [restore(moved()), saved().series({ every: '1d' })];
    history.push(1, START + 15 * DAY);
    const days = restore(history.snapshot()).series({ every: '1d', skipEmpty: true, exact: true });
    expect([days.from, days.sum]).toEqual([
      [...from, START + 15 * DAY - 4 * HOUR],
      [...sum, 1],
    ]);
  });

  test('merges only with events that both cut alike', () => {
    const options = { tiers, timeZone: 'Asia/Dubai' };
    const history = restore(moved());
    expect(() => history.merge(hourly(options, 5))).toBeRefused('OPTIONS_DIFFER', 'timeZone');
    history.merge(hourly(options, 5, START + 12 * DAY));
    expect(history.query().stats.count).toBe(245);
  });

  test.each([
    (frame) => (frame.offsets.transitions = []),
    (frame) => (frame.offsets.transitions[0][1] = DAY),
    (frame) => (frame.offsets.transitions[0][0] = -8e15),
    (frame) => frame.offsets.transitions.push(frame.offsets.transitions[0]),
    (frame) => (frame.offsets.until = 8e15),
    (frame) => (frame.offsets = 7),
    (frame) => (frame.inherited = [8e15]),
  ])('is refused if its frame is impossible (%#)', (damage) => {
    const bytes = withHeader(saved().snapshot(), (header) => damage(header.frame));
    expect(() => restore(bytes)).toBeRefused('BAD_SNAPSHOT', 'frame');
  });
});

describe('storage', () => {
  test.each([
    { tiers: { '1m': '2d', '1h': '9d' }, timeZone: 'Europe/Berlin' },
    { partition: '1m', retain: '9d', drawers: 700 },
    { partition: '1m', retain: '9d', drawers: Infinity },
  ])('backfill in any order, or by merges, gives the same history: %j', (options) => {
    const stats = ['count', 'sum', 'approxP90'];
    const times = range(9000, (i) => START + i * 1.3 * MINUTE);
    const holding = (part) => {
      const history = new TiltedHistory({ ...options, stats });
      history.pushMany(
        part.map((time) => time % 977),
        part,
      );
      return history;
    };
    const shuffled = seeded(1).shuffled(times);
    const merged = holding([]);
    for (let i = 0; i < times.length; i += 1000) merged.merge(holding(shuffled.slice(i, i + 1000)));
    const expected = JSON.stringify(holding(times).layout());
    for (const history of [holding(times.toReversed()), holding(shuffled), merged, restore(merged.snapshot())]) {
      expect(JSON.stringify(history.layout())).toBe(expected);
    }
  });

  test('a key is forgotten with its last cell, also to make room in a merge', () => {
    const options = { tiers, timeZone: 'Asia/Tokyo', maxKeys: 1 };
    const [history, other] = [new KeyedHistory(options), new KeyedHistory(options)];
    history.push('a', 1, '2025-01-01 05:00');
    history.advance('2025-01-31 23:59:59.999');
    expect(history.keys()).toEqual(['a']);
    other.push('b', 1, '2025-02-01');
    history.merge(other);
    expect(history.keys()).toEqual(['b']);
  });
});
