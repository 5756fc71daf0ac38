import { rangeError, show, typeError } from '../errors.js';
import {
  DAY,
  inMilliseconds,
  type Length,
  longestOf,
  parseLength,
  parseUnit,
  showLength,
  timesIn,
  WEEK,
  widthOf,
  YEAR,
} from '../input/calendar-unit.js';
import type { Duration } from '../input/duration.js';
import { DIGITS } from '../input/time.js';
import { LIMITS } from '../limits.js';
import { invalidOption, type TimeZone } from './parsers.js';

/** How long the cells of each unit are kept, as in `{ '1m': '2d', '1h': '90d', '1d': '5y' }`. */
export type Tiers = Readonly<Record<string, Duration>>;

export interface Tier {
  unit: Length;
  keep: Length;
  /** Whether the unit had a name, and was not just milliseconds. */
  isText: boolean;
}

export function checkCalendarKeep(keep: number, name: string): void {
  if (keep <= LIMITS.calendarYears * YEAR) return;
  throw rangeError('WINDROW_LIMIT', `${name} may be at most ${LIMITS.calendarYears} years on a calendar.`);
}

function parseTier([name, given]: [string, unknown]): Tier {
  const isText = !DIGITS.test(name);
  const unit = parseUnit(isText ? name : Number(name), "A tier's unit");
  const owner = `The keep of tier ${show(name)}`;
  const keep = parseLength(given, owner);
  checkCalendarKeep(widthOf(keep), owner);
  if (longestOf(keep) < widthOf(unit)) {
    throw invalidOption(
      `${owner} is shorter than one cell. Write the unit first and its keep second, like { '1m': '2d' }.`,
    );
  }
  if (widthOf(keep) / widthOf(unit) > LIMITS.unmergedPartitions) {
    throw rangeError(
      'WINDROW_LIMIT',
      `${owner} may span at most ${LIMITS.unmergedPartitions} cells. Shorten it, and add a coarser tier.`,
    );
  }
  return { unit, keep, isText };
}

function checkFollows(finer: Tier, { unit, keep }: Tier): void {
  const [fine, coarse] = [showLength(finer.unit), showLength(unit)];
  if (fine === coarse) throw invalidOption(`tiers has the unit '${fine}' twice. Give each once.`);
  if (!timesIn(unit.months && !finer.unit.months ? inMilliseconds(DAY) : unit, finer.unit)) {
    const advice =
      finer.unit.milliseconds === WEEK ? "Use '1d' for '1w': series and period make weeks of days." : 'Change either.';
    throw invalidOption(
      `Each tier is made of whole cells of the one before, but '${coarse}' is not of '${fine}'. ${advice}`,
    );
  }
  if (longestOf(keep) <= longestOf(finer.keep)) {
    throw invalidOption(
      `Tier '${coarse}' must be kept longer than the ${showLength(finer.keep)} of tier '${fine}'; got ${showLength(keep)}.`,
    );
  }
}

/** Finest first. */
export function parseTiers(input: unknown): Tier[] {
  const entries = typeof input === 'object' && input !== null && !Array.isArray(input) ? Object.entries(input) : [];
  if (entries.length === 0) {
    throw typeError(
      'WINDROW_INVALID_OPTION',
      `tiers must say how long at least one unit is kept, like { '1m': '2d', '1d': '5y' }; got ${show(input)}.`,
    );
  }
  if (entries.length > LIMITS.tiers) throw rangeError('WINDROW_LIMIT', `There may be at most ${LIMITS.tiers} tiers.`);
  const tiers = entries.map(parseTier).sort((a, b) => widthOf(a.unit) - widthOf(b.unit));
  for (let i = 1; i < tiers.length; i++) checkFollows(tiers[i - 1], tiers[i]);
  return tiers;
}

/** In one spelling, which `parseTiers` reads back. */
export function storedTiers(tiers: readonly Tier[]): Tiers {
  return Object.fromEntries(
    tiers.map(({ unit, keep, isText }) => [
      isText ? showLength(unit) : unit.milliseconds,
      keep.months ? showLength(keep) : keep.milliseconds,
    ]),
  );
}

export function showTiers(tiers: readonly Tier[]): string {
  return `{ ${tiers.map(({ unit, keep }) => `'${showLength(unit)}': '${showLength(keep)}'`).join(', ')} }`;
}

export interface TierSettings {
  /** Each `keep` is in milliseconds. */
  tiers: (Length & { keep: number })[];
  partition?: number;
  retain?: number;
}

/** With tiers, the engine's `partition` is about the finest unit, and its `retain` the longest keep. */
export function tierSettings(tiers: readonly Tier[] | undefined, zone: TimeZone | undefined): TierSettings {
  if (!tiers) return { tiers: [] };
  // Months of a wall clock can be longer by a change of offset.
  const slack = zone?.rules ? DAY / 12 : 0;
  return {
    tiers: tiers.map(({ unit, keep }) => ({ ...unit, keep: Math.ceil(longestOf(keep)) + (keep.months ? slack : 0) })),
    partition: widthOf(tiers[0].unit),
    retain: longestOf(tiers[tiers.length - 1].keep),
  };
}
