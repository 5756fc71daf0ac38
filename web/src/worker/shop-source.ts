import type { Range } from '../protocol';
import type { Source } from './source';

export function shopSource(address: string, rate: () => number, onSkipped: (gap: Range) => void): Source {
  return {
    view: { title: 'Synthetic shop', isShop: true, hasValue: true, hasGroup: true, hasDistinct: true, accuracy: 0.002 },
    saved: { storageKey: 'shop', name: 'Synthetic shop' },
    address,
    fields: { key: (order) => order.product, group: (order) => order.region, distinct: 'customer', price: 'price' },
    buckets: Array.from({ length: 22 }, (_, i) => 15 + 5 * i),
    read(progress) {
      const since = progress.heardUntil;
      let cursor: { time: number } | undefined;
      return {
        // An injected 1e20 would rightly stay for months, and the backfill after a reload is partly there already.
        isWorthSaving: (order, frame) => !order.fault && (frame.type !== 'backfill' || Number(order.time) >= since),
        markProgress: () =>
          (progress.heardUntil = Math.max(since, rate() === 0 ? Date.now() : (cursor?.time ?? since))),
        completeUntil: () => cursor?.time,
        options: {
          subscribe: () => ({ type: 'subscribe', rate: rate(), cursor, since }),
          onMessage(frame) {
            cursor = (frame.cursor as typeof cursor) ?? cursor;
            if (frame.type !== 'gap') return;
            const gap = { from: Number(frame.from), to: Number(frame.to) };
            progress.gaps.push(gap);
            if (cursor) onSkipped(gap);
          },
          records: 'orders',
          key: 'product',
          value: ({ amount }) => (amount === 'NaN' ? NaN : amount),
          time: 'time',
          id: 'id',
          maxIds: 10_000,
          idleTimeout: '10s',
          // Long enough for a person to see a dropped connection.
          backoff: { min: '2s', max: '10s' },
        },
      };
    },
  };
}
