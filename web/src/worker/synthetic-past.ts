import { makeOrder, priceLevel } from '../../shop/orders.mjs';
import { RETAIN } from '../protocol';

/** Lone large orders, as [age in minutes, amount], to show that merging loses no spike. */
const SPIKES = [
  [27_000, 210],
  [2900, 185],
  [47, 165],
];

/** A thin sample of the shop's last 30 days. It thickens toward the present, where the drawers are narrow. */
export function syntheticPast(until: number): { products: string[]; amounts: number[]; times: number[] } {
  const products: string[] = [];
  const amounts: number[] = [];
  const times: number[] = [];
  const spikes = [...SPIKES];
  for (let age = RETAIN, id = -1; age > 0; age -= Math.min(15_000, 20 + age / 6000), id--) {
    const time = Math.floor(until - age);
    const { product, amount } = makeOrder(id, time, priceLevel(time));
    const spike = spikes.length > 0 && age < spikes[0][0] * 60_000 ? spikes.shift() : undefined;
    products.push(product);
    amounts.push(spike?.[1] ?? amount);
    times.push(time);
  }
  return { products, amounts, times };
}
