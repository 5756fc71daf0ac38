import type { HistoryConfig } from '../config/history.js';
import { check, exchange, heap, native, receiveNumbers } from '../engine/module.js';
import type { MergeableStat, Results } from '../stats/types.js';
import type { Core } from '../stream/core.js';
import { type Ranked, top } from '../stream/top.js';
import { Moment, tooManyRows } from './calls.js';
import { parseRange } from './range.js';
import { parseSeriesOptions } from './series-options.js';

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
  [Name in S]: (number | null)[];
};

export interface Drawer<S extends MergeableStat> {
  level: number;
  from: number;
  to: number;
  count: number;
  stats: Results<S>;
}

/** Stands for every key of a history at once. */
export const ALL_KEYS: unique symbol = Symbol();
const ALL_SLOTS = 2 ** 32 - 1;

/** Catches up with the clock. */
function open(core: Core, key: unknown): [Moment, slot: number] {
  const slot = key === ALL_KEYS ? ALL_SLOTS : core.currentSlot(key);
  const stream = key === ALL_KEYS ? core.current() : core.alive();
  return [new Moment(stream, core.config as HistoryConfig, core.clock.state.now), slot];
}

function wasExact(): boolean {
  return heap.f64[exchange.coverage + 2] === 1;
}

export function query<S extends MergeableStat>(core: Core, key: unknown, input: unknown): Answer<S> {
  const range = parseRange(input, core.config as HistoryConfig);
  const [moment, slot] = open(core, key);
  const [from, to] = moment.edgesOf(range);
  native().query(moment.stream, slot, moment.now, from, to);
  check();
  if (range.exact && !wasExact()) throw moment.inexact(from, to);
  const { f64 } = heap;
  const at = exchange.coverage;
  const bounds: Record<string, [number, number]> = {};
  BOUNDED.forEach((name, i) => {
    if (core.shape.names.includes(name)) bounds[name] = [f64[at + 3 + 2 * i], f64[at + 4 + 2 * i]];
  });
  return { stats: core.shape.latest(), from: f64[at], to: f64[at + 1], exact: wasExact(), bounds } as Answer<S>;
}

export function topOfHistory(core: Core, stat: unknown, n: unknown, input: unknown): Ranked[] {
  const range = parseRange(input, core.config as HistoryConfig);
  return top(core, stat, n, (stream, index) => {
    const moment = new Moment(stream, core.config as HistoryConfig, core.clock.state.now);
    const [from, to] = moment.edgesOf(range);
    native().sendQueryOfEachKey(stream, index, moment.now, from, to);
    check();
    if (range.exact && !wasExact()) throw moment.inexact(from, to);
  });
}

/** Runs a call that gives false if the rows would be too many. */
function receiveRows(send: () => boolean, advice: string): Float64Array {
  return receiveNumbers(() => {
    if (!send()) throw tooManyRows(advice);
  });
}

function columnsOf<S extends MergeableStat>(rows: Float64Array, stats: readonly string[]): Series<S> {
  const names = ['from', 'to', 'exact', ...stats];
  const columns: Record<string, unknown[]> = {};
  names.forEach((name, column) => {
    const cells: (number | boolean | null)[] = (columns[name] = []);
    for (let i = column; i < rows.length; i += names.length) {
      cells.push(column === 2 ? rows[i] === 1 : Number.isNaN(rows[i]) ? null : rows[i]);
    }
  });
  return columns as Series<S>;
}

export function series<S extends MergeableStat>(core: Core, key: unknown, options: unknown): Series<S> {
  const plan = parseSeriesOptions(options, core.config as HistoryConfig);
  const [moment, slot] = open(core, key);
  moment.stage(plan);
  const advice = 'Ask for a longer every or a shorter range, or use limit or skipEmpty.';
  const rows = receiveRows(() => native().sendSeries(moment.stream, slot, moment.now), advice);
  const columns = columnsOf<S>(rows, core.shape.names);
  if (plan.range.exact) moment.checkExact(plan, columns);
  return columns;
}

export function layout<S extends MergeableStat>(core: Core, key: unknown): Drawer<S>[] {
  const [{ stream, now }, slot] = open(core, key);
  const rows = receiveRows(() => native().sendLayout(stream, slot, now), 'Use series, with points or skipEmpty.');
  const drawers: Drawer<S>[] = [];
  for (let i = 0; i < rows.length; i += 4 + core.shape.names.length) {
    const stats = core.shape.from(rows, i + 4) as Results<S>;
    drawers.push({ level: rows[i], from: rows[i + 1], to: rows[i + 2], count: rows[i + 3], stats });
  }
  return drawers;
}
