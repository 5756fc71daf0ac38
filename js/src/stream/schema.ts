import type { ValueRule } from '../bridge/inbox.js';
import type { Settings } from '../bridge/messages.js';
import type { RowFormat, Rows } from '../bridge/rows.js';
import type { DropReason, StreamEvent } from '../input/batch.js';
import type { AnyKey } from '../input/key.js';
import type { Items } from '../stats/items.js';

/** What the engine is told of events and statistics. The other settings come from the table of options. */
export type Columns = Pick<
  Settings,
  | 'wanted'
  | 'fields'
  | 'columns'
  | 'counters'
  | 'readingProgram'
  | 'columnProgram'
  | 'stepProgram'
  | 'keepsLateReadings'
>;

/** What a stream's events are made of, and what its listeners get: one value, or a cube's records. */
export interface Schema {
  readonly columns: Columns;
  readonly valueRule: ValueRule;
  readonly stepFormat: RowFormat;
  /** Of the row in hand. Here and below, the key is absent if there are none. */
  step(rows: Rows, key: AnyKey | undefined, items: Items): unknown;
  /** An event that was late has only its first two fields. */
  drop(reason: DropReason, event: StreamEvent, key: AnyKey | undefined, items: Items): unknown;
}
