import { type Address, native } from '../engine/module.js';
import type { Length } from '../input/calendar-unit.js';
import type { Settings } from './parse.js';

/** A length as the module takes it: milliseconds, or minus a number of months. */
export function lengthCode({ milliseconds, months }: Length): number {
  return milliseconds || -months;
}

/** Fills in the module's one `Settings`, which is good until the next call. */
export function sendSettings({ wanted, buckets, tiers, weekStart, ...fields }: Settings): Address {
  const module = native();
  const settings = module.blankSettings();
  for (const { statistic, quantile } of wanted) module.want(settings, statistic, quantile);
  for (const edge of buckets) module.addBucket(settings, edge);
  for (const { unit, keep } of tiers) module.addTier(settings, lengthCode(unit), keep, weekStart);
  for (const [name, value] of Object.entries(fields))
    module[`set_${name as keyof typeof fields}`](settings, value as never);
  return settings;
}
