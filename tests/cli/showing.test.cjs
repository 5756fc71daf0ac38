const { execFileSync } = require('node:child_process');
const { AS_TERMINAL, inFolder, jsonLines, refusalOf, rowsOf, run, start, write } = require('./support/command.cjs');

test('a table is aligned, whatever the script, and its numbers are readable', () => {
  const input = 'k,v,w\n日本語,1234567.891,0.00123\ntea,2,\n';
  expect(run(input, '--by k -m v=sum(v) -m w=mean(w) -m n=count() --format table').stdout.split('\n')).toEqual([
    'k                  v        w  n',
    'tea             2.00        -  1',
    '日本語  1,234,567.89  0.00123  1',
    '',
  ]);
});

test('no format, note or message lets an escape through', () => {
  const keys = ['\x1b[2J', '\x9b2J', '\u202eabc', 'a\rb'];
  const input = jsonLines(keys.map((k) => ({ k, [k]: 1 })));
  const outputs = ['table', 'csv', 'json'].map((format) => run(input, '--by k -m topK(k) --format', format).stdout);
  for (const text of [...outputs, run(input).stdout, refusalOf(input, '--by x')]) {
    expect(text).toContain('u009b');
    expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  }
  expect(rowsOf(input, '--by k').map(({ k }) => k)).toEqual(keys.toSorted());
});

test('no CSV cell is a formula, and numbers stay numbers', () => {
  const input = jsonLines(['-3', ' =1', '+1+1', '-1+1', '=1\n+1', '@x', 'a;=1'].map((k) => ({ k, v: 1 })));
  expect(run(input, '--by k -m -sum(v)').stdout).toBe(
    `k,"'-sum(v)"\n-3,-1\n"' =1",-1\n"'+1+1",-1\n"'-1+1",-1\n"'=1\n+1",-1\n"'@x",-1\n"a;=1",-1\n`,
  );
});

test('the help fits a screen, and starts with three examples', () => {
  const lines = run('', '--help').stdout.trimEnd().split('\n');
  expect(lines.slice(0, 3)).toEqual(Array(3).fill(expect.stringMatching(/windrow .*-m /)));
  expect(lines.length).toBeLessThanOrEqual(23);
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
});

test.each([
  ['a b.csv', "Sales\n\nDate,Time,Shop's name,Unit Price\n13/03/2024,09:00,x,4.5\n", /Unit Price +number +4.5/],
  ['log.json', '{"ts":1710320400,"req":{"route":"x","ms":4.5}}\n', /req.route +text +x/],
])('%s alone gets its fields listed, and a command that works', (name, text, line) => {
  const { stdout } = run('', [write(name, text)]);
  expect(stdout).toMatch(line);
  const command = stdout.trim().split('\n').at(-1).replace('windrow', "printf '%s\\n'");
  const words = execFileSync('sh', ['-c', command], { cwd: inFolder('.'), encoding: 'utf8' })
    .trim()
    .split('\n');
  expect(rowsOf('', words).map(Object.values)).toEqual([['2024-03-13T00:00:00Z', '2024-03-14T00:00:00Z', 'x', 1, 4.5]]);
});

test('a terminal gets a table, and sees the progress of a slow input', async () => {
  const { child, heard, status, until } = start('-m n=count()', AS_TERMINAL);
  child.stdin.write('v\n');
  const writing = setInterval(() => child.stdin.write('1\n'.repeat(1000)), 50);
  await until(/\d MB/, 'stderr').finally(() => clearInterval(writing));
  child.stdin.end();
  expect([await status, heard.stdout]).toEqual([0, expect.stringMatching(/^ +n\n\d+,000\n$/)]);
  expect(heard.stderr.split('\r').at(-1)).not.toContain('MB');
});
