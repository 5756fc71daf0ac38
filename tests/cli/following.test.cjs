const { once } = require('node:events');
const fs = require('node:fs');
const { restore } = require('windrow');
const { WebSocketServer } = require('ws');
const { AS_TERMINAL, inFolder, parsed, refusalOf, rowsOf, start, write } = require('./support/command.cjs');

const SUM = '-m v=sum(v)';

test.concurrent('a pipe is shown each second, bad rows are counted, and Ctrl+C saves it', async () => {
  const { child, heard, status, until } = start(`--follow ${SUM} --format json --save piped`);
  child.stdin.write('{"v":1}\nnonsense\n{"v":"free"}\n');
  await until(/Skipped 2 rows.*line 3: "free"/, 'stderr');
  child.stdin.write('{"v":2}\n{"v":4');
  await until(/"v":3/);
  child.kill('SIGINT');
  expect([await status, parsed(heard.stdout).at(-1)]).toEqual([0, { v: 3 }]);
  expect(rowsOf('v\n10\n', SUM, '--save piped')).toEqual([{ v: 13 }]);
});

test.concurrent('a closed pipe ends it quietly, and saves it', async () => {
  const { child, heard, status, until } = start(`--follow ${SUM} --save closed`);
  child.stdin.write('v\n5\n');
  await until(/5/);
  child.stdout.destroy();
  expect([await status, heard.stderr]).toEqual([0, '']);
  expect(restore(fs.readFileSync(inFolder('closed'))).total()).toEqual({ v: 5 });
});

test.concurrent('Ctrl+C in the middle of an input saves what was read, and prints no answer', async () => {
  const { child, heard, status } = start(`${SUM} --save stopped`);
  // More than a pipe holds, so the command is reading by the time that this is written.
  await new Promise((resolve) => child.stdin.write(`v\n7\n${'0\n'.repeat(1e6)}`, resolve));
  child.kill('SIGINT');
  expect([await status, heard]).toEqual([130, { stdout: '', stderr: '' }]);
  expect(restore(fs.readFileSync(inFolder('stopped'))).total()).toEqual({ v: 7 });
});

test.concurrent('a file is followed as it grows and is rotated', async () => {
  const { child, status, until } = start(`${write('log.csv', 'v,w\n1,0\n')} --follow ${SUM}`);
  await until(/^1$/m);
  fs.appendFileSync(inFolder('log.csv'), '2,0');
  fs.renameSync(inFolder('log.csv'), inFolder('log.old'));
  write('log.csv', 'w,v\n0,4\n');
  await until(/^7$/m);
  child.kill();
  expect(await status).toBe(0);
});

test.concurrent('a stream may greet before its header, and an open quote costs one row', async () => {
  const { child, status, until } = start(`--follow ${SUM}`);
  child.stdin.write('Logger 7\n');
  await until(/no field "v"/, 'stderr');
  child.stdin.write('k,v\n"a,1\nb,2\n');
  const writing = setInterval(() => child.stdin.write('c,0\n'), 100);
  await until(/^2$/m).finally(() => clearInterval(writing));
  await until(/Skipped 1 row.*line 3: .*never closed/, 'stderr');
  child.stdin.end();
  expect(await status).toBe(0);
});

test('a misspelt field leaves no cube in the way of the right one', () => {
  expect(refusalOf('v\n1\n', '--follow -m sum(w) --save misspelt')).toMatch(/no field "w"/);
  expect(fs.existsSync(inFolder('misspelt'))).toBe(false);
});

test.concurrent('a terminal is redrawn in place, within its height, and the last span empties', async () => {
  const { child, heard, status, until } = start('--follow --last 2s --by k', AS_TERMINAL);
  child.stdin.write(`k,v\n${Array.from({ length: 20 }, (_, i) => `${i},1\n`).join('')}short\n`);
  await until(/and 16 rows more\nSkipped 1 row/);
  await until(/count\(\)\nSkipped 1 row/);
  expect(heard.stdout).toContain('\x1b[7A');
  child.stdin.end();
  expect(await status).toBe(0);
});

test.concurrent('a socket is subscribed to, and read until the command is stopped', async () => {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  server.on('connection', (socket) =>
    socket.on('message', (text) => {
      for (const frame of [{ data: [{ v: 1 }, { v: Number(text) }] }, { heartbeat: 1 }])
        socket.send(JSON.stringify(frame));
    }),
  );
  const { child, status, until } = start(
    `ws://127.0.0.1:${server.address().port} --subscribe 8 --records data ${SUM} -m count()`,
  );
  await until(/^9,2$/m).finally(() => server.close());
  child.kill('SIGINT');
  expect(await status).toBe(0);
});

test.concurrent("two runs on one file lose neither's rows", async () => {
  const { child, heard, status, until } = start(`--follow ${SUM} --save both`);
  child.stdin.write('v\n5\n');
  await until(/5/);
  rowsOf('v\n1\n', SUM, '--save both');
  child.stdin.end();
  expect(await status).toBe(1);
  const files = ['both', /is in (.*)\.$/m.exec(heard.stderr)[1]];
  expect(files.flatMap((file) => rowsOf('', SUM, ['--save', file]))).toEqual([{ v: 1 }, { v: 5 }]);
});

test('a saved cube carries on, and answers other questions', () => {
  const daily = `--time at --every 1d ${SUM} --save daily`;
  rowsOf('at,v\n2024-03-02,1\n', daily);
  rowsOf('at,v\n2024-03-01,2\n2024-03-02,4\n', daily);
  expect(rowsOf('', daily, '--from 2024-03-02')).toMatchObject([{ v: 5 }]);
  expect(rowsOf('', daily, '--order v --limit 1')).toMatchObject([{ v: 2 }]);
});

test('a file is not overwritten by other options, nor after a bad row, nor if it is no cube', () => {
  rowsOf('v\n1\n', SUM, '--save kept');
  const [before, files] = [fs.readFileSync(inFolder('kept')), write('notes', 'Keep this.')];
  expect(refusalOf('v\n1\n', '-m v=max(v) --save kept')).toMatch(/other options: its measures/);
  expect(refusalOf('v\n1\n2\nfree\n', SUM, '--save kept')).toMatch(/line 4/);
  expect(refusalOf('v\n1\n', SUM, '--save', files)).toMatch(/Cannot keep the cube in notes/);
  expect(refusalOf('v\n1\n', SUM, '--save no/such')).toMatch(/no such file/);
  expect([fs.readFileSync(inFolder('kept')), fs.readFileSync(inFolder('notes'), 'utf8')]).toEqual([
    before,
    'Keep this.',
  ]);
});
