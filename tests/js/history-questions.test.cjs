const { KeyedHistory, restore } = require('windrow');
const { range, START } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { pushBatch, pushInRuns } = require('./support/push.cjs');
const { seeded } = require('./support/random.cjs');
const { DIMENSIONS, grouped, requests, someBy, someWhere, topByMax } = require('./support/requests.cjs');
const { MERGEABLE, RATES } = require('./support/stat-names.cjs');

const within = (events, { from, to }) => events.filter(({ time }) => time >= from && time < to);

describe.each([
  ['drawers', { partition: 100, retain: 20_000, drawers: 3 }],
  ['tiers', { tiers: { '100ms': '1s', '1s': '1m' } }],
])('in a history with %s', (_, frame) => {
  const options = { ...frame, stats: [...MERGEABLE, ...RATES, 'histogram'], buckets: [2, 7.5], dimensions: DIMENSIONS };

  function verifyQuestions(random, history, events) {
    const [[where, matches], by, { now }] = [someWhere(random), someBy(random), history];
    const wanted = events.filter(({ key }) => matches(key));
    const from = START + 100 * random.int(0, Math.max(0, Math.floor((now - START) / 100) - 1));
    const asked = { from, to: from + 100 * random.int(1, 30) };
    function verify(stats, span, its) {
      const duration = Math.min(span.to, now) - span.from;
      const checked = { ...options, duration, stats: duration > 0 ? options.stats : MERGEABLE };
      expect(stats).toBeStatsOf(within(its, span), checked, JSON.stringify({ where, by, now, asked, span }));
    }

    const all = history.queryAll({ ...asked, where });
    verify(all.stats, { from: all.from, to: all.to }, wanted);
    const groups = grouped(wanted, by);
    const rows = history.groups({ ...asked, where, by });
    const busy = groups
      .map(({ key, events: its }) => ({ key, its, events: within(its, all) }))
      .filter((it) => it.events[0]);
    expect(rows.map(({ key }) => key)).toEqual(busy.map(({ key }) => key));
    rows.forEach(({ stats, bounds, exact, from, to }, i) => {
      verify(stats, { from, to }, busy[i].its);
      const count = within(busy[i].its, asked).filter(({ x }) => x !== null).length;
      expect(bounds.count[0] <= count && count <= bounds.count[1] && (!exact || count === stats.count)).toBe(true);
    });
    const isExact = (key) => rows[busy.findIndex((it) => it.key === key)].exact;
    expect(history.top('max', 3, { ...asked, where, by })).toEqual(
      topByMax(busy, 3).map((row) => (isExact(row.key) ? row : { ...row, exact: false })),
    );

    const series = history.seriesAll({ ...asked, where, ...random.pick([{ every: '1s' }, { points: 3 }]) });
    series.from.forEach((start, i) => {
      const stats = Object.fromEntries(options.stats.map((stat) => [stat, series[stat][i] ?? NaN]));
      verify(stats, { from: start, to: series.to[i] }, wanted);
    });
    expect(within(within(wanted, asked), { from: series.from[0], to: series.to.at(-1) })).toEqual(
      within(wanted, asked),
    );
  }

  test('every question equals recomputation from the events', () => {
    const random = seeded(1);
    const [history, events] = [new KeyedHistory(options), requests(random, 400, { lateBy: 2000 })];
    pushInRuns(random, history, options.stats, events, 100, (_, pushed) =>
      verifyQuestions(random, random() < 0.2 ? restore(history.snapshot()) : history, events.slice(0, pushed)),
    );
  });

  test('a merge of any split of a stream answers as the whole', () => {
    for (let seed = 0; seed < 2; seed++) {
      const random = seeded(seed);
      const [events, merged] = [requests(random, 300, { lateBy: 2000 }), new KeyedHistory(options)];
      const partOf = range(300, (i) => (seed % 2 ? random.int(0, 2) : Math.floor(i / 100)));
      for (const part of random.shuffled([0, 1, 2])) {
        const other = new KeyedHistory({ ...options, dimensions: DIMENSIONS.toReversed() });
        pushBatch(
          other,
          options.stats,
          events.filter((_, i) => partOf[i] === part),
        );
        merged.merge(other);
      }
      range(3, () => verifyQuestions(random, merged, events));
    }
  });

  test('a question may choose statistics that follow from those kept', () => {
    const [stats, chosen] = [
      ['mean', 'std', 'approxP50'],
      ['count', 'sum', 'sem', 'approxP90'],
    ];
    const [history, events] = [new KeyedHistory({ ...frame, stats, dimensions: DIMENSIONS }), requests(seeded(2), 200)];
    pushBatch(history, stats, events);
    const [{ key, events: own }] = grouped(events);
    const series = history.seriesAll({ every: '1m', stats: chosen });
    expect(Object.fromEntries(chosen.map((stat) => [stat, series[stat].at(-1)]))).toBeStatsOf(events, {
      stats: chosen,
    });
    expect(history.query(key, { stats: chosen }).stats).toBeStatsOf(own, { stats: chosen });
    expect(history.groups({ stats: chosen })[0].stats).toBeStatsOf(own, { stats: chosen });
    expect(Object.keys(history.queryAll({ stats: chosen }).stats)).toEqual(chosen);
    expect(() => history.series(key, { stats: ['max'] })).toBeRefused('UNKNOWN_STAT', 'max');
    expect(() => history.seriesAll({ where: { rout: '/' } })).toBeRefused('INVALID_ARGUMENT', "'route'");
  });
});
