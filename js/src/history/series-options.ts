import type { Config } from '../options/config.js';
import { show } from '../errors.js';
import { inMilliseconds, parseLength, showLength, timesIn } from '../input/calendar-unit.js';
import type { Duration } from '../input/duration.js';
import { type Options, parseChoice, parseInteger } from '../input/options.js';
import { parseTime, type Time } from '../input/time.js';
import { LIMITS } from '../limits.js';
import { calendarGrid, type Grid, type HistoryRange, invalid, type Range, RANGE_OPTIONS, rangeOf } from './range.js';

export interface SeriesOptions extends HistoryRange {
  /** The most spans to give. Default 200. */
  points?: number;
  /** With `points`: `'age'` makes spans wider the older they are. Default `'even'`. */
  spacing?: 'even' | 'age';
  /** Lays the spans on the clock's grid instead. It may be in months or years, as `'3mo'` is. */
  every?: Duration;
  /** With `every`: an edge of the grid. */
  origin?: Time;
  /** With `every`, of which it is a whole number: each row covers this long, up to its `to`. */
  over?: Duration;
  /** Leaves out rows that have no events. */
  skipEmpty?: boolean;
  /** With `'previous'`, an empty span's first, last, min, max and mean are the last value before it. */
  fill?: 'empty' | 'previous';
  /** Gives only this many of the latest rows. */
  limit?: number;
}

/** The checked options of a series. */
export interface SeriesPlan {
  range: Range;
  points: number;
  byAge: boolean;
  /** Absent if the spans go by `points`. */
  grid?: Grid;
  /** How many cells of the grid a row covers. */
  over: number;
  byCalendar: boolean;
  skipEmpty: boolean;
  fill?: 'empty' | 'previous';
  limit: number;
}

export const SERIES_OPTIONS = [
  ...RANGE_OPTIONS,
  'points',
  'spacing',
  'every',
  'origin',
  'over',
  'skipEmpty',
  'fill',
  'limit',
];

function gridOf(options: Options, config: Config): Grid {
  const { zone, stored, settings } = config;
  const unit = parseLength(options.every, 'every');
  if (options.origin !== undefined) {
    const origin = parseTime(options.origin, 'ms', config.timeLimit, zone);
    return { unit, origin: origin + (zone?.offsetAt(origin) ?? 0) };
  }
  const grid = calendarGrid(unit, config);
  const namesWeek = grid.origin !== 0 && stored.weekStart !== undefined;
  if (unit.months || namesWeek || hasCalendar(config)) return grid;
  const { origin } = settings;
  const partition = inMilliseconds(settings.partition);
  const cutsPartitions = !timesIn(unit, partition) || !timesIn(inMilliseconds(Math.abs(origin)), partition);
  return { unit, origin: cutsPartitions ? origin || 0 : 0 };
}

function hasCalendar({ tiers, stored }: Config): boolean {
  return tiers.length > 0 || stored.timeZone !== undefined;
}

function parseOver(over: unknown, { unit }: Grid): number {
  const count = timesIn(parseLength(over, 'over'), unit);
  if (count) return count;
  throw invalid(`over must be a whole number of every, which is '${showLength(unit)}'; got ${show(over)}.`);
}

/** Of options whose names have been checked: `SERIES_OPTIONS`, and any that the caller reads itself. */
export function seriesPlanOf(options: Options, config: Config): SeriesPlan {
  const { points = 200, every, over, limit = Infinity } = options;
  const misplaced = (every === undefined ? ['origin', 'over'] : ['points', 'spacing']).find(
    (name) => options[name] !== undefined,
  );
  if (misplaced) {
    throw invalid(every === undefined ? `${misplaced} needs every, like '1m'.` : `Give either ${misplaced} or every.`);
  }
  const grid = every === undefined ? undefined : gridOf(options, config);
  const fill = options.fill === undefined ? undefined : parseChoice(options.fill, 'fill', ['empty', 'previous']);
  if (fill && options.skipEmpty === true) throw invalid('Give either fill or skipEmpty.');
  return {
    range: rangeOf(options, config),
    points: parseInteger(points, 'points', 1, LIMITS.points),
    byAge: parseChoice(options.spacing, 'spacing', ['even', 'age']) === 'age',
    grid,
    over: grid && over !== undefined ? parseOver(over, grid) : 1,
    byCalendar: hasCalendar(config),
    skipEmpty: parseChoice(options.skipEmpty, 'skipEmpty', [false, true]),
    fill,
    limit: limit === Infinity ? limit : parseInteger(limit, 'limit', 0, LIMITS.rows),
  };
}
