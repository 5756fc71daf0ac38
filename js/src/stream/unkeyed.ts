import type { ColumnOf } from '../input/columns.js';
import { refuseExtra } from '../input/options.js';
import { columnsOfRows, type RowFields, type Rows } from '../input/rows.js';
import type { Time } from '../input/time.js';
import type { Value } from '../input/value.js';
import { ValueAggregator } from './value-aggregator.js';
import { NO_Y, push, pushMany } from './value-input.js';

export abstract class Unkeyed extends ValueAggregator {
  push(value: Value, time?: Time, ...extra: []): void {
    if (extra.length > 0)
      refuseExtra(extra, 'push(value, time)', 'For two values use pushPair, and for many, pushMany.');
    const { stream } = this;
    if (!stream.inbox.tryWrite(0, value, NaN, time)) push(stream, 0, value, NO_Y, time, arguments.length > 1);
  }

  pushPair(x: Value, y: Value, time?: Time, ...extra: []): void {
    if (extra.length > 0) refuseExtra(extra, 'pushPair(x, y, time)');
    const { stream } = this;
    if (typeof y !== 'number' || !stream.inbox.tryWrite(0, x, y, time))
      push(stream, 0, x, y, time, arguments.length > 2);
  }

  /** All of the events go in, or none does. */
  pushMany(values: ColumnOf<Value>, times?: ColumnOf<Time | undefined>, ...extra: []): void {
    refuseExtra(extra, 'pushMany(values, times)', 'For two columns of values, use pushPairs.');
    pushMany(this.stream, undefined, values, NO_Y, times);
  }

  pushPairs(xs: ColumnOf<Value>, ys: ColumnOf<Value>, times?: ColumnOf<Time | undefined>, ...extra: []): void {
    refuseExtra(extra, 'pushPairs(xs, ys, times)');
    pushMany(this.stream, undefined, xs, ys, times);
  }

  /** All of the rows go in, or none does. */
  pushRows<Row = Record<string, unknown>>(rows: Rows<Row>, fields: Omit<RowFields<Row>, 'key'>, ...extra: []): void {
    refuseExtra(extra, 'pushRows(rows, fields)');
    this.stream.checkAlive();
    const { values, ys, times } = columnsOfRows(rows, fields, { keyed: false, pairs: this.stream.schema.takesPairs });
    pushMany(this.stream, undefined, values, ys ?? NO_Y, times);
  }
}
