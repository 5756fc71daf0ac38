const { gzipSync } = require('node:zlib');
const { csvOf, jsonLines, refusalOf, rowsOf, run, write } = require('./support/command.cjs');

const ROWS = ['2024-03-02 09:00,Thé,1200.5', '2024-03-13 10:00,Jam,4', '2024-03-13 11:00,Jam,-1.5'];
const CLEAN = ['at,item,price', ...ROWS, ''].join('\n');
const RECORDS = ROWS.map((row) => row.split(',')).map(([at, item, price]) => ({ at, item, price: Number(price) }));
const DAILY = '--time at --by item --every 1d -m total=sum(price) -m n=count()';
const EXPECTED = [
  { from: '2024-03-02T00:00:00Z', to: '2024-03-03T00:00:00Z', item: 'Thé', total: 1200.5, n: 1 },
  { from: '2024-03-13T00:00:00Z', to: '2024-03-14T00:00:00Z', item: 'Jam', total: 2.5, n: 2 },
];
const dated = (spelling) => CLEAN.replaceAll(/(\d{4})-(\d\d)-(\d\d)/g, spelling);
const german = CLEAN.replaceAll(',', ';').replace('1200.5', '1.200,5').replace('1.5', '1,5');

test.each(
  [
    ['a clean file', CLEAN],
    ['gzip', gzipSync(CLEAN)],
    [
      'mixed line ends, a byte-order mark and no last line end',
      `\ufeff${CLEAN.replace('\n', '\r\n').replace('4\n', '4\r').trim()}`,
    ],
    ['UTF-16 with tabs', Buffer.from(`\ufeff${CLEAN.replaceAll(',', '\t')}`, 'utf16le')],
    ['Windows-1252', Buffer.from(CLEAN.replace('1200.5', '\x801200.5'), 'latin1'), '--encoding windows-1252'],
    ['accents apart from their letters', CLEAN.normalize('NFD')],
    ['padding, quotes and capitals', CLEAN.replace('at,item', '"At" , ITEM ').replace(',Jam,4', ', "Jam", 4 ')],
    [
      'titles, units, empty rows, a total and a footnote',
      `Sales,,\nMade,2024-04-01,\n\n${CLEAN.replace('\n', '\n(UTC),,EUR\n,,\n')}Total,,1203\n\nAll prices net\n`,
    ],
    ['files that were joined', CLEAN.replace('4\n', '4\n\ufeffat,item,price\n')],
    ['no header', ROWS.join('\n'), '--columns at,item,price'],
    ['decimal commas that settle themselves', german],
    ['thousands, currency and brackets', CLEAN.replace('1200.5', '"$1,200.50"').replace('-1.5', '($1.50)')],
    ['the day first, settled by a later row', dated('$3.$2.$1')],
    ['the month first', dated('$2/$3/$1')],
    ['a year of two digits', dated('$3/$2/24'), '--date-order dmy'],
    ['dates as digits', dated('$1$2$3').replace(' 09:00', '').replace(' 10:', '10')],
    ["a month's name and a short year", dated('$3-Mar-24')],
    ['codes of currencies', german.replace(';4', ';4 EUR').replace('-1,5', 'EUR -1,5')],
    ['a second header in another order', CLEAN.replace(ROWS[2], 'price,at,item\n-1.5,2024-03-13 11:00,Jam')],
    [
      "a web server's log",
      RECORDS.map(({ at, item, price }) => `[${at.slice(8, 10)}/Mar/2024:10:00:00 +0100] "${item}" ${price}\n`).join(
        '',
      ),
      '--columns at,zone,item,price',
      'at,zone',
    ],
    ['JSON Lines', jsonLines(RECORDS)],
    ['an indented array', JSON.stringify(RECORDS, null, 2)],
    ['indented records', RECORDS.map((record) => JSON.stringify({ ...record, note: '"}\\' }, null, 2)).join('\n')],
    ['a list within a document', JSON.stringify({ data: { rows: RECORDS } }), '--records data.rows'],
  ].map(([name, input, flags = '', time = 'at']) => [name, input, flags, time]),
)('reads %s', (_, input, flags, time) => {
  expect(rowsOf(input, DAILY.replace(' at ', ` ${time} `), flags)).toEqual(EXPECTED);
});

test('files of different kinds add up, and two fields make a time', () => {
  const files = [
    write('a.csv', 'v,Time,Date\n1,09.05.00,2024-03-02 00:00:00\n'),
    write('b', '{"Date":"2024-03-02","Time":"9:59","v":2}'),
  ];
  expect(rowsOf('', files, '--time Date,Time --every 1h -m v=sum(v)')).toMatchObject([
    { from: '2024-03-02T09:00:00Z', v: 3 },
  ]);
});

test.each([
  [
    'a word for a number, after a cell of two lines',
    CLEAN.replace('Thé', '"T\nhé"').replace(',4', ',free'),
    /line 4: "free" in "price".*--missing/,
  ],
  ['a word in the first row', CLEAN.replace('1200.5', 'free'), /line 2: "free"/],
  ['a row that is cut short', `${CLEAN}2024-03-14,Ja`, /line 5: The header has 3 cells, and this row 2/],
  ['an unquoted comma', CLEAN.replace('1200.5', '1,200.5'), /line 2: .*needs quotes/],
  ['an open quote', CLEAN.replace('Jam,4', '"Jam,4'), /line 3: .*never closed/],
  ['no time', CLEAN.replace('2024-03-13 10:00', ''), /line 3: .*"at"/],
  ['dates that settle nothing', dated('$2/02/$1'), /line 2: .*--date-order/],
  ['dates in both orders', 'at,item,price\n13/01/2024,a,1\n01/14/2024,a,1\n', /line 3: .*"13\/01\/2024"/],
  ['seconds', 'at,item,price\n1709287200,a,1\n', /line 2: .*--time-unit 's'/],
  ["a spreadsheet's days", 'at,item,price\n45352.4,a,1\n', /line 2: .*has no unit.*excel/],
  ['a 0 among times', 'at,item,price\n1709287200000,a,1\n0,a,1\n', /line 3: .*has no unit/],
  [
    'a comma that nothing settles',
    'at,item,price\n2024-03-02,a,"1,200"\n',
    /line 2: .*--decimal-point or --decimal-comma/,
  ],
  [
    'such a point among semicolons',
    'at;item;price\n2024-03-02;a;1.200\n',
    /line 2: .*--decimal-point or --decimal-comma/,
  ],
  ['both decimal marks', german.replace(';4', ';4.25'), /line 3: .*"1.200,5"/],
  ['two currencies', CLEAN.replace('1200', '$1200').replace(',4', ',£4'), /line 3: .*not in \$/],
  ['an unknown field', CLEAN.replace('price', 'prices'), /no field "price". It has "at", "item", "prices". Did/],
  ['an unknown field of JSON', jsonLines(RECORDS).replaceAll('price', 'cost'), /no field "price".*"cost"/],
  ['a field twice', CLEAN.replaceAll(/,[^,]*\n/g, (end) => end.trim() + end), /2 columns named "price"/],
  ['no header', ROWS.join('\n'), /--columns/],
  ['another encoding', Buffer.from(CLEAN, 'latin1'), /--encoding/],
  ['UTF-16 with no mark', Buffer.from(CLEAN.replace('é', 'e'), 'utf16le'), /--encoding/],
  ['gzip that is cut short', gzipSync(CLEAN).subarray(0, 40), /end of file/],
  ['a broken line of JSON', jsonLines(RECORDS).replace('4}', '4'), /line 2: .*not JSON/],
  ['an array that is cut short', JSON.stringify(RECORDS, null, 1).slice(0, -2), /cut short/],
  ['a word in an array', JSON.stringify(RECORDS, null, 1).replace('-1.5', '"free"'), /line 12: "free"/],
  ['a list within a document', JSON.stringify({ data: RECORDS }), /"data", set --records/],
])('names the cause of %s', (_, input, message) => {
  expect(refusalOf(input, DAILY)).toMatch(message);
});

test.each([
  ['a last row that adds up the others', 'Total,,6', 6, [4], []],
  ['such a row with no label', ',,6', 6, [4], []],
  ['one with more words, and a footnote', 'Total sales,x,6\nAll prices net,,', 6, [4], []],
  ['an average', 'Total,x,6\nAverage,x,3', 6, [4, 5], []],
  ['subtotals', 'x Total,,6\nc,y,1\ny Total,,1\nGrand Total,,7', 7, [4, 6, 7], []],
  ['a subtotal that names its group', 'Total,x,6\nc,y,1', 7, [4], []],
  ['an item that is called Total', 'Total,x,5\nc,x,1\nTotal,x,12', 24, [], [4]],
  ['an item with that word in its name', 'Colgate Total,x,5\nc,x,1', 12, [], []],
  ['a row with no item', ',,5', 11, [], []],
])('tells %s', (_, end, sum, leftOut, doubted) => {
  const { stdout, stderr } = run(`item,shop,price\na,x,2\nb,x,4\n${end}\n`, '-m v=sum(price)');
  const linesOf = (words) => [...stderr.matchAll(new RegExp(`line (\\d+): ${words}`, 'g'))].map((it) => Number(it[1]));
  expect([stdout, linesOf('Left out as a total'), linesOf('This may')]).toEqual([`v\n${sum}\n`, leftOut, doubted]);
});

test('a row with no label is data unless all its numbers add up', () => {
  expect(rowsOf('item,n,v\na,1,5\nb,1,6\n,2,7\n', '-m v=sum(v)')).toEqual([{ v: 18 }]);
});

test('a long file loses its repeated header and its total', () => {
  const part = `\ufeffitem,v\n${'a,1\n'.repeat(11_000)}`;
  expect(rowsOf(`${part}${part}Total,22000\n`, '-m n=count()')).toEqual([{ n: 22_000 }]);
});

test("a spreadsheet's days are on the zone's clock, and to the second", () => {
  const flags = '--time at --time-unit excel --zone Europe/Berlin -m a=timeOfMin(v) -m b=timeOfMax(v)';
  expect(rowsOf('at;v\n45321,08333;1\n45474;2\n', flags)).toEqual([
    { a: '2024-01-30T02:00:00+01:00', b: '2024-07-01T00:00:00+02:00' },
  ]);
});

test("percentages are hundredths, and an accountant's dash is 0", () => {
  expect(rowsOf('p,v\n12.5%,$ -\n(50%),$4\n1,$5\n', '-m p=sum(p) -m v=mean(v)')).toEqual([{ p: 0.625, v: 3 }]);
});

test('a number is equal to itself however it is written, and to its text in quotes', () => {
  const countOf = (filter) => rowsOf('v\n$5.00\n"1,200"\n$7\n', '-m n=count() --filter', filter)[0].n;
  expect(['v==5', 'v==1200', 'v=="$7"'].map(countOf)).toEqual([1, 1, 1]);
  expect(refusalOf('k,v\na,"1,200"\n', '--filter v==1200')).toMatch(/line 2: .*--decimal-point/);
});

test('a misspelt --records is refused, and an empty list is not', () => {
  expect(refusalOf('{"data":[{"v":1}]}', '--records dta -m count()')).toMatch(/--records: .*"dta".*'data'/);
  expect(rowsOf('{"data":[]}', '--records data -m n=count()')).toEqual([{ n: 0 }]);
});

test('a header may have years, and a row of data is never taken for one', () => {
  expect(rowsOf('land,2022,2023\nDE,5,6\n', '-m n=count()')).toEqual([{ n: 1 }]);
  expect(refusalOf(CLEAN, '--by Jam')).toMatch(/no field "Jam"/);
});

test('a row that the filter leaves out is not read', () => {
  expect(rowsOf(`${CLEAN}soon,Egg,"1,5"\n`, DAILY, '--filter item!="Egg"')).toEqual(EXPECTED);
});

test('--missing replaces the words for keys, and adds to those for numbers', () => {
  const input = 'land,v\nNA,n/a\nNA,-999\nNA,2\n';
  expect(rowsOf(input, '--by land -m v=sum(v)')).toEqual([{ land: null, v: -997 }]);
  expect(rowsOf(input, '--by land -m v=sum(v) --missing -999')).toEqual([{ land: 'NA', v: 2 }]);
});

test('a key keeps its text, and any name can be one', () => {
  const input = 'from,Price (USD),a.b\n02134,4.50,1\n';
  expect(rowsOf(input, ['--by', 'from,Price (USD),a.b', '-m', "x=sum(field('Price (USD)') * a.b)"])).toEqual([
    { from: '02134', 'Price (USD)': '4.50', 'a.b': '1', x: 4.5 },
  ]);
});

describe('a file of many chunks', () => {
  const COUNT = 30_000;
  const many = (make) => Array.from({ length: COUNT }, (_, i) => make(i, i === COUNT - 1));
  const kinds = [
    ['CSV', (it) => csvOf(it.map((row) => ({ ...row, v: `"${row.v}"` }))), 1],
    ['JSON Lines', jsonLines, 0],
    ['an array', JSON.stringify, NaN],
  ];

  test.each(kinds)('as %s waits, in order, for its last row to settle the others', (_, spell) => {
    const rows = many((i, isLast) => ({
      at: isLast ? '13/02/2024' : '01/02/2024',
      v: isLast ? '0.5' : `${1 + (i % 9)},000`,
    }));
    expect(rowsOf(spell(rows), '--time at --every 1mo -m n=count() -m first=first(v) -m max=max(v)')).toMatchObject([
      { from: '2024-02-01T00:00:00Z', n: COUNT, first: 1000, max: 9000 },
    ]);
  });

  test.each(kinds.slice(0, 2))(
    'as %s reads a late spelling, and names the line of a late fault',
    (_, spell, header) => {
      const rows = (last) => many((i, isLast) => ({ v: isLast ? last : 1, note: 'é' }));
      expect(rowsOf(spell(rows('1,200.5')), '-m v=sum(v)')).toEqual([{ v: COUNT + 1199.5 }]);
      expect(refusalOf(spell(rows('free')), '-m sum(v)')).toContain(`line ${COUNT + header}: "free"`);
    },
  );

  test('keeps long ids apart, reads times in their unit, and waits for a rare field', () => {
    const text = many(
      (i, isLast) => `{"id":900719925474099${2 + (i % 2)},"t":${1709287200 + i}${isLast ? ',"rare":7' : ''}}`,
    ).join('\n');
    expect(rowsOf(text, '--by id --time t --time-unit s --every 1d')).toMatchObject([
      { from: '2024-03-01T00:00:00Z', id: '9007199254740992', 'count()': COUNT / 2 },
      { from: '2024-03-01T00:00:00Z', id: '9007199254740993', 'count()': COUNT / 2 },
    ]);
    expect(rowsOf(text, '-m v=sum(rare)')).toEqual([{ v: 7 }]);
  });
});

test('decimals of any length are the nearest doubles, with either mark', () => {
  const texts = Array.from({ length: 400 }, (_, i) => (((i * 7919) % 1009) / 1009 - 0.5) * 10 ** (i % 7)).map((x, i) =>
    x.toFixed(i % 18),
  );
  const csv = `i;v\n${texts.map((text, i) => `${i};${text}\n`).join('')}`;
  for (const input of [csv, csv.replaceAll('.', ',')]) {
    expect(rowsOf(input, '--by i -m v=max(v)').map(({ v }) => v)).toEqual(texts.map((text) => Number(text) + 0));
  }
});
