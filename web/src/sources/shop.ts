import { DEFAULT_RATE } from '../../shop/orders.mjs';
import { formatMoment } from '../format';
import { TwoSums } from '../views/two-sums';
import type { Wire } from '../views/wire';
import type { Hearing, Shape, Source } from './source';

export const SHOP_SHAPE: Shape = {
  time: 'time',
  dimensions: ['product', 'region'],
  value: 'amount',
  price: 'price',
  item: 'customer',
};

export function shopSource(wire: Wire, notify: (text: string) => void): Source {
  const sums = new TwoSums(() =>
    wire.tally('dropped', 'Too late for the 5 s sum. The charts and the history keep them'),
  );
  let rate = DEFAULT_RATE;
  let cursor: { id: number; time: number } | undefined;
  /** Orders are numbered upward, so any below this have come already. */
  let nextId = 0;
  let joined: Hearing | undefined;
  /** The saved history has the orders before this. */
  let since: number | undefined;

  return {
    view: {
      title: 'Synthetic shop',
      isShop: true,
      hasValue: true,
      hasDistinct: true,
      dimensions: ['Product', 'Region'].map((label) => ({ label, plural: `${label.toLowerCase()}s` })),
      accuracy: 0.002,
    },
    shape: SHOP_SHAPE,
    measuring: {
      measures: { orders: 'count()', declined: 'sum(failed)', declinedPercent: '100 * declined / orders' },
      by: [1],
      alert: { when: 'declinedPercent > 10 && orders >= 20', over: '5s' },
    },
    edges: Array.from({ length: 22 }, (_, i) => 15 + 5 * i),
    sums,
    options: {
      records: 'orders',
      subscribe: () => ({ type: 'subscribe', rate, cursor, since }),
      onMessage(frame) {
        nextId = cursor?.id ?? 0;
        cursor = (frame.cursor as typeof cursor) ?? cursor;
        if (frame.type !== 'gap') return;
        const [from, to] = [Number(frame.from), Number(frame.to)];
        joined?.gaps.push({ from, to });
        if (!cursor) return;
        const when = `${formatMoment(from)} to ${formatMoment(to)}`;
        notify(`The orders from ${when} are missing: the page fell further behind than the shop sends again.`);
      },
      idleTimeout: '10s',
      // Long enough for a person to see a dropped connection.
      backoff: { min: '2s', max: '10s' },
    },
    accept(order) {
      if (typeof order.id === 'number' && order.id < nextId) return 'duplicate';
      if (order.amount === 'NaN') order.amount = NaN;
      sums.push(order.amount as number, order.time as number);
    },
    // An injected 1e20 would rightly stay for months, and the backfill after a reload is partly there already.
    isWorthSaving: ({ fault, id, time }) => !fault && (typeof id !== 'number' || (time as number) >= (since ?? 0)),
    join(hearing) {
      [joined, since] = [hearing, hearing.heardUntil];
      if (cursor && cursor.time > since) hearing.gaps.push({ from: since, to: cursor.time });
    },
    track(hearing, isOpen) {
      // A paused shop has nothing more to send up to now, wherever its last heartbeat was.
      const until = isOpen && rate === 0 ? Date.now() : (cursor?.time ?? -Infinity);
      hearing.heardUntil = Math.max(hearing.heardUntil, until);
      hearing.isHeard = isOpen;
    },
    completeUntil: () => cursor?.time,
    obey(command) {
      if (command.type === 'repair') return void sums.plain.recompute();
      if (command.type === 'rate') rate = command.rate;
      return command;
    },
  };
}
