// The reader converts common decimals and times itself. It must agree with a plain push, to the last bit and refusal.
const fc = require('fast-check');
const { SlidingWindow, TiltedHistory } = require('windrow');
const { ingester } = require('windrow/feed');

function expectSame(records) {
  const make = () => new SlidingWindow({ size: 1, stats: ['last', 'timeOfMax'], maxAhead: Infinity });
  const [fed, pushed] = [make(), make()];
  const ingest = ingester({ value: 'v', time: 't', into: [fed] });
  let refused = 0;
  for (const record of records) {
    ingest(JSON.stringify(record));
    try {
      pushed.push(record.v, record.t);
    } catch {
      refused++;
    }
    expect([fed.read(), ingest.counters.invalid]).toEqual([pushed.read(), refused]);
  }
  fed.dispose();
  pushed.dispose();
}

const check = (records) => fc.assert(fc.property(records, expectSame), { numRuns: 200, seed: 1 });

test('decimal text', () => {
  const text = fc.oneof(
    fc.stringMatching(/^-?\d{1,12}(\.\d{0,12})?$/),
    fc.stringMatching(/^[-+.0-9e/:]{1,4}$/),
    fc.stringMatching(/^\d{1,30}\.\d{1,30}e-?[12]?\d\d$/),
  );
  check(fc.array(fc.record({ v: text, t: fc.constant(0) })));
});

test('times in digits', () => {
  check(fc.array(fc.record({ v: fc.constant(1), t: fc.stringMatching(/^[-1][0-9.e]\d{7,12}$/) })));
});

test('ISO times on any day, real or not', () => {
  const t = fc.stringMatching(
    /^(19|20|00|21)\d\d-[01]\d-[0-3]\d[T ][0-2]\d:[0-6]\d:[0-6]\d(\.\d{1,9})?(Z|[+-][0-2]\d:?[036]0)?$/,
  );
  check(fc.array(fc.record({ v: fc.constant(1), t })));
});

test('ISO times with odd seconds', () => {
  const minute = fc.constantFrom('2025-06-15T15:06:', '2025-06-15 23:59:', '1969-12-31T24:00:', '2025-02-30T00:00:');
  const seconds = fc.oneof(fc.stringMatching(/^[0-6]\d(\.\d{1,16})?$/), fc.stringMatching(/^[0-9.,:/Z]{0,5}$/));
  const zone = fc.constantFrom('Z', '', '+00:00', '-05:30');
  const run = fc.tuple(minute, fc.array(seconds), zone).map(([m, all, z]) => all.map((s) => ({ v: 1, t: m + s + z })));
  check(fc.array(run, { maxLength: 4 }).map((runs) => runs.flat()));
});

test("text with no zone is read in a history's, through a change of the clocks", () => {
  const make = () => new TiltedHistory({ tiers: { '1h': '2d' }, timeZone: 'Europe/Berlin', stats: ['timeOfMax'] });
  const [fed, pushed] = [make(), make()];
  const ingest = ingester({ value: 'v', time: 't', into: fed });
  ['01:59:59.999999', '02:30:00.25', '03:00:00', '03:00:00.1Z', '23:59:59.123456789'].forEach((clock, v) => {
    ingest(JSON.stringify({ v, t: `2024-10-27 ${clock}` }));
    pushed.push(v, `2024-10-27 ${clock}`);
    expect(fed.query().stats).toEqual(pushed.query().stats);
  });
});
