import { INTERPOLATIONS, type StatOptions } from './stat-options.js';
import type { MainModule as Module } from '../generated/module.js';
import { DAY, longestOf } from '../input/calendar-unit.js';
import { LIMITS } from '../limits.js';
import type { Requested } from '../stats/catalog.js';
import { type Address, native } from '../engine/module.js';
import type { Config } from './config.js';
import type { HistoryConfig } from './history.js';

type Setter = Extract<keyof Module, `set_${string}`>;

export type SettingsFields = {
  [Name in Setter as Name extends `set_${infer Field}` ? Field : never]: Parameters<Module[Name]>[1];
};

/** Seconds are read to the microsecond, and milliseconds as they are. */
const TICKS = { ms: 0, s: 1e3, us: 1e3, ns: 1e6 };

/** Fills in the module's one `Settings`, which is good until the next call. */
export function settingsFor(
  stats: readonly Requested[],
  options: StatOptions,
  fields: Partial<SettingsFields>,
): Address {
  const module = native();
  const settings = module.blankSettings();
  for (const { id, quantile } of stats) module.want(settings, id, quantile);
  for (const edge of options.buckets) module.addBucket(settings, edge);
  module.set_skipsNaN(settings, options.nan === 'skip');
  module.set_ddof(settings, options.ddof);
  module.set_interpolation(settings, INTERPOLATIONS.indexOf(options.interpolation));
  module.set_accuracy(settings, options.accuracy);
  module.set_precision(settings, options.precision);
  module.set_ticks(settings, TICKS[options.timeUnit]);
  module.set_eventLimit(settings, LIMITS.events);
  for (const [name, value] of Object.entries(fields)) {
    module[`set_${name as keyof SettingsFields}`](settings, value as never);
  }
  return settings;
}

export function settingsOf(config: Config & Partial<HistoryConfig>): Address {
  const settings = settingsFor(config.stats, config.statOptions, config.fields);
  for (const { unit, keep } of config.tiers ?? []) {
    // Months of a wall clock can be longer by a change of offset.
    const slack = keep < 0 && config.zone ? DAY / 12 : 0;
    native().addTier(settings, unit, Math.ceil(longestOf(keep)) + slack, config.weekStart ?? 0);
  }
  return settings;
}
