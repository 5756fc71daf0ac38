const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { gunzipSync } = require('node:zlib');
const { restore } = require('windrow');
require('./support/matchers.cjs');
const { MeterModel } = require('./support/meter-model.cjs');

const { records, fixtures } = JSON.parse(gunzipSync(readFileSync(join(__dirname, '../fixtures/v2/meters.json.gz'))));
const KEYS = [...'abc'];

describe.each(fixtures.map((it) => [it.options, it]))(
  'stored in version 2 with %j',
  (options, { answers, snapshot }) => {
    const open = () => restore(Buffer.from(snapshot, 'base64'));
    const statsOf = (target, key) => (target.read ? target.read(key) : target.query(key).stats);

    test('it answers as it did, also once it has been stored again', () => {
      for (const target of [open(), restore(open().snapshot())]) {
        const actual = KEYS.map((key) => (target.read ? target.read(key) : target.series(key, { points: 99 })));
        expect(JSON.parse(JSON.stringify(actual))).toEqualToRounding(answers);
      }
    });

    if (options.counter) {
      test('it rises from its last reading, and takes any fall for a restart', () => {
        const [target, idle] = [open(), open()];
        const { total, time } = records.findLast((it) => it.key === 'a' && it.total !== null);
        const end = target.now + 200;
        target.push('a', 1e9, time);
        target.pushMany([...'aa'], [total + 100, total + 99], [end - 100, end]);
        idle.advance(end);
        const [now, before] = [target, idle].map((it) => statsOf(it, 'a'));
        const rose = options.stats.includes('sum') ? now.sum - before.sum : 20 * (now.sumRate - before.sumRate);
        expect([rose, target.dropped.late - idle.dropped.late]).toEqualToRounding([100 + total + 99, 1]);
      });
    } else {
      test('its values go on holding', () => {
        const target = open();
        const more = KEYS.map((key, i) => ({ key, watts: 77, time: target.now + 1000 * (i + 1) }));
        target.pushRows(more, { key: 'key', value: 'watts', time: 'time' });
        for (const key of KEYS) {
          const model = new MeterModel({ staleAfter: options.staleAfter && 4000 });
          for (const record of [...records, ...more]) if (record.key === key) model.addValue(record);
          const { mean } = model.over(target.now - 1000 * parseInt(options.duration), target.now);
          expect(target.get(key, 'timeWeightedMean')).toEqualToRounding(mean);
        }
      });
    }
  },
);
