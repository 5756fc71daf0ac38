const { csvOf, jsonLines, refusalOf, rowsOf, run, write } = require('./support/command.cjs');

const HOUR = 3_600_000;
/** Berlin's clocks go back on the 27th. */
const START = Date.parse('2024-10-25T00:00+02:00');
const COUNT = 5000;
// 7919 is a prime, so this visits each minute once, in no order.
const ROWS = Array.from({ length: COUNT }, (_, i) => (i * 7919) % COUNT).map((minute) => ({
  at: new Date(START + minute * 60_000).toISOString(),
  shop: `s${minute % 2}`,
  v: minute,
}));
const FILES = [write('rows.csv', csvOf(ROWS)), write('rows.json', jsonLines(ROWS))];
const DAYS = [
  ['2024-10-25T00:00:00+02:00', 0, 1440],
  ['2024-10-26T00:00:00+02:00', 1440, 1440],
  ['2024-10-27T00:00:00+02:00', 2880, 1500],
  ['2024-10-28T00:00:00+01:00', 4380, 620],
];

describe.each(FILES)('%s, in no order', (file) => {
  const ask = (...args) => rowsOf('', file, '--time at --zone Europe/Berlin -m n=count() -m first=first(v)', ...args);

  test('is answered whole', () => {
    expect(ask('-m rate=rate()')).toEqual([{ n: COUNT, first: 0, rate: expect.closeTo(COUNT / 4999 / 60, 12) }]);
    expect(ask('-m median=median(v) -m shops=distinct(shop)')).toEqual([
      { n: COUNT, first: 0, median: 2499.5, shops: 2 },
    ]);
  });

  test.each(['mean', 'median'])('has the %s of each local day', (stat) => {
    expect(ask(`--every 1d -m middle=${stat}(v)`)).toMatchObject(
      DAYS.map(([from, first, n]) => ({ from, first, n, middle: first + (n - 1) / 2 })),
    );
  });

  test('has exact edges', () => {
    const range = '--from 2024-10-26T00:09:30 --to 2024-10-27T01:00';
    expect(ask(range)).toEqual([{ n: 1490, first: 1450 }]);
    expect(ask(range, '--every 1d --order -from')).toEqual([
      { from: DAYS[2][0], to: '2024-10-27T01:00:00+02:00', n: 60, first: 2880 },
      { from: '2024-10-26T00:09:30+02:00', to: DAYS[2][0], n: 1430, first: 1450 },
    ]);
    expect(ask('--last 90m')).toEqual([{ n: 90, first: COUNT - 90 }]);
  });
});

test('spans are the same whichever statistics they have', () => {
  for (const every of ['1h', '7m', '2d', '1w', '3mo']) {
    const ask = (stat) => rowsOf('', FILES[0], `--time at --zone Europe/Berlin --every ${every} -m v=${stat}(v)`);
    expect(ask('p100')).toEqual(ask('max'));
  }
});

test.each(['max', 'p100'])('--last has whole spans of %s', (stat) => {
  const rows = rowsOf('', FILES[0], `--time at --zone Europe/Berlin --every 1d --last 1d -m n=count() -m ${stat}(v)`);
  expect(rows).toMatchObject(DAYS.slice(2).map(([from, , n]) => ({ from, n })));
});

test('a rate up to a time starts with the rows', () => {
  expect(rowsOf('at\n2024-03-01\n2024-03-05\n', '--time at --to 2024-03-02 -m r=rate()')).toEqual([{ r: 1 / 86_400 }]);
});

test('a rate is over the range that was asked for', () => {
  expect(rowsOf('', FILES[0], '--time at --from 2024-10-26T00:10 --to 2024-10-26T02:00 -m r=rate()')).toEqual([
    { r: 1 / 60 },
  ]);
});

test('groups are chosen and ranked', () => {
  const flags = '--by shop,late=v>=4000 --filter v>9 --having count()>600 --order -sum(v) --limit 1 -m sum(v)';
  expect(rowsOf('', FILES[0], flags)).toEqual([{ shop: 's1', late: '0', 'sum(v)': 2000 ** 2 - 25 }]);
});

test('times centuries apart all count, or the command says that they cannot', () => {
  const input = 'at,v\n2400-01-01,1\n1900-01-01,2\n2024-01-01,4\n';
  expect(rowsOf(input, '--time at -m v=sum(v) -m timeOfMax(v)')).toEqual([
    { v: 7, 'timeOfMax(v)': '2024-01-01T00:00:00Z' },
  ]);
  expect(rowsOf(input, '--time at --every 1s')).toHaveLength(3);
  expect(refusalOf(input, '--time at --every 1d')).toMatch(/too far apart/);
  expect(refusalOf(input, '--time at --last 1d')).toMatch(/line 2: .*future/);
});

test("a rise needs each key's rows in order", () => {
  const readings = (hours) => csvOf(hours.map(([id, hour]) => ({ at: START + hour * HOUR, id, kwh: 10 * hour })));
  const flags = '--time at --by id -m used=sum(rise(kwh))';
  const byMeter = [
    ['a', 1],
    ['a', 90],
    ['b', 2],
    ['b', 3],
  ];
  expect(rowsOf(readings(byMeter), flags)).toEqual([
    { id: 'a', used: 890 },
    { id: 'b', used: 10 },
  ]);
  expect(refusalOf(readings([...byMeter, ['a', 5]]), flags)).toMatch(/order/);
});

test('no rows give a count of 0', () => {
  expect(run('v\n', '-m count() -m mean(v)')).toEqual({ status: 0, stdout: 'count(),mean(v)\n0,\n', stderr: '' });
});

test.each([
  ['--evry 1d', /--evry. Did you mean '--every'/],
  ['--by --limit 1', /--by needs a value/],
  ['--limit many', /--limit takes a count/],
  ['--every 1d', /--every needs --time/],
  ['-m rate()', /rate needs --time/],
  ['-m avg(v)', /Did you mean 'mean'/],
  ['-m a=sum(v) -m a=max(v)', /Two columns/],
  ['--order size', /--order has "size"/],
  ['--zone Berlin -m count()', /--zone .*Europe\/Berlin/],
  ['--format xml', /--format must be one of/],
  ['--encoding klingon', /klingon/],
  ['--time at --from soon', /--from: "soon"/],
  ['absent.csv -m count()', /Cannot read absent.csv: no such file/],
])('%s is refused', (flags, message) => {
  expect(refusalOf('', FILES[0], flags)).toMatch(message);
});
