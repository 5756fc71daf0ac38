import { parseChosenStats, refuseStats, Trait } from '../stats/catalog.js';
import { ResultShape } from '../stats/results.js';
import type { ValueStream } from '../stream/value-input.js';
import type { Config } from '../options/config.js';
import type { Requested } from '../stats/catalog.js';
import { rangeError } from '../errors.js';

/** The shape of the answers to a question with these `stats`, or with none. */
export function shapeFor({ config, schema }: ValueStream, stats: unknown): ResultShape {
  if (stats === undefined) return schema.shape;
  const chosen = parseChosenStats(stats, config.stats);
  if (!config.followsTime) {
    refuseStats(chosen, (traits) => traits & Trait().needsDuration, 'needs a window with a duration.');
  }
  return new ResultShape(chosen, config.options);
}

/** For a question about several keys together. */
export function refuseOfOneKey({ options, className }: Config, stats: readonly Requested[]): void {
  const [others, advice] =
    className === 'Cube'
      ? ['measures', 'Group by every dimension, or choose one value of each in where.']
      : ['stats', 'Read each key, or use groups without by.'];
  if (options.decay) {
    const message = `Decay belongs to one key's events, so keys cannot be taken together. ${advice}`;
    throw rangeError('WINDROW_INVALID_ARGUMENT', message);
  }
  refuseStats(
    stats,
    (traits) => traits & Trait().ofOneSeries,
    `belongs to one key's events, so keys cannot be taken together for it. Choose others with ${others}. ${advice}`,
  );
}
