import { put } from '../formula/access.js';
import { parsePath, type Path } from '../formula/path.js';
import type { Mode } from '../formula/values.js';
import type { FieldList } from '../intake.js';
import { Backlog } from './backlog.js';
import type { Batch, Sink } from './batch.js';
import { type Column, TEXT, Unreadable, Unsettled } from './cells.js';
import { messageOf } from './failure.js';
import { missingFigures, NumberColumn } from './numbers.js';
import type { Plan } from './plan.js';
import type { Manner } from './read-options.js';
import { joined, TimeColumn } from './times.js';

export interface LoadListener {
  /** Takes the loader's `row`, or throws what is wrong with it. */
  push(): void;
  /** It throws if a bad row is to stop the command. */
  bad(message: string): void;
  note(message: string): void;
}

/** A cell that waits for its column to be settled, and the rows from its own on. */
interface Waiting {
  backlog: Backlog;
  /** Which of the columns it is. */
  index: number;
  cell: unknown;
}

function columnFor({ text }: Path, modes: ReadonlySet<Mode>, manner: Manner, quoted?: ReadonlySet<string>): Column {
  if (!modes.has('number') && (modes.has('item') || !modes.has('compared'))) return TEXT;
  const isMissing = modes.has('number') ? missingFigures(manner.missing) : () => false;
  const [keepsText, mayBeText] = [modes.has('item'), !modes.has('number')];
  return new NumberColumn(text, { mark: manner.decimalMark, isMissing, keepsText, mayBeText, quoted });
}

/** Reads each row's cells, and hands it on, in order. */
export class Loader implements Sink {
  /** Those that the formulas read, then the one or two of the time. */
  readonly paths: readonly Path[];
  /** The latest row's value for each of `fields`. */
  readonly row: { numbers: Float64Array; others: unknown[] };
  /** Those that the formulas read, then the cube's time, and the start of its span. */
  private readonly fields: Pick<Path, 'steps'>[];
  private readonly columns: Column[];
  private readonly timeIndex: number;
  private waiting: Waiting | undefined;

  constructor(
    private readonly plan: Pick<Plan, 'uses' | 'calendar' | 'timeField' | 'spans'> & Partial<Pick<Plan, 'texts'>>,
    manner: Manner,
    private readonly listener: LoadListener,
  ) {
    const { uses, timeField, calendar, spans } = plan;
    const { time = [] } = manner;
    this.paths = [...uses.keys(), ...time.map((name) => parsePath(name, '--time'))];
    this.columns = [...uses].map(([path, modes]) => columnFor(path, modes, manner, plan.texts));
    this.fields = [...uses.keys()];
    this.timeIndex = timeField ? uses.size : -1;
    if (timeField) {
      this.columns.push(new TimeColumn(time.join(), manner, calendar.zone));
      this.fields.push(parsePath(timeField, '--time'));
    }
    if (spans) this.fields.push({ steps: [spans.field] });
    this.row = { numbers: new Float64Array(this.fields.length), others: this.fields.map(() => undefined) };
  }

  /** Where in `row` each of these is. */
  listOf(paths: readonly Path[]): FieldList {
    const keys = this.fields.map(({ steps }) => JSON.stringify(steps));
    return { row: this.row, columns: paths.map(({ steps }) => keys.indexOf(JSON.stringify(steps))) };
  }

  /** Whether the cube would have read all rows so far in the same way by itself. */
  get isPlain(): boolean {
    return !this.waiting && this.columns.every((column) => column.isPlain);
  }

  note(message: string): void {
    this.listener.note(message);
  }

  take(batch: Batch): void {
    if (!this.waiting) return this.load(batch, true);
    this.waiting.backlog.add(batch);
    this.survey(batch, this.waiting);
  }

  /** Waits no longer, so a cell that nothing has settled makes a bad row. */
  flush(): void {
    const batches = this.waiting?.backlog.drain() ?? [];
    this.waiting = undefined;
    for (const batch of batches) this.load(batch, false);
  }

  private cellOf(cells: readonly unknown[], columns: readonly number[], index: number): unknown {
    if (index !== this.timeIndex || columns.length === index + 1) return cells[columns[index]];
    // With no --time, only rows that are followed get this far.
    return columns.length === index ? Date.now() : joined(cells[columns[index]], cells[columns[index + 1]]);
  }

  private survey({ rows, columns, doubtsPoints }: Batch, { backlog, index, cell }: Waiting): void {
    const column = this.columns[index];
    for (const cells of rows)
      if (typeof cells !== 'string') column.read(this.cellOf(cells, columns, index), doubtsPoints);
    if (column.read(cell, doubtsPoints) instanceof Unsettled) return;
    this.waiting = undefined;
    for (const batch of backlog.drain()) this.take(batch);
  }

  private load(batch: Batch, mayWait: boolean): void {
    const { rows, lines, source } = batch;
    for (let i = 0; i < rows.length; i++) {
      const cells = rows[i];
      const outcome = typeof cells === 'string' ? cells : this.loadRow(cells, batch, mayWait);
      if (typeof outcome === 'string') this.listener.bad(`${source}, line ${lines[i]}: ${outcome}`);
      else if (outcome !== undefined) {
        const rest = { ...batch, rows: rows.slice(i), lines: lines.slice(i) };
        const cell = this.cellOf(cells as unknown[], batch.columns, outcome);
        return this.survey(rest, (this.waiting = { backlog: new Backlog(rest), index: outcome, cell }));
      }
    }
  }

  /** Gives what is wrong with the row, or the index of a column that it must wait for. */
  private loadRow(cells: readonly unknown[], batch: Batch, mayWait: boolean): string | number | undefined {
    const { columns, timeIndex } = this;
    const { numbers, others } = this.row;
    const { spans } = this.plan;
    let fault: string | undefined;
    for (let index = 0; index < columns.length; index++) {
      let value = columns[index].read(this.cellOf(cells, batch.columns, index), batch.doubtsPoints);
      if (typeof value === 'object' && (value instanceof Unsettled || value instanceof Unreadable)) {
        if (value instanceof Unsettled && (mayWait || value.mayBeText)) return mayWait ? index : value.message;
        fault ??= value.message;
        // The cube refuses these, unless its filter leaves the row out.
        value = index === timeIndex ? undefined : '?';
      }
      put(numbers, others, index, value);
    }
    try {
      const time = spans ? numbers[timeIndex] : NaN;
      if (spans) put(numbers, others, timeIndex + 1, time === time ? spans.at(time).from : undefined);
      this.listener.push();
      return undefined;
    } catch (error) {
      return fault ?? messageOf(error);
    }
  }
}
