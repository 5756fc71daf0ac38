const path = require('node:path');
const { Worker } = require('node:worker_threads');
const { remote, serve } = require('windrow/worker');
const { until } = require('../feed/support/server.cjs');

function start(script = 'counter.cjs') {
  const [errors, news] = [[], []];
  const worker = new Worker(path.join(__dirname, 'support', script));
  const counter = remote(worker, { onError: (error) => errors.push(error), onNews: (value) => news.push(value) });
  return { worker, counter, errors, news };
}

test('calls give their results, errors keep their class and code, and close ends the thread', async () => {
  const { worker, counter, errors, news } = start();
  expect(await Promise.all([counter.call('add', 2), counter.call('add', 3)])).toEqual([2, 5]);
  const error = await counter.call('refuse').catch((error) => error);
  expect(error).toBeInstanceOf(RangeError);
  expect(error).toMatchObject({ message: 'Too many.', code: 'WINDROW_LIMIT', path: 'a.b' });
  await expect(counter.call('subtract')).rejects.toThrow(/no method "subtract"/);
  await expect(counter.call('add', () => 1)).rejects.toThrow(/clone/);
  await counter.call('announce', { a: 1 });
  await until(() => news.length > 0);
  await counter.close();
  await expect(counter.call('look')).rejects.toMatchObject({ code: 'WINDROW_DISPOSED' });
  expect([news, errors, worker.threadId]).toEqual([[{ a: 1 }, 'closing'], [], -1]);
});

test('a watcher hears each change once, and a lasting error once', async () => {
  const { counter, errors } = start();
  const heard = [];
  const stop = counter.watch('look', [], (count) => heard.push(count), { every: 1 });
  counter.watch('refuse', [], () => heard.push('nothing'), { every: 1 });
  const lookAgain = async () => {
    const looks = await counter.call('looks');
    while ((await counter.call('looks')) < looks + 3);
  };
  for (const amount of [0, 1, Infinity, NaN]) {
    await counter.call('add', amount);
    await lookAgain();
  }
  stop();
  expect([heard, errors.map(({ code }) => code)]).toEqual([[0, 1, Infinity, NaN], ['WINDROW_LIMIT']]);
  await counter.close();
});

test('a watcher hears of a change inside a Map or a Set', async () => {
  const { counter } = start();
  const heard = [];
  counter.watch('inMap', [], (map) => heard.push(...map.get('count')), { every: 1 });
  await until(() => heard.length > 0);
  await counter.call('add', 2);
  await until(() => heard.length > 1);
  expect(heard).toEqual([0, 2]);
  await counter.close();
});

test('watchers that are stopped before their turn cost the worker nothing', async () => {
  const { counter } = start();
  for (let i = 0; i < 100; i++) counter.watch('look', [], () => {})();
  await new Promise((resolve) => counter.watch('look', [], resolve, { every: '1h' }));
  expect(await counter.call('looks')).toBe(1);
  await counter.close();
});

test.each([
  ['crash', /has died\. Cannot read/],
  ['exit', /has died\. It exited with code 3/],
])('a worker that ends by %s is reported once, and whoever waits on it hears', async (method, message) => {
  const { counter, errors } = start();
  const died = { code: 'WINDROW_WORKER', message: expect.stringMatching(message) };
  const watched = new Promise((onError) => counter.watch('look', [], () => {}, { every: 1, onError }));
  await counter.call('look');
  await expect(counter.call(method)).rejects.toMatchObject(died);
  await expect(counter.call('look')).rejects.toMatchObject(died);
  expect([await watched, ...errors]).toMatchObject([died, died]);
});

test('a script that is not there, and calls on the wrong side, are explained', async () => {
  const { counter, errors } = start('absent.cjs');
  await expect(counter.call('look')).rejects.toThrow(/did not start\. Cannot find module/);
  expect(errors).toHaveLength(1);
  expect(() => remote('worker.js')).toThrow(/must be a Worker/);
  expect(() => serve(() => ({}))).toThrow(/not a worker/);
});
