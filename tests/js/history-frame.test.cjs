const { KeyedHistory, TiltedHistory } = require('windrow');
const { range, START } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { seeded } = require('./support/random.cjs');

/** The published scheme, one closed partition at a time. Gives the drawers, oldest first, after each. */
function* cascade(levelCount) {
  const levels = range(levelCount, () => []);
  function enter(level, drawer) {
    if (levels[level].length === 2) {
      const [older, newer] = levels[level].splice(0);
      if (level + 1 < levelCount) enter(level + 1, { from: older.from, to: newer.to, sum: older.sum + newer.sum });
    }
    levels[level].push({ level, ...drawer });
  }
  for (let partition = 0; ; partition++) {
    enter(0, { from: partition, to: partition + 1, sum: partition });
    yield levels.toReversed().flat();
  }
}

const ORIGIN = START + 123;
const paper = (partitions) => new TiltedHistory({ partition: 10, retain: 10 * partitions, drawers: 2, origin: ORIGIN });
const inPartitions = (history) =>
  history.layout().map(({ level, from, to, stats }) => ({
    level,
    from: (from - ORIGIN) / 10,
    to: (to - ORIGIN) / 10,
    sum: stats.sum,
  }));

describe('with two drawers and an origin', () => {
  test('33 partitions give levels of 1, 2, 1, 1 and 1 drawers', () => {
    const history = paper(1000);
    history.advance(ORIGIN + 330);
    expect(history.layout().map(({ level }) => level)).toEqual([4, 3, 2, 1, 1, 0]);
  });

  test.each([
    [1, 1],
    [3, 2],
    [4, 3],
    [15, 4],
    [16, 5],
    [100, 7],
  ])('a retention of %i partitions has %i levels that follow the cascade', (partitions, levels) => {
    const [history, simulation] = [paper(partitions), cascade(levels)];
    for (let partition = 0; partition < 600; partition++) {
      history.push(partition, ORIGIN + 10 * partition + (partition % 10));
      history.advance(ORIGIN + 10 * partition + 10);
      expect(inPartitions(history)).toEqual(simulation.next().value);
    }
  });

  test('a jump lands on the layout that single steps would reach', () => {
    const [random, history, simulation] = [seeded(1), paper(500), cascade(9)];
    const edges = (drawers) => drawers.map(({ level, from, to }) => [level, from, to]);
    for (let closed = 1; closed < 20_000; closed++) {
      const { value } = simulation.next();
      if (random() > 0.005) continue;
      history.push(1, ORIGIN + 10 * closed);
      expect(edges(inPartitions(history))).toEqual(edges(value));
    }
  });

  test('an event from before the origin is late', () => {
    const history = paper(100);
    history.pushMany([1, 2], [ORIGIN - 1, ORIGIN]);
    expect([history.query().stats.sum, history.dropped.late]).toEqual([2, 1]);
  });
});

describe.each([2, 3, 8, 32])('with %i drawers', (drawers) => {
  test.each([START, -40_000])('the frame from %d is gapless, on the grid, fine enough and never short', (start) => {
    const [random, partition, retain] = [seeded(drawers), 10, 12_340];
    const history = new TiltedHistory({ partition, retain, drawers });
    for (let now = start, i = 0; i < 300; i++, now += random.pick([1, 10, 10, 37, 2000])) {
      history.push(1, now);
      const layout = history.layout();
      const flaws = layout.filter(({ level, from, to }, index) => {
        const span = partition * 2 ** level;
        const fits = to - from === span && from % span === 0 && span <= (now - from) / (drawers - 1) + partition;
        const next = layout[index + 1]?.from ?? Math.floor(now / partition) * partition;
        return !fits || to !== next || layout[index + drawers]?.level === level;
      });
      expect(flaws).toEqual([]);
      expect(layout[0].from).toBeLessThanOrEqual(now - retain);
    }
  });
});

test('with drawers: Infinity every partition keeps its own drawer', () => {
  const history = new TiltedHistory({ partition: '1h', retain: '30d', drawers: Infinity });
  history.pushMany(
    range(2000),
    range(2000, (hour) => START + hour * 3_600_000),
  );
  const layout = history.layout().slice(-720);
  expect(layout.map(({ level, stats }) => [level, stats.sum])).toEqual(range(720, (i) => [0, 1279 + i]));
});

test('a gap of thousands of years is crossed at once', () => {
  const history = new TiltedHistory({ partition: 1, retain: '30d' });
  history.pushMany([1, 2], [-1e14, 1e14]);
  expect(history.query().stats).toEqual({ count: 1, sum: 2, min: 2, max: 2 });
});

test('layout counts values and shows empty drawers', () => {
  const history = new TiltedHistory({ partition: 10, retain: 100, stats: ['max'], origin: 0 });
  history.pushMany([5, null, 7, 1], [0, 1, 2, 25]);
  expect(history.layout()).toEqual([
    { level: 0, from: 0, to: 10, count: 2, stats: { max: 7 } },
    { level: 0, from: 10, to: 20, count: 0, stats: { max: NaN } },
  ]);
});

test('all keys share one frame, however long each has been idle', () => {
  const options = { partition: 10, retain: 50_000, drawers: 3 };
  const [random, keyed] = [seeded(2), new KeyedHistory(options)];
  const singles = range(6, () => new TiltedHistory(options));
  for (let i = 0, now = START; i < 3000; i++, now += random.int(0, 60)) {
    const key = Math.floor(6 * random() ** 5);
    keyed.push(key, i, now);
    singles[key].push(i, now);
    if (i % 100 !== 99) continue;
    singles.forEach((single) => single.advance(now));
    expect(range(6, (k) => keyed.layout(k))).toEqual(singles.map((single) => single.layout()));
  }
});
