import type { DateOrder } from '../input/date-text.js';
import { TIME_UNITS } from '../input/time.js';

/** `excel` is a spreadsheet's days since 1899, on the zone's clock. */
export const FILE_TIME_UNITS = [...TIME_UNITS, 'excel'] as const;

/** How a file is read. Each is the command's flag of that name. */
export interface ReadOptions {
  /** The field with each row's time, or two that are joined. */
  time?: readonly string[];
  zone?: string;
  timeUnit?: (typeof FILE_TIME_UNITS)[number];
  dateOrder?: DateOrder;
  decimalMark?: '.' | ',';
  missing?: readonly string[];
  columns?: readonly string[];
  encoding?: string;
  records?: string;
}

/** What the command's other flags mean to a reader. */
export interface Manner extends ReadOptions {
  follow?: boolean;
  last?: string;
}
