import { rangeError } from '../errors.js';
import { type Duration, parseDuration } from '../input/duration.js';
import type { Key, KeyOf } from '../input/key.js';
import { checkFunction, checkOptions, type Options, parseChoice, parseInteger } from '../input/options.js';
import { parseTime, type Time } from '../input/time.js';
import { LIMITS } from '../limits.js';
import { parseStats, refuseStats, refuseUnmergeable, type Requested, Trait } from '../stats/catalog.js';
import type { Results, Stat } from '../stats/types.js';
import {
  commonConfig,
  type Config,
  type KeyOptions,
  type StepListener,
  type StreamOptions,
  streamOptionsOf,
  timeLimitFor,
} from './config.js';
import { type DecayOptions, parseDecay, refuseUnderDecay } from './signals.js';
import type { Interpolation } from './stat-options.js';

/** A window or session that has just closed: the events in `[from, to)`, in milliseconds. */
export interface Step<S extends Stat = Stat> {
  from: number;
  to: number;
  stats: Results<S>;
}

export interface KeyedStep<S extends Stat = Stat, K = Key> extends Step<S> {
  key: K;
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
  /** An edge of the steps. A number is in milliseconds. By default they are laid from the epoch. */
  origin?: Time;
  /** In place of `size` and `duration`: sessions, of events that are less than this apart. */
  gap?: Duration;
  /** In place of `size` and `duration`: every event counts, with a weight that shrinks. */
  decay?: DecayOptions;
  /** What `rate` and `sumRate` divide by: the `duration` (the default), or the time that the window has covered. */
  rateOver?: 'duration' | 'elapsed';
  /** How long after a pane's or session's end late events still count toward its `onStep`. Default 0. */
  grace?: Duration;
  onStep?: (step: Step<NoInfer<S>>) => void;
}

export interface KeyedWindowOptions<S extends Stat = Stat, D extends string = never>
  extends Omit<WindowOptions<S>, 'onStep' | 'onDrop'>, KeyOptions<D, KeyOf<D>> {
  onStep?: (step: KeyedStep<NoInfer<S>, NoInfer<KeyOf<D>>>) => void;
}

const OPTIONS = [
  ...['size', 'duration', 'algorithm', 'interpolation', 'k'],
  ...['step', 'grace', 'onStep', 'origin', 'gap', 'decay', 'rateOver'],
];

/** After this long a key under decay is forgotten (cpp/engine/series/decay_window.cpp). */
const HALF_LIVES_KEPT = 64;

const invalid = (message: string): Error => rangeError('WINDROW_INVALID_OPTION', message);

/** 0 stands for a bound that was not given. */
export function parseBounds(options: Options, stats: readonly Requested[]): { size: number; duration: number } {
  const size = options.size === undefined ? 0 : parseInteger(options.size, 'size', 1, LIMITS.events);
  const duration = options.duration === undefined ? 0 : parseDuration(options.duration, 'duration');
  if (!duration) refuseStats(stats, (traits) => traits & Trait.needsDuration, 'needs a window with a duration.');
  return { size, duration };
}

function parseGap(options: Options): number {
  if (options.gap === undefined) return 0;
  const rival = ['size', 'duration', 'step'].find((name) => options[name] !== undefined);
  if (rival) throw invalid(`gap cannot have a ${rival}: a session lasts for as long as its events keep coming.`);
  return parseDuration(options.gap, 'gap');
}

function parseGrace(options: Options): number {
  const stray = ['onStep', 'grace'].find((name) => options[name] !== undefined);
  if (stray && options.step === undefined && options.gap === undefined) {
    throw invalid(`${stray} needs a step, such as step: '1m', or a gap.`);
  }
  return options.grace === undefined ? 0 : parseDuration(options.grace, 'grace', { allowZero: true });
}

function parsePanes(options: Options, size: number, duration: number, grace: number): { step: number; origin: number } {
  if (options.step === undefined) {
    if (options.origin !== undefined) throw invalid("origin needs a step, such as step: '1w'.");
    return { step: 0, origin: NaN };
  }
  if (!duration) throw invalid('step needs a duration.');
  if (size) throw invalid('A window with a step keeps no single events, so it cannot have a size.');
  const step = parseDuration(options.step, 'step');
  const panes = duration / step;
  if (panes + grace / step > LIMITS.panes) {
    throw rangeError('WINDROW_LIMIT', `duration and grace may span at most ${LIMITS.panes} panes. Use a longer step.`);
  }
  if (Math.abs(panes - Math.round(panes)) > 1e-12 * panes) {
    throw invalid(`duration must be a whole number of steps; ${duration} ms is ${panes} steps of ${step} ms.`);
  }
  const edge = options.origin === undefined ? 0 : parseTime(options.origin, 'ms', timeLimitFor(step));
  // One grid gets one origin, whichever of its edges was named, so that windows on it merge.
  const origin = Number.isInteger(step) ? edge - Math.floor(edge / step) * step : edge;
  return { step, origin: origin || NaN };
}

export function windowConfig(input: unknown, className: 'SlidingWindow' | 'KeyedWindow'): Config {
  const options = checkOptions(input, [...streamOptionsOf(className), ...OPTIONS], className);
  const stats = parseStats(options.stats);
  const common = commonConfig(options, className, stats);
  const decay = parseDecay(options);
  refuseUnderDecay(stats, decay);
  const { alpha = 0, halfLife = 0, adjust = true } = decay ?? {};
  const gap = parseGap(options);
  const { size, duration } = parseBounds(options, decay || gap ? [] : stats);
  const grace = parseGrace(options);
  const { step, origin } = parsePanes(options, size, duration, grace);
  if (step || gap) refuseUnmergeable(stats, step ? 'a window with a step' : 'a session');
  const algorithm = parseChoice(options.algorithm, 'algorithm', ['two-stacks', 'daba']);
  const rateOver = parseChoice(options.rateOver, 'rateOver', ['duration', 'elapsed']);
  if (options.rateOver !== undefined && !duration)
    throw invalid('rateOver needs a duration, which is what it chooses from.');
  const onStep = options.onStep === undefined ? undefined : checkFunction(options.onStep as StepListener, 'onStep');
  const span = duration || (gap ? gap + grace : HALF_LIVES_KEPT * halfLife);
  if (common.stored.staleAfter && !span)
    throw invalid('staleAfter needs a clock: give a duration, a gap or a halfLife.');
  const { interpolation, k } = common.statOptions;
  const keepsEvents = !step && !gap && !decay;
  // A spread would give each config a hidden class of its own, which is larger than the config.
  return Object.assign(common, {
    fields: {
      ...common.fields,
      ...{ size, duration, step, grace, origin, gap, alpha, halfLife, adjust },
      daba: keepsEvents && algorithm === 'daba',
      reportsSteps: onStep !== undefined,
      ratesOverElapsed: rateOver === 'elapsed',
    },
    followsTime: span > 0,
    defaultMaxAhead: Math.min(Math.max((duration || gap || halfLife) / 2, 1000), 60_000),
    timeLimit: step || gap ? timeLimitFor(step || gap) : LIMITS.time,
    span,
    neverLateWithin: size || common.fields.counter ? 0 : 0.99 * (span - step),
    spanIsText: typeof (options.duration ?? options.gap) === 'string' || halfLife > 0,
    onStep,
    lateMovesHorizon: gap > 0 && onStep !== undefined,
    stored: {
      ...common.stored,
      ...{ interpolation, k, algorithm },
      ...(size && { size }),
      ...(duration && { duration }),
      ...(step && { step, grace }),
      ...(gap && { gap, grace }),
      ...(!Number.isNaN(origin) && { origin }),
      ...(decay && { decay: decay.stored }),
      ...(rateOver === 'elapsed' && { rateOver }),
    },
  });
}
