import { type KeyedWindowOptions, windowConfig } from '../config/window.js';
import type { Key } from '../input/key.js';
import type { Result, Results, Stat } from '../stats/types.js';
import { Keyed } from '../stream/keyed.js';
import { getStat, readStats } from '../stream/read-window.js';
import { type Ranked, top } from '../stream/top.js';

/** A sliding window for each key, under one clock. A key whose window has emptied is forgotten. */
export class KeyedWindow<S extends Stat = Stat> extends Keyed {
  constructor(options: KeyedWindowOptions<S>) {
    super(windowConfig(options, 'KeyedWindow'));
  }

  get<Name extends S>(key: Key, stat: Name): Result<Name> {
    return getStat(this.core, key, stat) as Result<Name>;
  }

  /** Every statistic of a key. An unknown key reads as empty. */
  read(key: Key): Results<S> {
    return readStats(this.core, key) as Results<S>;
  }

  /** The `n` keys with the largest values of a statistic, without NaNs, ties by key. */
  top(stat: Exclude<S, 'topK'>, n = 10): Ranked[] {
    return top(this.core, stat, n);
  }
}
