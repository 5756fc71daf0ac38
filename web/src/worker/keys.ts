import type { Dimension, Key } from '../protocol';
import type { Row, Source } from './source';

export const MAX_KEYS = 500;
export const OTHERS = { key: '(others)', group: '(others)' };

type FullKey = Record<Dimension, unknown>;

/** Reads the key of a record. Past the first MAX_KEYS, it is OTHERS, so that memory is bounded and totals stay right. */
export function keyReader(
  { fields, view }: Source,
  known: Record<Dimension, Key>[],
): (record: Row) => FullKey | undefined {
  const keys = new Map<unknown, Map<unknown, FullKey>>();
  let size = 0;
  const add = (full: FullKey): FullKey => {
    keys.set(full.key, (keys.get(full.key) ?? new Map<unknown, FullKey>()).set(full.group, full));
    size++;
    return full;
  };
  known.forEach(add);
  const partOf = (found: unknown): unknown => (typeof found === 'boolean' ? String(found) : (found ?? ''));
  return (record) => {
    const key = partOf(fields.key?.(record));
    const group = partOf(fields.group?.(record));
    // Where records are only counted, one without its key is an acknowledgment.
    if (key === '' && fields.key && !view.hasValue) return undefined;
    // The feed refuses these, with the reason.
    if (typeof key === 'object' || typeof group === 'object') return { key, group };
    return keys.get(key)?.get(group) ?? (size < MAX_KEYS ? add({ key, group }) : OTHERS);
  };
}
