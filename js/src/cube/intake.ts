// How windrow/feed pushes to a cube, and runs a filter that is a formula.
import { loadProgram } from '../bridge/program.js';
import { compileCondition, type Field } from '../formula/fields.js';
import type { Path } from '../formula/path.js';
import { Evaluator } from '../formula/row.js';
import { Missing } from '../formula/values.js';
import { parseTime, type TimeUnit, toMilliseconds } from '../input/time.js';
import type { CompileFilter, FieldList, IntakeField, RecordIntake } from '../intake.js';
import type { DimensionKeys } from '../keys/dimension-keys.js';
import { NO_SLOT } from '../keys/keys.js';
import { isNeverLate, prepare } from '../stream/event-writer.js';
import type { Definition } from './definition.js';
import type { CubeInput } from './input.js';
import type { CubeStream } from './schema.js';

function intakeField(path: Path, uses: readonly Field[]): IntakeField {
  const modes = uses.filter((field) => field.path === path).map(({ mode }) => mode);
  const use = modes.every((mode) => mode === 'number') ? 'number' : 'key';
  return { path, use, isInArithmetic: modes.includes('number'), isInDimension: false };
}

function fieldsOf({ paths, fields, filter, computed, dimensions, time, missing }: Definition): IntakeField[] {
  const uses = [...fields, ...(filter?.fields ?? []), ...(computed?.fields ?? [])];
  // Such a text may be missing in one spelling alone, so its spelling must be kept.
  const mayMissDigits = missing.some((text) => /\d/.test(text));
  return paths.map((path) => {
    const field = intakeField(path, uses);
    if (mayMissDigits || dimensions.some((dimension) => dimension.path === path)) field.use = 'key';
    else if (path === time) field.use = uses.some((use) => use.path === path) ? 'key' : 'time';
    return { ...field, isInDimension: dimensions.some((dimension) => dimension.paths.includes(path)) };
  });
}

/** Whether a record of numbers and known keys needs nothing worked out before it goes to the engine. */
function takesNumbersAsTheyAre({ filter, computed, counters, missing }: Definition): boolean {
  return !filter && !computed && counters.length === 0 && missing.length === 0;
}

/** Copies such a record from a feed's columns to the inbox, in half the time that the cube's reader takes. */
class Copier {
  private readonly keys: DimensionKeys;
  private readonly fieldColumns: number[];
  private readonly keyColumns: number[];
  private readonly timeColumn: number;
  private readonly fields: Float64Array;
  private readonly key: unknown[];

  constructor(
    private readonly stream: CubeStream,
    readonly list: FieldList,
    private readonly unit: TimeUnit,
  ) {
    const { paths, fields, dimensions, time } = stream.schema.definition;
    const columnOf = (path: Path | undefined): number => (path ? list.columns[paths.indexOf(path)] : -1);
    this.keys = stream.keys as DimensionKeys;
    this.fieldColumns = fields.map(({ path }) => columnOf(path));
    this.keyColumns = dimensions.map(({ path }) => columnOf(path));
    this.timeColumn = columnOf(time);
    this.fields = new Float64Array(fields.length);
    this.key = dimensions.map(() => '');
  }

  tryCopy(instant: number | undefined): boolean {
    const { stream, fieldColumns, keyColumns, timeColumn, fields, key } = this;
    const { numbers, others } = this.list.row;
    for (let i = 0; i < fieldColumns.length; i++) {
      const number = (fields[i] = numbers[fieldColumns[i]]);
      if (number !== number) return false;
    }
    for (let i = 0; i < keyColumns.length; i++) {
      const number = numbers[keyColumns[i]];
      // A null is a key too, but one that must be counted as absent.
      if ((key[i] = number === number ? String(number) : others[keyColumns[i]]) === null) return false;
    }
    const slot = this.keys.findValues(key, 0);
    if (slot === NO_SLOT) return false;
    if (timeColumn < 0)
      return isNeverLate(stream, undefined) && stream.inbox.tryWriteRow(slot, fields, undefined, 'ms');
    const time = instant ?? toMilliseconds(numbers[timeColumn], this.unit);
    return time === time && isNeverLate(stream, time) && stream.inbox.tryWriteRow(slot, fields, time, 'ms');
  }
}

export function intakeOf(stream: CubeStream, input: CubeInput): RecordIntake {
  const { definition } = stream.schema;
  const { reader } = input;
  const hasTime = definition.time !== undefined;
  const mayCopy = takesNumbersAsTheyAre(definition);
  let copier: Copier | undefined;
  return {
    fields: fieldsOf(definition),
    timeField: definition.paths.indexOf(definition.time as Path),
    zone: stream.config.zone,
    preferLiveClock: () => stream.clock.turnLive(),
    wantsSample: () => reader.absence.isSampling,
    sample: (record) => reader.absence.sample(record),
    push(list, instant, unit, watchDrop) {
      if (mayCopy && reader.absence.hasSeenAll) {
        if (copier?.list !== list) copier = new Copier(stream, list, unit ?? stream.config.options.timeUnit);
        if (copier.tryCopy(instant)) return true;
      }
      prepare(stream);
      const passes = reader.readValues(list, instant, unit);
      if (typeof passes === 'function') return passes;
      // The inbox's events are judged later, when the feed no longer has their records.
      if (!passes || (isNeverLate(stream, hasTime ? reader.time : undefined) && input.tryTake())) {
        reader.commit();
        return passes;
      }
      if (hasTime) parseTime(reader.time, 'ms', stream.config.timeLimit);
      input.take(unit, watchDrop);
      return true;
    },
    finish: () => stream.finish(undefined),
  };
}

/** The program is freed when the feed is collected. */
export const compileFilter: CompileFilter = (text, option) => {
  const formula = compileCondition(text, option);
  const paths = [...new Set(formula.fields.map(({ path }) => path))];
  const evaluator = new Evaluator(formula, { paths, missing: new Missing() }, loadProgram);
  return {
    fields: paths.map((path) => intakeField(path, formula.fields)),
    holds: (list) => evaluator.run(undefined, list)[0] === 1,
  };
};
