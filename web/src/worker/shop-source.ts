import type { Source } from './source';

export function shopSource(address: string, rate: () => number): Source {
  let cursor: unknown;
  return {
    address,
    host: null,
    storageKey: 'shop',
    accuracy: 0.002,
    hasDistinct: true,
    distinct: 'customer',
    options: {
      subscribe: () => ({ type: 'subscribe', rate: rate(), cursor }),
      onMessage: (frame) => (cursor = frame.cursor ?? cursor),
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
}
