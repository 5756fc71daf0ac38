// Each day's sales, and the best products, from a CSV file of timestamp, order, product_id, quantity and unit_price:
//   node docs/examples/shop.mjs orders.csv
import { readFileSync } from 'node:fs';
import Papa from 'papaparse';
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
shop.pushMany(Papa.parse(readFileSync(process.argv[2], 'utf8'), { header: true, skipEmptyLines: true }).data);

const report = {
  days: shop.rows({ by: [], every: '1d', fill: 'empty' }),
  best: shop.rows({ having: 'units > 0', orderBy: '-revenue', limit: 5 }),
  today: shop.total({ period: '1d' }),
  weekBefore: shop.total({ period: '1d', shift: '1w' }),
};
console.log(JSON.stringify(report, null, 2));
