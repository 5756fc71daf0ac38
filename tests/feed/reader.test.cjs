// A frame must give the same as text, as bytes, and as what JSON.parse makes of it.
const { SlidingWindow } = require('windrow');
const { ingester } = require('windrow/feed');
const { seeded } = require('../js/support/random.cjs');
const { damaged, jsonText } = require('./support/json-text.cjs');
const { intakeRecorder, recorder, watch } = require('./support/recorder.cjs');

const PATHS = ['v', 'k', 'a.b', "['a.b']", 'a[0]', 'a.length', 'b.1.v', '0', 'é', 'a name of over sixteen bytes'];
const RECORDS = [undefined, undefined, 'data', 'a.data', '1', 'a.length'];

function optionsOf(random) {
  const [key, value, id] = [1, 2, 3].map(() => random.pick(PATHS));
  const extra = random.pick([{}, {}, { id }, { value: undefined }, { filter: (record) => record.b === undefined }]);
  // Feeds with the same paths share what the reader has learned of their spelling, so each case has a path of its own.
  return { records: random.pick(RECORDS), key, value, position: id, own: `own${random.int(0, 1e9)}`, ...extra };
}

const pathsIn = (options) => Object.values(options).filter((option) => typeof option === 'string');

/** All that a user can see of a feed into a target of each kind. */
function outcome({ own, ...options }, frames) {
  const heard = [];
  const anything = recorder();
  const others = [intakeRecorder({ keyed: true }), intakeRecorder({ items: true })];
  const ingest = ingester({
    ...options,
    into: [anything, ...others, { target: recorder(), value: own }],
    onError: ({ code, record, path }, source) => heard.push([code, record, path, source]),
    onSkip: (reason, source) => heard.push([reason, source]),
  });
  for (const frame of frames) ingest(frame);
  const taken = others.map(({ batches }) => batches.flatMap(({ keys, values }) => values.map((v, i) => [keys[i], v])));
  const { counters, position } = ingest;
  return { heard, values: anything.values, taken, counters, position, byTarget: ingest.countersByTarget() };
}

const cases = (count, check) => {
  for (let seed = 1; seed <= Number(process.env.CASES ?? count); seed++) check(seeded(seed));
};

test('documents', () => {
  let events = 0;
  cases(400, (random) => {
    const options = optionsOf(random);
    const texts = Array.from({ length: 10 }, () => jsonText(random, pathsIn(options), ['', '', ' ', '\n', '\r\n\t']));
    const expected = outcome(options, texts.map((text) => JSON.parse(text)).map(asFrame));
    const withoutScalars = texts.map((text) => (typeof JSON.parse(text) === 'string' ? `[${text}]` : text));
    expect(outcome(options, withoutScalars)).toEqual(expected);
    expect(
      outcome(
        options,
        withoutScalars.map((text) => Buffer.from(text)),
      ),
    ).toEqual(expected);
    events += expected.counters.events;
  });
  expect(events).toBeGreaterThan(400);
});

/** A frame that is a string would be read as JSON again. */
const asFrame = (parsed) => (typeof parsed === 'string' ? [parsed] : parsed);

function isJson(text) {
  try {
    return JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}

test('damaged documents are refused just when JSON.parse refuses them, and put nothing in', () => {
  let refused = 0;
  cases(3000, (random) => {
    const options = optionsOf(random);
    const whole = `[${jsonText(random, pathsIn(options))}]`;
    const text = damaged(random, whole);
    // From then on, the reader knows the spelling.
    if (random() < 0.7) outcome(options, [whole]);
    const found = outcome(options, [text]);
    if (isJson(text)) return expect(found).toEqual(outcome({ ...options, parse: JSON.parse }, [text]));
    if (text.trim() === '') return;
    expect(found.heard).toEqual([
      ['WINDROW_INVALID_FRAME', undefined, undefined, text.toWellFormed() === text ? text : expect.any(String)],
    ]);
    expect(found.counters).toMatchObject({ events: 0, skipped: 0, invalid: 1 });
    refused++;
  });
  expect(refused).toBeGreaterThan(1500);
});

test('JSON Lines give what their lines give one by one', () => {
  cases(300, (random) => {
    const options = optionsOf(random);
    const line = () =>
      random() < 0.2 ? damaged(random, jsonText(random, pathsIn(options))) : jsonText(random, pathsIn(options));
    const lines = ['{}', ...Array.from({ length: 8 }, line).filter((text) => text.trim() !== '')];
    const comparable = ({ values, taken, position, counters }) => [values, taken, position, { ...counters, frames: 0 }];
    const frame = lines.join(random.pick(['\n', '\r\n', '\r', '\n\n']));
    expect(comparable(outcome(options, [frame]))).toEqual(comparable(outcome(options, lines)));
  });
});

test('bytes that are not UTF-8 are refused just when TextDecoder refuses them', () => {
  const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
  const edges = [0x41, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xc2, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xf5];
  cases(3000, (random) => {
    const bytes = Buffer.from(Array.from({ length: random.int(1, 4) }, () => random.pick(edges)));
    const { ingest, values } = watch();
    ingest(Buffer.concat([Buffer.from('{"v":"'), bytes, Buffer.from('"}')]));
    expect(values).toEqual(Buffer.from(String(bytes)).equals(bytes) ? [decoder.decode(bytes)] : []);
  });
});

test('numbers in a familiar frame are read, or refused, as JSON.parse has them', () => {
  const { ingest, values } = watch({ value: 'familiar' });
  const expected = [];
  cases(20_000, (random) => {
    const digits = () => Array.from({ length: random.int(0, 11) }, () => random.pick([...'00123456789'])).join('');
    const parts = [
      random.pick(['', '-']),
      digits(),
      random.pick(['', '.']),
      digits(),
      random.pick(['', '', 'e-7', 'E']),
    ];
    const text = `{"familiar":${parts.join('')}}`;
    ingest(text);
    if (isJson(text)) expected.push(JSON.parse(text).familiar);
  });
  expect(values).toEqual(expected);
});

test('frames whose names never repeat, or that are wide or deep, are read like any other', () => {
  const { ingest, values } = watch({ value: 'odd' });
  const wide = Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`field ${i}`, i]));
  const deep = JSON.parse(`${'[{"a":'.repeat(20)}1${'}]'.repeat(20)}`);
  const sent = Array.from({ length: 40_000 }, (_, i) => i);
  const extraOf = (i) => (i % 9000 === 0 ? wide : i % 7000 === 0 ? { deep } : i % 10 === 0 ? { [`name ${i}`]: 0 } : {});
  for (const odd of sent) ingest(JSON.stringify({ ...extraOf(odd), padding: ' '.repeat(200), odd }));
  expect(values).toEqual(sent);
});

test('halves of surrogate pairs stay apart, even in text that has them unescaped', () => {
  const { ingest, values } = watch();
  ingest('[{"v":"\ud800"},{"v":"\ud801é"},{"v":"\\ud800"},{"v":"🌾"}]');
  expect(values).toEqual(['\ud800', '\ud801é', '\ud800', '🌾']);
});

test('texts stay right when there are more than the reader remembers', () => {
  const { ingest, values } = watch();
  const sent = Array.from({ length: 200_000 }, (_, i) => `key ${(i * 7919) % 90_000}`);
  for (let i = 0; i < sent.length; i += 40_000) ingest(JSON.stringify(sent.slice(i, i + 40_000).map((v) => ({ v }))));
  expect(values.join() === sent.join()).toBe(true);
});

test('a callback may run another feed in the middle of a frame', () => {
  const inner = watch({ value: 'w' });
  const outer = watch({ onSkip: () => inner.ingest(`{"w":"inner","padding":"${' '.repeat(2 ** 20)}"}`) });
  outer.ingest('[{"v":"a"},{},{"v":"b"}]');
  expect([outer.values, inner.values]).toEqual([['a', 'b'], ['inner']]);
});

test('an ordinary frame is never given to JSON.parse', () => {
  const window = new SlidingWindow({ size: 9, stats: ['sum'] });
  const { ingest } = watch({ records: 'data', time: 't', id: 'id', into: window });
  const parse = jest.spyOn(JSON, 'parse');
  ingest('{"data":[{"id":"a","v":"1.5","t":"2025-01-01T00:00:00Z"},{"t":1735689600001,"v":2,"id":7}]}');
  const calls = parse.mock.calls.length;
  parse.mockRestore();
  expect([window.get('sum'), calls]).toEqual([3.5, 0]);
});

test.each([
  [
    'lines',
    '{"v":1}\r\n\n{"v":"x"}\n{"v":\n{"v":"y"}',
    [
      [3, 2],
      [4, undefined],
      [5, 3],
    ],
  ],
  ['an indented array', '[\n  {"v":1},\n  {\n    "v":"x"\n  }\n]', [[3, 2]]],
  ['a broken document', '[\n  {"v":1},\n  {"v":2}\n  {"v":3}\n]', [[4, undefined]]],
])('an error has its line and record, in %s', (_, frame, places) => {
  const { ingest, errors } = watch({ into: new SlidingWindow({ size: 9, stats: ['sum'] }) });
  ingest(frame);
  expect(errors.map(({ line, record }) => [line, record])).toEqual(places);
});
