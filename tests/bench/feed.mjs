// All of ingest (parsing, reading the fields, and the window's work) beside JSON.parse alone, on the same frames.
import { KeyedWindow } from 'windrow';
import { ingester } from 'windrow/feed';
import { seeded } from '../js/support/random.cjs';
import { race } from './harness/race.mjs';
import { atLeast, timeRatio } from './harness/rows.mjs';

const EVENTS = 50_000;
const START = Date.UTC(2025, 0, 1);
const SYMBOLS = ['BTC', 'ETH', 'SOL', 'XRP', 'ADA', 'DOT', 'LTC', 'BNB'];

/** One trade each 5 ms, so a one-minute window fills and then evicts. */
function makeTrades() {
  const random = seeded(1);
  return Array.from({ length: EVENTS }, (_, i) => ({
    id: 4_000_000_000 + i,
    symbol: `${random.pick(SYMBOLS)}USD`,
    price: random.int(6_000_000, 7_000_000) / 100,
    size: random.int(1, 50_000) / 10_000,
    time: START + i * 5,
    buy: random() < 0.5,
  }));
}

const iso = (time) => new Date(time).toISOString().replace('Z', '125Z');
const uuid = (id) => `00000000-0000-4000-8000-${String(id).padStart(12, '0')}`;

const SHAPES = {
  Binance: {
    options: { key: 's', value: 'p', y: 'q', time: 'T' },
    record: ({ id, symbol, price, size, time, buy }) => {
      const [p, q] = [price.toFixed(8), size.toFixed(8)];
      return { e: 'trade', E: time + 1, s: symbol, t: id, p, q, T: time, m: buy, M: true };
    },
  },
  Coinbase: {
    options: { key: 'product_id', value: 'price', y: 'size', time: 'time' },
    record: ({ id, symbol, price, size, time, buy }) => ({
      type: 'match',
      trade_id: id,
      maker_order_id: uuid(2 * id),
      taker_order_id: uuid(2 * id + 1),
      side: buy ? 'buy' : 'sell',
      size: String(size),
      price: String(price),
      product_id: symbol,
      sequence: 20 * id,
      time: iso(time),
    }),
  },
  Bybit: {
    options: { records: 'data', key: 's', value: 'p', y: 'v', time: 'T' },
    record: ({ id, symbol, price, size, time, buy }) => {
      const [p, v, S] = [price.toFixed(2), String(size), buy ? 'Buy' : 'Sell'];
      return { T: time, s: symbol, S, v, p, L: 'PlusTick', i: uuid(id), BT: false, seq: 20 * id };
    },
  },
  Kraken: {
    options: { records: 'data', key: 'symbol', value: 'price', y: 'qty', time: 'timestamp' },
    record: ({ id, symbol, price, size, time, buy }) => {
      const side = buy ? 'buy' : 'sell';
      return { symbol, side, price, qty: size, ord_type: 'market', trade_id: id, timestamp: iso(time) };
    },
  },
};

function makeFrames({ options, record }, trades, perFrame) {
  const records = trades.map(record);
  return Array.from({ length: EVENTS / perFrame }, (_, i) => {
    const data = records.slice(i * perFrame, (i + 1) * perFrame);
    // Through a buffer, to get the flat string that a socket gives.
    return Buffer.from(JSON.stringify(options.records ? { type: 'update', data } : data[0])).toString();
  });
}

async function measure(shape, perFrame, extra) {
  const trades = makeTrades();
  const frames = makeFrames(shape, trades, perFrame);
  const held = trades.filter(({ symbol, time }) => symbol === 'BTCUSD' && time > trades.at(-1).time - 60_000);
  const total = (of) => held.reduce((sum, trade) => sum + of(trade), 0);
  const expected = total(({ price, size }) => price * size) / total(({ size }) => size);
  const sides = {
    ours: {
      prepare() {
        const window = new KeyedWindow({ duration: '1m', stats: ['count', 'weightedMean'] });
        return { window, ingest: ingester({ ...shape.options, ...extra, into: [window] }) };
      },
      run({ window, ingest }) {
        for (const frame of frames) ingest(frame);
        return { events: ingest.counters.events, ...window.read('BTCUSD') };
      },
      release: ({ window }) => window.dispose(),
    },
    peer: {
      run() {
        let parsed;
        for (const frame of frames) parsed = JSON.parse(frame);
        return parsed;
      },
    },
  };
  const check = ({ ours }) => {
    if (ours.events === EVENTS && ours.count === held.length && Math.abs(ours.weightedMean / expected - 1) < 1e-9)
      return;
    throw new Error(`Expected ${held.length} trades at ${expected}; got ${JSON.stringify(ours)}.`);
  };
  const { ours, peer } = await race(sides, { units: EVENTS, check });
  return timeRatio(ours, peer);
}

const row = (name, shape, perFrame, extra) => ({
  name,
  target: atLeast(0.5),
  measure: () => measure(shape, perFrame, extra),
});

export default {
  title: 'Feed: from JSON text to a keyed one-minute window, for each event',
  columns: ['windrow', 'JSON.parse', 'speed'],
  rows: [
    row('1 a frame, decimal text (Binance)', SHAPES.Binance, 1),
    row('1 a frame, decimal text, ISO times (Coinbase)', SHAPES.Coinbase, 1),
    row('100 a frame, decimal text (Bybit)', SHAPES.Bybit, 100),
    row('100 a frame, numbers, ISO times (Kraken)', SHAPES.Kraken, 100),
    row('1 a frame, with id (Binance)', SHAPES.Binance, 1, { id: 't' }),
    row('100 a frame, with id (Bybit)', SHAPES.Bybit, 100, { id: 'i' }),
  ],
};
