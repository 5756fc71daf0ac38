import { rangeError } from '../errors.js';
import { mergeHistories } from '../history/merge.js';
import type { ArrowTable } from '../input/arrow.js';
import { refuseExtra } from '../input/options.js';
import { FILTER, INTAKE, type RecordIntake } from '../intake.js';
import { countersDoNotMerge } from '../options/compare.js';
import { run } from '../query/query.js';
import { Aggregator, streamToMerge } from '../stream/aggregator.js';
import { deleteKey } from '../stream/key-changes.js';
import { mergeWindows } from '../window/changes.js';
import type { Absence } from './absence.js';
import { Alerts } from './alerts/alerts.js';
import { saveAlerts } from './alerts/stored.js';
import { CubeInput } from './input.js';
import { compileFilter, intakeOf } from './intake.js';
import type { Plan } from './question.js';
import type { Row } from './row-shape.js';
import { rowsQuery } from './rows-query.js';
import { type CubeStream, cubeStream } from './schema.js';
import type {
  AlertStatus,
  ChosenMeasures,
  CubeOptions,
  CubeQuestion,
  CubeRow,
  DimensionValue,
  Measures,
  TotalQuestion,
} from './types.js';

/** A misspelt field must not read as 0, and to throw as a question does would lose the step. */
function blankMisspeltInSteps(stream: CubeStream, absence: Absence): void {
  const { config, schema } = stream;
  const { plan } = schema.stepFormat;
  const onStep = config.onStep as ((row: Row) => void) | undefined;
  const isDoubted = ({ paths }: Plan): boolean => paths.some((path) => absence.meantBy(path));
  if (!onStep) return;
  config.onStep = (row: unknown) => {
    // In the middle of a batch, its fields have not been counted yet.
    if (!stream.isPaused && isDoubted(plan)) {
      for (const { name, list } of plan.measures) {
        if (list < 0 && isDoubted(schema.questions.plan({ measures: [name] }))) (row as Row)[name] = null;
      }
    }
    onStep(row as Row);
  };
}

/** Takes records whole, and gives a row of measures for each group of them: over a window, or any stretch of the past. */
export class Cube<const M extends Measures = Measures, const D extends string = never, H = never> extends Aggregator {
  /** @internal */
  declare readonly stream: CubeStream;
  /** @internal */
  declare readonly input: CubeInput;

  constructor(options: CubeOptions<M, D, H>, ...extra: []) {
    refuseExtra(extra, 'new Cube(options)', 'Give all options in one object.');
    super(cubeStream(options, ['alerts', 'onAlert']));
    Object.defineProperty(this, 'input', { value: new CubeInput(this.stream) });
    blankMisspeltInSteps(this.stream, this.input.reader.absence);
    try {
      Alerts.watch(this.stream, options.alerts, options.onAlert);
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  push(row: object, ...extra: []): void {
    if (extra.length > 0) refuseExtra(extra, 'push(row)', "A row's time is the field that the option time names.");
    this.input.push(row);
  }

  /** All of the rows go in, or none does. */
  pushMany(rows: Iterable<object> | ArrowTable, ...extra: []): void {
    refuseExtra(extra, 'pushMany(rows)', "A row's time is the field that the option time names.");
    this.input.pushMany(rows);
  }

  /** A row for each group that has events: its dimensions, then its measures. */
  rows<const By extends D = D, const Chosen extends ChosenMeasures<M> = M>(
    question?: CubeQuestion<M, D, H, By, Chosen>,
    ...extra: []
  ): CubeRow<M, By, H, Chosen>[] {
    refuseExtra(extra, 'rows(question)');
    return run(this.stream, rowsQuery(this.stream, this.input.reader.absence, question, false)) as never;
  }

  /** The one row of all matching keys together, even if they have no events. */
  total<const Chosen extends ChosenMeasures<M> = M>(
    question?: TotalQuestion<D, H, Chosen>,
    ...extra: []
  ): CubeRow<M, never, H, Chosen> {
    refuseExtra(extra, 'total(question)');
    return run(this.stream, rowsQuery(this.stream, this.input.reader.absence, question, true))[0] as never;
  }

  /** The groups for which an alert is pending or firing. */
  alerts(...extra: []): AlertStatus<D>[] {
    refuseExtra(extra, 'alerts()');
    const { stream, input } = this;
    stream.current();
    return stream.finish((Alerts.of(stream)?.statuses(input.reader.absence) ?? []) as AlertStatus<D>[]);
  }

  /** For each field that it reads, how many rows lacked it. */
  get absent(): Record<string, number> {
    this.stream.checkAlive();
    return this.input.reader.absence.counts();
  }

  /** How many readings were too late for `rise` or a value that holds. Their rows count for the other measures. */
  get lateReadings(): number {
    return this.stream.sync().handle.lateReadings();
  }

  /** Forgets a key, and says whether it was there. */
  delete(key: { readonly [Name in D]: DimensionValue }, ...extra: []): boolean {
    refuseExtra(extra, 'delete(key)', 'Call it once for each key.');
    const absent = this.stream.config.dimensions?.find((name) => key?.[name as D] === undefined);
    if (absent === undefined) return deleteKey(this.stream, key);
    throw rangeError(
      'WINDROW_INVALID_KEY',
      `A key needs every dimension, and lacks "${absent}". For rows that had none, give null.`,
    );
  }

  /** Adds a cube with the same options, as if this one had seen both streams. The other is left as it is. */
  merge(other: Cube<M, D, H>, ...extra: []): void {
    refuseExtra(extra, 'merge(other)', 'Call it once for each.');
    const [ours, theirs] = [this.stream, streamToMerge(this, other) as CubeStream];
    if (ours.schema.definition.signature !== theirs.schema.definition.signature) {
      throw rangeError(
        'WINDROW_OPTIONS_DIFFER',
        'Cubes merge only if their measures, dimensions, time, filter and missing agree.',
      );
    }
    if (ours.config.isHistory !== theirs.config.isHistory) {
      throw rangeError(
        'WINDROW_OPTIONS_DIFFER',
        'One of the cubes is a history and the other a window, so they cannot merge.',
      );
    }
    if (ours.schema.definition.counters.length > 0) throw countersDoNotMerge();
    const absence = other.input.reader.absence.saved();
    (ours.config.isHistory ? mergeHistories : mergeWindows)(this, other);
    this.input.reader.absence.add(absence);
  }

  override clear(...extra: []): void {
    super.clear(...extra);
    this.input.reader.absence.clear();
  }

  override dispose(): void {
    try {
      super.dispose();
    } finally {
      this.input.reader.dispose();
    }
  }

  /** @internal */
  static get [FILTER](): typeof compileFilter {
    return compileFilter;
  }

  /** @internal */
  get [INTAKE](): RecordIntake {
    return intakeOf(this.stream, this.input);
  }

  /** @internal */
  override saveOwnState(): unknown {
    const alerts = Alerts.of(this.stream);
    return { absence: this.input.reader.absence.saved(), alerts: alerts && saveAlerts(alerts) };
  }

  /** @internal */
  override loadOwnState(state: unknown): void {
    this.input.reader.absence.add((state as { absence?: unknown } | null | undefined)?.absence);
  }
}
