// The public types of each class's options: those that the table gives it, and those that depend on its statistics or keys.
import type { DropReason } from '../input/batch.js';
import type { Key, KeyOf } from '../input/key.js';
import type { MergeableStat, Results, Stat } from '../stats/types.js';
import type { OptionsOf } from './parse.js';

export type { ClockOption } from './table.js';

/** An event that was left out. */
export interface Drop {
  reason: DropReason;
  /** Text only where values are items; `null` if it was missing. */
  value: number | string | null;
  /** Only with statistics of pairs. */
  y?: number | null;
  /** In milliseconds. */
  time: number;
}

export interface KeyedDrop<K = Key> extends Drop {
  key: K;
}

/** A window or session that has just closed: the events in `[from, to)`, in milliseconds. */
export interface Step<S extends Stat = Stat> {
  from: number;
  to: number;
  stats: Results<S>;
}

export interface KeyedStep<S extends Stat = Stat, K = Key> extends Step<S> {
  key: K;
}

export interface KeyOptions<D extends string> extends OptionsOf<'keyed'> {
  /** Makes a key an object with these fields, each a string or a number. */
  dimensions?: readonly D[];
  /** Hears of each event that ends up in `dropped`, no later than the next read. */
  onDrop?: (drop: KeyedDrop<NoInfer<KeyOf<D>>>) => void;
}

export interface WindowOptions<S extends Stat = Stat> extends OptionsOf<'window'> {
  stats: readonly S[];
  onStep?: (step: Step<NoInfer<S>>) => void;
  /** Hears of each event that ends up in `dropped`, no later than the next read. */
  onDrop?: (drop: Drop) => void;
}

export interface KeyedWindowOptions<S extends Stat = Stat, D extends string = never>
  extends Omit<WindowOptions<S>, 'onStep' | 'onDrop'>, KeyOptions<D> {
  onStep?: (step: KeyedStep<NoInfer<S>, NoInfer<KeyOf<D>>>) => void;
}

export type DefaultHistoryStat = 'count' | 'sum' | 'min' | 'max';

/** Give either `tiers`, or `partition` and `retain`. */
export interface HistoryOptions<S extends MergeableStat = DefaultHistoryStat> extends OptionsOf<'history'> {
  /** Default: count, sum, min and max. */
  stats?: readonly S[];
  /** Hears of each event that ends up in `dropped`, no later than the next read. */
  onDrop?: (drop: Drop) => void;
}

export interface KeyedHistoryOptions<S extends MergeableStat = DefaultHistoryStat, D extends string = never>
  extends Omit<HistoryOptions<S>, 'onDrop'>, KeyOptions<D> {}
