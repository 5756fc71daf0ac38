import { INTAKE, type Intake } from '../intake.js';
import { DimensionKeys } from '../keys/dimension-keys.js';
import { SimpleKeys } from '../keys/keys.js';
import type { Config } from '../options/config.js';
import { Items } from '../stats/items.js';
import { Aggregator } from './aggregator.js';
import { Stream } from './stream.js';
import type { ValueStream } from './value-input.js';
import { intakeOf } from './value-intake.js';
import { withSharedParts } from './value-schema.js';

/** A class that takes one value, or a pair, for each event. */
export abstract class ValueAggregator extends Aggregator {
  /** @internal */
  declare readonly stream: ValueStream;

  /** @internal */
  constructor(config: Config) {
    const { stats, maxKeys, dimensions, onDrop, options } = config;
    const items = Items.of(stats, { keepsText: onDrop !== undefined, areNumbers: options.counter !== undefined });
    const keys = dimensions
      ? new DimensionKeys(maxKeys, dimensions)
      : maxKeys > 0
        ? new SimpleKeys(maxKeys)
        : undefined;
    super(new Stream(...withSharedParts(config), items, keys));
  }

  /** @internal */
  get [INTAKE](): Intake {
    return intakeOf(this.stream);
  }
}
