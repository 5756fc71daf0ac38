import type { Config } from '../options/config.js';
import { rangeError } from '../errors.js';
import { DAY, type Length, parseLength, parseUnit, WEEK } from '../input/calendar-unit.js';
import { type Duration, parseDuration } from '../input/duration.js';
import { type Options, parseChoice, parseInteger } from '../input/options.js';
import { DIGITS, parseTime, type Time } from '../input/time.js';
import { LIMITS } from '../limits.js';

/**
 * `[from, to)`, with either end open; or the `last` stretch up to and including `now`; or a `period` of the calendar.
 * Numbers are milliseconds.
 */
export interface HistoryRange {
  from?: Time;
  to?: Time;
  last?: Duration;
  /** The cell of this unit, such as `'1d'` or `'1mo'`, that holds `now`. */
  period?: Duration;
  /** How many periods before that one. Default 0. */
  ago?: number;
  /** Throw `WINDROW_INEXACT` in place of an answer that is not exact. */
  exact?: boolean;
}

/** Cells of one length on the history's wall clock, one of which starts at the wall time `origin`. */
export interface Grid {
  unit: Length;
  origin: number;
}

/** A checked range, whose edges may yet depend on `now`. */
export interface Range {
  /** NaN asks the module for the default. */
  from: number;
  to: number;
  last?: number;
  period?: Grid & { ago: number };
  shift?: Length;
  exact: boolean;
  /** The edges that were given as numbers, and so might be in another unit. */
  numericEdges: number[];
}

export const RANGE_OPTIONS = ['from', 'to', 'last', 'period', 'ago', 'exact'];

export function invalid(message: string): Error {
  return rangeError('WINDROW_INVALID_ARGUMENT', message);
}

/** Weeks start on `weekStart`, and all else with 1970. */
export function calendarGrid(unit: Length, { settings: { weekStart } }: Config): Grid {
  return { unit, origin: !unit.months && unit.milliseconds % WEEK === 0 ? (weekStart + 4) * DAY : 0 };
}

/** Of options whose names have been checked: `RANGE_OPTIONS`, and any that the caller reads itself. */
export function rangeOf(options: Options, config: Config): Range {
  const { from, to, last, period, ago } = options;
  const exact = parseChoice(options.exact, 'exact', [false, true]);
  const range: Range = { from: to === undefined ? NaN : -Infinity, to: Infinity, exact, numericEdges: [] };
  const ways = [from !== undefined || to !== undefined, last !== undefined, period !== undefined];
  if (ways.filter(Boolean).length > 1) throw invalid('Give either last, or from and to, or period.');
  if (ago !== undefined && period === undefined) throw invalid("ago counts periods. Add one, like period: '1d'.");
  if (last !== undefined) range.last = parseDuration(last, 'last');
  if (period !== undefined) {
    const grid = calendarGrid(parseUnit(period, 'period'), config);
    range.period = { ...grid, ago: ago === undefined ? 0 : parseInteger(ago, 'ago', 0, LIMITS.ago) };
  }
  if (options.shift !== undefined) range.shift = parseLength(options.shift, 'shift');
  const parseEdge = (time: unknown): number => {
    if (time === Infinity || time === -Infinity) return time;
    const edge = parseTime(time, 'ms', LIMITS.time, config.zone);
    if (typeof time === 'string' ? DIGITS.test(time.trim()) : typeof time !== 'object') range.numericEdges.push(edge);
    return edge;
  };
  if (from !== undefined) range.from = parseEdge(from);
  if (to !== undefined) range.to = parseEdge(to);
  if (range.from > range.to) throw invalid(`from (${range.from}) is after to (${range.to}).`);
  return range;
}
