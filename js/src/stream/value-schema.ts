import type { ValueRule } from '../bridge/inbox.js';
import type { Rows } from '../bridge/rows.js';
import type { DropReason, StreamEvent } from '../input/batch.js';
import type { AnyKey } from '../input/key.js';
import type { Config } from '../options/config.js';
import type { Values } from '../options/parse.js';
import { anyHas, Trait } from '../stats/catalog.js';
import { Items } from '../stats/items.js';
import { ResultShape } from '../stats/results.js';
import type { Columns, Schema } from './schema.js';

/** The fields are the value, then any y, then the low part of a counter's reading. */
export function valueColumns({ counter }: Values, shape: ResultShape): Columns {
  const columns = anyHas(shape.stats, Trait().takesPairs) ? 2 : 1;
  return {
    wanted: shape.wanted,
    fields: columns + (counter ? 1 : 0),
    columns,
    counters: counter
      ? [{ reading: 0, low: columns, dip: counter.dip, wrap: counter.wrap, signed: counter.isSigned }]
      : [],
    readingProgram: undefined,
    columnProgram: undefined,
    stepProgram: undefined,
    keepsLateReadings: false,
  };
}

/** Of the classes that take one value, or a pair, for each event. */
export class ValueSchema implements Schema {
  readonly shape: ResultShape;
  readonly stepFormat: ResultShape;
  readonly columns: Columns;
  readonly valueRule: ValueRule;
  readonly takesPairs: boolean;

  constructor({ options }: Config) {
    const { stats, counter } = options;
    this.shape = this.stepFormat = new ResultShape(stats, options);
    this.columns = valueColumns(options, this.shape);
    this.takesPairs = this.columns.columns === 2;
    // Exact items need a dictionary, even as numbers.
    const { isExact } = Items.of(stats, { areNumbers: counter !== undefined });
    this.valueRule = {
      least: isExact ? NaN : counter && !counter.isSigned ? 0 : -Infinity,
      hasY: this.takesPairs,
      zeroField: counter ? this.columns.columns : -1,
    };
  }

  step(rows: Rows, key: AnyKey | undefined, items: Items): unknown {
    const { from, to } = rows;
    const stats = this.shape.ofRow(rows, items);
    return key === undefined ? { from, to, stats } : { key, from, to, stats };
  }

  drop(reason: DropReason, { fields: [value, y], time }: StreamEvent, key: AnyKey | undefined, items: Items): unknown {
    const item = value === null ? null : items.itemOf(value);
    return { reason, ...(key !== undefined && { key }), value: item, ...(this.takesPairs && { y }), time };
  }
}

type Alike = [config: Config, schema: ValueSchema];

const MOST_KEPT = 32;
const recent = new Map<string, Alike>();

/** Objects with the same options share a schema, and what never changes of their config: most of a small one's memory. */
export function withSharedParts(config: Config): Alike {
  const { className, stored, settings, spanIsText, isUnitExplicit, isStored, zone, clock, onDrop, onStep } = config;
  const name = JSON.stringify([className, stored, settings, spanIsText, isUnitExplicit]);
  const own = { isStored, zone, clock, onDrop, onStep };
  const none = { isStored: false, zone: undefined, clock: config.options.clock, onDrop: undefined, onStep: undefined };
  const [shared, schema] = recent.get(name) ?? [{ ...config, ...none }, new ValueSchema(config)];
  if (recent.size === MOST_KEPT) recent.clear();
  recent.set(name, [shared, schema]);
  const hasOwn = isStored || zone || clock !== shared.clock || onDrop || onStep;
  return [hasOwn ? { ...shared, ...own } : shared, schema];
}
