import type { TimeUnit } from '../input/time.js';
import type { FieldList, RecordIntake, RecordWatcher, Refusal } from '../intake.js';
import type { Filter } from './filter.js';
import { inField, notExact } from './keys.js';
import type { Shared } from './plan.js';
import type { Reporter } from './reporter.js';
import { notFinite } from './route.js';
import type { Field, Row } from './row.js';
import { type Outlet, Tally } from './target.js';
import type { Watch } from './unmatched.js';

function firstPast(limit: number, fields: readonly Field[], numbers: Float64Array): Field | undefined {
  for (let i = 0; i < fields.length; i++) if (Math.abs(numbers[fields[i].column]) > limit) return fields[i];
  return undefined;
}

/** Hands each record's fields to a cube, which takes or refuses it at once. */
export class CubeRoute extends Tally {
  /** Those that its keys are made of. */
  readonly keyFields: Field[];
  readonly time: Field | undefined;

  private readonly row: Row;
  private readonly reporter: Reporter;
  private readonly fields: Field[];
  private readonly inArithmetic: Field[];
  private readonly identifiers: Field[];
  private readonly list: FieldList;
  private readonly watch: Watch;
  private readonly watchDrop: RecordWatcher;

  constructor(
    readonly outlet: Outlet<RecordIntake>,
    private readonly filter: Filter | undefined,
    private readonly timeUnit: TimeUnit | undefined,
    { row, reporter, unmatched }: Shared,
  ) {
    super();
    const { fields, timeField } = outlet.intake;
    this.row = row;
    this.reporter = reporter;
    this.fields = fields.map(({ path, use }) => row.field(path, use));
    this.keyFields = this.fields.filter((_, i) => fields[i].isInDimension);
    this.inArithmetic = this.fields.filter((_, i) => fields[i].isInArithmetic);
    this.identifiers = this.fields.filter(
      (_, i) => (fields[i].isInDimension || fields[i].isItem) && !fields[i].isInArithmetic,
    );
    this.time = timeField < 0 ? undefined : this.fields[timeField];
    this.list = row.listOf(this.fields);
    this.watch = unmatched.watchFormula(row, fields, this.fields, 'a field of the cube');
    this.watchDrop = () => outlet.watchDrop(reporter, row);
  }

  /** Gives the reason, if the record is not for the cube. */
  stage(): 'filtered' | 'no-value' | Refusal | undefined {
    const { row, filter } = this;
    this.hasValue = false;
    try {
      if (filter !== undefined && !filter.passes()) return this.pass('filtered');
      if (this.watch.isActive) this.watch.look();
      if (!row.isObject || (this.time !== undefined && this.isEmpty())) return this.pass('no-value');
    } catch (error) {
      return this.refuse(() => error);
    }
    const tooLarge = row.sum <= Number.MAX_SAFE_INTEGER ? undefined : this.findTooLarge();
    if (tooLarge) return this.refuse(tooLarge);
    this.hasValue = true;
    return undefined;
  }

  /** Gives false if the cube's own filter leaves the staged record out, and the reason if the cube refuses it. */
  push(lacksId: boolean): boolean | Refusal {
    const { row, time } = this;
    const { intake } = this.outlet;
    try {
      if (intake.wantsSample()) intake.sample(this.reporter.sourceOf(row));
      const instant = time === undefined ? undefined : row.instantOf(time, intake.zone);
      const taken = intake.push(this.list, instant, this.timeUnit, this.watchDrop);
      if (taken === false) this.pass('filtered');
      if (taken !== true) return taken && this.refuse(taken);
    } catch (error) {
      return this.refuse(() => error);
    }
    this.offered++;
    if (lacksId) this.withoutId++;
    return true;
  }

  private findTooLarge(): Refusal | undefined {
    const { numbers } = this.row;
    const infinite = firstPast(Number.MAX_VALUE, this.inArithmetic, numbers);
    if (infinite) return () => inField(notFinite(numbers[infinite.column]), `'${infinite.path}'`);
    const rounded = firstPast(Number.MAX_SAFE_INTEGER, this.identifiers, numbers);
    return rounded && (() => inField(notExact(numbers[rounded.column], 'key'), `'${rounded.path}'`));
  }

  /** An acknowledgment has none of the fields. Without `time` it cannot be told from a record that has none. */
  private isEmpty(): boolean {
    const { numbers, others } = this.row;
    const { columns } = this.list;
    for (let i = 0; i < columns.length; i++) {
      if (!Number.isNaN(numbers[columns[i]]) || others[columns[i]] !== undefined) return false;
    }
    return true;
  }
}
