import assert from 'node:assert/strict';
import { test } from 'node:test';
import { seeded } from '../js/support/random.cjs';
import { assertSameAnswers, START, until, withServer } from './support/checks.mjs';

const site = withServer();
const MINUTE = 60_000;
const SEEDS = Number(process.env.WINDROW_SEEDS ?? 8);

const MEASURES = {
  n: 'count()',
  total: 'sum(x)',
  pace: 'rate()',
  spare: 'total / 100 - pace',
  top: 'max(x)',
  end: 'last(x)',
};
const METERS = { used: 'sum(rise(reading))', flow: 'sumRate(rise(reading))', area: 'integral(x)' };
const KEEPING = [
  { duration: '20m' },
  { duration: '20m', step: '2m', grace: '3m' },
  { partition: '1m', retain: '40m', drawers: 3 },
  { tiers: { '1m': '10m', '10m': '1h' }, timeZone: 'Asia/Kathmandu' },
];

function hasRows(cube, question) {
  try {
    return cube.rows(question).length > 0;
  } catch {
    return false;
  }
}

for (let seed = 1; seed <= SEEDS; seed++) {
  test(`random questions to a random cube get one object's answers, while shards lag too (seed ${seed})`, async (t) => {
    const random = seeded(seed);
    const below = (count) => Math.floor(random() * count);
    const pick = (...choices) => choices[below(choices.length)];
    const keeping = KEEPING[seed % KEEPING.length];
    const measures = { ...MEASURES, ...(seed % 3 === 0 && METERS) };
    const cube = {
      time: 'at',
      dimensions: ['a', 'b'],
      measures,
      ...keeping,
      ...(seed % 6 === 0 && { staleAfter: '9m' }),
    };
    const { both, out, worker, shards, object } = await site.open(t, { shards: pick(1, 3, 7), cube });

    let [now, count] = [START, 0];
    function push(gap) {
      // Keys come and go.
      const key = below(12) + (count >> 5);
      now += 1 + below(gap);
      both('push', { at: now, a: key % 4, b: key >> 2, x: random() * 100, reading: 10 * ++count });
    }
    const spans = () => ({
      every: pick('1m', '10m'),
      fill: pick(undefined, 'empty', 'previous'),
      over: pick(undefined, '20m'),
    });
    const edge = () => now - below(70 * MINUTE);
    const question = () => ({
      ...pick({}, { last: pick('2m', '14m') }),
      ...pick({}, {}, { by: pick(['a'], ['b', 'a'], []) }, { by: ['a'], where: { b: below(5) } }, { where: 'a > 0' }),
      ...pick({}, { having: pick('n > 2', 'pace > 0.002') }),
      ...pick({}, { orderBy: pick('-total', 'spare', '-spare', ['-n', '-a'], 'pace') }),
      ...pick({}, { limit: below(6) }, { limit: below(6), measures: ['total'] }),
      ...(!keeping.duration && pick({}, {}, spans())),
      ...(!keeping.duration && pick({}, {}, { exact: true }, { shift: '10m' }, { last: undefined, from: edge() })),
    });
    let withRows = 0;
    for (let round = 0; round < 4; round++) {
      for (let left = below(120); left > 0; left--) push(pick(5000, 60_000));
      await out.flush();
      await shards.now;
      // Only its own shard hears of this at once.
      push(15 * MINUTE);
      await until(() => worker.counts.events === count);
      const questions = Array.from({ length: 15 }, () => ['rows', question()]);
      await assertSameAnswers(shards, object, questions);
      withRows += questions.filter(([, it]) => hasRows(object, it)).length;
    }
    assert.ok(withRows >= 10, `only ${withRows} answers had rows`);
    assert.deepEqual(await shards.dropped, object.dropped);
  });
}
