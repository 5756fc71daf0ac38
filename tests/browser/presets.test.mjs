// Each preset, on frames in its service's documented shape. The values are made up.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from './support/checks.mjs';
import { readFrames, web } from './support/in-node.mjs';

const T = Date.now() - 2000;
const iso = new Date(T).toISOString().replace('Z', '456Z');

/** In each, a taker buys 1 of X at 10 and sells 3 at 20, the first trade comes again, and Y has a trade with its id. */
const TRADES = [
  { symbol: 'X', id: 1, price: 10, size: 1, buys: true },
  { symbol: 'X', id: 2, price: 20, size: 3, buys: false },
  { symbol: 'X', id: 1, price: 10, size: 1, buys: true },
  { symbol: 'Y', id: 1, price: 70, size: 2, buys: true },
];

const SERVICES = {
  'Binance trades': {
    frames: [
      { result: null, id: 7 },
      ...TRADES.map(({ symbol: s, id: t, price, size, buys }) => ({
        stream: `${s.toLowerCase()}@trade`,
        data: { e: 'trade', E: T + 2, s, t, p: price.toFixed(8), q: size.toFixed(8), T, m: !buys, M: true },
      })),
    ],
  },
  'Coinbase matches': {
    frames: [
      { type: 'subscriptions', channels: [{ name: 'matches', product_ids: ['X'] }] },
      ...[{ ...TRADES[0], id: 0, type: 'last_match' }, ...TRADES].map(({ symbol, id, price, size, buys, type }) => ({
        type: type ?? 'match',
        trade_id: id,
        taker_order_id: `00000000-0000-4000-8000-00000000000${id}`,
        side: buys ? 'sell' : 'buy',
        size: String(size),
        price: String(price),
        product_id: symbol,
        time: iso,
      })),
      { type: 'heartbeat', last_trade_id: 2, product_id: 'X', time: iso },
    ],
    refusal: { type: 'error', message: 'Failed to subscribe' },
  },
  'Kraken trades': {
    frames: [
      '{"channel":"status","type":"update","data":[{"system":"online","connection_id":1234567890123456789}]}',
      { method: 'subscribe', result: { channel: 'trade', symbol: 'X' }, success: true },
      {
        channel: 'trade',
        type: 'update',
        data: TRADES.map(({ symbol, id, price, size, buys }) => ({
          symbol,
          side: buys ? 'buy' : 'sell',
          price,
          qty: size,
          trade_id: id,
          timestamp: iso,
        })),
      },
      { channel: 'heartbeat' },
    ],
    refusal: { method: 'subscribe', success: false, error: 'Failed to subscribe' },
  },
  'Bybit trades': {
    frames: [
      { success: true, ret_msg: '', op: 'subscribe' },
      {
        topic: 'publicTrade.X',
        type: 'snapshot',
        data: TRADES.map(({ symbol: s, id, price, size, buys }) => ({
          T,
          s,
          S: buys ? 'Buy' : 'Sell',
          v: String(size),
          p: price.toFixed(2),
          i: `00000000-0000-5000-8000-00000000000${id}`,
        })),
      },
    ],
    refusal: { success: false, ret_msg: 'Failed to subscribe', op: 'subscribe' },
  },
  'Finnhub trades (needs a token)': {
    frames: [
      { type: 'ping' },
      {
        type: 'trade',
        data: TRADES.with(2, { symbol: 'X', price: 99, size: 0 }).map(({ symbol, price, size }) => ({
          c: ['1'],
          p: price,
          s: symbol,
          t: T,
          v: size,
        })),
      },
    ],
    refusal: { type: 'error', msg: 'Failed to subscribe' },
  },
};

for (const [name, { frames, refusal }] of Object.entries(SERVICES)) {
  test(`${name} counts each trade once, under its taker's side`, async (t) => {
    const preset = web.PRESETS[name];
    const { live, past, wire, feed } = await readFrames(t, preset, frames);
    assert.deepEqual([wire().hints, wire().counters.invalid, (await past()).size.events], [[], 0, 3]);
    const { window, measures } = await eventually(() => (live().measures.rows.length > 0 ? live() : assert.fail()));
    assert.deepEqual(window.top, [
      { key: 'X', count: 2, mean: 15, sum: 30 },
      { key: 'Y', count: 1, mean: 70, sum: 70 },
    ]);
    assert.deepEqual(
      measures.rows.map(({ key, values }) => [...key, ...values].join(' ').toLowerCase()),
      preset.group ? ['y buy 70 2', 'x sell 20 3', 'x buy 10 1'] : ['y 70 2', 'x 17.5 4'],
    );
    await eventually(() => assert.deepEqual(feed.received, preset.subscribe?.split('\n') ?? []));
    if (!refusal) return;
    feed.send(refusal);
    await eventually(() => assert.deepEqual(wire().hints, ['The server said: Failed to subscribe']));
  });
}

test('Bluesky posts, counted, leaves out deletes and accounts', async (t) => {
  const event = (did, operation) => ({
    did,
    time_us: T * 1000,
    kind: 'commit',
    commit: { operation, collection: 'post' },
  });
  const account = { did: 'c', time_us: T * 1000, kind: 'account', account: { active: true } };
  const frames = [event('a', 'create'), account, event('a', 'create'), event('b', 'create'), event('d', 'delete')];
  const { live, wire } = await readFrames(t, web.PRESETS['Bluesky posts, counted'], frames);
  await eventually(() => {
    const { count, distinct } = live().window.columns;
    assert.deepEqual([count.at(-1), Math.round(distinct.at(-1)), wire().hints], [3, 2, []]);
  });
});
