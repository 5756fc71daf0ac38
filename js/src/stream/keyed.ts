import type { ColumnOf } from '../input/columns.js';
import type { KeyOf } from '../input/key.js';
import { refuseExtra } from '../input/options.js';
import { columnsOfRows, type RowFields, type Rows } from '../input/rows.js';
import type { Time } from '../input/time.js';
import type { Value } from '../input/value.js';
import { ValueAggregator } from './value-aggregator.js';
import { type Keys, NO_SLOT } from '../keys/keys.js';
import { deleteKey } from './key-changes.js';
import { NO_Y, push, pushMany } from './value-input.js';

// A key is a type parameter wherever it goes in, so that a row with further fields can be written in its place.
export abstract class Keyed<D extends string = never> extends ValueAggregator {
  push<K extends KeyOf<D>>(key: K, value: Value, time?: Time, ...extra: []): void {
    if (extra.length > 0)
      refuseExtra(extra, 'push(key, value, time)', 'For two values use pushPair, and for many, pushMany.');
    const { stream } = this;
    const slot = (stream.keys as Keys).find(key);
    if (slot === NO_SLOT || !stream.inbox.tryWrite(slot, value, NaN, time))
      push(stream, key, value, NO_Y, time, arguments.length > 2);
  }

  pushPair<K extends KeyOf<D>>(key: K, x: Value, y: Value, time?: Time, ...extra: []): void {
    if (extra.length > 0) refuseExtra(extra, 'pushPair(key, x, y, time)');
    const { stream } = this;
    const slot = (stream.keys as Keys).find(key);
    if (slot === NO_SLOT || typeof y !== 'number' || !stream.inbox.tryWrite(slot, x, y, time))
      push(stream, key, x, y, time, arguments.length > 3);
  }

  /** All of the events go in, or none does. */
  pushMany<K extends KeyOf<D>>(
    keys: ColumnOf<K>,
    values: ColumnOf<Value>,
    times?: ColumnOf<Time | undefined>,
    ...extra: []
  ): void {
    refuseExtra(extra, 'pushMany(keys, values, times)', 'For two columns of values, use pushPairs.');
    pushMany(this.stream, keys, values, NO_Y, times);
  }

  pushPairs<K extends KeyOf<D>>(
    keys: ColumnOf<K>,
    xs: ColumnOf<Value>,
    ys: ColumnOf<Value>,
    times?: ColumnOf<Time | undefined>,
    ...extra: []
  ): void {
    refuseExtra(extra, 'pushPairs(keys, xs, ys, times)');
    pushMany(this.stream, keys, xs, ys, times);
  }

  /** All of the rows go in, or none does. */
  pushRows<Row = Record<string, unknown>>(rows: Rows<Row>, fields: RowFields<Row>, ...extra: []): void {
    refuseExtra(extra, 'pushRows(rows, fields)');
    const { schema, config } = this.stream;
    this.stream.checkAlive();
    const { keys, values, ys, times } = columnsOfRows(rows, fields, {
      keyed: true,
      pairs: schema.takesPairs,
      dimensions: config.dimensions,
    });
    pushMany(this.stream, keys, values, ys ?? NO_Y, times);
  }

  /** The keys that still have something in them. */
  keys(...extra: []): KeyOf<D>[] {
    refuseExtra(extra, 'keys()', 'To choose among them, use groups({ where }).');
    const { stream } = this;
    stream.current();
    return stream.finish((stream.keys as Keys).list() as KeyOf<D>[]);
  }

  /** Forgets a key, and says whether it was there. */
  delete<K extends KeyOf<D>>(key: K, ...extra: []): boolean {
    refuseExtra(extra, 'delete(key)', 'Call it once for each key.');
    return deleteKey(this.stream, key);
  }
}
