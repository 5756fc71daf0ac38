import type { Drawer } from '../bridge/engine.js';
import type { Question } from '../bridge/messages.js';
import { enums } from '../bridge/module.js';
import type { Rows } from '../bridge/rows.js';
import { rangeError } from '../errors.js';
import { inMilliseconds, showLength, widthOf } from '../input/calendar-unit.js';
import { START_OF_2005 } from '../input/time-unit.js';
import { LIMITS } from '../limits.js';
import type { Stream } from '../stream/stream.js';
import type { Range } from './range.js';
import type { SeriesPlan } from './series-options.js';

function showTime(time: number): string {
  return Math.abs(time) <= LIMITS.time ? new Date(time).toISOString() : String(time);
}

/** A history at one `now`: writes ranges and series into a question, and says why an answer is not exact. */
class Moment {
  constructor(
    private readonly stream: Stream,
    private readonly now: number,
  ) {
    stream.config.zone?.cover(stream.engine, now);
  }

  withRange(question: Question, { from, to, last = 0, period, shift, numericEdges }: Range): Question {
    const back = shift ? widthOf(shift) : 0;
    Object.assign(question, { now: this.now, from, to, last });
    if (shift) {
      this.coverAround(back, 1);
      Object.assign(question, { shift: shift.milliseconds, shiftMonths: shift.months });
    }
    if (period) {
      const { unit, origin, ago } = period;
      this.coverAround(widthOf(unit), 1 + back / widthOf(unit));
      Object.assign(question, { period: unit.milliseconds, periodMonths: unit.months, periodOrigin: origin, ago });
    }
    for (const edge of numericEdges) this.checkNotSeconds(edge);
    return question;
  }

  withSeries(question: Question, { range, points, byAge, grid, over, byCalendar, fill }: SeriesPlan): Question {
    const spans = grid ? enums.Spans.grid : enums.Spans.points;
    Object.assign(this.withRange(question, range), {
      spans,
      points,
      byAge,
      over,
      byCalendar,
      fillsPrevious: fill === 'previous',
    });
    if (!grid) return question;
    this.coverAround(widthOf(grid.unit), over);
    return Object.assign(question, {
      every: grid.unit.milliseconds,
      everyMonths: grid.unit.months,
      origin: grid.origin,
    });
  }

  /** For a range that has no exact answer. */
  inexact(question: Question): Error {
    const [from, to] = this.stream.engine.rangeOf(question);
    const cut = [from, to].filter((edge) => {
      const drawer = Number.isFinite(edge) && this.drawerAt(edge);
      return drawer && drawer.from < edge && edge < drawer.to;
    });
    // The default range starts within the oldest drawer that is retained.
    return this.inexactAt(from, Number.isNaN(from) ? [this.now - this.stream.config.settings.retain] : cut);
  }

  /** Throws unless every span of a series was exact, and none is missing because its events were discarded. */
  checkSeries(question: Question, rows: Rows, isExact: boolean): void {
    let count = 0;
    for (; rows.next(); count++) {
      // On a grid, the edges of a row have moved to those of drawers.
      if (!rows.exact && question.spans === enums.Spans.grid) throw this.inexactAt(rows.from - 1, [rows.from]);
    }
    rows.rewind();
    if (!isExact) throw this.inexact(question);
    const [from, to] = this.stream.engine.rangeOf(question);
    if (count < question.latest && this.hasLost(from, to)) throw this.inexactAt(from, []);
  }

  private drawerAt(time: number): Drawer {
    return this.stream.engine.drawerAt(this.now, time);
  }

  private hasLost(from: number, to = Infinity): boolean {
    return Math.max(from, this.stream.engine.handle.earliest()) < Math.min(to, this.drawerAt(this.now).lostBefore);
  }

  private inexactAt(from: number, times: number[]): Error {
    const { lostBefore } = this.drawerAt(this.now);
    const reasons = times.map((time) => {
      const drawer = this.drawerAt(time);
      const grain = showLength(
        this.stream.config.tiers[Math.max(drawer.level, 0)]?.unit ?? inMilliseconds(drawer.to - drawer.from),
      );
      return `At ${showTime(time)} the grain kept is '${grain}', with edges at ${showTime(drawer.from)} and ${showTime(drawer.to)}.`;
    });
    if (this.hasLost(from)) reasons.push(`Events from before ${showTime(lostBefore)} have been discarded.`);
    return rangeError('WINDROW_INEXACT', ['There is no exact answer.', ...reasons].join(' '));
  }

  private coverAround(width: number, cellsBack: number): void {
    this.stream.config.zone?.cover(this.stream.engine, this.now - 1.1 * width * cellsBack, this.now + 1.1 * width);
  }

  private checkNotSeconds(edge: number): void {
    if (!this.stream.config.spanIsText || this.now < START_OF_2005 || edge > this.now / 500) return;
    const [oldest, end] = [this.drawerAt(-Infinity).from, this.drawerAt(this.now).to];
    if (edge >= oldest || edge * 1000 < oldest || edge * 1000 > end) return;
    throw rangeError(
      'WINDROW_TIME_UNIT',
      `The edge ${edge} is before all that is kept, and would be ${showTime(edge * 1000)} in seconds. Numbers in a range are milliseconds, whatever timeUnit is: write ${edge * 1000}.`,
    );
  }
}

/** How a query of a range asks, and what it does before it answers. */
export interface Asking {
  questionAt: (now: number) => Question;
  checkExact: (rows: Rows, isExact: boolean) => void;
}

export function askingRange(stream: Stream, question: Question, range: Range): Asking {
  return {
    questionAt: (now) => new Moment(stream, now).withRange(question, range),
    checkExact(_, isExact) {
      if (range.exact && !isExact) throw new Moment(stream, question.now).inexact(question);
    },
  };
}

export function askingSeries(stream: Stream, question: Question, plan: SeriesPlan): Asking {
  return {
    questionAt: (now) => new Moment(stream, now).withSeries(question, plan),
    checkExact(rows, isExact) {
      if (plan.range.exact) new Moment(stream, question.now).checkSeries(question, rows, isExact);
    },
  };
}
