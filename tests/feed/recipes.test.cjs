// Runs the recipes of docs/feeds.md as they stand. Only the host is changed, to a local server.
const fs = require('node:fs');
const path = require('node:path');
const { Cube } = require('windrow');
const { open, serve, until } = require('./support/server.cjs');

const page = fs.readFileSync(path.join(__dirname, '../../docs/feeds.md'), 'utf8');
const [intro, ...sections] = page.split('\n## Recipes\n')[1].split('\n## ')[0].split('\n### ');
const codeOf = (section) => /```ts\n(.*?)```/s.exec(section)[1];
const recipes = new Map(sections.map((section) => [section.split('\n')[0], codeOf(section)]));

const iso = (time, zone = 'Z') => new Date(time).toISOString().replace('Z', `250${zone}`);
/** Each trade feed sends 1 at 100 and 3 at 200. */
const TWO_TRADES = { count: 2, vwap: 175 };
const tradesOf = (cube, symbol) => cube.total({ where: { symbol } });

const FEEDS = {
  Binance: {
    speak({ send }, T) {
      const trade = (s, t, p, q) => ({ stream: `${s}@trade`, data: { e: 'trade', E: T + 2, s, t, p, q, T, m: false } });
      send({ result: null, id: 1 }, trade('ETHUSDT', 5, '100.00000000', '1'), trade('ETHUSDT', 6, '200', '3.00'));
      send(trade('ETHUSDT', 6, '200', '3'), trade('BTCUSDT', 5, '9', '2'), { data: { e: 'serverShutdown', E: T } });
    },
    counters: { frames: 6, events: 3, skipped: 3 },
    check: ({ cube }) => expect([tradesOf(cube, 'ETHUSDT'), tradesOf(cube, 'BTCUSDT').count]).toEqual([TWO_TRADES, 1]),
  },
  'Coinbase Exchange': {
    speak({ send, onJson }, T) {
      onJson(({ type, product_ids: [product_id], channels }) => {
        if (type !== 'subscribe' || !channels.includes('matches')) return;
        const match = (trade_id, price, size) => ({ type: 'match', trade_id, price, size, product_id, time: iso(T) });
        send({ type: 'subscriptions', channels }, { ...match(1, '5', '5'), type: 'last_match' }, match(2, '100', '1'));
        send({ type: 'heartbeat', last_trade_id: 2, product_id, time: iso(T) }, match(3, '200', '3'));
      });
    },
    counters: { frames: 5, events: 2, skipped: 3 },
    check: ({ cube }) => expect(tradesOf(cube, 'BTC-USD')).toEqual(TWO_TRADES),
  },
  Kraken: {
    speak({ send, onJson, socket, number }, T) {
      send({ channel: 'status', type: 'update', data: [{ system: 'online', api_version: 'v2' }] });
      onJson(({ method, params: { channel, symbol } }) => {
        const trade = (trade_id, price, qty) => ({ symbol: symbol[0], price, qty, trade_id, timestamp: iso(T) });
        const data = [trade(1, 100, 1), trade(2, 200, 3)].slice(0, number);
        send({ method, success: true }, { channel, type: 'snapshot', data }, { channel: 'heartbeat' });
        if (number === 1) socket.close();
      });
    },
    counters: { frames: 8, events: 2, skipped: 7, reconnects: 1 },
    check: ({ cube }) => expect(tradesOf(cube, 'BTC/USD')).toEqual(TWO_TRADES),
  },
  Bybit: {
    speak({ send, onJson }, T) {
      onJson(({ op, args }) => {
        send({ success: true, ret_msg: op === 'ping' ? 'pong' : '', op });
        const trade = (i, p, v) => ({ T, s: args[0].split('.')[1], S: 'Buy', v, p, i, seq: 4 });
        if (op === 'subscribe') send({ topic: args[0], ts: T, data: [trade('a', '100', '1'), trade('b', '200', '3')] });
      });
    },
    counters: { frames: 2, events: 2, skipped: 1 },
    async check({ cube, feed, options }) {
      feed.send(options.ping.message);
      await until(() => feed.counters.skipped >= 2);
      expect(tradesOf(cube, 'BTCUSDT')).toEqual(TWO_TRADES);
    },
  },
  Finnhub: {
    speak({ send, onJson, request }, t) {
      if (!request.url.endsWith('token=test-token')) return;
      onJson(({ symbol: s }) => {
        const trade = (p, v) => ({ s, p, v, t });
        send({ type: 'ping' }, { type: 'trade', data: [trade(100, 1), trade(150, 0), { ...trade(200, 3), c: ['1'] }] });
      });
    },
    counters: { frames: 4, events: 4, skipped: 4 },
    check: ({ cube }) => expect([tradesOf(cube, 'AAPL'), tradesOf(cube, 'MSFT')]).toEqual([TWO_TRADES, TWO_TRADES]),
  },
  'Bluesky Jetstream v1': {
    speak({ send }, T) {
      const commit = (operation, time) => ({ time_us: time * 1000 + 7, kind: 'commit', commit: { operation } });
      send(commit('create', T - 90_000), commit('create', T), commit('delete', T), commit('create', T));
      send({ time_us: T * 1000, kind: 'identity', identity: {} }, commit('create', T));
    },
    counters: { frames: 6, events: 4, skipped: 2 },
    check: ({ cube }) => expect(cube.total().count).toBe(3),
  },
  'Bluesky Jetstream v2': {
    speak({ send, socket }, T) {
      const commit = (seq, cid, operation = 'create') => ({
        $type: 'message',
        payload: { seq, cid, operation, time: iso(T), record: cid && { createdAt: iso(T) } },
      });
      socket.on('message', () => socket.terminate());
      socket.ping();
      socket.once('pong', () => {
        send(commit(1, 'a'), commit(2, undefined, 'delete'));
        // From another server, which has its own numbers.
        send(commit(7, 'a'), commit(1, 'b'));
      });
    },
    counters: { frames: 4, events: 2, skipped: 2 },
    check: ({ cube }) => expect(cube.total().count).toBe(2),
  },
  'Home Assistant': {
    speak({ send, onJson, socket }, T) {
      let admitted = false;
      send({ type: 'auth_required' });
      onJson(({ type, id, access_token }) => {
        if (type === 'auth' && (admitted = access_token === 'test-token')) return send({ type: 'auth_ok' });
        if (!admitted || type !== 'subscribe_events' || !Number.isInteger(id)) return socket.terminate();
        const changed = (new_state) => ({ id, type: 'event', event: { data: { old_state: null, new_state } } });
        const attributesOf = (state) => (/\d/.test(state) ? { unit_of_measurement: '°C' } : {});
        const state = (entity_id, state) =>
          changed({ entity_id, state, attributes: attributesOf(state), last_updated: iso(T, '+00:00') });
        send({ id, type: 'result', success: true }, state('sensor.attic', '12.5'), state('light.hall', 'on'));
        send([state('sensor.attic', '13.5'), state('sensor.attic', 'unavailable'), changed(null), changed()]);
      });
    },
    counters: { frames: 6, events: 3, skipped: 6 },
    check: ({ cube }) => expect(cube.rows()).toMatchObject([{ entity_id: 'sensor.attic', last: 13.5 }]),
  },
};

test('every recipe has a server', () => {
  expect([...recipes.keys()]).toEqual(Object.keys(FEEDS));
});

/** Runs a recipe against the server at `url`. What it logs joins `errors`. */
function run(name, url) {
  let running;
  const connect = (address, options) => {
    const { pathname, search } = new URL(address);
    running = { options, ...open(url + pathname + search, options) };
    return running.feed;
  };
  const console = { error: (error) => running.errors.push(error) };
  const scope = { Cube, connect, console, token: 'test-token', host: 'example.test' };
  const program = `${codeOf(intro)}${recipes.get(name)} return { cube };`;
  const targets = new Function(...Object.keys(scope), program)(...Object.values(scope));
  return { ...targets, ...running };
}

test.each(Object.entries(FEEDS))('the recipe for %s', async (name, { speak, counters, check }) => {
  const now = Date.now();
  const running = run(name, (await serve((client) => speak(client, now))).url);
  await until(() => running.feed.counters.frames >= counters.frames);
  expect(running.errors).toEqual([]);
  expect(running.feed.counters).toEqual({ invalid: 0, reconnects: 0, ...counters });
  await check(running);
});

test.each([
  ['Coinbase Exchange', { type: 'error', message: 'no such thing' }, 'open'],
  ['Kraken', { method: 'subscribe', success: false, error: 'no such thing' }, 'open'],
  ['Bybit', { op: 'subscribe', success: false, ret_msg: 'no such thing' }, 'open'],
  ['Finnhub', { type: 'error', msg: 'no such thing' }, 'open'],
  ['Bluesky Jetstream v2', { $type: 'error', error: 'no such thing' }, 'open'],
  ['Home Assistant', { type: 'result', success: false, error: { message: 'no such thing' } }, 'open'],
  ['Home Assistant', { type: 'auth_invalid', message: 'no such thing' }, 'closed'],
])('the recipe for %s reports %j, and is then %s', async (name, refusal, status) => {
  const { feed, errors } = run(name, (await serve(({ send }) => send(refusal))).url);
  await until(() => feed.counters.frames > 0);
  expect([feed.status, errors.map(({ message }) => message)]).toEqual([
    status,
    [expect.stringMatching(/: no such thing$/)],
  ]);
});

test('the recipe for Home Assistant leaves out the time that a sensor was unavailable', async () => {
  const now = Date.now();
  const changed = ([state, minutesAgo]) => ({
    event: {
      data: {
        new_state: {
          entity_id: 'sensor.heater',
          state,
          attributes: { unit_of_measurement: 'W' },
          last_updated: iso(now - minutesAgo * 60_000),
        },
      },
    },
  });
  const states = [
    ['2000', 50],
    ['unavailable', 40],
    ['0', 10],
    ['unknown', 0],
  ];
  const { feed, cube } = run('Home Assistant', (await serve(({ send }) => send(states.map(changed)))).url);
  await until(() => feed.counters.frames > 0);
  expect(cube.rows()[0].mean).toBeCloseTo(1000);
});

test('the recipe for Finnhub stops on a bad token', async () => {
  const { feed, errors } = run('Finnhub', (await serve(undefined, { verifyClient: () => false })).url);
  await until(() => errors.length > 0);
  expect([feed.status, errors[0].status]).toEqual(['closed', 401]);
});
