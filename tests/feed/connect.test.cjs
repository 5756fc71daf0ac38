const { SlidingWindow } = require('windrow');
const { connect } = require('windrow/feed');
const { recorder } = require('./support/recorder.cjs');
const { open, serve, serveTcp, until } = require('./support/server.cjs');

function listen(address, options) {
  const target = recorder();
  return { values: target.values, ...open(address, { value: 'v', into: [target], ...options }) };
}

describe('a healthy server', () => {
  test('gets text, JSON and bytes as subscriptions, and may answer in text or bytes', async () => {
    const { url, clients } = await serve(({ socket }) => {
      socket.send('{"v":1}');
      socket.send(Buffer.from('{"v":2}'));
    });
    const raw = [];
    const { values, statuses } = listen(url, {
      subscribe: ['hello', { a: 1 }, Uint8Array.of(1, 2)],
      onRawFrame: (data) => raw.push(typeof data === 'string' ? data : data.length),
    });
    await until(() => values.length === 2 && clients[0].received.length === 3);
    expect(clients[0].received).toEqual(['hello', '{"a":1}', [1, 2]]);
    expect([values, raw, statuses]).toEqual([
      [1, 2],
      ['{"v":1}', 7],
      ['connecting', 'open'],
    ]);
  });

  test('gets the headers, the protocol and the pings', async () => {
    const { url, clients } = await serve();
    let id = 0;
    listen(new URL(url), { headers: { 'x-token': 't' }, protocols: 'v2', ping: { message: () => ++id, every: 5 } });
    await until(() => clients[0]?.received.length >= 3);
    const [{ request, socket, received }] = clients;
    expect([request.headers['x-token'], socket.protocol, received.slice(0, 3)]).toEqual(['t', 'v2', ['1', '2', '3']]);
  });

  test('send works only while the socket is open, and queues nothing', async () => {
    const { url, clients } = await serve();
    const { feed } = listen(url);
    expect(feed.send('early')).toBe(false);
    await until(() => feed.status === 'open');
    expect(feed.send('now')).toBe(true);
    await until(() => clients[0].received.length > 0);
    feed.close();
    expect([feed.send('late'), clients[0].received]).toEqual([false, ['now']]);
  });

  test('close stops the frames that have already arrived, and may be called twice', async () => {
    const { url, clients } = await serve(({ send }) => send({ v: 1 }, { stop: true }, { v: 2 }));
    const { feed, values, statuses, errors } = listen(url, { onMessage: ({ stop }) => stop && feed.close() });
    await until(() => clients[0]?.socket.readyState === 3);
    feed.close();
    expect([values, statuses, errors]).toEqual([[1], ['connecting', 'open', 'closed'], []]);
  });

  test('a callback that throws or rejects is reported, and the frame still counts', async () => {
    const { url } = await serve(({ send }) => send({ v: 1 }));
    const { values, errors } = listen(url, {
      onRawFrame: () => JSON.parse('{'),
      onMessage: () => Promise.reject(new Error('later')),
    });
    await until(() => errors.length === 2);
    expect([values, errors[0].name, errors[1].message]).toEqual([[1], 'SyntaxError', 'later']);
  });

  test('a window empties when the feed goes quiet, unless it chose the event clock', async () => {
    const { url } = await serve(({ send }) => send({ v: 1, t: Date.now() }));
    const live = new SlidingWindow({ duration: 50, stats: ['count'] });
    const chosen = new SlidingWindow({ duration: 50, stats: ['count'], clock: 'event' });
    const { feed } = listen(url, { time: 't', into: [live, chosen] });
    await until(() => feed.counters.events === 1 && live.get('count') === 0);
    expect(chosen.get('count')).toBe(1);
  });
});

describe('a server that drops', () => {
  test('is asked for a fresh address and subscription each time, and its replays count once', async () => {
    const { url, clients } = await serve(({ socket, onJson, number }) =>
      onJson(({ from }) => {
        const frame = JSON.stringify([from - 1, from, from + 1].map((v) => ({ v })));
        socket.send(frame, () => number < 3 && socket.close(number === 1 ? 1000 : 4008, 'slow down'));
      }),
    );
    let attempt = 0;
    const { feed, values, statuses, errors } = listen(async () => `${url}/${++attempt}`, {
      subscribe: () => ({ from: values.at(-1) ?? 1 }),
      id: 'v',
    });
    await until(() => feed.counters.frames === 3);
    expect(values).toEqual([0, 1, 2, 3, 4]);
    expect(clients.map(({ request }) => request.url)).toEqual(['/1', '/2', '/3']);
    expect(statuses).toEqual(['connecting', 'open', 'reconnecting', 'open', 'reconnecting', 'open']);
    expect(feed.counters).toEqual({ frames: 3, events: 5, skipped: 4, invalid: 0, reconnects: 2 });
    expect(errors.map(({ message }) => message)).toEqual(['The connection closed with code 4008: slow down.']);
  });

  test('is tried again after longer and longer waits', async () => {
    const attempts = [];
    const { url } = await serveTcp((socket) => {
      attempts.push(performance.now());
      socket.destroy();
    });
    const { feed, errors } = listen(url, { backoff: { min: 40, max: '1s' } });
    await until(() => attempts.length >= 5);
    // A busy machine can only make the waits longer.
    [40, 80, 160, 320].forEach((wait, i) => expect(attempts[i + 1] - attempts[i]).toBeGreaterThan(wait * 0.7));
    expect([feed.status, feed.counters.reconnects, errors[0].code]).toEqual(['reconnecting', 0, 'WINDROW_CONNECTION']);
  });

  test('the handshake is named in the error, without the token', async () => {
    const { url } = await serve(undefined, { verifyClient: () => false });
    const { errors } = listen(`${url}/?token=secret`);
    await until(() => errors.length > 0);
    expect(errors[0].message).toMatch(/401/);
    expect(errors[0].message).not.toMatch(/secret/);
  });

  test('an address function that fails is asked again', async () => {
    const { url } = await serve(({ send }) => send({ v: 1 }));
    let asked = 0;
    const { values, errors } = listen(() => (++asked < 3 ? Promise.reject(new Error('no token')) : url));
    await until(() => values.length === 1);
    expect(errors.map(({ message }) => message)).toEqual(Array(2).fill('The connection failed: no token.'));
  });
});

describe('a server that stalls', () => {
  test('after opening is dropped at the idle timeout', async () => {
    const { url } = await serve(({ request, send, number }) => {
      if (number === 1) request.socket.pause();
      else send({ v: 2 });
    });
    const { values, errors } = listen(url, { idleTimeout: 100 });
    await until(() => values.length > 0);
    expect(errors[0]).toMatchObject({ code: 'WINDROW_CONNECTION', message: expect.stringMatching(/idleTimeout/) });
  });

  test('is not blamed for a pause of our own', async () => {
    const { url, clients } = await serve();
    const { feed, values } = listen(url, { idleTimeout: 1000 });
    await until(() => feed.status === 'open');
    await new Promise(setImmediate);
    clients.at(-1).send({ v: 1 });
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100);
    await until(() => values.length === 1 || feed.counters.reconnects > 0);
    expect(values).toEqual([1]);
  });

  test('in the handshake is given up and tried again', async () => {
    const { url, sockets } = await serveTcp();
    const { errors } = listen(url, { connectTimeout: 50 });
    await until(() => sockets.length >= 2);
    expect(errors[0].message).toBe('The connection failed: no answer in 50 ms.');
  });
});

describe('half a frame', () => {
  test('of JSON is invalid, and the connection stays', async () => {
    const { url } = await serve(({ socket }) => ['{"v":', '1}', '{"v":2}'].forEach((text) => socket.send(text)));
    const { feed, values } = listen(url);
    await until(() => values.length > 0);
    expect(feed.counters).toEqual({ frames: 3, events: 1, skipped: 0, invalid: 2, reconnects: 0 });
  });

  test('on the wire is not joined to the next connection', async () => {
    const { url } = await serve(({ request, send, number }) => {
      // A text frame that promises 100 bytes.
      if (number === 1) request.socket.end(Buffer.from([0x81, 100, ...Buffer.from('{"v":1}')]));
      else send({ v: 2 });
    });
    const { feed, values } = listen(url);
    await until(() => values.length > 0);
    expect([values, feed.counters.invalid, feed.counters.reconnects]).toEqual([[2], 0, 1]);
  });
});

describe('a server that floods', () => {
  test('with frames loses none', async () => {
    const count = 50_000;
    const { url } = await serve(({ send }) => {
      for (let v = 1; v <= count; v++) send({ v });
    });
    const window = new SlidingWindow({ size: count, stats: ['sum'] });
    const { feed } = listen(url, { id: 'v', maxIds: 1000, into: [window] });
    await until(() => feed.counters.frames === count);
    expect(window.get('sum')).toBe((count * (count + 1)) / 2);
  });

  test.each([
    ['over the limit loses that frame', 150, 0],
    ['far over the limit loses the connection', 100_000, 1],
  ])('with a frame %s', async (_, size, reconnects) => {
    const { url } = await serve(({ send, number }) => {
      if (number === 1) send({ v: 1, padding: 'x'.repeat(size) });
      send({ v: 2 });
    });
    const { feed, values, errors } = listen(url, { maxFrameBytes: 100 });
    await until(() => values.length > 0);
    expect(feed.counters).toEqual({ frames: 2, events: 1, skipped: 0, invalid: 1, reconnects });
    expect([values, errors.map(({ code }) => code)]).toEqual([[2], ['WINDROW_LIMIT']]);
  });
});

test.each([
  [() => ['example.test/?token=secret', {}], /address is like .* got "example.test\/"/],
  [() => [42, {}], /address is like/],
  [(url) => [url, { idleTimout: 1 }], /Did you mean 'idleTimeout'/],
  [(url) => [url, { idleTimeout: '30d' }], /at most 24 days/],
  [(url) => [url, { ping: { message: 'hi' } }], /ping.every/],
  [(url) => [url, { ping: { every: '1s' } }], /ping.message/],
  [(url) => [url, { subscribe: { id: 1n } }], /subscribe must be/],
  [(url) => [url, { backoff: { min: '2s', max: '1s' } }], /backoff.min/],
  [(url) => [url, { protocols: 'a b' }], /protocols/],
  [(url) => [url, { headers: new Map() }], /headers/],
  [(url) => [url, { onStatus: 'log' }], /onStatus must be a function/],
])('a bad address or option is refused at once (%#)', async (call, message) => {
  const [address, options] = call((await serve()).url);
  expect(() => connect(address, { into: [recorder()], ...options }).close()).toThrow(message);
});
