import type { Path } from '../formula/path.js';
import { type TimeUnit, toMilliseconds } from '../input/time.js';
import type { FieldList } from '../intake.js';
import type { DimensionKeys } from '../keys/dimension-keys.js';
import { isNeverLate } from '../stream/event-writer.js';
import type { CubeStream } from './schema.js';

/** There are none if even a record of numbers and a known key needs something worked out. */
export function plainRowsOf(stream: CubeStream, list: FieldList, unit: TimeUnit): PlainRows | undefined {
  const { paths, filter, computed, counters, missing } = stream.schema.definition;
  const needsMore = paths.length === 0 || filter || computed || counters.length + missing.length > 0;
  return needsMore ? undefined : new PlainRows(stream, list, unit);
}

/** Writes such a record's values to the inbox as they are, without the steps of the cube's reader. */
export class PlainRows {
  private readonly fieldColumns: number[];
  private readonly keyColumns: number[];
  private readonly timeColumn: number;

  constructor(
    private readonly stream: CubeStream,
    private readonly list: FieldList,
    private readonly unit: TimeUnit,
  ) {
    const { paths, fields, dimensions, time } = stream.schema.definition;
    const columnOf = ({ path }: { path?: Path }): number => (path ? list.columns[paths.indexOf(path)] : -1);
    this.fieldColumns = fields.map(columnOf);
    this.keyColumns = dimensions.map(columnOf);
    this.timeColumn = columnOf({ path: time });
  }

  /** `instant` is the time, if that has been parsed already. */
  tryWrite(instant: number | undefined): boolean {
    const { stream, timeColumn } = this;
    const { numbers, others } = this.list.row;
    let time = NaN;
    if (timeColumn >= 0) {
      time = toMilliseconds(numbers[timeColumn], this.unit);
      if (instant !== undefined) time = instant;
      if (!(Math.abs(time) <= stream.config.timeLimit)) return false;
    }
    if (!isNeverLate(stream, time) || !stream.inbox.tryStage(numbers, this.fieldColumns, false)) return false;
    const slot = (stream.keys as DimensionKeys).findAmong(numbers, others, this.keyColumns);
    return slot >= 0 && stream.inbox.tryFinish(slot, time);
  }
}
