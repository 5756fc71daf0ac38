import type { Config } from '../options/config.js';
import { ResultShape } from '../stats/results.js';

interface Alike {
  parts: Pick<Config, 'stats' | 'options' | 'settings' | 'stored'>;
  shape: ResultShape;
}

const MOST_KEPT = 32;
const recent = new Map<string, Alike>();

/** What never changes, and so can be shared by objects with the same options. It is most of a small one's memory. */
export function alike({ stats, options, settings, stored }: Config): Alike {
  const name = JSON.stringify([stored, settings]);
  let known = recent.get(name);
  if (known) return known;
  known = {
    parts: { stats, options, settings, stored },
    shape: new ResultShape(stats, settings.buckets.length).claimingWriter(),
  };
  if (recent.size === MOST_KEPT) recent.clear();
  recent.set(name, known);
  return known;
}
