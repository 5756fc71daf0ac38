import { dailyTrade, makeOrder, priceLevel } from '../../shop/orders.mjs';
import { MONTH } from '../protocol';

/** Lone large orders, as [age in minutes, amount], to show that merging loses no spike. */
const SPIKES = [
  [27_000, 210],
  [2900, 185],
  [47, 165],
];

/** A thin sample of the shop's last 30 days. It thickens toward the present, where the drawers are narrow. */
export function* syntheticPast(until: number): Generator<ReturnType<typeof makeOrder>> {
  const spikes = [...SPIKES];
  for (let age = MONTH, id = -1; age > 0; id--) {
    const time = Math.floor(until - age);
    const order = makeOrder(id, time, priceLevel(time));
    const spike = spikes.length > 0 && age < spikes[0][0] * 60_000 ? spikes.shift() : undefined;
    yield spike ? { ...order, amount: spike[1] } : order;
    age -= Math.min(18_000 / dailyTrade(time), 20 + age / 1000);
  }
}
