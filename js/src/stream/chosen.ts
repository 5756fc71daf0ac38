import { rangeError } from '../errors.js';
import { parseChosenStats, refuseStats, Trait } from '../stats/catalog.js';
import { ResultShape } from '../stats/results.js';
import type { Stream } from './stream.js';

/** The shape of the answers to a question with these `stats`, or with none. */
export function shapeFor({ config, shape }: Stream, stats: unknown): ResultShape {
  if (stats === undefined) return shape;
  const chosen = parseChosenStats(stats, config.stats);
  if (!config.followsTime)
    refuseStats(chosen, (traits) => traits & Trait.needsDuration, 'needs a window with a duration.');
  return new ResultShape(chosen, config.settings.buckets.length);
}

/** The `stats` of a ranking by `stat`, which must be among those that are kept or chosen. */
export function statsToRankBy(stream: Stream, stat: unknown, stats: unknown): unknown[] {
  const shape = shapeFor(stream, stats);
  const { name, traits } = shape.stats[shape.indexOf(stat)];
  if (!(traits & (Trait.isList | Trait.hasBuckets))) return [name];
  throw rangeError('WINDROW_INVALID_ARGUMENT', `top ranks by a number; ${name} is a list.`);
}
