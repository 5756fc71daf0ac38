import { rangeError, show, typeError } from '../errors.js';
import { parseDuration } from '../input/duration.js';
import { checkOptions, type Options, parseChoice, parseInteger } from '../input/options.js';
import { LIMITS } from '../limits.js';
import { type Requested, showStat } from '../stats/catalog.js';
import { invalidOption } from './parsers.js';

/**
 * How fast old values lose their weight, as in pandas' `ewm`. `adjust: false` gives the traders' EMA, and with `seed` it
 * starts as the plain mean of so many values.
 */
export type DecayOptions =
  | { /** By event: `alpha` is 2 / (`span` + 1). At least 1. */ span: number; adjust?: boolean; seed?: number }
  | {
      /** By event: the share of their weight that older values lose, in (0, 1]. */ alpha: number;
      adjust?: boolean;
      seed?: number;
    }
  | { /** By time, as text such as `'10s'`. */ halfLife: string; adjust?: true };

/** `windrow::DecayRule`, and what a snapshot stores as the option. */
export interface Decay {
  /** 0 by time. */
  alpha: number;
  /** In milliseconds; 0 by event. */
  halfLife: number;
  adjust: boolean;
  /** 0 if it has none. */
  seed: number;
  /** The same for every spelling of the same decay. */
  stored: DecayOptions;
}

const RATES = ['span', 'alpha', 'halfLife'];
const BY_EVENT = ['mean', 'variance', 'std', 'covariance', 'correlation'];
const BY_TIME = [...BY_EVENT, 'rate', 'sumRate'];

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
  if (!adjust) throw invalidOption('decay.halfLife weighs events by their times, so it cannot have adjust: false.');
  const halfLife = parseDuration(input, 'decay.halfLife');
  // A fraction may not come back the same from its digits.
  const text = Number.isInteger(halfLife) ? `${halfLife}ms` : input;
  return { alpha: 0, halfLife, adjust, seed: 0, stored: { halfLife: text } };
}

export function parseDecay(input: unknown): Decay {
  const decay = checkOptions(input, [...RATES, 'adjust', 'seed'], 'decay');
  if (RATES.filter((name) => decay[name] !== undefined).length !== 1) {
    throw invalidOption(
      "decay needs exactly one of span, alpha and halfLife, as in { span: 20 } or { halfLife: '10s' }.",
    );
  }
  const adjust = parseChoice(decay.adjust, 'decay.adjust', [true, false]);
  const seed = decay.seed === undefined ? 0 : parseInteger(decay.seed, 'decay.seed', 1, LIMITS.events);
  if (seed && adjust)
    throw invalidOption('decay.seed needs adjust: false, as in { span: 20, adjust: false, seed: 20 }.');
  if (decay.halfLife !== undefined) return parseHalfLife(decay.halfLife, adjust);
  const alpha = parseAlpha(decay);
  return { alpha, halfLife: 0, adjust, seed, stored: { alpha, adjust, ...(seed > 0 && { seed }) } };
}

export function refuseUnderDecay(stats: readonly Requested[], decay: Decay | undefined): void {
  if (!decay) return;
  const allowed = decay.halfLife ? BY_TIME : BY_EVENT;
  const unfit = stats.find(({ name }) => !allowed.includes(name));
  if (unfit === undefined) return;
  throw invalidOption(
    BY_TIME.includes(unfit.name)
      ? `${showStat(unfit)} is per second, so its decay needs a halfLife.`
      : `${showStat(unfit)} has no meaning under decay, which gives ${allowed.join(', ')}. Use a size or a duration for it.`,
  );
}
