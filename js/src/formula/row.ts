import { show, typeError } from '../errors.js';
import { lowPartOf } from '../input/reading.js';
import type { FieldList, Refusal } from '../intake.js';
import { type Copier, copierOf, put } from './access.js';
import type { Field, RowFormula } from './fields.js';
import type { LoadProgram, RowProgram } from './graph.js';
import { type Fields, type Path, valueAt } from './path.js';
import { comparedOf, itemOf, Missing, numberOf } from './values.js';

type ItemCode = (text: string) => number;

/** What the programs that read one record share. */
export interface Source {
  /** The order of a list of raw values. */
  paths: readonly Path[];
  missing: Missing;
  /** Called for each use of a path. It gives a function for one of them, to hear that the value is missing. */
  watch?(path: Path): ((value: unknown) => void) | undefined;
  itemCodeOf?(path: Path): ItemCode | undefined;
}

/** Takes a record's values, and turns them into the inputs of a program. */
export class Inputs {
  /** A number for each field, and then for each of the further paths. NaN where the value is in `others`. */
  readonly numbers: Float64Array;
  /** Numbers are kept out of this, since each would be an allocation. */
  readonly others: unknown[];
  /** The fields' part of `numbers`. */
  readonly row: Float64Array;
  /** Whether arithmetic was given other text. It is an error only if the result depends on it. */
  hasText = false;
  /** Whether the last values that it took were all numbers as they came. */
  wereNumbers = false;
  private readonly paths: readonly Path[];
  /** Where each of its paths is among the source's. */
  readonly places: readonly number[];
  /** It takes the first step of each path. Quick ones are few, so it is claimed by the first record. */
  private copier: Copier | undefined = undefined;
  /** The indexes of the paths that have more steps. */
  private readonly nested: readonly number[];
  private judged: Float64Array[] = [];
  private readonly missing: Missing;
  /** Whether a number may stand for something other than itself. */
  private readonly checksNumbers: boolean;
  private readonly watchers: (((value: unknown) => void) | undefined)[];
  private readonly itemCodes: (ItemCode | undefined)[];

  /** The `further` paths are taken in the same pass, and left as they are. */
  constructor(
    readonly fields: readonly Field[],
    source: Source,
    further: readonly Path[] = [],
  ) {
    const paths = (this.paths = [...fields.map(({ path }) => path), ...further]);
    this.numbers = new Float64Array(paths.length);
    this.others = paths.map(() => undefined);
    this.row = this.numbers.subarray(0, fields.length);
    this.places = paths.map((path) => source.paths.indexOf(path));
    this.nested = [...paths.keys()].filter((i) => paths[i].steps.length > 1);
    this.missing = source.missing;
    this.checksNumbers = this.missing.hasNumbers || fields.some(({ mode }) => mode === 'low');
    this.watchers = paths.map((path) => source.watch?.(path));
    this.itemCodes = fields.map(({ path }) => source.itemCodeOf?.(path));
  }

  /** Takes the values as they are. */
  copy(record: Fields): void {
    (this.copier ?? this.claimCopier())(record, this.numbers, this.others);
    if (this.nested.length > 0) this.takeNested(record);
  }

  take(record: Fields): void {
    this.copy(record);
    this.convertAll();
  }

  /** The list has a column for each of the source's paths. */
  takeList({ row: { numbers, others }, columns }: FieldList): void {
    const { places, numbers: taken } = this;
    for (let i = 0; i < places.length; i++) {
      const column = columns[places[i]];
      const number = (taken[i] = numbers[column]);
      if (number !== number) this.set(i, others[column]);
    }
    this.convertAll();
  }

  /** The value of a further path, or of a field that is not a number. */
  at(index: number): unknown {
    const number = this.numbers[index];
    return number === number ? number : this.others[index];
  }

  /** As `at`, but a missing value is `undefined`, and is reported. Call it once for each record. */
  present(index: number): unknown {
    const value = this.at(index);
    if (!this.missing.has(value)) return value;
    this.watchers[index]?.(value);
    return (this.others[index] = undefined);
  }

  /** Call it if `hasText`. The program may have `more` inputs after the fields, which are taken as missing. */
  judgeText(program: RowProgram, more = 0): Refusal | undefined {
    const { fields, numbers, others } = this;
    if (this.judged[0]?.length !== fields.length + more) {
      this.judged = [NaN, 0].map((blank) => new Float64Array(fields.length + more).fill(blank));
    }
    const [row, isText] = this.judged;
    for (let i = 0; i < fields.length; i++) {
      row[i] = numbers[i];
      const value = fields[i].mode === 'number' && row[i] !== row[i] ? others[i] : undefined;
      isText[i] = Number(value !== undefined && numberOf(value) === undefined);
    }
    const refused = program.refusedInput(row, isText);
    if (refused < 0) return undefined;
    const [{ owner, path }, value] = [fields[refused], others[refused]];
    const advice = typeof value === 'string' ? ' Write it like "1234.5", or list it in missing.' : '';
    return () =>
      typeError(
        'WINDROW_INVALID_VALUE',
        `${owner} needs a number in the field ${show(path.text)}; got ${show(value)}.${advice}`,
      );
  }

  refuseText(program: RowProgram): void {
    const refusal = this.judgeText(program);
    if (refusal) throw refusal();
  }

  private takeNested(record: Fields): void {
    for (const i of this.nested) this.set(i, valueAt(record, this.paths[i]));
  }

  private set(index: number, value: unknown): void {
    put(this.numbers, this.others, index, value);
  }

  private claimCopier(): Copier {
    return (this.copier = copierOf(this.paths.map(({ steps }) => steps[0])));
  }

  private convertAll(): void {
    const { numbers, checksNumbers } = this;
    this.hasText = false;
    this.wereNumbers = true;
    for (let i = this.fields.length - 1; i >= 0; i--) {
      if (numbers[i] !== numbers[i] || checksNumbers) numbers[i] = this.convert(i);
    }
  }

  private convert(index: number): number {
    this.wereNumbers = false;
    const value = this.present(index);
    const { mode } = this.fields[index];
    if (mode === 'low') return lowPartOf(value);
    if (value === undefined) return NaN;
    if (mode !== 'number') return mode === 'item' ? itemOf(value, this.itemCodes[index]) : comparedOf(value);
    const number = numberOf(value);
    if (number === undefined) this.hasText = true;
    return number ?? NaN;
  }
}

/** Works out a formula for one record at a time. */
export class Evaluator extends Inputs {
  private readonly results: Float64Array;
  private readonly program: RowProgram;

  constructor({ fields, code }: RowFormula, source: Source, load: LoadProgram, outputs = 1) {
    super(fields, source);
    this.results = new Float64Array(outputs);
    this.program = load(code);
  }

  /** Of a record, or else of a list. The next call overwrites the results. */
  run(record: Fields | undefined, list: FieldList | undefined): Float64Array {
    if (list === undefined) this.take(record as Fields);
    else this.takeList(list);
    if (this.hasText) this.refuseText(this.program);
    this.program.runRow(this.row, this.results);
    return this.results;
  }

  dispose(): void {
    this.program.dispose();
  }
}
