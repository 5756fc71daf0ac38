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

/** A spreadsheet's number for 1 January 1970. */
const EPOCH_DAY = 25_569;

/** Spellings that files have and the library lacks: 20240301 with any time of day, 13-Mar-24, and a log's brackets. */
export function respelled(text: string): string {
  return text
    .replace(/^((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)(?:$| |(?=\d{4}$|\d{6}$))/, '$1-$2-$3 ')
    .replace(
      /^(\d\d?[ -][a-z]{3}[ -])(\d\d)(?= |$)/i,
      (_, start: string, year: string) => `${start}${year < '69' ? 20 : 19}${year}`,
    )
    .replace(/^\[(.*)\]$/, '$1')
    .trim();
}

/** A date, which a spreadsheet may have given a midnight, and a time of day, which some loggers write as 18.00.00. */
export function joined(date: unknown, time: unknown): string | undefined {
  if (!date || !time) return undefined;
  const clock = String(time).replace(/^(\d\d?)\.(\d\d)\.(\d\d)$/, '$1:$2:$3');
  return `${clock.includes(':', 1) && !/^[+-]/.test(clock) ? String(date).replace(/[ T]00?:00(:00)?$/, '') : (date as string)} ${clock}`;
}

/** Saved with few decimals, 02:00 falls just short of it, so those are rounded to the second. */
function wallTimeOf(days: string): number {
  const step = /\.\d{8}/.test(days) ? 1 : 1000;
  return Math.round(((Number(days) - EPOCH_DAY) * DAY) / step) * step;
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
    const text = String(cell).replace(/^(\d+),(\d+)$/, timeUnit === 'excel' ? '$1.$2' : '$&');
    const isNumber = DIGITS.test(text);
    if (isNumber && timeUnit === 'excel') {
      if (Number(text) < 1 || Number(text) >= 3e6) throw new Failure(`${show(cell)} is not a spreadsheet's date.`);
      const wall = wallTimeOf(text);
      return this.zone?.toInstant(wall) ?? wall;
    }
    const spelled = isNumber && (timeUnit || this.hasCheckedUnit) ? text : respelled(text);
    if (spelled !== text) {
      this.isPlain = false;
      return this.parse(spelled);
    }
    const unit = timeUnit === 'excel' ? undefined : timeUnit;
    if (isNumber && !this.hasCheckedUnit) checkFirstTime(cell, unit ?? 'ms', unit !== undefined);
    if (!unit && /^[\d.,-]+$/.test(text) && Number(text.replace(',', '.')) < LEAST_MILLISECONDS) {
      throw new Failure(
        `The time ${show(cell)} has no unit. Set --time-unit to excel for a spreadsheet's days, or to s, ms, us or ns.`,
      );
    }
    this.hasCheckedUnit ||= isNumber;
    return parseTime(cell, unit, LIMITS.time, this.zone);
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
