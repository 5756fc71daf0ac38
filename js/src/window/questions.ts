// The questions to a window that go through the engine's pipeline.
import { plainQuestion, type Question } from '../bridge/messages.js';
import { rangeError, show } from '../errors.js';
import { checkResolution, type Duration, parseDuration } from '../input/duration.js';
import type { AnyKey } from '../input/key.js';
import { checkOptions, type Options } from '../input/options.js';
import { refuseUnderDecay } from '../options/decay.js';
import { refuseOfOneKey, shapeFor } from '../query/chosen.js';
import { mapRows, queryOf, type Query } from '../query/query.js';
import { type Grouping, groupingOf, oneKey, together } from '../query/selection.js';
import { type Ranked, Ranking } from '../query/top.js';
import type { ResultShape } from '../stats/results.js';
import type { Stat } from '../stats/types.js';
import type { Stream } from '../stream/stream.js';
import type { ValueStream } from '../stream/value-input.js';

export interface ReadOptions<A extends Stat = Stat> {
  /** Reads only the events in `(now - last, now]`. At most `duration`; with a `step`, a whole number of steps. */
  last?: Duration;
  /** Gives these in place of the constructor's, from which they must follow. */
  stats?: readonly A[];
}

export const READ_OPTIONS = ['last', 'stats'];
const GROUP_OPTIONS = [...READ_OPTIONS, 'where', 'by'];

type Stats = Record<string, unknown>;

const invalid = (message: string): Error => rangeError('WINDROW_INVALID_ARGUMENT', message);

/** Parsing a span would take longer than reading it. */
const recentSpans = new Map<unknown, number>();

/** 0 for the whole window. */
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

/** Checks a question of these statistics, and gives what asks it at a `now`. */
function asking(stream: Stream, shape: ResultShape, options: Options, question: Question): (now: number) => Question {
  refuseUnderDecay(shape.stats, stream.config.options.decay);
  question.last = parseLast(options.last, stream);
  return (now) => Object.assign(question, { now });
}

function statsQuery(stream: ValueStream, shape: ResultShape, options: Options, grouping: Grouping): Query<Stats> {
  return queryOf(grouping, {
    format: shape,
    questionAt: asking(stream, shape, options, plainQuestion(shape.wanted)),
    answer: (rows) => (rows.next(), shape.ofRow(rows, stream.items)),
  });
}

export function keyQuery(stream: ValueStream, key: unknown, options: Options): Query<Stats> {
  return statsQuery(stream, shapeFor(stream, options.stats), options, oneKey(stream, key));
}

export function lengthQuery(stream: Stream): Query<number> {
  return queryOf(oneKey(stream, 0), {
    format: { results: 0, lists: 0 },
    questionAt: () => plainQuestion([]),
    answer: (rows) => (rows.next(), rows.events),
  });
}

export function readAllQuery(stream: ValueStream, input: unknown = {}): Query<Stats> {
  stream.checkAlive();
  const options = checkOptions(input, [...READ_OPTIONS, 'where'], 'readAll');
  const shape = shapeFor(stream, options.stats);
  const query = statsQuery(stream, shape, options, together(stream, options));
  refuseOfOneKey(stream.config, shape.stats);
  return query;
}

export function groupsQuery(stream: ValueStream, input: unknown = {}): Query<{ key: AnyKey; stats: Stats }[]> {
  stream.checkAlive();
  const options = checkOptions(input, GROUP_OPTIONS, 'groups');
  const shape = shapeFor(stream, options.stats);
  const questionAt = asking(stream, shape, options, Object.assign(plainQuestion(shape.wanted), { skipsEmpty: true }));
  if (options.by !== undefined) refuseOfOneKey(stream.config, shape.stats);
  return queryOf(groupingOf(stream, options), {
    format: shape,
    questionAt,
    answer: (rows, groups) =>
      mapRows(rows, () => ({ key: groups.keyOf(rows.group), stats: shape.ofRow(rows, stream.items) })),
  });
}

export function topQuery(stream: ValueStream, stat: unknown, n: unknown, input: unknown = {}): Query<Ranked<AnyKey>[]> {
  stream.checkAlive();
  const options = checkOptions(input, GROUP_OPTIONS, 'top');
  const ranking = new Ranking(stream, stat, n, options.stats);
  const questionAt = asking(stream, ranking.shape, options, ranking.question(options.by === undefined));
  if (options.by !== undefined) refuseOfOneKey(stream.config, ranking.shape.stats);
  return queryOf(groupingOf(stream, options), {
    format: ranking.format,
    questionAt,
    answer: (rows, groups) => ranking.answer(rows, groups),
  });
}
