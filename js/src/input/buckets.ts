import { rangeError, show } from '../errors.js';
import { LIMITS } from '../limits.js';
import { typedArrayKind } from './columns.js';

export function parseBuckets(input: unknown): number[] {
  const edges = Array.isArray(input) || typedArrayKind(input) ? (input as ArrayLike<unknown>) : [];
  if (edges.length > LIMITS.buckets) {
    throw rangeError('WINDROW_LIMIT', `buckets has at most ${LIMITS.buckets} edges; got ${edges.length}.`);
  }
  const buckets = Array.from(edges) as number[];
  const unfit = buckets.findIndex((edge, i) => !Number.isFinite(edge) || edge <= buckets[i - 1]);
  if (buckets.length > 0 && unfit < 0) return buckets;
  throw rangeError(
    'WINDROW_INVALID_OPTION',
    `buckets must be finite numbers that rise, like [10, 100]; got ${unfit < 0 ? show(input) : `${show(buckets[unfit])} at index ${unfit}`}. What lies above the last is counted too.`,
  );
}
