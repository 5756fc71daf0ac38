const { setTimeout: sleep } = require('node:timers/promises');
const { connect } = require('windrow/feed');
const { recorder } = require('./support/recorder.cjs');
const { open, serve, until } = require('./support/server.cjs');

const listen = (address, options) => open(address, { value: 'v', into: [recorder()], ...options });
const never = () => new Promise(() => {});

describe('messages that take time to make', () => {
  test('are awaited, and keep their order', async () => {
    const { url, clients } = await serve();
    listen(url, { subscribe: async () => [sleep(20, { token: 't' }), new Blob([Uint8Array.of(1, 2)]), 'last'] });
    await until(() => clients[0]?.received.length === 3);
    expect(clients[0].received).toEqual(['{"token":"t"}', [1, 2], 'last']);
  });

  test.each([
    [async () => ['ping', 1], '["ping",1]'],
    [new Blob(['a']), [97]],
  ])('serve as pings (%#)', async (message, received) => {
    const { url, clients } = await serve();
    listen(url, { ping: { message, every: 5 } });
    await until(() => clients[0]?.received.length > 0);
    expect(clients[0].received[0]).toEqual(received);
  });

  test('send takes a Blob, and refuses a promise', async () => {
    const { url, clients } = await serve();
    const { feed } = listen(url);
    await until(() => feed.status === 'open');
    expect(() => feed.send(Promise.resolve('a'))).toThrow(/Await it first/);
    feed.send(new Blob(['a']));
    feed.send('b');
    feed.close();
    await until(() => clients[0].socket.readyState === 3);
    expect(clients[0].received).toEqual([[97], 'b']);
  });

  test.each([
    ['fails', () => Promise.reject(new Error('no token')), /^no token$/],
    ['hangs', never, /no answer in 300 ms/],
  ])('a subscription that %s is made again on a new socket', async (_, first, message) => {
    const { url, clients } = await serve();
    let asked = 0;
    const { errors } = listen(url, { connectTimeout: 300, subscribe: () => (++asked === 1 ? first() : 'hello') });
    await until(() => clients.at(-1)?.received.length > 0);
    expect([clients[0].received, clients.at(-1).received]).toEqual([[], ['hello']]);
    expect(errors[0].message).toMatch(message);
  });
});

test('connectTimeout covers the address function, and its late answer is not used', async () => {
  const { url, clients } = await serve();
  let answer;
  const slow = new Promise((resolve) => (answer = resolve));
  const { feed, errors } = listen(() => (errors.length === 0 ? slow : `${url}/fresh`), { connectTimeout: 300 });
  await until(() => feed.status === 'open');
  answer(`${url}/stale`);
  await sleep(50);
  expect(errors[0].message).toBe('The connection failed: no answer in 300 ms.');
  expect(clients.map(({ request }) => request.url)).not.toContain('/stale');
});

test('a server that stays silent is tried again after longer and longer waits', async () => {
  const opened = [];
  const { url } = await serve(() => opened.push(performance.now()));
  listen(url, { idleTimeout: 10, backoff: { min: 80, max: '1s' } });
  await until(() => opened.length >= 4);
  [80, 160, 320].forEach((wait, i) => expect(opened[i + 1] - opened[i]).toBeGreaterThan(wait * 0.7));
});

test.each([
  ['seconds', () => '1'],
  ['a date', () => new Date(Date.now() + 2000).toUTCString()],
])('Retry-After as %s is obeyed', async (_, retryAfter) => {
  const asked = [];
  const verifyClient = (_, answer) =>
    answer(asked.push(performance.now()) > 1, 429, 'Slow down', { 'Retry-After': retryAfter() });
  const { feed, errors } = listen((await serve(undefined, { verifyClient })).url);
  await until(() => feed.status === 'open');
  expect(errors).toEqual([expect.objectContaining({ code: 'WINDROW_CONNECTION', status: 429 })]);
  expect(errors[0].retryAfter).toBeGreaterThan(500);
  expect(asked[1] - asked[0]).toBeGreaterThan(errors[0].retryAfter - 5);
});

test.each([
  [{ authorization: 'Bearer secret\n' }, /"authorization" has a line break/],
  [{ authorization: 'secret\u2026' }, /beyond Latin-1/],
  [{ 'authorization: secret': '' }, /cannot be named "authorization:\.\.\."/],
])('the header %j is refused at once, and not quoted', async (headers, message) => {
  const { url } = await serve();
  const attempt = () => connect(url, { into: [recorder()], headers }).close();
  expect(attempt).toThrow(message);
  expect(attempt).not.toThrow(/secret/);
});

test.each([
  [1000, 'invalid api key', true],
  [1008, '', true],
  [1000, '', false],
  [1001, 'restarting', false],
])('a close with %i %j is an error: %p', async (closeCode, closeReason, isError) => {
  const { url } = await serve(({ socket, send, number }) => {
    send({ welcome: true });
    if (number === 1) socket.close(closeCode, closeReason);
  });
  const { feed, errors } = listen(url);
  await until(() => feed.counters.reconnects === 1);
  expect(errors).toMatchObject(isError ? [{ code: 'WINDROW_CONNECTION', closeCode, closeReason }] : []);
});

test.each([
  [
    'in too many fragments',
    (socket) => Array.from({ length: 17_000 }, () => socket.send(' ', { fin: false })),
    'WINDROW_LIMIT',
  ],
  ['of text that is not UTF-8', (socket) => socket.send(Buffer.of(255), { binary: false }), 'WINDROW_CONNECTION'],
])('a message %s counts as invalid', async (_, spoil, code) => {
  const { url } = await serve(({ socket, number }) => number === 1 && spoil(socket));
  const { feed, errors } = listen(url);
  await until(() => feed.counters.reconnects === 1);
  expect([feed.counters.frames, feed.counters.invalid, errors.map((error) => error.code)]).toEqual([1, 1, [code]]);
});

test('close delivers what send accepted, to a server that is slow to read', async () => {
  const { url, clients } = await serve(({ socket }) => socket.pause());
  const { feed, errors } = listen(url);
  await until(() => feed.status === 'open');
  for (let i = 0; i < 20; i++) expect(feed.send('x'.repeat(2 ** 20))).toBe(true);
  feed.close();
  await sleep(600);
  clients[0].socket.resume();
  await until(() => clients[0].socket.readyState === 3);
  expect([clients[0].received.length, errors]).toEqual([20, []]);
});
