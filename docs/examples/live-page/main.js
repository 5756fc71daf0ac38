import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import { openCube } from 'windrow/worker';

const trades = openCube(new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }), {
  store: 'trades',
  feed: { address: 'wss://stream.binance.com:9443/ws/btcusdt@trade/ethusdt@trade', id: 't' },
  cube: {
    time: 'T',
    dimensions: { symbol: 's' },
    tiers: { '1s': '1h', '1h': '30d' },
    measures: { trades: 'count()', price: 'weightedMean(p, q)', turnover: 'sum(p * q)' },
  },
});

const table = document.querySelector('table');
trades.subscribe({ last: '1h', orderBy: '-turnover' }, (rows) => {
  table.replaceChildren();
  for (const { symbol, trades, price } of rows) {
    const row = table.insertRow();
    for (const text of [symbol, `${trades} trades`, price?.toFixed(2)]) row.insertCell().append(text);
  }
});

const series = [{}, { label: 'Turnover', stroke: 'teal' }];
const chart = new uPlot({ width: 640, height: 240, ms: 1, series }, [[], []], document.body);
trades.subscribe({ by: [], last: '10m', every: '10s', fill: 'empty' }, (rows) => {
  chart.setData([rows.map(({ from }) => from), rows.map(({ turnover }) => turnover)]);
});
