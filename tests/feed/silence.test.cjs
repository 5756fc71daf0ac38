const { once } = require('node:events');
const { open, serve, until } = require('./support/server.cjs');
const { recorder } = require('./support/recorder.cjs');

// Only the feed's interval is faked, so the sockets are real and nothing depends on the machine's speed.
let tick;
beforeEach(() => jest.spyOn(globalThis, 'setInterval').mockImplementation((callback) => void (tick = callback)));
afterEach(() => jest.restoreAllMocks());

async function start(options) {
  const { url, clients } = await serve(undefined, options);
  const { feed, errors } = open(url, { value: 'v', into: [recorder()] });
  await until(() => feed.status === 'open');
  return {
    feed,
    errors,
    clients,
    /** So many spells pass with no turn for the server. */
    async isDroppedAfter(spells) {
      const { reconnects } = feed.counters;
      while (spells-- > 0 && feed.status === 'open') tick();
      if (feed.status === 'open') return false;
      await until(() => feed.counters.reconnects > reconnects);
      return true;
    },
    /** Sends no frame: the feed's own pong shows that it has read what the server sent before. */
    async answer() {
      const { socket } = clients.at(-1);
      await once(socket, 'ping');
      socket.ping();
      await once(socket, 'pong');
    },
  };
}

test('a server that goes silent without closing is left, and named', async () => {
  const { errors, isDroppedAfter } = await start();
  expect([await isDroppedAfter(2), await isDroppedAfter(2)]).toEqual([false, true]);
  expect(errors).toMatchObject([{ code: 'WINDROW_CONNECTION', message: expect.stringMatching(/answered no ping/) }]);
});

test('a quiet server that answers pings is kept, and left each time that it stops', async () => {
  const { feed, isDroppedAfter, answer } = await start();
  for (let i = 0; i < 5; i++) {
    expect(await isDroppedAfter(2)).toBe(false);
    await answer();
  }
  expect([await isDroppedAfter(4), await isDroppedAfter(4), feed.counters.frames]).toEqual([true, true, 0]);
});

test('a server that has never answered a ping is left only once, until it does', async () => {
  const { clients, isDroppedAfter } = await start({ autoPong: false });
  expect([await isDroppedAfter(4), await isDroppedAfter(20)]).toEqual([true, false]);
  const { socket } = clients[1];
  socket.pong();
  socket.ping();
  await once(socket, 'pong');
  expect(await isDroppedAfter(4)).toBe(true);
});

test('a server that sends frames gets no ping', async () => {
  const { feed, clients } = await start();
  const onPing = jest.fn();
  clients[0].socket.on('ping', onPing);
  for (let v = 1; v <= 5; v++) {
    clients[0].send({ v });
    await until(() => feed.counters.events === v);
    tick();
  }
  feed.send('last');
  await until(() => clients[0].received.length > 0);
  expect([onPing.mock.calls, feed.counters.reconnects]).toEqual([[], 0]);
});
