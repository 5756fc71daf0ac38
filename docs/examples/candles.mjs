// One-minute candles with buy and sell volume, from Binance's trade frames, one to a line:
//   node docs/examples/candles.mjs < trades.ndjson
import { createInterface } from 'node:readline';
import { Cube } from 'windrow';
import { ingester } from 'windrow/feed';

const candles = new Cube({
  filter: "e == 'trade'",
  time: 'T',
  clock: 'event',
  dimensions: { symbol: 's' },
  duration: '1m',
  step: '1m',
  grace: '2s',
  measures: {
    open: 'first(p, t)',
    high: 'max(p)',
    low: 'min(p)',
    close: 'last(p, t)',
    vwap: 'weightedMean(p, q)',
    // m says that the buyer was the maker, so the taker sold.
    bought: 'sum(m ? 0 : q)',
    sold: 'sum(m ? q : 0)',
    imbalance: '(bought - sold) / (bought + sold)',
  },
  onStep: (candle) => console.log(JSON.stringify(candle)),
});

const ingest = ingester({ into: [candles] });
for await (const line of createInterface({ input: process.stdin })) if (line) ingest(line);
if (candles.total().open !== null) candles.advance(candles.now + 62_000);
