// The feed has a shortcut for common times. What it reads must agree with a plain push, to the last bit and the last refusal.
const fc = require('fast-check');
const { SlidingWindow } = require('windrow');
const { ingester } = require('windrow/feed');

function expectSame(records) {
  const make = () => new SlidingWindow({ size: 1, stats: ['last', 'timeOfMax'] });
  const [fed, pushed] = [make(), make()];
  const ingest = ingester({ value: 'v', time: 't', into: [fed] });
  let refused = 0;
  for (const record of records) {
    ingest(record);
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

const check = (records) => fc.assert(fc.property(records, expectSame), { numRuns: 500 });

test('decimal text', () => {
  const text = fc.oneof(fc.stringMatching(/^-?\d{1,12}(\.\d{0,12})?$/), fc.stringMatching(/^[-+.0-9e/:]{1,6}$/));
  check(fc.array(fc.record({ v: text, t: fc.constant(0) })));
});

test('ISO times, most of them in the same minute as the one before', () => {
  const minute = fc.constantFrom('2025-06-15T15:06:', '2025-06-15 23:59:', '1969-12-31T24:00:', '2025-02-30T00:00:');
  const seconds = fc.oneof(fc.stringMatching(/^[0-6]\d(\.\d{1,16})?$/), fc.stringMatching(/^[0-9.,:/Z]{0,5}$/));
  const zone = fc.constantFrom('Z', '', '+00:00', '-05:30');
  const run = fc.tuple(minute, fc.array(seconds), zone).map(([m, all, z]) => all.map((s) => ({ v: 1, t: m + s + z })));
  check(fc.array(run, { maxLength: 4 }).map((runs) => runs.flat()));
});

test('one instant reads the same as its spelling changes from record to record', () => {
  const window = new SlidingWindow({ size: 1, stats: ['timeOfMax'] });
  const ingest = ingester({ value: 'v', time: 't', into: [window] });
  const hours = ['T15:06:4#.5Z', ' 15:06:4#.500', 'T15:06:4#.5+00:00', 'T20:36:4#.5+05:30', 'T11:06:4#.5-0400'];
  // Each comes twice, so that the second takes the shortcut.
  hours
    .flatMap((hour) => [hour, hour])
    .forEach((hour, i) => {
      ingest({ v: 1, t: `2025-06-15${hour.replace('#', i)}` });
      expect(window.get('timeOfMax')).toBe(Date.UTC(2025, 5, 15, 15, 6, 40 + i, 500));
    });
});
