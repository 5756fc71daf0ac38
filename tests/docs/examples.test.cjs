const fs = require('node:fs');
const path = require('node:path');
const { examplesIn, PAGES, read, ROOT } = require('./markdown.cjs');
const { folder, runExample, runNode } = require('./run.cjs');

test.each(PAGES.flatMap(examplesIn))('the example in $page at line $line runs as it says', ({ code }) => {
  runExample(code);
});

test.each([
  ['1 + 1; // => 3', /2 !== 3/],
  ['const third = { x: 1 / 3 };\n// => {\n//   x: 0.34... }', /deep-equal/],
  ['Math.abs(1); // => throws WINDROW_LIMIT', /Missing expected exception/],
  ['if (false) {\n  1; // => 1\n}', /never reached/],
  ['// => 1', /follows no statement/],
])('a false claim is caught: %j', (code, complaint) => {
  expect(() => runExample(code)).toThrow(complaint);
});

test.each(PAGES)('the links in %s lead to files and headings that exist', (page) => {
  const anchorsIn = (file) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replaceAll(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const prose = read(page).replaceAll(/```[^]*?```|`.*?`/g, '');
  const broken = [...prose.matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, target, anchor]) => {
    const file = target ? path.join(path.dirname(page), target) : page;
    return !fs.existsSync(path.join(ROOT, file)) || (anchor && !anchorsIn(file).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('shards summarized in worker threads merge into the answer of one pass', () => {
  const { merged, onePass } = JSON.parse(runNode(path.join(ROOT, 'docs/examples/shards.mjs')));
  expect(merged).toEqual(onePass);
  expect(merged.all.count).toBe(200_000);
  expect(merged.top).toHaveLength(3);
});

describe('the CSV script', () => {
  const ROWS = ['2024-03-01 10:00,1', '2024-03-01 10:30,', '2024-03-01 10:45,4.5', '2024-03-01 11:00,2.5'];
  const PLAIN = ['timestamp,value', ...ROWS, ''].join('\n');

  function summarize(contents, ...options) {
    fs.writeFileSync(path.join(folder, 'in.csv'), contents);
    return runNode(path.join(ROOT, 'docs/examples/csv.mjs'), 'in.csv', ...options);
  }

  test.each(
    [
      ['a plain file', PLAIN],
      ['a byte order mark and Windows line ends', `\ufeff${PLAIN.replaceAll('\n', '\r\n')}`],
      ['mixed line ends', PLAIN.replace('\n', '\r\n')],
      ['NA for a missing value', PLAIN.replace('10:30,', '10:30,NA')],
      ['UTF-16 with tabs', Buffer.from(`\ufeff${PLAIN.replaceAll(',', '\t')}`, 'utf16le')],
      ['a title and empty rows', `Sensor 7, March\n\n${PLAIN.replaceAll('\n', '\n,\n\n')}`],
      ['quotes and padding', PLAIN.replace('timestamp,value', '"Timestamp" , Value ').replace('4.5', ' "4.5"')],
      ['decimal commas', PLAIN.replaceAll(',', ';').replaceAll('.', ','), '--decimal-comma'],
    ].map(([name, ...args]) => [name, args]),
  )('reads %s', (_, args) => {
    expect(summarize(...args).split('\n')).toEqual([
      'time,count,mean,max',
      '2024-03-01 10:00,1,1,1',
      '2024-03-01 10:30,1,1,1',
      '2024-03-01 10:45,2,2.75,4.5',
      '2024-03-01 11:00,2,3.5,4.5',
      '',
    ]);
  });

  test('with decimal commas, takes a point only between thousands', () => {
    const read = (cell) => summarize(`timestamp;value\n2024-03-01;${cell}\n`, '--decimal-comma');
    expect(read('-1.234.567,5')).toContain(',1,-1234567.5,');
    for (const cell of ['0.125', '1234.567', '1.5']) expect(() => read(cell)).toThrow(/line 2: .*leave out/);
  });

  test('quotes a time that has a comma', () => {
    expect(summarize('timestamp,value\n"Fri, 01 Mar 2024 10:00 GMT",2\n')).toContain(
      '"Fri, 01 Mar 2024 10:00 GMT",1,2,2',
    );
  });

  test('reads Unix seconds once it is told the unit', () => {
    const printed = summarize('timestamp,value\n1709287200,1\n1709290800,3\n', '--time-unit', 's');
    expect(printed).toBe('time,count,mean,max\n1709287200,1,1,1\n1709290800,1,3,3\n');
  });

  test.each([
    [PLAIN.replace('4.5', '"4,5"'), /line 5: "2.5".*"4,5"/],
    [PLAIN.replace('4.5', '4,5'), /line 4/],
    [PLAIN.replace('2024-03-01 10:30', '01/03/2024'), /line 3: "01\/03\/2024" is not a time/],
    [PLAIN.replace('2024-03-01 10:45', ''), /line 4: "" is not a time/],
    [PLAIN.replace('2024-03-01 10:00', '45352.4167'), /line 2: .*has no unit/],
    [PLAIN.replace('value', 'price'), /no field "value"/],
    [`${PLAIN}2024-03-01 09:00,7\n`, /line 6: .*Sort/],
    ['timestamp,value\n2024-03-01,"1,500"\n', /line 2: .*--decimal-comma/],
    [['timestamp,value', ...ROWS.slice(1).toReversed()].join('\n'), /line 3: .*Sort/],
    ['timestamp,value,value\n2024-03-01,1,2\n', /2 columns named "value"/],
  ])('names the cause of refusal %#', (contents, message) => {
    expect(() => summarize(contents)).toThrow(message);
  });
});
