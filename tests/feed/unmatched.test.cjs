const { KeyedWindow } = require('windrow');
const { recorder, watch } = require('./support/recorder.cjs');

const TRADE = { symbol: 'A', price: 2, size: 3, at: 1, hosts: { 'shop.example': { sent: 1 } } };
const PATHS = { records: 'data', key: 'symbol', value: 'price', y: 'size', time: 'at' };

function told(options, frames = Array(300).fill({ data: [TRADE] })) {
  const into = new KeyedWindow({ size: 9, stats: ['weightedMean'] });
  const { ingest, errors } = watch({ ...PATHS, into, ...options });
  for (const frame of frames) ingest(JSON.stringify(frame));
  return errors.filter(({ path }) => path).map(({ message }) => message);
}

test.each([
  [{ y: 'sise' }, `None of the first 100 records has a y at "sise". Did you mean 'size'?`],
  [{ value: 'prise' }, `None of the first 100 records has a value at "prise". Did you mean 'price'?`],
  [{ key: 'ticker' }, 'None of the first 100 records has a key at "ticker".'],
  [{ time: 'when' }, 'None of the first 100 records has a time at "when".'],
  [{ position: 'cursor' }, 'None of the first 100 records has a position at "cursor".'],
  [{ records: 'Data' }, `None of the first 100 frames has records at "Data". Did you mean 'data'?`],
  [{ value: 'hosts.shop.example.sent' }, expect.stringContaining(`Did you mean "hosts['shop.example'].sent"?`)],
])('a wrong path is told once: %j', (options, message) => {
  expect(told(options)).toEqual([message]);
});

test('a path is not blamed for empty lists, nulls, or records that a filter left out', () => {
  const frames = [{ data: [] }, { data: [{ type: 'heartbeat' }] }].flatMap((frame) => Array(150).fill(frame));
  frames.push(...Array(150).fill({ data: [{ ...TRADE, size: null }] }));
  expect(told({ filter: ({ type }) => type === undefined }, frames)).toEqual([]);
});

test('the hundredth record is in time', () => {
  const frames = (count) => [...Array(count).fill({ data: { ...TRADE, size: undefined } }), { data: TRADE }];
  expect([told({}, frames(99)).length, told({}, frames(100)).length]).toEqual([0, 1]);
});

test('unmatched lists the paths before that, with the fields that there were', () => {
  const { ingest } = watch({ into: [recorder(), { target: recorder(), value: 'a.c' }] });
  ingest('{"v":1,"a":{"b":[1]}}');
  expect(ingest.unmatched()).toEqual({ paths: ['a.c'], fields: ['v', 'a', 'a.b'] });
});
