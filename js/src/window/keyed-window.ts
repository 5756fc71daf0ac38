import { refuseExtra } from '../input/options.js';
import { configOf } from '../options/config.js';
import type { KeyedWindowOptions } from '../options/types.js';
import type { KeyOf } from '../input/key.js';
import type { Keys } from '../keys/keys.js';
import type { Value } from '../input/value.js';
import type { Askable, Result, Results, Stat } from '../stats/types.js';
import { Keyed } from '../stream/keyed.js';
import { run } from '../query/query.js';
import type { GroupOptions, WhereOptions } from '../query/selection.js';
import type { Ranked } from '../query/top.js';
import { mergeWindows, replaceLast } from './changes.js';
import { groupsQuery, readAllQuery, type ReadOptions, topQuery } from './questions.js';
import { getStat, getWith, readStats, readWith } from './reader.js';

export interface WindowGroup<S extends Stat, K> {
  key: K;
  stats: Results<S>;
}

/** A sliding window for each key, under one clock. A key whose window has emptied is forgotten. */
export class KeyedWindow<S extends Stat = Stat, D extends string = never> extends Keyed<D> {
  constructor(options: KeyedWindowOptions<S, D>, ...extra: []) {
    refuseExtra(extra, 'new KeyedWindow(options)', 'Give all options in one object.');
    super(configOf(options, 'KeyedWindow'));
  }

  /** One statistic of a key. It takes the options of `read`. */
  get<Name extends S, K extends KeyOf<D> = KeyOf<D>>(key: K, stat: Name): Result<Name>;
  get<Name extends Askable<S>, K extends KeyOf<D> = KeyOf<D>>(
    key: K,
    stat: Name,
    options: ReadOptions<Askable<S>> | undefined,
  ): Result<Name>;
  get(key: unknown, stat: unknown, options?: unknown, ...extra: []): unknown {
    if (extra.length > 0) refuseExtra(extra, 'get(key, stat, options)');
    const { stream } = this;
    if (options !== undefined) return getWith(stream, key, stat, options);
    return getStat(stream, (stream.keys as Keys).find(key), key, stat);
  }

  /** Every statistic of a key. An unknown key reads as empty. */
  read<K extends KeyOf<D>>(key: K): Results<S>;
  read<K extends KeyOf<D>, A extends Askable<S> = S>(key: K, options: ReadOptions<A> | undefined): Results<A>;
  read(key: unknown, options?: unknown, ...extra: []): unknown {
    const { stream } = this;
    if (options !== undefined || extra.length > 0) return readWith(stream, key, options, extra);
    return readStats(stream, (stream.keys as Keys).find(key), key);
  }

  /** The statistics of the matching keys' events together. */
  readAll<A extends Askable<S> = S>(options?: ReadOptions<A> & WhereOptions<D>, ...extra: []): Results<A> {
    refuseExtra(extra, 'readAll(options)');
    return run(this.stream, readAllQuery(this.stream, options)) as Results<A>;
  }

  /** A row for each value of the dimensions in `by`, or for each key, that has events; ordered by key. */
  groups<A extends Askable<S> = S, B extends D = D>(
    options?: ReadOptions<A> & GroupOptions<D, B>,
    ...extra: []
  ): WindowGroup<A, KeyOf<B>>[] {
    refuseExtra(extra, 'groups(options)');
    return run(this.stream, groupsQuery(this.stream, options)) as WindowGroup<A, KeyOf<B>>[];
  }

  /** The `n` keys or groups with the largest values of a statistic, ties by key. */
  top<A extends Askable<S> = S, B extends D = D>(
    stat: Exclude<NoInfer<A>, 'topK' | 'histogram'>,
    n = 10,
    options?: ReadOptions<A> & GroupOptions<D, B>,
    ...extra: []
  ): Ranked<KeyOf<B>>[] {
    refuseExtra(extra, 'top(stat, n, options)');
    return run(this.stream, topQuery(this.stream, stat, n, options)) as Ranked<KeyOf<B>>[];
  }

  /** Gives the key's newest event another value, as if it had come with that. */
  replaceLast<K extends KeyOf<D>>(key: K, value: Value, ...extra: []): void {
    refuseExtra(extra, 'replaceLast(key, value)', 'The event keeps its time.');
    replaceLast(this.stream, key, value);
  }

  /** Adds a window with the same options, as if this one had seen both streams. The other is left as it is. */
  merge(other: KeyedWindow<S, D>, ...extra: []): void {
    refuseExtra(extra, 'merge(other)', 'Call it once for each.');
    mergeWindows(this, other);
  }
}
