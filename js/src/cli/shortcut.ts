import type { Cube } from '../index.js';
import type { Shortcut } from './json.js';
import type { Loader } from './loader.js';
import type { Plan } from './plan.js';
import type { ReadOptions } from './read-options.js';

const BY_ARRIVAL = /^(first|last|rank|integral|timeWeightedMean)$/;

/** JSON that is plainly written goes through the feed's reader. What that refuses gets a second look from the loader. */
export async function shortcutInto(
  cube: Cube,
  loader: Loader,
  { definition }: Plan,
  { timeUnit }: ReadOptions,
): Promise<Shortcut> {
  // It takes a while to load, and most runs do not need it.
  const { ingester } = await import('../feed/node.js');
  let refused: number[] = [];
  const ingest = ingester({
    into: cube,
    timeUnit: timeUnit === 'excel' ? undefined : timeUnit,
    maxFrameBytes: 2 ** 28,
    onError: ({ line }: Error & { line?: number }) => line && refused.push(line - 1),
  });
  const { counters } = ingest;
  return {
    get isOpen() {
      return loader.isPlain;
    },
    keepsOrder: definition.counters.length > 0 || definition.statistics.some(({ name }) => BY_ARRIVAL.test(name)),
    take(text) {
      const before = counters.events + counters.skipped;
      refused = [];
      ingest(text);
      return counters.events + counters.skipped > before ? refused : undefined;
    },
  };
}
