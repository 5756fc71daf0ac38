import { rangeError, show } from '../errors.js';
import type { SettingsFields } from '../generated/module.js';
import { type Duration, parseDuration } from '../input/duration.js';
import type { Key } from '../input/key.js';
import { type Options, parseInteger } from '../input/options.js';
import type { Zone } from '../input/zone.js';
import { LIMITS } from '../limits.js';
import type { Requested } from '../stats/catalog.js';
import { COMMON_OPTIONS, type CommonOptions, type StatOptions } from './stat-options.js';

/** What `now` is: the newest time seen, that plus the wall time since, or a function that gives milliseconds. */
export type ClockOption = 'event' | 'live' | (() => number);

export interface StreamOptions extends CommonOptions {
  /** Default `'event'`, which becomes `'live'` at the first event that has no time. */
  clock?: ClockOption;
  /** An event further than this ahead of `now` is counted in `dropped.ahead`, unless three come in a row. */
  maxAhead?: Duration;
}

export interface KeyOptions {
  /** The most keys that may be alive at once. Default 1,000,000. */
  maxKeys?: number;
}

export const STREAM_OPTIONS = [...COMMON_OPTIONS, 'clock', 'maxAhead'] as const;

export type ClassName = 'SlidingWindow' | 'KeyedWindow' | 'TiltedHistory' | 'KeyedHistory';

export type StepListener = (step: { key?: Key; from: number; to: number; stats: Record<string, unknown> }) => void;

export interface ClockConfig {
  clock: ClockOption | undefined;
  maxAhead: number | undefined;
}

/** The checked options of a window or history. */
export interface Config extends ClockConfig {
  className: ClassName;
  stats: Requested[];
  statOptions: StatOptions;
  fields: Partial<SettingsFields>;
  /** 0 if it has no keys. */
  maxKeys: number;
  followsTime: boolean;
  defaultMaxAhead: number;
  /** How far from the epoch a time may be. */
  timeLimit: number;
  /** Whether its lengths of time were given as text, which shows that its times are real ones. */
  spanIsText?: boolean;
  /** A history's, unless that is UTC. */
  zone?: Zone;
  onStep?: StepListener;
  /** Options that give this config again, with no default left unsaid and no function. */
  stored: Options;
}

export function parseClock(options: Options): ClockConfig {
  const { clock, maxAhead } = options;
  if (clock !== undefined && clock !== 'event' && clock !== 'live' && typeof clock !== 'function') {
    throw rangeError(
      'WINDROW_INVALID_OPTION',
      `clock must be 'event', 'live' or a function that gives milliseconds; got ${show(clock)}.`,
    );
  }
  const isOff = maxAhead === undefined || maxAhead === Infinity;
  return {
    clock: clock as ClockOption | undefined,
    maxAhead: isOff ? maxAhead : parseDuration(maxAhead, 'maxAhead', { allowZero: true }),
  };
}

export function parseMaxKeys({ maxKeys = 1_000_000 }: Options, keyed: boolean): number {
  return keyed ? parseInteger(maxKeys, 'maxKeys', 1, LIMITS.keys) : 0;
}

/** Panes and partitions are numbered from the epoch, and their numbers must stay exact. */
export function timeLimitFor(cellWidth: number): number {
  return Math.min(LIMITS.time, cellWidth * 2 ** 51 * 0.99);
}

export function storedClock({ clock, maxAhead }: ClockConfig): Options {
  return { clock: typeof clock === 'string' ? clock : undefined, maxAhead };
}
