import { native, receiveNumbers } from '../engine/module.js';
import type { AnyKey } from '../input/key.js';
import { checkOptions, type Options } from '../input/options.js';
import type { ResultShape } from '../stats/results.js';
import type { MergeableStat, Result, Results } from '../stats/types.js';
import { shapeFor, statsToRankBy } from '../stream/chosen.js';
import { currentSlot } from '../stream/keyed.js';
import { parseTopCount, type Ranked, selectGroups, Selection, selectTogether } from '../stream/selection.js';
import type { Stream } from '../stream/stream.js';
import { Moment, tooManyRows } from './calls.js';
import { type Range, RANGE_OPTIONS, rangeOf } from './range.js';
import { SERIES_OPTIONS, seriesPlanOf } from './series-options.js';

/** In the order of `Bounds` in cpp/engine/series/bounds.hpp. */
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

// Where each part of a group's answer is (cpp/engine/stream/history_answers.hpp).
const [HAS_EVENTS, FROM, TO, EXACT, BOUNDS, RESULTS] = [0, 1, 2, 3, 4, 12];

function optionsOf(stream: Stream, input: unknown = {}, names: readonly string[], call: string): Options {
  stream.checkAlive();
  return checkOptions(input, [...names, 'stats'], call);
}

/** Catches up with the clock. */
function select(stream: Stream, key: unknown, options: Options): Selection {
  return key === ALL_KEYS ? selectTogether(stream, options) : new Selection([currentSlot(stream, key)]);
}

function momentOf({ engine, config }: Stream, now: number): Moment {
  return new Moment(engine, config, now);
}

/** The numbers of each group in turn. */
export function queryEach(
  stream: Stream,
  selection: Selection,
  shape: ResultShape,
  range: Range,
  now = stream.clock.now,
): Float64Array {
  const moment = momentOf(stream, now);
  const [from, to] = moment.edgesOf(range);
  const ask = (it: Selection): Float64Array =>
    it.inModule((groups) =>
      receiveNumbers(() => native().sendQueries(moment.stream, groups, shape.choose(), now, from, to)),
    );
  const numbers = ask(selection);
  // With no group at all, what was discarded still counts.
  const checked = range.exact && numbers.length === 0 ? ask(new Selection([], [0])) : numbers;
  for (let at = 0; range.exact && at < checked.length; at += RESULTS + shape.width) {
    if (!checked[at + EXACT]) throw moment.inexact(from, to);
  }
  return numbers;
}

function answerAt(shape: ResultShape, numbers: Float64Array, at: number): Answer<MergeableStat> {
  const bounds: Record<string, [number, number]> = {};
  for (let i = 0; i < BOUNDED.length; i++) {
    if (shape.names.includes(BOUNDED[i]))
      bounds[BOUNDED[i]] = [numbers[at + BOUNDS + 2 * i], numbers[at + BOUNDS + 2 * i + 1]];
  }
  const stats = shape.from(numbers, at + RESULTS);
  return {
    stats,
    from: numbers[at + FROM],
    to: numbers[at + TO],
    exact: numbers[at + EXACT] === 1,
    bounds,
  } as Answer<MergeableStat>;
}

export function query<S extends MergeableStat>(stream: Stream, key: unknown, input: unknown): Answer<S> {
  const options = optionsOf(stream, input, key === ALL_KEYS ? [...RANGE_OPTIONS, 'where'] : RANGE_OPTIONS, 'A range');
  const [shape, range] = [shapeFor(stream, options.stats), rangeOf(options, stream.config)];
  return stream.finish(answerAt(shape, queryEach(stream, select(stream, key, options), shape, range), 0) as Answer<S>);
}

export function groups(stream: Stream, input: unknown): HistoryGroup<MergeableStat, AnyKey>[] {
  const options = optionsOf(stream, input, [...RANGE_OPTIONS, 'where', 'by'], 'groups');
  const [shape, range] = [shapeFor(stream, options.stats), rangeOf(options, stream.config)];
  const selection = selectGroups(stream, options, true);
  const numbers = queryEach(stream, selection, shape, range);
  const rows: HistoryGroup<MergeableStat, AnyKey>[] = [];
  for (let group = 0, at = 0; at < numbers.length; group++, at += RESULTS + shape.width) {
    if (!numbers[at + HAS_EVENTS]) continue;
    const { stats, from, to, exact, bounds } = answerAt(shape, numbers, at);
    rows.push({ key: selection.keyOf(group), stats, from, to, exact, bounds });
  }
  return stream.finish(rows);
}

export function top(stream: Stream, stat: unknown, n: unknown, input: unknown): Ranked<AnyKey>[] {
  const options = optionsOf(stream, input, [...RANGE_OPTIONS, 'where', 'by'], 'A range');
  const range = rangeOf(options, stream.config);
  const [shape, count] = [shapeFor(stream, statsToRankBy(stream, stat, options.stats)), parseTopCount(n)];
  const selection = selectGroups(stream, options, false);
  const numbers = queryEach(stream, selection, shape, range);
  const isOfKeys = options.by === undefined;
  const scoreOf = (at: number): number => (isOfKeys || numbers[at + HAS_EVENTS] ? numbers[at + RESULTS] : NaN);
  return stream.finish(selection.top(count, (group) => scoreOf(group * (RESULTS + 1))));
}

/** Runs a call that gives false if the rows would be too many. */
function receiveRows(send: () => boolean, advice: string): Float64Array {
  return receiveNumbers(() => {
    if (!send()) throw tooManyRows(advice);
  });
}

function columnOf(rows: Float64Array, column: number, width: number): number[] {
  const cells = new Array<number>(rows.length / width);
  for (let i = 0; i < cells.length; i++) cells[i] = rows[i * width + column];
  return cells;
}

function columnsOf<S extends MergeableStat>(rows: Float64Array, shape: ResultShape): Series<S> {
  const width = 3 + shape.width;
  const [from, to, exact] = [0, 1, 2].map((column) => columnOf(rows, column, width));
  const columns: Record<string, unknown[]> = { from, to, exact: exact.map((flag) => flag === 1) };
  shape.names.forEach((name, i) => {
    const cells = from.map((_, row) => shape.valueOf(i, rows, row * width + 3));
    // An array that has ever held null boxes its numbers, so only a column with gaps gets one.
    columns[name] = cells.includes(NaN) ? cells.map((cell) => (cell !== cell ? null : cell)) : cells;
  });
  return columns as Series<S>;
}

export function series<S extends MergeableStat>(stream: Stream, key: unknown, input: unknown): Series<S> {
  const options = optionsOf(stream, input, key === ALL_KEYS ? [...SERIES_OPTIONS, 'where'] : SERIES_OPTIONS, 'series');
  const [shape, plan] = [shapeFor(stream, options.stats), seriesPlanOf(options, stream.config)];
  const selection = select(stream, key, options);
  const moment = momentOf(stream, stream.clock.now);
  moment.stage(plan);
  const advice = 'Ask for a longer every or a shorter range, or use limit or skipEmpty.';
  const rows = selection.inModule((group) =>
    receiveRows(() => native().sendSeries(moment.stream, group, shape.choose(), moment.now), advice),
  );
  const columns = columnsOf<S>(rows, shape);
  if (plan.range.exact) moment.checkExact(plan, columns);
  return stream.finish(columns);
}

export function layout<S extends MergeableStat>(stream: Stream, key: unknown): Drawer<S>[] {
  const slot = currentSlot(stream, key) >>> 0;
  const { shape, engine, clock } = stream;
  const rows = receiveRows(() => native().sendLayout(engine, slot, clock.now), 'Use series, with points or skipEmpty.');
  const drawers: Drawer<S>[] = [];
  for (let i = 0; i < rows.length; i += 4 + shape.width) {
    const stats = shape.from(rows, i + 4) as Results<S>;
    drawers.push({ level: rows[i], from: rows[i + 1], to: rows[i + 2], count: rows[i + 3], stats });
  }
  return stream.finish(drawers);
}
