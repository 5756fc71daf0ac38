// How windrow/feed pushes to a cube, and runs a filter that is a formula.
import { loadProgram } from '../bridge/program.js';
import { compileCondition, type Field } from '../formula/fields.js';
import type { Path } from '../formula/path.js';
import { Evaluator } from '../formula/row.js';
import { Missing } from '../formula/values.js';
import { parseTime } from '../input/time.js';
import type { CompileFilter, FieldList, IntakeField, RecordIntake } from '../intake.js';
import { isNeverLate, prepare } from '../stream/event-writer.js';
import type { Definition } from './definition.js';
import type { CubeInput } from './input.js';
import { type PlainRows, plainRowsOf } from './plain-rows.js';
import type { CubeStream } from './schema.js';

function intakeField(path: Path, uses: readonly Field[]): IntakeField {
  const modes = uses.filter((field) => field.path === path).map(({ mode }) => mode);
  const use = modes.every((mode) => mode === 'number') ? 'number' : 'key';
  return { path, use, isInArithmetic: modes.includes('number'), isInDimension: false, isItem: modes.includes('item') };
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

export function intakeOf(stream: CubeStream, input: CubeInput): RecordIntake {
  const { definition } = stream.schema;
  const { reader } = input;
  let listed: FieldList | undefined;
  let plain: PlainRows | undefined;
  const hasTime = definition.time !== undefined;
  return {
    fields: fieldsOf(definition),
    timeField: definition.paths.indexOf(definition.time as Path),
    zone: stream.config.zone,
    preferLiveClock: () => stream.clock.turnLive(),
    wantsSample: () => reader.absence.isSampling,
    sample: (record) => reader.absence.sample(record),
    push(list, instant, unit, watchDrop) {
      if (list !== listed) plain = plainRowsOf(stream, (listed = list), unit ?? stream.config.options.timeUnit);
      if (plain !== undefined && reader.expectsPlain() && plain.tryWrite(instant)) return true;
      prepare(stream);
      const passes = reader.readValues(list, instant, unit);
      if (typeof passes === 'function') return passes;
      // The inbox's events are judged later, when the feed no longer has their records.
      if (!passes || (isNeverLate(stream, reader.time) && input.tryTake())) {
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
