import type { Dimension, Key, SourceView } from './protocol';

export const labelsOf = ({ isShop }: SourceView): Record<Dimension | 'events' | 'sum', string> =>
  isShop
    ? { key: 'Product', group: 'Region', events: 'Orders', sum: 'Revenue' }
    : { key: 'Key', group: 'Group', events: 'Events', sum: 'Sum' };

export const nameOf = (key: Key): string => (key === '' ? '(none)' : String(key));
