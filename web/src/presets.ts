import type { OwnFeed } from './protocol';

/** Choosing one only fills in the form. docs/feeds.md explains the fields. */
export const PRESETS: Record<string, Partial<OwnFeed>> = {
  'Binance trades': {
    address: 'wss://stream.binance.com:9443/stream?streams=btcusdt@trade/ethusdt@trade',
    records: 'data',
    key: 's',
    value: 'p',
    time: 'T',
    id: 't',
  },
  'Coinbase matches': {
    address: 'wss://ws-feed.exchange.coinbase.com',
    subscribe: '{"type":"subscribe","product_ids":["BTC-USD","ETH-USD"],"channels":["matches"]}',
    only: 'type=match',
    key: 'product_id',
    value: 'price',
    distinct: 'taker_order_id',
    time: 'time',
    id: 'trade_id',
  },
  'Kraken trades': {
    address: 'wss://ws.kraken.com/v2',
    subscribe: '{"method":"subscribe","params":{"channel":"trade","symbol":["BTC/USD","ETH/USD"],"snapshot":false}}',
    records: 'data',
    only: 'channel=trade',
    key: 'symbol',
    value: 'price',
    time: 'timestamp',
    id: 'trade_id',
  },
  'Bybit trades': {
    address: 'wss://stream.bybit.com/v5/public/linear',
    subscribe: '{"op":"subscribe","args":["publicTrade.BTCUSDT","publicTrade.ETHUSDT"]}',
    ping: '{"op":"ping"}',
    records: 'data',
    key: 's',
    value: 'p',
    time: 'T',
    id: 'i',
  },
  'Finnhub trades (needs a token)': {
    address: 'wss://ws.finnhub.io?token=YOUR_TOKEN',
    subscribe: '{"type":"subscribe","symbol":"AAPL"}\n{"type":"subscribe","symbol":"MSFT"}',
    records: 'data',
    key: 's',
    value: 'p',
    time: 't',
  },
  'Bluesky posts, counted': {
    address: 'wss://jetstream1.us-east.bsky.network/subscribe?wantedCollections=app.bsky.feed.post',
    only: 'commit.operation=create',
    key: 'commit.collection',
    distinct: 'did',
    time: 'time_us',
    timeUnit: 'us',
  },
};
