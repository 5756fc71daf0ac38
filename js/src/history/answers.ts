// The questions to a history of one value.
import { plainQuestion } from '../bridge/messages.js';
import { enums } from '../bridge/module.js';
import type { RowFormat, Rows } from '../bridge/rows.js';
import type { AnyKey } from '../input/key.js';
import { checkOptions, type Options } from '../input/options.js';
import { refuseOfOneKey, shapeFor } from '../query/chosen.js';
import { mapRows, queryOf, type Query } from '../query/query.js';
import { type Grouping, groupingOf, oneKey, together } from '../query/selection.js';
import { type Ranked, Ranking } from '../query/top.js';
import { parseStats } from '../stats/catalog.js';
import { ResultShape } from '../stats/results.js';
import type { MergeableStat, Result, Results } from '../stats/types.js';
import type { ValueStream } from '../stream/value-input.js';
import { askingRange, askingSeries } from './moment.js';
import { invalid, RANGE_OPTIONS, rangeOf } from './range.js';
import { SERIES_OPTIONS, seriesPlanOf } from './series-options.js';

/** Each has a low and a high, in this order, after a row's statistics. */
const BOUNDED = ['count', 'sum', 'min', 'max'] as const;

export interface Answer<S extends MergeableStat> {
  /** Exact for the returned `[from, to)`. */
  stats: Results<S>;
  /** The range asked for, widened to the edges of drawers and cut to what is kept, in milliseconds. */
  from: number;
  to: number;
  /** Whether `stats` is also the answer for the range as asked. */
  exact: boolean;
  /** Sure to hold the answer for the kept part of the range as asked. */
  bounds: { [Name in S & (typeof BOUNDED)[number]]: [low: number, high: number] };
}

/** Columns of spans, oldest first. A statistic is `null` where it has no value. */
export type Series<S extends MergeableStat> = { from: number[]; to: number[]; exact: boolean[] } & {
  [Name in S]: (Name extends 'histogram' ? Result<Name> : number | null)[];
};

export interface Drawer<S extends MergeableStat> {
  level: number;
  from: number;
  to: number;
  count: number;
  stats: Results<S>;
}

export interface HistoryGroup<S extends MergeableStat, K> extends Answer<S> {
  key: K;
}

export interface StatsOption<A extends MergeableStat> {
  /** Gives these in place of the constructor's, from which they must follow. */
  stats?: readonly A[];
}

/** Stands for every key that `where` matches, taken together. */
export const ALL_KEYS: unique symbol = Symbol();

const GROUP_OPTIONS = [...RANGE_OPTIONS, 'where', 'by'];

function optionsOf(stream: ValueStream, input: unknown = {}, names: readonly string[], call: string): Options {
  stream.checkAlive();
  return checkOptions(input, [...names, 'stats'], call);
}

function keyOrAll(stream: ValueStream, key: unknown, options: Options, { stats }: ResultShape): Grouping {
  if (key !== ALL_KEYS) return oneKey(stream, key);
  refuseOfOneKey(stream.config, stats);
  return together(stream, options);
}

const withBounds = ({ results, lists }: ResultShape): RowFormat => ({ results: results + 2 * BOUNDED.length, lists });

function answerOf({ items }: ValueStream, shape: ResultShape, rows: Rows): Answer<MergeableStat> {
  const bounds: Record<string, [number, number]> = {};
  for (let i = 0, at = shape.results; i < BOUNDED.length; i++, at += 2) {
    if (shape.names.includes(BOUNDED[i])) bounds[BOUNDED[i]] = [rows.result(at), rows.result(at + 1)];
  }
  return {
    stats: shape.ofRow(rows, items),
    from: rows.from,
    to: rows.to,
    exact: rows.exact,
    bounds,
  } as Answer<MergeableStat>;
}

export function rangeQuery<S extends MergeableStat>(
  stream: ValueStream,
  key: unknown,
  input: unknown,
): Query<Answer<S>> {
  const options = optionsOf(stream, input, key === ALL_KEYS ? [...RANGE_OPTIONS, 'where'] : RANGE_OPTIONS, 'A range');
  const shape = shapeFor(stream, options.stats);
  const question = plainQuestion(shape.wanted);
  question.withBounds = true;
  const { questionAt, checkExact } = askingRange(stream, question, rangeOf(options, stream.config));
  return queryOf(keyOrAll(stream, key, options, shape), {
    format: withBounds(shape),
    questionAt,
    answer(rows, _, isExact) {
      checkExact(rows, isExact);
      rows.next();
      return answerOf(stream, shape, rows) as Answer<S>;
    },
  });
}

export function groupsQuery(stream: ValueStream, input: unknown): Query<HistoryGroup<MergeableStat, AnyKey>[]> {
  const options = optionsOf(stream, input, GROUP_OPTIONS, 'groups');
  const shape = shapeFor(stream, options.stats);
  const question = Object.assign(plainQuestion(shape.wanted), { withBounds: true, skipsEmpty: true });
  const { questionAt, checkExact } = askingRange(stream, question, rangeOf(options, stream.config));
  if (options.by !== undefined) refuseOfOneKey(stream.config, shape.stats);
  return queryOf(groupingOf(stream, options), {
    format: withBounds(shape),
    questionAt,
    answer(rows, groups, isExact) {
      checkExact(rows, isExact);
      return mapRows(rows, () => {
        const { stats, from, to, exact, bounds } = answerOf(stream, shape, rows);
        return { key: groups.keyOf(rows.group), stats, from, to, exact, bounds };
      });
    },
  });
}

export function topQuery(stream: ValueStream, stat: unknown, n: unknown, input: unknown): Query<Ranked<AnyKey>[]> {
  const options = optionsOf(stream, input, GROUP_OPTIONS, 'A range');
  const range = rangeOf(options, stream.config);
  const ranking = new Ranking(stream, stat, n, options.stats);
  const { questionAt, checkExact } = askingRange(stream, ranking.question(options.by === undefined), range);
  if (options.by !== undefined) refuseOfOneKey(stream.config, ranking.shape.stats);
  return queryOf(groupingOf(stream, options), {
    format: ranking.format,
    questionAt,
    answer: (rows, groups, isExact) => (checkExact(rows, isExact), ranking.answer(rows, groups)),
  });
}

function columnsOf<S extends MergeableStat>({ items }: ValueStream, shape: ResultShape, rows: Rows): Series<S> {
  const column = <T>(of: () => T): T[] => (rows.rewind(), mapRows(rows, of));
  const columns: Record<string, unknown[]> = {
    from: column(() => rows.from),
    to: column(() => rows.to),
    exact: column(() => rows.exact),
  };
  shape.names.forEach((name, i) => {
    const cells = column(() => shape.valueOf(i, rows, items));
    // An array that has ever held null boxes its numbers, so only a column with gaps gets one.
    columns[name] = cells.includes(NaN) ? cells.map((cell) => (cell !== cell ? null : cell)) : cells;
  });
  return columns as Series<S>;
}

export function seriesQuery<S extends MergeableStat>(
  stream: ValueStream,
  key: unknown,
  input: unknown,
): Query<Series<S>> {
  const options = optionsOf(stream, input, key === ALL_KEYS ? [...SERIES_OPTIONS, 'where'] : SERIES_OPTIONS, 'series');
  const [shape, plan] = [shapeFor(stream, options.stats), seriesPlanOf(options, stream.config)];
  if (plan.fill === 'previous' && !stream.schema.shape.names.includes('last')) {
    throw invalid("fill: 'previous' needs 'last' among the constructor's stats.");
  }
  const question = Object.assign(plainQuestion(shape.wanted), { skipsEmpty: plan.skipEmpty, latest: plan.limit });
  const { questionAt, checkExact } = askingSeries(stream, question, plan);
  return queryOf(keyOrAll(stream, key, options, shape), {
    format: shape,
    questionAt,
    answer: (rows, _, isExact) => (checkExact(rows, isExact), columnsOf(stream, shape, rows)),
  });
}

export function layoutQuery<S extends MergeableStat>(stream: ValueStream, key: unknown): Query<Drawer<S>[]> {
  const { shape } = stream.schema;
  const { wanted, results, lists } = new ResultShape([...shape.stats, ...parseStats(['count'])], stream.config.options);
  return queryOf(oneKey(stream, key), {
    format: { results, lists },
    questionAt: (now) => Object.assign(plainQuestion(wanted), { spans: enums.Spans.drawers, now }),
    answer: (rows) =>
      mapRows(rows, () => {
        const { level, from, to } = rows;
        return {
          level,
          from,
          to,
          count: rows.result(shape.results),
          stats: shape.ofRow(rows, stream.items) as Results<S>,
        };
      }),
  });
}
