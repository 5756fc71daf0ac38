const { spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');

const BIN = path.join(__dirname, '../../..', require('../../../package.json').bin.windrow);
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'windrow-cli-'));
const children = [];
afterAll(() => {
  for (const child of children) child.kill('SIGKILL');
  fs.rmSync(folder, { recursive: true });
});

/** Flags for Node.js that make both outputs pass for a terminal of eight rows. */
const AS_TERMINAL = [
  '--import',
  'data:text/javascript,for (const it of [process.stdout, process.stderr]) Object.assign(it, { isTTY: true, rows: 8 })',
];

/** Text is split at spaces, and a list is taken as it is. */
const wordsOf = (args) => args.flatMap((it) => (typeof it === 'string' ? it.split(' ') : it)).filter(Boolean);

function run(input, ...args) {
  const options = { input, cwd: folder, encoding: 'utf8', timeout: 50_000, maxBuffer: 2 ** 28 };
  const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, ...wordsOf(args)], options);
  return { status, stdout, stderr };
}

const parsed = (text) => text.split('\n').filter(Boolean).map(JSON.parse);

function rowsOf(input, ...args) {
  const { status, stdout, stderr } = run(input, ...args, '--format json');
  if (status !== 0) throw new Error(stderr);
  return parsed(stdout);
}

/** The message of a run that must fail, with one line and no answer. */
function refusalOf(input, ...args) {
  const { status, stdout, stderr } = run(input, ...args);
  expect({ status, stdout, stderr }).toEqual({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(/^windrow: .*\n$/),
  });
  return stderr;
}

function start(args, nodeFlags = []) {
  const child = spawn(process.execPath, [...nodeFlags, BIN, ...wordsOf([args])], { cwd: folder });
  children.push(child);
  const heard = { stdout: '', stderr: '' };
  for (const name of Object.keys(heard)) child[name].setEncoding('utf8').on('data', (text) => (heard[name] += text));
  const status = once(child, 'close').then(([code]) => code);
  async function until(pattern, name = 'stdout') {
    for (let i = 0; i < 1000 && !pattern.test(heard[name]); i++) await sleep(20);
    expect(heard[name]).toMatch(pattern);
  }
  return { child, heard, status, until };
}

const inFolder = (name) => path.join(folder, name);

function write(name, contents) {
  fs.writeFileSync(inFolder(name), contents);
  return name;
}

const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
const csvOf = (records) => [Object.keys(records[0]), ...records.map(Object.values), ''].join('\n');

module.exports = { AS_TERMINAL, csvOf, inFolder, jsonLines, parsed, refusalOf, rowsOf, run, start, write };
