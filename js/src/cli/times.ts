import { show } from '../errors.js';
import { DAY } from '../input/calendar-unit.js';
import { DATE_ORDERS, type DateOrder, dateOrderOf, parseDateText, type WallClock } from '../input/date-text.js';
import { checkFirstTime } from '../input/time-unit.js';
import { DIGITS, parseTime } from '../input/time.js';
import { LIMITS } from '../limits.js';
import { type Column, Unreadable, Unsettled } from './cells.js';
import { Failure, messageOf } from './failure.js';
import type { Manner } from './read-options.js';

/** As milliseconds, a smaller number is before 1974. It is more likely seconds, or a spreadsheet's days. */
const LEAST_MILLISECONDS = 1.3e11;

/** A date and a time of day, which some loggers write as 18.00.00. */
export function joined(date: unknown, time: unknown): string | undefined {
  if (!date || !time) return undefined;
  return `${date as string} ${String(time).replace(/^(\d\d?)\.(\d\d)\.(\d\d)$/, '$1:$2:$3')}`;
}

/** Gives milliseconds. */
export class TimeColumn implements Column {
  isPlain = true;
  private order: DateOrder | undefined;
  private settledBy: string | undefined;
  private hasCheckedUnit = false;
  private lastCell: unknown = NaN;
  private lastTime = NaN;
  private readonly latest: number;

  constructor(
    private readonly name: string,
    private readonly manner: Manner,
    private readonly zone: WallClock | undefined,
  ) {
    this.order = manner.dateOrder;
    // The span ends at the newest row, so one wrong year would leave out all the others.
    this.latest = manner.last && !manner.follow ? Date.now() + DAY : Infinity;
  }

  read(cell: unknown): number | Unreadable | Unsettled {
    if (cell === this.lastCell) return this.lastTime;
    try {
      const time = this.parse(cell);
      if (typeof time !== 'number') return time;
      if (time > this.latest)
        throw new Failure(`${show(cell)} is in the future. For such times use --from, not --last.`);
      this.lastCell = cell;
      return (this.lastTime = time);
    } catch (error) {
      return new Unreadable(messageOf(error));
    }
  }

  private parse(cell: unknown): number | Unsettled {
    if (typeof cell === 'string') {
      const time = parseDateText(cell, this.zone, this.order);
      if (time !== undefined && time === time) {
        if (this.order) this.isPlain = false;
        return time;
      }
      if (dateOrderOf(cell)) return this.parseYearLast(cell.trim());
    }
    if ((cell ?? '') === '') throw new Failure(`"" is not a time. Each row needs one in ${show(this.name)}.`);
    const { timeUnit } = this.manner;
    if (!this.hasCheckedUnit && (typeof cell === 'number' || DIGITS.test(cell as string))) {
      checkFirstTime(cell, timeUnit ?? 'ms', timeUnit !== undefined);
      if (!timeUnit && Number(cell) < LEAST_MILLISECONDS) {
        throw new Failure(`The time ${show(cell)} has no unit. Set --time-unit to s, ms, us or ns, or write dates.`);
      }
      this.hasCheckedUnit = true;
    }
    return parseTime(cell, timeUnit, LIMITS.time, this.zone);
  }

  private parseYearLast(text: string): number | Unsettled {
    this.isPlain = false;
    const found = dateOrderOf(text);
    if (!this.order && found !== 'either') [this.order, this.settledBy] = [found, text];
    const times = DATE_ORDERS.map((order) => parseDateText(text, this.zone, order) as number);
    if (times.every(Number.isNaN)) throw new Failure(`There is no such date or time as ${show(text)}.`);
    if (!this.order) {
      if (times[0] === times[1]) return times[0];
      return new Unsettled(
        `${show(text)} is not a time that shows which part is the month. Set --date-order to dmy or mdy.`,
      );
    }
    const time = times[DATE_ORDERS.indexOf(this.order)];
    if (!Number.isNaN(time)) return time;
    const source = this.settledBy ? `${show(this.settledBy)} is` : '--date-order says';
    throw new Failure(`${show(text)} is not in the order ${this.order}, as ${source}.`);
  }
}
