import { INTERPOLATIONS, type StatOptions } from './stat-options.js';
import type { Settings, SettingsFields } from '../generated/module.js';
import { LIMITS } from '../limits.js';
import type { Requested } from '../stats/catalog.js';
import { native } from '../engine/module.js';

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
  settings.skipsNaN = options.nan === 'skip';
  settings.ddof = options.ddof;
  settings.interpolation = INTERPOLATIONS.indexOf(options.interpolation);
  settings.accuracy = options.accuracy;
  settings.precision = options.precision;
  settings.ticks = TICKS[options.timeUnit];
  settings.eventLimit = LIMITS.events;
  return Object.assign(settings, fields);
}
