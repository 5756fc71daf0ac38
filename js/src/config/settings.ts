import { INTERPOLATIONS, type StatOptions } from './stat-options.js';
import type { Settings } from '../generated/module.js';
import { DAY, longestOf } from '../input/calendar-unit.js';
import { LIMITS } from '../limits.js';
import type { Requested } from '../stats/catalog.js';
import { native } from '../engine/module.js';
import type { Config } from './config.js';
import type { HistoryConfig } from './history.js';

export type SettingsFields = {
  [Name in keyof Settings as Settings[Name] extends number | boolean ? Name : never]: Settings[Name];
};

/** Seconds are read to the microsecond, and milliseconds as they are. */
const TICKS = { ms: 0, s: 1e3, us: 1e3, ns: 1e6 };

/** Fills in the module's one `Settings`, which is good until the next call. */
export function settingsFor(
  stats: readonly Requested[],
  options: StatOptions,
  fields: Partial<SettingsFields>,
): Settings {
  const settings = native().blankSettings();
  for (const { id, quantile } of stats) settings.want(id, quantile);
  for (const edge of options.buckets) settings.addBucket(edge);
  settings.skipsNaN = options.nan === 'skip';
  settings.ddof = options.ddof;
  settings.interpolation = INTERPOLATIONS.indexOf(options.interpolation);
  settings.accuracy = options.accuracy;
  settings.precision = options.precision;
  settings.ticks = TICKS[options.timeUnit];
  settings.eventLimit = LIMITS.events;
  return Object.assign(settings, fields);
}

export function settingsOf(config: Config & Partial<HistoryConfig>): Settings {
  const settings = settingsFor(config.stats, config.statOptions, config.fields);
  for (const { unit, keep } of config.tiers ?? []) {
    // Months of a wall clock can be longer by a change of offset.
    const slack = keep < 0 && config.zone ? DAY / 12 : 0;
    native().addTier(settings, unit, Math.ceil(longestOf(keep)) + slack, config.weekStart ?? 0);
  }
  return settings;
}
