/** What the worker does for each panel, cut down. In the order of the page, they make one program, which a test runs. */
export const SNIPPETS = {
  tiles: {
    about: 'the tiles',
    code: `const live = new Cube({
  time: 'time',
  dimensions: ['product', 'region'],
  tiers: { '250ms': '70s', '1s': '310s' },
  measures: {
    orders: 'count()',
    mean: 'mean(amount)',
    p50: 'approxP50(amount)',
    customers: 'approxDistinct(customer)',
    sizes: 'histogram(amount, [25, 50, 75, 100])',
    open: 'first(price)',
    close: 'last(price)',
  },
});
live.pushMany(orders);

// A 5 s window, as it was at each step of the last minute.
live.rows({ by: [], where: { region: 'North' }, last: '1m', every: '250ms', over: '5s' });`,
  },
  faults: {
    about: 'this sum',
    code: `const revenue = new SlidingWindow({ duration: '5s', step: '250ms', stats: ['sum'] });
revenue.pushRows(orders, { value: 'amount', time: 'time' });
revenue.get('sum');`,
  },
  top: {
    about: 'this table',
    code: `live.rows({
  by: ['product'],
  last: '5s',
  orderBy: '-orders',
  limit: 8,
});`,
  },
  measures: {
    about: 'the measures and the alert',
    code: `const payments = new Cube({
  time: 'time',
  dimensions: ['region'],
  duration: '5s',
  measures: { orders: 'count()', declinedPercent: '100 * mean(failed)' },
  alerts: { declining: { when: 'declinedPercent > 10 && orders >= 20' } },
});
payments.pushMany(orders);
payments.alerts();`,
  },
  heatmap: {
    about: 'the heatmap',
    code: `live.rows({ by: [], last: '1m', every: '1s', measures: ['sizes'] });`,
  },
  candles: {
    about: 'the candles',
    code: `const candles = live.rows({ by: [], where: { product: 'Seed tray' }, last: '1m', every: '1s' });
const closes = candles.map(({ close }) => close);
rolling(closes, { decay: { span: 9, adjust: false }, stats: ['mean'] });`,
  },
  days: {
    about: 'the bars',
    code: `const past = new Cube({
  time: 'time',
  dimensions: ['product', 'region'],
  tiers: { '1s': '90s', '10s': '15m', '1m': '90m', '15m': '25h', '1h': '7d', '1d': '3mo' },
  timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  measures: { orders: 'count()', revenue: 'sum(amount)', mean: 'revenue / orders' },
});
past.pushMany(orders);
past.rows({ by: [], last: '30d', every: '1d' });`,
  },
  periods: {
    about: 'these periods',
    code: `past.total({ period: '1d' });
past.total({ period: '1d', ago: 1 });
past.total({ period: '1mo' });`,
  },
  past: {
    about: 'the chart and this answer',
    code: `past.rows({ by: [], last: '1d', every: '15m' });
const { from, to, exact } = past.total({ last: '1d' });`,
  },
  drawers: {
    about: 'the drawers',
    code: `// Where a drawer is wider than a second, its row is too.
past.rows({ by: [], every: '1s' });`,
  },
  cost: {
    about: 'saving',
    code: `const bytes = past.snapshot();
restore(bytes).total();`,
  },
};
