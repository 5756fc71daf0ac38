import type { Rows } from '../bridge/rows.js';
import type { DropReason, StreamEvent } from '../input/batch.js';
import type { AnyKey } from '../input/key.js';
import type { Options } from '../input/options.js';
import { nearestSpelling } from '../input/suggest.js';
import { DimensionKeys, type DimensionValues } from '../keys/dimension-keys.js';
import { cubeConfig } from '../options/config.js';
import { anyHas, Trait } from '../stats/catalog.js';
import { Items } from '../stats/items.js';
import type { Columns, Schema } from '../stream/schema.js';
import { Stream } from '../stream/stream.js';
import { isDate, Missing } from '../formula/values.js';
import { type Definition, DEFINITION_OPTIONS, parseDefinition } from './definition.js';
import { compareTexts, type DimensionText, dimensionText } from './dimension-text.js';
import { Questions } from './question.js';
import { type Row, RowShape } from './row-shape.js';
import { show, typeError } from '../errors.js';
import { hasFields } from '../formula/path.js';

export type CubeStream = Stream<CubeSchema>;

export class CubeSchema implements Schema {
  readonly columns: Columns;
  readonly valueRule = { least: NaN, hasY: false, zeroField: -1 };
  /** Of all the measures. */
  readonly stepFormat: RowShape;
  readonly questions: Questions;

  constructor(readonly definition: Definition) {
    const { measures, fields, columnCount, counters, readings, columns } = definition;
    this.questions = new Questions(definition);
    // By name, so that cubes whose measures differ only in order keep the same state.
    const plan = this.questions.plan({ measures: [...measures].sort() });
    const inOrder = [...plan.measures].sort((a, b) => measures.indexOf(a.name) - measures.indexOf(b.name));
    this.stepFormat = new RowShape({ ...plan, measures: inOrder });
    this.columns = {
      wanted: this.stepFormat.wanted,
      fields: fields.length,
      columns: columnCount,
      counters,
      readingProgram: readings,
      columnProgram: columns,
      stepProgram: plan.code,
      keepsLateReadings: true,
    };
  }

  itemText(items: Items): (code: number) => string {
    return (code) => this.definition.texts.get(code) ?? String(items.itemOf(code));
  }

  step(rows: Rows, key: AnyKey | undefined, items: Items): Row {
    return Object.assign(this.stepFormat.addMeasures(key as Row, rows, this.itemText(items)), {
      from: rows.from,
      to: rows.to,
    });
  }

  drop(reason: DropReason, { time }: StreamEvent, key: AnyKey | undefined): unknown {
    return { reason, key, time };
  }
}

/** `own` are the further options that the caller reads. */
export function cubeStream(input: unknown, own: readonly string[] = []): CubeStream {
  if (!hasFields(input)) {
    throw typeError(
      'WINDROW_INVALID_OPTION',
      `A Cube needs options, like { measures: { requests: 'count()' } }; got ${show(input)}.`,
    );
  }
  const meant =
    input.measures === undefined && (nearestSpelling('measures', Object.keys(input)) ?? (input.stats && 'stats'));
  if (meant) {
    throw typeError(
      'WINDROW_UNKNOWN_OPTION',
      `Cube has no option ${show(meant)}. It needs measures, like { requests: 'count()' }.`,
    );
  }
  const definition = parseDefinition(input as Options);
  const schema = new CubeSchema(definition);
  const { stats } = schema.stepFormat;
  const config = cubeConfig(input, {
    stats,
    own: [...DEFINITION_OPTIONS, ...own],
    hasRise: definition.counters.length > 0,
  });
  config.dimensions = definition.dimensions.map(({ name }) => name);
  config.stored = { ...config.stored, ...definition.options };
  const missing = new Missing(definition.missing);
  const parse = (value: unknown, name: string): DimensionText => {
    // A formula gives true as 1.
    if (typeof value === 'boolean' && !definition.dimensions.find((it) => it.name === name)?.path)
      return String(+value);
    if (!hasFields(value) || isDate(value)) return dimensionText(value, missing);
    const fault = `The dimension ${show(name)} is chosen by a value; got ${show(value)}.`;
    throw typeError('WINDROW_INVALID_KEY', `${fault} where also takes an array of values, or a formula as text.`);
  };
  const values = { parse, compare: compareTexts } as DimensionValues;
  const keys = new DimensionKeys(config.maxKeys, config.dimensions, values);
  return new Stream(config, schema, new Items(true, anyHas(stats, Trait().tellsItemsApart)), keys);
}
