import { refuseUnderDecay } from '../options/decay.js';
import { native, receiveNumbers } from '../engine/module.js';
import { rangeError, show } from '../errors.js';
import { checkResolution, type Duration, parseDuration } from '../input/duration.js';
import { compareKeys } from '../input/key.js';
import type { Options } from '../input/options.js';
import { refuseStats, Trait } from '../stats/catalog.js';
import { largest } from '../stats/largest.js';
import type { ResultShape } from '../stats/results.js';
import type { Frequent, Stat } from '../stats/types.js';
import { shapeFor } from '../stream/chosen.js';
import type { Selection } from '../stream/selection.js';
import type { Stream } from '../stream/stream.js';

export interface ReadOptions<A extends Stat = Stat> {
  /** Reads only the events in `(now - last, now]`. At most `duration`; with a `step`, a whole number of steps. */
  last?: Duration;
  /** Gives these in place of the constructor's, from which they must follow. */
  stats?: readonly A[];
}

export const READ_OPTIONS = ['last', 'stats'];

/** A checked question. */
export interface Question {
  shape: ResultShape;
  /** 0 for the whole window. */
  last: number;
}

export interface WindowAnswer {
  events: number;
  stats: Record<string, unknown>;
}

const invalid = (message: string): Error => rangeError('WINDROW_INVALID_ARGUMENT', message);

/** Parsing a span would take longer than reading it. */
const recentSpans = new Map<unknown, number>();

export function parseLast(input: unknown, { config, clock }: Stream): number {
  if (input === undefined) return 0;
  const { duration, step } = config.settings;
  let last = recentSpans.get(input);
  if (last === undefined) {
    if (recentSpans.size === 64) recentSpans.clear();
    recentSpans.set(input, (last = parseDuration(input, 'last')));
  }
  if (!duration) throw invalid('last reads a part of a duration, and this window has none.');
  if (last > duration) throw invalid(`last cannot be ${show(input)}: it is longer than the duration, ${duration} ms.`);
  if (step && Math.abs(last / step - Math.round(last / step)) > 1e-12 * (last / step)) {
    throw invalid(`last must be a whole number of steps of ${step} ms; got ${show(input)}.`);
  }
  checkResolution(last, clock.now, 'last');
  return last;
}

export function parseQuestion(stream: Stream, { last, stats }: Options): Question {
  const shape = shapeFor(stream, stats);
  refuseUnderDecay(shape.stats, stream.config.options.decay);
  return { shape, last: parseLast(last, stream) };
}

/** For a question about several keys together. */
export function refuseOfOneSeries({ config }: Stream, { shape }: Question): void {
  const advice = 'Read each key, or use groups without by.';
  if (config.stored.decay)
    throw invalid(`Decay belongs to one key's events, so keys cannot be taken together. ${advice}`);
  refuseStats(
    shape.stats,
    (traits) => traits & Trait.ofOneSeries,
    `belongs to one key's events, so keys cannot be taken together for it. Choose others with stats. ${advice}`,
  );
}

/** For each group, how many events it has, its numbers, and any list (cpp/engine/stream/window_answers.hpp). */
export function askNumbers(
  stream: Stream,
  selection: Selection,
  { shape, last }: Question,
  now = -Infinity,
): Float64Array {
  const { engine, config } = stream;
  return selection.inModule((groups) =>
    receiveNumbers(() => native().sendAnswers(engine, groups, shape.choose(), now, last, config.options.k)),
  );
}

function mostFrequent({ items, config }: Stream, pairs: Float64Array): Frequent[] {
  const valueOf = (i: number): number | string => items.itemOf(pairs[2 * i]);
  const countOf = (i: number): number => pairs[2 * i + 1];
  const best = largest(pairs.length / 2, config.options.k, countOf, (a, b) => compareKeys(valueOf(a), valueOf(b)));
  return best.map((i) => ({ value: valueOf(i), count: countOf(i) }));
}

export function forEachAnswer(
  stream: Stream,
  shape: ResultShape,
  numbers: Float64Array,
  visit: (stats: Record<string, unknown>, events: number, group: number) => void,
): void {
  for (let at = 0, group = 0; at < numbers.length; group++) {
    const events = numbers[at];
    const stats = shape.from(numbers, at + 1);
    at += 1 + shape.width;
    if (shape.listIndex >= 0) {
      const end = at + 1 + 2 * numbers[at];
      stats[shape.names[shape.listIndex]] = mostFrequent(stream, numbers.subarray(at + 1, end));
      at = end;
    }
    visit(stats, events, group);
  }
}

/** For a selection of one group. */
export function ask(stream: Stream, selection: Selection, question: Question, now?: number): WindowAnswer {
  let answer: WindowAnswer | undefined;
  forEachAnswer(
    stream,
    question.shape,
    askNumbers(stream, selection, question, now),
    (stats, events) => (answer = { stats, events }),
  );
  return answer as WindowAnswer;
}
