import { rangeError } from '../errors.js';
import { type Duration, parseDuration } from '../input/duration.js';
import { checkOptions, type Options, parseInteger } from '../input/options.js';
import { parseTime, type Time } from '../input/time.js';
import { LIMITS } from '../limits.js';

/** `[from, to)`, with either end open, or the `last` stretch up to and including `now`. Numbers are milliseconds. */
export interface HistoryRange {
  from?: Time;
  to?: Time;
  last?: Duration;
}

export interface SeriesOptions extends HistoryRange {
  /** The most spans to give. Default 200. */
  points?: number;
  /** Lays the spans on the clock's grid instead. */
  every?: Duration;
}

/** Gives from and to. A `from` of NaN asks the module for the default. */
export type RangeAt = (now: number) => [number, number];

const RANGE_OPTIONS = ['from', 'to', 'last'];

function invalid(message: string): Error {
  return rangeError('WINDROW_INVALID_ARGUMENT', message);
}

function parseEnd(time: unknown, otherwise: number): number {
  if (time === undefined) return otherwise;
  return time === Infinity || time === -Infinity ? time : parseTime(time);
}

function rangeOf(options: Options): RangeAt {
  if (options.last !== undefined) {
    if (options.from !== undefined || options.to !== undefined) throw invalid('Give either last, or from and to.');
    const last = parseDuration(options.last, 'last');
    return (now) => [now - last, Infinity];
  }
  const [from, to] = [
    parseEnd(options.from, options.to === undefined ? NaN : -Infinity),
    parseEnd(options.to, Infinity),
  ];
  if (from > to) throw invalid(`from (${from}) is after to (${to}).`);
  return () => [from, to];
}

export function parseRange(input: unknown = {}): RangeAt {
  return rangeOf(checkOptions(input, RANGE_OPTIONS, 'A range'));
}

/** `every` is 0 if the spans go by `points`. */
export function parseSeriesOptions(input: unknown = {}): { rangeAt: RangeAt; points: number; every: number } {
  const options = checkOptions(input, [...RANGE_OPTIONS, 'points', 'every'], 'series');
  if (options.points !== undefined && options.every !== undefined) throw invalid('Give either points or every.');
  const { points = 200, every } = options;
  return {
    rangeAt: rangeOf(options),
    points: parseInteger(points, 'points', 1, LIMITS.points),
    every: every === undefined ? 0 : parseDuration(every, 'every'),
  };
}
