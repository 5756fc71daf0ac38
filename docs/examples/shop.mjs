// Each day's sales, and the best products, from a CSV file of timestamp, order, product_id, quantity and unit_price:
//   node docs/examples/shop.mjs orders.csv
import { createReadStream } from 'node:fs';
import { parse } from 'csv-parse';
import { Cube } from 'windrow';

const shop = new Cube({
  time: 'timestamp',
  timeZone: 'Europe/London',
  dimensions: { product: 'product_id' },
  tiers: { '1h': '30d', '1d': '5y' },
  measures: {
    sales: 'sum(quantity > 0 ? quantity * unit_price : 0)',
    refunds: 'sum(quantity < 0 ? -quantity * unit_price : 0)',
    revenue: 'sales - refunds',
    units: 'sum(quantity)',
    orders: 'approxDistinct(order)',
  },
});
for await (const line of createReadStream(process.argv[2]).pipe(parse({ columns: true, bom: true }))) shop.push(line);

const report = {
  days: shop.rows({ by: [], every: '1d', fill: 'empty' }),
  best: shop.rows({ having: 'units > 0', orderBy: '-revenue', limit: 5 }),
  today: shop.total({ period: '1d' }),
  weekBefore: shop.total({ period: '1d', shift: '1w' }),
};
console.log(JSON.stringify(report, null, 2));
