const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { deserialize } = require('node:v8');
const { restore, TiltedHistory } = require('windrow');
const { forget, keep } = require('windrow/store');
const { until } = require('../feed/support/server.cjs');

const OPTIONS = { tiers: { '1h': '1y' }, stats: ['count', 'sum'] };
const opener = (options) => (saved) => (saved ? restore(saved) : new TiltedHistory(options));
const open = opener(OPTIONS);
const sumOf = ({ object }) => object.query().stats.sum;

const root = fs.mkdtempSync(path.join(os.tmpdir(), 'windrow-'));
afterAll(() => fs.rmSync(root, { recursive: true }));
const newFile = () => path.join(fs.mkdtempSync(path.join(root, 'store-')), 'orders');

async function saveOne(file, value = 5) {
  const kept = await keep(file, { open });
  kept.object.push(value);
  await kept.close();
}

function startWriter(file, ending) {
  const child = spawn(process.execPath, [path.join(__dirname, 'support/writer.cjs'), file, ending], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  return { child, exit: once(child, 'exit') };
}

test('an object carries on from its file, in a folder that is made for it', async () => {
  const file = path.join(newFile(), 'deeper');
  await saveOne(file);
  await saveOne(file, 7);
  const kept = await keep(file, { open });
  expect([sumOf(kept), kept.isWriter]).toEqual([12, true]);
  await kept.close();
  await kept.close();
  expect(() => kept.object.query()).toThrow(expect.objectContaining({ code: 'WINDROW_DISPOSED' }));
  await expect(kept.save()).rejects.toMatchObject({ code: 'WINDROW_DISPOSED' });
  expect(fs.readdirSync(path.dirname(file))).toEqual(['deeper']);
});

test('a file that holds a bare snapshot opens', async () => {
  const [file, history] = [newFile(), new TiltedHistory(OPTIONS)];
  history.push(3);
  fs.writeFileSync(file, history.snapshot());
  const kept = await keep(file, { open });
  expect(sumOf(kept)).toBe(3);
  await kept.close();
});

test('a process that ends by itself saves first', async () => {
  const file = newFile();
  expect(await startWriter(file, 'ends').exit).toEqual([0, null]);
  const kept = await keep(file, { open });
  expect(sumOf(kept)).toBe(5050);
  await kept.close();
});

test.concurrent('after a writer is killed, the next counts each event once', async () => {
  const file = newFile();
  const { child, exit } = startWriter(file, 'runs');
  await once(child.stdout, 'data');
  child.kill('SIGKILL');
  await exit;
  let position;
  const kept = await keep(file, { open, start: (_, state) => void (position = state.position) });
  expect(position).toBeGreaterThan(100);
  expect([kept.isWriter, sumOf(kept)]).toEqual([true, (position * (position + 1)) / 2]);
  await kept.close();
});

test.concurrent('one writes and another follows, takes over by a reset, and hands back by closing', async () => {
  const file = newFile();
  const [log, errors] = [[], []];
  const join = (name) =>
    keep(file, {
      open,
      every: 20,
      onError: ({ message }) => errors.push(`${name}: ${message}`),
      start() {
        log.push(`${name} starts`);
        return { close: () => log.push(`${name} stops`) };
      },
    });
  const first = await join('first');
  const second = await join('second');
  expect([first.isWriter, second.isWriter, second.source]).toEqual([true, false, undefined]);
  first.object.push(5);
  await until(() => sumOf(second) === 5);
  await expect(second.save()).rejects.toThrow(/Another tab or process/);
  expect(() => second.object.push(9)).toThrow(/only follows/);

  await second.reset();
  second.object.push(2);
  await until(() => !first.isWriter && sumOf(first) === 2);
  second.object.push(1);
  await second.close();
  await until(() => first.isWriter);
  expect(sumOf(first)).toBe(3);
  expect(log).toEqual(['first starts', 'first stops', 'second starts', 'second stops', 'first starts']);
  expect(errors).toEqual([expect.stringMatching(/^first: .* has taken over/)]);
  await first.close();
});

test.concurrent(
  'a follower with other options shows nothing of the writer, and one with its options can take over',
  async () => {
    const [file, errors] = [newFile(), []];
    const first = await keep(file, { open, every: 20, onError() {} });
    first.object.push(5);
    await first.save();
    const [other, alike] = await Promise.all([
      keep(file, { open: opener({ ...OPTIONS, timeZone: 'Asia/Tokyo' }), onError: (error) => errors.push(error) }),
      keep(file, { open }),
    ]);
    expect([sumOf(other), errors]).toMatchObject([
      0,
      [{ message: expect.stringMatching(/other options: timeZone\.$/) }],
    ]);
    await other.close();
    await alike.takeOver();
    alike.object.push(1);
    await until(() => !first.isWriter);
    expect(sumOf(alike)).toBe(6);
    await first.close();
    await alike.close();
  },
);

test.concurrent('a writer that was stalled does not overwrite what the next has saved', async () => {
  const file = newFile();
  await saveOne(file);
  const child = spawn(process.execPath, [path.join(__dirname, 'support/stalled.cjs'), file]);
  const said = child.stderr.toArray();
  await once(child.stdout, 'data');
  const kept = await keep(file, { open });
  await until(() => kept.isWriter);
  kept.object.push(2);
  await kept.close();
  fs.writeFileSync(`${file}.resume`, '');
  expect(String(await said)).toMatch(/has taken over/);
  expect(restore(deserialize(fs.readFileSync(file)).snapshot).query().stats.sum).toBe(7);
});

test('a changed option that a restored object cannot take is told of, and costs no data', async () => {
  const [file, errors] = [newFile(), []];
  await saveOne(file);
  const kept = await keep(file, {
    open: opener({ ...OPTIONS, timeUnit: 's' }),
    onError: (error) => errors.push(error),
  });
  expect([sumOf(kept), errors]).toMatchObject([
    5,
    [{ message: expect.stringMatching(/until reset\(\): timeUnit\.$/) }],
  ]);
  await kept.close();
});

test.concurrent('forget deletes a file, but not one that is open', async () => {
  const file = newFile();
  const kept = await keep(file, { open });
  await expect(forget(file)).rejects.toThrow(/is open/);
  await kept.close();
  await forget(file);
  expect(fs.readdirSync(path.dirname(file))).toEqual([]);
});

test.each([
  ['is damaged', OPTIONS, (file) => fs.truncateSync(file, 40), /snapshot/i],
  ['has other options', { ...OPTIONS, stats: ['sum', 'max'] }, () => {}, /stats/],
])('what %s is told of and set aside, never overwritten', async (_, options, spoil, cause) => {
  const [file, errors] = [newFile(), []];
  await saveOne(file);
  spoil(file);
  const before = fs.readFileSync(file);
  const kept = await keep(file, { open: opener(options), onError: (error) => errors.push(error) });
  expect(sumOf(kept)).toBe(0);
  await kept.close();
  expect(errors).toMatchObject([{ code: 'WINDROW_STORAGE', message: expect.stringMatching(cause) }]);
  expect(fs.readFileSync(/it is now "(.*?)"/.exec(errors[0].message)[1])).toEqual(before);
});

test('a mistake in the options rejects, moves nothing and leaves no lock', async () => {
  const file = newFile();
  await saveOne(file);
  const mistaken = () => new TiltedHistory({ teirs: {} });
  await expect(keep(file, { open: mistaken })).rejects.toMatchObject({ code: 'WINDROW_UNKNOWN_OPTION' });
  await expect(keep(file, { open, evry: 1 })).rejects.toThrow(/every/);
  await expect(keep(file, {})).rejects.toThrow(/open must be a function/);
  await expect(keep('', { open })).rejects.toMatchObject({ code: 'WINDROW_INVALID_ARGUMENT' });
  expect(fs.readdirSync(path.dirname(file))).toEqual(['orders']);
});

test('a failing write is told once, the object carries on, and saving resumes', async () => {
  const [file, errors] = [newFile(), []];
  fs.mkdirSync(`${file}.new`);
  const kept = await keep(file, { open, every: 5, onError: (error) => errors.push(error) });
  kept.object.push(5);
  await until(() => errors.length > 0);
  await expect(kept.save()).rejects.toThrow(/carries on unsaved\. EISDIR/);
  fs.rmdirSync(`${file}.new`);
  await until(() => kept.savedAt !== undefined);
  await kept.close();
  expect(errors).toHaveLength(1);
  const again = await keep(file, { open });
  expect(sumOf(again)).toBe(5);
  await again.close();
});

test('where nothing can be stored, the source still starts', async () => {
  const [file, errors] = [newFile(), []];
  fs.writeFileSync(file, 'not a folder');
  const start = (history) => void history.push(5);
  const kept = await keep(path.join(file, 'orders'), { open, start, onError: (error) => errors.push(error) });
  expect([sumOf(kept), kept.isWriter]).toEqual([5, true]);
  await kept.close();
  expect(errors).toMatchObject([{ code: 'WINDROW_STORAGE', message: expect.stringMatching(/unsaved/) }]);
});

test("a newer release's snapshot is left as it is", async () => {
  const [file, errors] = [newFile(), []];
  await saveOne(file);
  const before = fs.readFileSync(file);
  const tooNew = Object.assign(new Error('It is too new.'), { code: 'WINDROW_SNAPSHOT_VERSION' });
  const kept = await keep(file, {
    open(saved) {
      if (saved) throw tooNew;
      return open();
    },
    onError: (error) => errors.push(error),
  });
  await kept.close();
  expect([errors.map(({ cause }) => cause), fs.readFileSync(file)]).toEqual([[tooNew], before]);
});
