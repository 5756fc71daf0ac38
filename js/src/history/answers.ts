import { check, exchange, heap, receiveNumbers } from '../engine/module.js';
import type { MergeableStat, Results } from '../stats/types.js';
import type { Core } from '../stream/core.js';
import { parseRange, parseSeriesOptions } from './range.js';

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

/** Columns of adjoining spans, oldest first. A statistic is `null` where it has no value. */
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

export function query<S extends MergeableStat>(core: Core, key: unknown, range: unknown): Answer<S> {
  const rangeAt = parseRange(range);
  const slot = key === ALL_KEYS ? ALL_SLOTS : core.currentSlot(key);
  const stream = key === ALL_KEYS ? core.current() : core.alive();
  stream.query(slot, ...rangeAt(core.clock.state.now));
  check();
  const { f64 } = heap;
  const at = exchange.coverage;
  const bounds: Record<string, [number, number]> = {};
  BOUNDED.forEach((name, i) => {
    if (core.shape.names.includes(name)) bounds[name] = [f64[at + 3 + 2 * i], f64[at + 4 + 2 * i]];
  });
  return { stats: core.shape.latest(), from: f64[at], to: f64[at + 1], exact: f64[at + 2] === 1, bounds } as Answer<S>;
}

export function series<S extends MergeableStat>(core: Core, key: unknown, options: unknown): Series<S> {
  const { rangeAt, points, every } = parseSeriesOptions(options);
  const slot = core.currentSlot(key);
  const rows = receiveNumbers(() => core.alive().sendSeries(slot, ...rangeAt(core.clock.state.now), points, every));
  const names = ['from', 'to', 'exact', ...core.shape.names];
  const columns = names.map((name, column) => {
    const cells: (number | boolean | null)[] = [];
    for (let i = column; i < rows.length; i += names.length) {
      cells.push(name === 'exact' ? rows[i] === 1 : Number.isNaN(rows[i]) ? null : rows[i]);
    }
    return [name, cells];
  });
  return Object.fromEntries(columns) as Series<S>;
}

export function layout<S extends MergeableStat>(core: Core, key: unknown): Drawer<S>[] {
  const slot = core.currentSlot(key);
  const rows = receiveNumbers(() => core.alive().sendLayout(slot));
  const drawers: Drawer<S>[] = [];
  for (let i = 0; i < rows.length; i += 4 + core.shape.names.length) {
    const stats = core.shape.from(rows, i + 4) as Results<S>;
    drawers.push({ level: rows[i], from: rows[i + 1], to: rows[i + 2], count: rows[i + 3], stats });
  }
  return drawers;
}
