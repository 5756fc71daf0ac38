import { rangeError } from '../errors.js';
import { type Duration, parseDuration } from '../input/duration.js';
import type { Key } from '../input/key.js';
import { checkFunction, checkOptions, type Options, parseChoice, parseInteger } from '../input/options.js';
import { LIMITS } from '../limits.js';
import { parseStats, refuseStats, refuseUnmergeable, type Requested, Trait } from '../stats/catalog.js';
import type { Results, Stat } from '../stats/types.js';
import {
  type Config,
  type KeyOptions,
  parseClock,
  parseMaxKeys,
  type StepListener,
  storedClock,
  STREAM_OPTIONS,
  type StreamOptions,
  timeLimitFor,
} from './config.js';
import { type Interpolation, parseStatOptions } from './stat-options.js';

/** A window that has just closed: the events in `[from, to)`, in milliseconds. */
export interface Step<S extends Stat = Stat> {
  from: number;
  to: number;
  stats: Results<S>;
}

export interface KeyedStep<S extends Stat = Stat> extends Step<S> {
  key: Key;
}

export interface WindowOptions<S extends Stat = Stat> extends StreamOptions {
  stats: readonly S[];
  /** Holds the last `size` events. */
  size?: number;
  /** Holds the events in `(now - duration, now]`. */
  duration?: Duration;
  /** `'daba'` is slower on average, and has no slow call. */
  algorithm?: 'two-stacks' | 'daba';
  /** For exact quantiles that fall between two values. Default `'linear'`. */
  interpolation?: Interpolation;
  /** How many entries `topK` has. Default 10. */
  k?: number;
  /** Keeps one aggregate for each pane of this length, and no events. It must divide `duration`. */
  step?: Duration;
  /** How long after a pane's end late events still count toward its `onStep`. Default 0. */
  grace?: Duration;
  onStep?: (step: Step<NoInfer<S>>) => void;
}

export interface KeyedWindowOptions<S extends Stat = Stat> extends Omit<WindowOptions<S>, 'onStep'>, KeyOptions {
  onStep?: (step: KeyedStep<NoInfer<S>>) => void;
}

const OPTIONS = [...STREAM_OPTIONS, 'size', 'duration', 'algorithm', 'interpolation', 'k', 'step', 'grace', 'onStep'];

/** 0 stands for a bound that was not given. */
export function parseBounds(options: Options, stats: readonly Requested[]): { size: number; duration: number } {
  const size = options.size === undefined ? 0 : parseInteger(options.size, 'size', 1, LIMITS.events);
  const duration = options.duration === undefined ? 0 : parseDuration(options.duration, 'duration');
  if (!duration) refuseStats(stats, (traits) => traits & Trait.needsDuration, 'needs a window with a duration.');
  return { size, duration };
}

function parsePanes(options: Options, size: number, duration: number): { step: number; grace: number } {
  const invalid = (message: string): Error => rangeError('WINDROW_INVALID_OPTION', message);
  if (options.step === undefined) {
    const stray = ['onStep', 'grace'].find((name) => options[name] !== undefined);
    if (stray) throw invalid(`${stray} needs a step, such as step: '1m'.`);
    return { step: 0, grace: 0 };
  }
  if (!duration) throw invalid('step needs a duration.');
  if (size) throw invalid('A window with a step keeps no single events, so it cannot have a size.');
  const step = parseDuration(options.step, 'step');
  const grace = options.grace === undefined ? 0 : parseDuration(options.grace, 'grace', { allowZero: true });
  const panes = duration / step;
  if (panes + grace / step > LIMITS.panes) {
    throw rangeError('WINDROW_LIMIT', `duration and grace may span at most ${LIMITS.panes} panes. Use a longer step.`);
  }
  if (Math.abs(panes - Math.round(panes)) > 1e-12 * panes) {
    throw invalid(`duration must be a whole number of steps; ${duration} ms is ${panes} steps of ${step} ms.`);
  }
  return { step, grace };
}

export function windowConfig(input: unknown, className: 'SlidingWindow' | 'KeyedWindow'): Config {
  const keyed = className === 'KeyedWindow';
  const options = checkOptions(input, keyed ? [...OPTIONS, 'maxKeys'] : OPTIONS, className);
  const stats = parseStats(options.stats);
  const statOptions = parseStatOptions(options);
  const { size, duration } = parseBounds(options, stats);
  const { step, grace } = parsePanes(options, size, duration);
  if (step) refuseUnmergeable(stats, 'a window with a step');
  const algorithm = parseChoice(options.algorithm, 'algorithm', ['two-stacks', 'daba']);
  const onStep = options.onStep === undefined ? undefined : checkFunction(options.onStep as StepListener, 'onStep');
  const clock = parseClock(options);
  const maxKeys = parseMaxKeys(options, keyed);
  return {
    ...clock,
    className,
    stats,
    statOptions,
    fields: { keyed, size, duration, step, grace, daba: algorithm === 'daba', reportsSteps: onStep !== undefined },
    maxKeys,
    followsTime: duration > 0,
    defaultMaxAhead: Math.min(Math.max(duration / 2, 1000), 60_000),
    timeLimit: step ? timeLimitFor(step) : LIMITS.time,
    onStep,
    stored: {
      stats: stats.map((stat) => stat.name),
      ...statOptions,
      ...storedClock(clock),
      algorithm,
      ...(size && { size }),
      ...(duration && { duration }),
      ...(step && { step, grace }),
      ...(keyed && { maxKeys }),
    },
  };
}
