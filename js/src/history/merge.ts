import { checkMergeable } from '../options/compare.js';
import { rangeError } from '../errors.js';
import { type Aggregator, streamToMerge } from '../stream/aggregator.js';
import { merge } from '../stream/merge.js';
import type { Stream } from '../stream/stream.js';

/** Cells that were cut by other offsets would fall across our edges. */
function checkSameOffsets(stream: Stream, other: Stream): void {
  const [ours, theirs] = [stream.config.zone, other.config.zone];
  if (!ours || !theirs || (ours.followsRules && theirs.followsRules)) return;
  const { now } = other.clock;
  const from = Math.max(other.sync().handle.earliest(), now - theirs.back);
  if (from > now || ours.transitionsIn(from, now + 1).join() === theirs.transitionsIn(from, now + 1).join()) return;
  throw rangeError(
    'WINDROW_OPTIONS_DIFFER',
    `The histories' cells do not line up: one was saved when the rules of its timeZone, ${ours.rules.name}, were others.`,
  );
}

export function mergeHistories(into: Aggregator, from: unknown): void {
  const { stream } = into;
  const other = streamToMerge(into, from);
  checkMergeable(stream.config, other.config);
  checkSameOffsets(stream, other);
  stream.change(() => merge(stream, other));
}
