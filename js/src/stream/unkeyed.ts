import type { ColumnOf } from '../input/columns.js';
import { columnsOfRows, type RowFields, type Rows } from '../input/rows.js';
import type { Time } from '../input/time.js';
import type { Value } from '../input/value.js';
import { Aggregator } from './aggregator.js';
import { NO_Y, push, pushMany, pushPlainly } from './push.js';

export abstract class Unkeyed extends Aggregator {
  push(value: Value, time?: Time): void {
    if (!pushPlainly(this.core, 0, value, time)) push(this.core, 0, value, NO_Y, time);
  }

  /** All of the events go in, or none does. */
  pushMany(values: ColumnOf<Value>, times?: ColumnOf<Time | undefined>): void {
    pushMany(this.core, undefined, values, NO_Y, times);
  }

  /** All of the rows go in, or none does. */
  pushRows<Row = Record<string, unknown>>(rows: Rows<Row>, fields: Omit<RowFields<Row>, 'key'>): void {
    const { values, ys, times } = columnsOfRows(rows, fields, { keyed: false, pairs: this.core.takesPairs });
    pushMany(this.core, undefined, values, ys ?? NO_Y, times);
  }

  pushPair(x: Value, y: Value, time?: Time): void {
    push(this.core, 0, x, y, time);
  }

  pushPairs(xs: ColumnOf<Value>, ys: ColumnOf<Value>, times?: ColumnOf<Time | undefined>): void {
    pushMany(this.core, undefined, xs, ys, times);
  }
}
