import type { DateOrder } from '../input/date-text.js';
import type { TimeUnit } from '../input/time.js';

/** How a file is read. Each is the command's flag of that name. */
export interface ReadOptions {
  /** The field with each row's time, or two that are joined. */
  time?: readonly string[];
  zone?: string;
  timeUnit?: TimeUnit;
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
