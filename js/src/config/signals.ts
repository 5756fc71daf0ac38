import { rangeError, show, typeError } from '../errors.js';
import { type Duration, parseDuration } from '../input/duration.js';
import { checkOptions, type Options, parseChoice } from '../input/options.js';
import type { Requested } from '../stats/catalog.js';

/** How fast old values lose their weight, as in pandas' `ewm`. `adjust: false` gives the traders' EMA. */
export type DecayOptions =
  | { /** By event: `alpha` is 2 / (`span` + 1). At least 1. */ span: number; adjust?: boolean }
  | { /** By event: the share of their weight that older values lose, in (0, 1]. */ alpha: number; adjust?: boolean }
  | { /** By time, as text such as `'10s'`. */ halfLife: string; adjust?: true };

export interface CounterOptions {
  /** Values are readings of a cumulative counter, and each counts as its rise since its key's last reading. */
  counter?: boolean;
  /** How long a value holds in `timeWeightedMean`, or a counter's reading is remembered. It may be `Infinity`. */
  staleAfter?: Duration;
}

export interface SignalOptions extends CounterOptions {
  /** In place of `size` and `duration`: every event counts, with a weight that shrinks. */
  decay?: DecayOptions;
}

/** `windrow::DecayRule`, and what a snapshot stores as the option. */
export interface Decay {
  /** 0 by time. */
  alpha: number;
  /** In milliseconds; 0 by event. */
  halfLife: number;
  adjust: boolean;
  /** The same for every spelling of the same decay. */
  stored: DecayOptions;
}

const RATES = ['span', 'alpha', 'halfLife'];
const BY_EVENT = ['mean', 'variance', 'std', 'covariance', 'correlation'];
const BY_TIME = [...BY_EVENT, 'rate', 'sumRate'];

const invalid = (message: string): Error => rangeError('WINDROW_INVALID_OPTION', message);

function parseAlpha({ span, alpha }: Options): number {
  if (typeof span === 'number' && span >= 1 && span < Infinity) return 2 / (span + 1);
  if (typeof alpha === 'number' && alpha > 0 && alpha <= 1) return alpha;
  const [given, rule] =
    span === undefined
      ? [alpha, 'alpha must be a number above 0 and at most 1']
      : [span, 'span must be a number of events, 1 or more (for a time, use halfLife)'];
  const error = typeof given === 'number' ? rangeError : typeError;
  throw error('WINDROW_INVALID_OPTION', `decay.${rule}; got ${show(given)}.`);
}

function parseHalfLife(input: unknown, adjust: boolean): Decay {
  if (typeof input !== 'string') {
    throw typeError(
      'WINDROW_INVALID_OPTION',
      `decay.halfLife must be text such as '10s', since a number could be events or milliseconds; got ${show(input)}. ` +
        'For a half-life of n events, give alpha: 1 - 0.5 ** (1 / n).',
    );
  }
  if (!adjust) throw invalid('decay.halfLife weighs events by their times, so it cannot have adjust: false.');
  const halfLife = parseDuration(input, 'decay.halfLife');
  // A fraction may not come back the same from its digits.
  const text = Number.isInteger(halfLife) ? `${halfLife}ms` : input;
  return { alpha: 0, halfLife, adjust, stored: { halfLife: text } };
}

/** Also refuses the options that decay stands in place of. */
export function parseDecay(options: Options): Decay | undefined {
  if (options.decay === undefined) return undefined;
  const decay = checkOptions(options.decay, [...RATES, 'adjust'], 'decay');
  if (RATES.filter((name) => decay[name] !== undefined).length !== 1) {
    throw invalid("decay needs exactly one of span, alpha and halfLife, as in { span: 20 } or { halfLife: '10s' }.");
  }
  const rival = ['size', 'duration', 'step', 'gap'].find((name) => options[name] !== undefined);
  if (rival) throw invalid(`decay cannot have a ${rival}: under decay every event counts, and none leaves.`);
  const adjust = parseChoice(decay.adjust, 'decay.adjust', [true, false]);
  if (decay.halfLife !== undefined) return parseHalfLife(decay.halfLife, adjust);
  const alpha = parseAlpha(decay);
  return { alpha, halfLife: 0, adjust, stored: { alpha, adjust } };
}

export function refuseUnderDecay(stats: readonly Requested[], decay: Decay | undefined): void {
  if (!decay) return;
  const allowed = decay.halfLife ? BY_TIME : BY_EVENT;
  const unfit = stats.find(({ name }) => !allowed.includes(name))?.name;
  if (unfit === undefined) return;
  throw invalid(
    BY_TIME.includes(unfit)
      ? `'${unfit}' is per second, so its decay needs a halfLife.`
      : `'${unfit}' has no meaning under decay, which gives ${allowed.join(', ')}. Use a size or a duration for it.`,
  );
}

export function parseCounter(options: Options): boolean {
  return parseChoice(options.counter, 'counter', [false, true]);
}

/** Milliseconds, or NaN if absent. It is refused where nothing would heed it. */
export function parseStaleAfter({ staleAfter, counter, stats }: Options): number {
  if (staleAfter === undefined) return NaN;
  if (counter !== true && !(Array.isArray(stats) && stats.includes('timeWeightedMean'))) {
    throw invalid("staleAfter applies to a counter or to 'timeWeightedMean', and there is neither.");
  }
  return staleAfter === Infinity ? Infinity : parseDuration(staleAfter, 'staleAfter');
}

/** Refuses a duration that is lost in the rounding of `time`. Both are in milliseconds. */
export function checkResolution(duration: number, time: number, name = 'duration'): void {
  const size = Math.abs(time);
  if (!(duration > 0 && duration < size * Number.EPSILON && size < Infinity)) return;
  const resolution = 2 ** Math.floor(Math.log2(size)) * Number.EPSILON;
  if (duration >= resolution) return;
  throw rangeError(
    'WINDROW_INVALID_DURATION',
    `A ${name} of ${duration} ms is finer than times near ${time} ms can resolve, which is ${resolution} ms. ` +
      `Use a longer ${name}, or count times from a nearer start.`,
  );
}
