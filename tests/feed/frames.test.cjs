const { gunzipSync, gzipSync } = require('node:zlib');
const { watch } = require('./support/recorder.cjs');

const LINES = '{"v":1}\n{"v":2}\n';
const ARRAY = '[{"v":1},{"v":2}]';

test.each([
  ['an array', ARRAY],
  ['an indented array', JSON.stringify(JSON.parse(ARRAY), null, 2)],
  ['an array with a record on each line', '[\n{"v":1},\n{"v":2}\n]'],
  ['JSON Lines', LINES],
  ['JSON Lines with CRLF', LINES.replaceAll('\n', '\r\n')],
  ['JSON Lines with CR', LINES.replaceAll('\n', '\r')],
  ['JSON Lines with mixed line ends', '{"v":1}\r\n \r{"v":2}\n'],
  ['JSON Lines with blank lines and padding', '\n {"v":1} \n\n\t{"v":2}'],
  ['lines of arrays', '[{"v":1}]\n[{"v":2}]'],
  ['text with a byte-order mark', `\ufeff${ARRAY}`],
  ['a Buffer', Buffer.from(LINES)],
  ['UTF-8 with a byte-order mark', Buffer.from(`\ufeff${LINES}`)],
  ['UTF-16', Buffer.from(`\ufeff${LINES}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\ufeff${LINES}`, 'utf16le').swap16()],
  ['an ArrayBuffer', new TextEncoder().encode(ARRAY).buffer],
  ['a view of part of a buffer', new DataView(new TextEncoder().encode(`xx${ARRAY}xx`).buffer, 2, ARRAY.length)],
  ['parsed objects', JSON.parse(ARRAY)],
])('reads %s', (_, frame) => {
  const { ingest, values, counters } = watch();
  ingest(frame);
  expect(values).toEqual([1, 2]);
  expect(counters).toEqual({ frames: 1, events: 2, skipped: 0, invalid: 0, reconnects: 0 });
});

test.each([[''], [' \r\n'], ['null'], ['[]'], ['{}'], ['"pong"'], ['42'], [null], [undefined], [new Uint8Array()]])(
  'skips %p, which holds no record',
  (frame) => {
    const { ingest, counters } = watch();
    ingest(frame);
    expect(counters).toMatchObject({ frames: 1, events: 0, skipped: 1, invalid: 0 });
  },
);

test.each([
  ['half a frame', '{"v":1'],
  ['plain text', 'pong'],
  ['a page of HTML', '<html>\n<body>502</body>\n</html>'],
  ['half an indented array, whose inner lines are whole', '[\n  {"v":1},\n  {"v":2}\n'],
  ['half an indented envelope', '{"data": [\n  {"v":1},\n  {"v":2}\n'],
  ['bytes that are not text', Buffer.from([0x1f, 0x8b, 0x0a, 0xff, 0x0a, 0x80])],
  ['a Blob', new Blob([ARRAY])],
  ['a promise', Promise.resolve(ARRAY)],
])('%s is one invalid frame, and the next is read', (_, frame) => {
  const { ingest, values, errors, counters } = watch();
  ingest(frame);
  ingest('{"v":7}');
  expect(values).toEqual([7]);
  expect(errors.map(({ code }) => code)).toEqual(['WINDROW_INVALID_FRAME']);
  expect(counters).toMatchObject({ frames: 2, events: 1, skipped: 0, invalid: 1 });
});

test.each([
  ['cut short', '{"v":1}\n{"v":\n{"v":3}', /Line 2 .*not JSON/],
  ['cut short, and first', '{"v":[\n{"v":1}\n{"v":3}', /Line 1 .*not JSON/],
  ['a comment', '// exported\n{"v":1}\n{"v":3}', /Line 1 .*not JSON: "\/\/ exported"/],
  ['left with a trailing comma', '{"v":1}\n{"v":2,}\n{"v":3}', /Line 2 .*not JSON/],
  ['in Latin-1', Buffer.from('{"v":1}\n{"v":"é"}\n{"v":3}', 'latin1'), /Line 2 .*not UTF-8/],
])('a line that is %s costs only itself', (_, frame, message) => {
  const { ingest, values, errors } = watch();
  ingest(frame);
  expect(values).toEqual([1, 3]);
  expect(errors.map((error) => error.message)).toEqual([expect.stringMatching(message)]);
});

test.each([
  ['a code fence', '```json\n{\n  "v": 1\n}\n```', /^The frame is not JSON: "```json/],
  ['a comment', '// exported\n{\n  "v": 1\n}', /^The frame is not JSON: "\/\/ exported/],
  ['a trailing comma', '[\n  {"v": 1},\n]', /^The frame is not JSON/],
])('an indented document with %s is refused whole, in a message of one line', (_, frame, message) => {
  const { ingest, values, errors } = watch();
  ingest(frame);
  expect(values).toEqual([]);
  expect(errors.map((error) => error.message)).toEqual([expect.stringMatching(message)]);
  expect(errors[0].message).not.toMatch(/\n/);
});

test.each(['é', '€', '🌾'])('a frame with %s just fits a limit of its size in UTF-8', (character) => {
  const frame = `{"v":"${character}"}`;
  for (const spare of [0, -1]) {
    const { ingest, values } = watch({ maxFrameBytes: Buffer.byteLength(frame) + spare });
    ingest(frame);
    expect(values).toEqual(spare === 0 ? [character] : []);
  }
});

test('the size limit counts bytes, not characters', () => {
  const { ingest, values, errors } = watch({ maxFrameBytes: 12 });
  ingest('{"v":"abcd"}');
  ingest('{"v":"abcé"}');
  ingest(Buffer.from('{"v":"abcde"}'));
  expect(values).toEqual(['abcd']);
  expect(errors.map(({ code }) => code)).toEqual(['WINDROW_LIMIT', 'WINDROW_LIMIT']);
  expect(errors[0].message).toMatch(/maxFrameBytes/);
});

test('parse replaces the JSON reader, and what it throws costs one frame', () => {
  const { ingest, values, counters } = watch({ parse: (bytes) => JSON.parse(gunzipSync(bytes)) });
  ingest(Buffer.from('not gzip'));
  ingest(gzipSync(ARRAY));
  ingest({ v: 3 });
  expect(values).toEqual([1, 2, 3]);
  expect(counters.invalid).toBe(1);
});

test.each([
  ['a nested path', { value: 'a.b' }, { a: { b: 5 } }],
  ['an index', { value: 'a.1' }, { a: [4, 5] }],
  ['an index in brackets', { records: 'data[]', value: 'a[1]' }, { data: [{ a: [4, 5] }] }],
  ['a name with a dot in it', { value: 'cpu.load' }, { 'cpu.load': 5 }],
  ['a function', { value: ({ bid, ask }) => (bid + ask) / 2 }, { bid: 4, ask: 6 }],
  ['a bare number', { value: (reading) => reading }, '5'],
  ['an array of envelopes', { records: 'data' }, [{ data: [{ v: 5 }] }, { type: 'ack' }]],
  ['an array of envelopes, by function', { records: (frame) => frame.data }, [{ data: { v: 5 } }]],
  ['a positional frame', { records: '1', value: '0' }, [99, [[5, 'buy']]]],
  ['a positional frame, by function', { records: (frame) => [frame], value: '1' }, ['load', 5]],
])('finds the value through %s', (_, options, frame) => {
  const { ingest, values, errors } = watch(options);
  ingest(frame);
  expect([values, errors]).toEqual([[5], []]);
});

test('a frame larger than a batch arrives whole and in order', () => {
  const { ingest, values } = watch();
  const sent = Array.from({ length: 10_000 }, (_, i) => i);
  ingest(sent.map((v) => ({ v })));
  expect(values).toEqual(sent);
});
