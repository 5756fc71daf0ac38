/** What the worker does for each panel, cut down. In the order of the page, they make one program, which a test runs. */
export const SNIPPETS = {
  tiles: {
    about: 'the tiles',
    code: `const live = new KeyedHistory({
  dimensions: ['product', 'region'],
  tiers: { '250ms': '70s', '1s': '310s' },
  stats: ['count', 'mean', 'approxP50', 'histogram'],
  buckets: [25, 50, 75, 100],
});
live.pushRows(orders, { value: 'amount', time: 'time' });

// A 5 s window, as it was at each step of the last minute.
live.seriesAll({ where: { region: 'North' }, last: '1m', every: '250ms', over: '5s' });`,
  },
  faults: {
    about: 'this sum',
    code: `const revenue = new SlidingWindow({ duration: '5s', step: '250ms', stats: ['sum'] });
revenue.pushRows(orders, { value: 'amount', time: 'time' });
revenue.get('sum');`,
  },
  top: {
    about: 'this table',
    code: `live.groups({
  by: ['product'],
  where: { region: 'North' },
  last: '5s',
});`,
  },
  heatmap: {
    about: 'the heatmap',
    code: `live.seriesAll({ last: '1m', every: '1s', stats: ['histogram'] });`,
  },
  candles: {
    about: 'the candles',
    code: `const prices = new KeyedHistory({
  tiers: { '1s': '9m' },
  stats: ['first', 'max', 'min', 'last'],
});
prices.pushRows(orders, { key: 'product', value: 'price', time: 'time' });

const candles = prices.series('Seed tray', { last: '1m', every: '1s' });
rolling(candles.last, { decay: { span: 9, adjust: false }, stats: ['mean'] });`,
  },
  days: {
    about: 'the bars',
    code: `const past = new KeyedHistory({
  dimensions: ['product', 'region'],
  tiers: { '1s': '90s', '10s': '15m', '1m': '90m', '15m': '25h', '1h': '7d', '1d': '3mo' },
  timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
});
past.pushRows(orders, { value: 'amount', time: 'time' });
past.seriesAll({ last: '30d', every: '1d' });`,
  },
  periods: {
    about: 'these periods',
    code: `past.queryAll({ period: '1d' });
past.queryAll({ period: '1d', ago: 1 });
past.queryAll({ period: '1mo' });`,
  },
  past: {
    about: 'the chart and this answer',
    code: `past.seriesAll({
  last: '30d',
  points: 360,
  spacing: 'age',
});
past.queryAll({ last: '30d' }).bounds;`,
  },
  drawers: {
    about: 'the drawers',
    code: `past.layout({ product: 'Seed tray', region: 'North' });`,
  },
  cost: {
    about: 'saving',
    code: `const bytes = past.snapshot();
restore(bytes).queryAll();`,
  },
};
