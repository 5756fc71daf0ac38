const { KeyedHistory, restore, TiltedHistory } = require('windrow');
const { range } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { seeded } = require('./support/random.cjs');
const { edgesOf, ODD_DAYS, Temporal, zoned } = require('./support/temporal.cjs');

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const KEEPS = { '15m': 3 * DAY, '1h': 6 * DAY, '1d': 70 * DAY, '1mo': 800 * DAY, '1y': 2000 * DAY };

const sumIn = (events, from, to) => events.reduce((sum, e) => (e.time >= from && e.time < to ? sum + e.value : sum), 0);

function pushAll(history, events) {
  history.pushMany(
    events.map((event) => event.value),
    events.map((event) => event.time),
  );
  return history;
}

describe.each(ODD_DAYS)('around %s (%s)', (name, timeZone, date) => {
  const random = seeded(name.length);
  const now = Date.parse(date) + 40 * HOUR + random.int(0, HOUR);
  // As many events at each order of age, and a fifth of them late.
  const events = range(1200, (i) => ({ time: now - Math.floor(1500 * DAY * (1 - i / 1199) ** 6), value: i + 1 }));
  const arrivals = events.toSorted((a, b) => a.value + (a.value % 5 ? 0 : 300) - b.value - (b.value % 5 ? 0 : 300));
  const make = (more) => new TiltedHistory({ tiers: KEEPS, timeZone, ...more });

  function expectCells(history, every, keep, firstDay) {
    const edges = edgesOf(timeZone, every, now - keep, now, firstDay).slice(1);
    const series = history.series({ every, from: edges[0], exact: true });
    expect([...series.from, series.to.at(-1)]).toEqual(edges);
    expect(series.sum).toEqual(series.from.map((from, i) => sumIn(events, from, series.to[i])));
  }

  test('each tier has the cells that Temporal gives, through late events, a merge and a snapshot', () => {
    const [history, other] = [make(), make()];
    pushAll(history, arrivals.slice(0, 500));
    arrivals.slice(500).forEach(({ value, time }, i) => (i % 3 ? history : other).push(value, time));
    other.merge(restore(history.snapshot()));
    for (const [unit, keep] of Object.entries(KEEPS)) expectCells(restore(other.snapshot()), unit, keep);
    expectCells(other, '6h', KEEPS['1h']);
    expectCells(other, '3mo', KEEPS['1mo']);
    expect(other.dropped.late).toBe(0);
  });

  test('a range between edges of any two tiers is exact, and any other is bounded', () => {
    const history = pushAll(make(), arrivals);
    const edges = Object.entries(KEEPS).map(([unit, keep]) => edgesOf(timeZone, unit, now - keep, now).slice(1));
    for (let i = 0; i < 200; i++) {
      const pick = () => (random() < 0.1 ? now + random.int(1, MINUTE) : random.pick(random.pick(edges)));
      const [from, to] = [pick(), pick()].sort((a, b) => a - b);
      expect(history.query({ from, to, exact: true }).stats.sum).toBe(sumIn(events, from, to));
      const cut = from - random.int(1, DAY);
      const [low, high] = history.query({ from: cut, to }).bounds.sum;
      expect(low <= sumIn(events, cut, to) && sumIn(events, cut, to) <= high).toBe(true);
    }
  });

  test('a period is the cell that many before the one that holds now', () => {
    const history = pushAll(make(), events);
    for (const [period, keep] of Object.entries(KEEPS)) {
      const edges = edgesOf(timeZone, period, now - keep, now).reverse();
      for (let ago = 1; ago < edges.length - 2; ago++) {
        const { from, to, stats } = history.query({ period, ago, exact: true });
        expect([from, to, stats.sum]).toEqual([edges[ago + 1], edges[ago], sumIn(events, from, to)]);
      }
      expect(history.query({ period }).stats.sum).toBe(sumIn(events, edges[1], Infinity));
    }
  });

  test('weeks start on the day that was named', () => {
    const day = random.int(1, 7);
    const weekStart = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'][day - 1];
    expectCells(pushAll(make({ weekStart }), arrivals), '1w', KEEPS['1d'], day);
    const weekly = make({ weekStart, tiers: { '1d': '10d', '1w': '5y' } });
    expectCells(pushAll(weekly, arrivals), '1w', 400 * DAY, day);
  });

  test('text with no zone is read as Temporal reads it', () => {
    const history = new KeyedHistory({ tiers: KEEPS, timeZone, stats: ['timeOfMax'] });
    const start = Temporal.PlainDateTime.from(date).subtract({ hours: 3 });
    const walls = range(90, (i) => start.add({ minutes: 20 * i }));
    walls.forEach((wall, i) => (i % 2 ? history.push(i, 1, `${wall}`) : history.pushMany([i], [1], [`${wall}`])));
    expect(walls.map((_, i) => history.query(i).stats.timeOfMax)).toEqual(
      walls.map((wall) => wall.toZonedDateTime(timeZone).epochMilliseconds),
    );
  });

  test('a history by partition follows the zone in its series, on drawers that do not', () => {
    const options = { partition: '15m', retain: '70d', drawers: Infinity };
    const [local, plain] = [{ timeZone }, {}].map((more) =>
      pushAll(new TiltedHistory({ ...options, ...more }), events),
    );
    expectCells(local, '1d', KEEPS['1d']);
    expect(local.layout().at(-1)).toEqual(plain.layout().at(-1));
  });
});

test('every tier is exact for all of its keep, at every moment', () => {
  const [random, timeZone, events] = [seeded(7), 'America/Santiago', []];
  const history = new TiltedHistory({ tiers: { '1h': '2d', '1d': '1mo', '1mo': '3mo' }, timeZone });
  for (let now = Date.UTC(2023, 1); now < Date.UTC(2023, 10); now += random.int(1, 3 * DAY)) {
    events.push(...range(20, (i) => ({ time: now - i * random.int(0, 5 * HOUR), value: random.int(1, 9) })));
    pushAll(history, events.slice(-20));
    const monthsAgo = (months) => zoned(now, timeZone).subtract({ months }).epochMilliseconds;
    for (const [unit, oldest] of Object.entries({ '1h': now - 2 * DAY, '1d': monthsAgo(1), '1mo': monthsAgo(3) })) {
      const from = edgesOf(timeZone, unit, oldest - 1, oldest)[1];
      expect(history.query({ from, exact: true }).stats.sum).toBe(sumIn(events, from, Infinity));
    }
  }
});

test.each([
  ['a century', Date.UTC(2125, 6, 1, 12), 'push'],
  ['a century', Date.UTC(2125, 6, 1, 12), 'pushMany'],
  ['60,000 years', Date.UTC(62_025, 6, 1, 12), 'advance'],
])('after a gap of %s, days are still local (%#)', (_, time, call) => {
  const history = new TiltedHistory({
    tiers: { '1h': '2d', '1d': '1y' },
    timeZone: 'Europe/Berlin',
    maxAhead: Infinity,
  });
  if (call === 'pushMany') history.pushMany([1, 5], ['2025-01-01', time]);
  else history.push(1, '2025-01-01');
  if (call === 'advance') history.advance(time);
  if (call !== 'pushMany') history.push(5, time);
  history.push(2, time - 182 * DAY);
  const { from, sum } = history.series({ every: '1d', skipEmpty: true, exact: true });
  expect([from, sum]).toEqual([
    [time - 182 * DAY - 13 * HOUR, time - 14 * HOUR],
    [2, 5],
  ]);
});
