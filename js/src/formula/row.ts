import { lowPartOf } from '../input/reading.js';
import { show, typeError } from '../errors.js';
import type { Field, RowFormula } from './fields.js';
import type { LoadProgram, RowProgram } from './graph.js';
import type { Path } from './path.js';
import { comparedOf, itemOf, Missing, numberOf } from './values.js';

type ItemCode = (text: string) => number;

/** Turns a record's values into the inputs of a program. */
export class Inputs {
  readonly row: Float64Array;
  /** Whether arithmetic was given other text. It is an error only if the result depends on it. */
  hasText = false;
  /** For each field, the index of its value. */
  readonly places: Int32Array;
  private readonly isLow: Uint8Array;
  private readonly itemCodes: (ItemCode | undefined)[];

  constructor(
    readonly fields: readonly Field[],
    paths: readonly Path[],
    itemCodeOf?: (field: Field) => ItemCode | undefined,
  ) {
    this.row = new Float64Array(fields.length);
    this.places = Int32Array.from(fields, ({ path }) => paths.indexOf(path));
    this.isLow = Uint8Array.from(fields, ({ mode }) => Number(mode === 'low'));
    this.itemCodes = fields.map((field) => itemCodeOf?.(field));
  }

  /** `values` has one for each path, which is `undefined` if it is missing. */
  fill(values: readonly unknown[]): void {
    const { row, places, isLow } = this;
    this.hasText = false;
    for (let i = 0; i < places.length; i++) {
      const value = values[places[i]];
      row[i] = typeof value === 'number' && isLow[i] === 0 ? value : this.convert(value, i);
    }
  }

  /** Call it if `hasText`. The program may have `more` inputs after the fields, which are taken as missing. */
  refuseText(values: readonly unknown[], program: RowProgram, more = 0): void {
    const { fields, places } = this;
    const row = new Float64Array(fields.length + more).fill(NaN);
    row.set(this.row);
    const isText = row.map((number, i) => {
      const value = fields[i]?.mode === 'number' && number !== number ? values[places[i]] : undefined;
      return Number(value !== undefined && numberOf(value) === undefined);
    });
    const refused = program.refusedInput(row, isText);
    if (refused < 0) return;
    const [{ owner, path }, value] = [fields[refused], values[places[refused]]];
    const advice = typeof value === 'string' ? ' Write it like "1234.5", or list it in missing.' : '';
    throw typeError(
      'WINDROW_INVALID_VALUE',
      `${owner} needs a number in the field ${show(path.text)}; got ${show(value)}.${advice}`,
    );
  }

  private convert(value: unknown, i: number): number {
    const { mode } = this.fields[i];
    if (mode === 'low') return lowPartOf(value);
    if (value === undefined) return NaN;
    if (mode !== 'number') return mode === 'item' ? itemOf(value, this.itemCodes[i]) : comparedOf(value);
    const number = numberOf(value);
    if (number === undefined) this.hasText = true;
    return number ?? NaN;
  }
}

/** Works out a formula for one record at a time. */
export class Evaluator extends Inputs {
  private readonly results: Float64Array;
  private readonly program: RowProgram;

  constructor({ fields, code }: RowFormula, paths: readonly Path[], load: LoadProgram, outputs = 1) {
    super(fields, paths);
    this.results = new Float64Array(outputs);
    this.program = load(code);
  }

  /** Takes what `fill` does. The next call overwrites the results. */
  run(values: readonly unknown[]): Float64Array {
    this.fill(values);
    if (this.hasText) this.refuseText(values, this.program);
    this.program.runRow(this.row, this.results);
    return this.results;
  }

  dispose(): void {
    this.program.dispose();
  }
}

/** A formula from `compileCondition`, by itself. */
export class Condition {
  readonly paths: readonly Path[];
  private readonly evaluator: Evaluator;
  private readonly missing = new Missing();
  private readonly values: unknown[] = [];

  constructor(formula: RowFormula, load: LoadProgram) {
    this.paths = [...new Set(formula.fields.map(({ path }) => path))];
    this.evaluator = new Evaluator(formula, this.paths, load);
  }

  /** `raw` has a value for each of `paths`. */
  holds(raw: readonly unknown[]): boolean {
    const { values, missing } = this;
    for (let i = 0; i < this.paths.length; i++) values[i] = missing.has(raw[i]) ? undefined : raw[i];
    return this.evaluator.run(values)[0] === 1;
  }

  dispose(): void {
    this.evaluator.dispose();
  }
}
