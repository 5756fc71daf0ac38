import type { Config } from '../config/config.js';
import { ResultShape } from '../stats/results.js';

interface Alike {
  parts: Pick<Config, 'stats' | 'statOptions' | 'fields' | 'stored'>;
  shape: ResultShape;
}

const MOST_KEPT = 32;
const recent = new Map<string, Alike>();

/** What never changes, and so can be shared by objects with the same options. It is most of a small one's memory. */
export function alike({ stats, statOptions, fields, stored }: Config): Alike {
  const name = JSON.stringify([stored, statOptions, fields]);
  let known = recent.get(name);
  if (known) return known;
  known = {
    parts: { stats, statOptions, fields, stored },
    shape: new ResultShape(stats, statOptions.buckets.length).claimingWriter(),
  };
  if (recent.size === MOST_KEPT) recent.clear();
  recent.set(name, known);
  return known;
}
