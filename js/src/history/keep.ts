import type { Config } from '../options/config.js';
import { parseTiers, showTiers } from '../options/tiers.js';
import { invalidOption } from '../options/parsers.js';
import { showLength } from '../input/calendar-unit.js';
import { fromStored } from '../options/stored.js';
import type { Options } from '../input/options.js';
import { storeFrame } from '../snapshot/frame.js';
import type { Aggregator } from '../stream/aggregator.js';
import { absorb } from '../stream/merge.js';
import { loadClock, storedClock } from '../stream/stored.js';

function checkKeep({ tiers: ours, className, isHistory }: Config, { retain, tiers }: Options): void {
  if (!isHistory) throw invalidOption(`retain and tiers are for a history, and this is a ${className}.`);
  if (ours.length === 0) {
    if (tiers !== undefined) throw invalidOption('This history is by partition, and cannot take tiers. Give retain.');
    return;
  }
  const units = tiers === undefined ? [] : parseTiers(tiers).map(({ unit }) => showLength(unit));
  if (retain !== undefined || units.join() !== ours.map(({ unit }) => showLength(unit)).join()) {
    throw invalidOption(
      `This history has the tiers ${showTiers(ours)}. Give tiers with the same units, and other keeps.`,
    );
  }
}

/** Moves a restored history into one with the `retain` or `tiers` that `restore` was given, if it was given either. */
export function withOtherKeep(restored: Aggregator, given: Options): Aggregator {
  const { retain, tiers } = given;
  if (retain === undefined && tiers === undefined) return restored;
  const { stream } = restored;
  const { config } = stream;
  checkKeep(config, given);
  const Class = restored.constructor as new (options: Options) => Aggregator;
  const kept = new Class({ ...fromStored(config.stored), clock: config.clock, onDrop: config.onDrop, retain, tiers });
  try {
    const { now } = stream.clock;
    const offsets = storeFrame(stream.engine, config, now)?.offsets;
    if (offsets) kept.stream.config.zone?.keep(offsets);
    absorb(kept.stream, stream, now);
    loadClock(kept.stream, storedClock(stream));
    kept.loadOwnState?.(restored.saveOwnState?.());
  } catch (error) {
    kept.dispose();
    throw error;
  }
  restored.dispose();
  return kept;
}
