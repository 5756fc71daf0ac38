import { type KeyedWindowOptions, windowConfig } from '../config/window.js';
import type { KeyOf } from '../input/key.js';
import type { Value } from '../input/value.js';
import type { Askable, Result, Results, Stat } from '../stats/types.js';
import { Keyed } from '../stream/keyed.js';
import type { GroupOptions, Ranked, WhereOptions } from '../stream/selection.js';
import { mergeWindows, replaceLast } from './changes.js';
import { groups, readAll, top } from './groups.js';
import type { ReadOptions } from './questions.js';
import { getStat, readStats, readWith } from './reader.js';

export interface WindowGroup<S extends Stat, K> {
  key: K;
  stats: Results<S>;
}

/** A sliding window for each key, under one clock. A key whose window has emptied is forgotten. */
export class KeyedWindow<S extends Stat = Stat, D extends string = never> extends Keyed<D> {
  constructor(options: KeyedWindowOptions<S, D>) {
    super(windowConfig(options, 'KeyedWindow'));
  }

  get<Name extends S, K extends KeyOf<D> = KeyOf<D>>(key: K, stat: Name): Result<Name> {
    return getStat(this.stream, key, stat) as Result<Name>;
  }

  /** Every statistic of a key. An unknown key reads as empty. */
  read<K extends KeyOf<D>>(key: K): Results<S>;
  read<K extends KeyOf<D>, A extends Askable<S> = S>(key: K, options: ReadOptions<A> | undefined): Results<A>;
  read(key: unknown, options?: unknown): unknown {
    return typeof options === 'object' ? readWith(this.stream, key, options) : readStats(this.stream, key);
  }

  /** The statistics of the matching keys' events together. */
  readAll<A extends Askable<S> = S>(options?: ReadOptions<A> & WhereOptions<D>): Results<A> {
    return readAll(this.stream, options) as Results<A>;
  }

  /** A row for each value of the dimensions in `by`, or for each key, that has events; ordered by key. */
  groups<A extends Askable<S> = S, B extends D = D>(
    options?: ReadOptions<A> & GroupOptions<D, B>,
  ): WindowGroup<A, KeyOf<B>>[] {
    return groups(this.stream, options) as WindowGroup<A, KeyOf<B>>[];
  }

  /** The `n` keys or groups with the largest values of a statistic, without NaNs, ties by key. */
  top<A extends Askable<S> = S, B extends D = D>(
    stat: Exclude<NoInfer<A>, 'topK' | 'histogram'>,
    n = 10,
    options?: ReadOptions<A> & GroupOptions<D, B>,
  ): Ranked<KeyOf<B>>[] {
    return top(this.stream, stat, n, options) as Ranked<KeyOf<B>>[];
  }

  /** Gives the key's newest event another value, as if it had come with that. */
  replaceLast<K extends KeyOf<D>>(key: K, value: Value): void {
    replaceLast(this.stream, key, value);
  }

  /** Adds a window with the same options, as if this one had seen both streams. The other is left as it is. */
  merge(other: KeyedWindow<S, D>): void {
    mergeWindows(this, other);
  }
}
