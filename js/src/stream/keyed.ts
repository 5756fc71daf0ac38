import type { ColumnOf } from '../input/columns.js';
import type { Key } from '../input/key.js';
import { columnsOfRows, type RowFields, type Rows } from '../input/rows.js';
import type { Time } from '../input/time.js';
import type { Value } from '../input/value.js';
import { Aggregator } from './aggregator.js';
import { NO_Y, push, pushMany, pushPlainly } from './push.js';

export abstract class Keyed extends Aggregator {
  push(key: Key, value: Value, time?: Time): void {
    if (!pushPlainly(this.core, key, value, time)) push(this.core, key, value, NO_Y, time);
  }

  /** All of the events go in, or none does. */
  pushMany(keys: ColumnOf<Key>, values: ColumnOf<Value>, times?: ColumnOf<Time | undefined>): void {
    pushMany(this.core, keys, values, NO_Y, times);
  }

  /** All of the rows go in, or none does. */
  pushRows<Row = Record<string, unknown>>(rows: Rows<Row>, fields: RowFields<Row>): void {
    const { keys, values, ys, times } = columnsOfRows(rows, fields, { keyed: true, pairs: this.core.takesPairs });
    pushMany(this.core, keys, values, ys ?? NO_Y, times);
  }

  pushPair(key: Key, x: Value, y: Value, time?: Time): void {
    push(this.core, key, x, y, time);
  }

  pushPairs(keys: ColumnOf<Key>, xs: ColumnOf<Value>, ys: ColumnOf<Value>, times?: ColumnOf<Time | undefined>): void {
    pushMany(this.core, keys, xs, ys, times);
  }

  /** The keys that still have something in them. */
  keys(): Key[] {
    return this.core.listKeys();
  }

  /** Forgets a key, and says whether it was there. */
  delete(key: Key): boolean {
    return this.core.deleteKey(key);
  }
}
