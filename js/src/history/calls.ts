import type { Config } from '../options/config.js';
import { type Address, check, exchange, heap, native } from '../engine/module.js';
import { rangeError } from '../errors.js';
import { inMilliseconds, showLength, widthOf } from '../input/calendar-unit.js';
import { START_OF_2005 } from '../input/time-unit.js';
import { LIMITS } from '../limits.js';
import { lengthCode } from '../options/send.js';
import type { Range } from './range.js';
import type { SeriesPlan } from './series-options.js';

function showTime(time: number): string {
  return Math.abs(time) <= LIMITS.time ? new Date(time).toISOString() : String(time);
}

/** A history's stream at one `now`: turns ranges into edges, and says why an answer cannot be had. */
export class Moment {
  constructor(
    readonly stream: Address,
    readonly config: Config,
    readonly now: number,
  ) {
    config.zone?.cover(stream, now);
  }

  /** A `from` of NaN asks the module for the default. */
  edgesOf({ from, to, last, period, numericEdges }: Range): [from: number, to: number] {
    const { now } = this;
    if (last !== undefined) return [now - last, Infinity];
    if (period && now > -Infinity) {
      this.coverAround(widthOf(period.unit), 1);
      native().findPeriod(this.stream, now, lengthCode(period.unit), period.origin, period.ago);
      return [heap.f64[exchange.results], heap.f64[exchange.results + 1]];
    }
    for (const edge of numericEdges) this.checkNotSeconds(edge);
    return [from, to];
  }

  /** Leaves the plan where the module's next call for a series reads it (`SeriesOptions` in history_series.hpp). */
  stage({ range, points, byAge, grid, over, byCalendar, skipEmpty, limit }: SeriesPlan): void {
    const edges = this.edgesOf(range);
    if (grid) this.coverAround(widthOf(grid.unit), over);
    const [unit, origin] = grid ? [lengthCode(grid.unit), grid.origin] : [0, 0];
    heap.f64.set([...edges, points, +byAge, unit, origin, over, +byCalendar, +skipEmpty, limit], exchange.results);
  }

  /** The drawer nearest to a time, and before when events may have been discarded. */
  drawerAt(time: number): { from: number; to: number; level: number; lostBefore: number } {
    native().findDrawer(this.stream, this.now, time);
    check();
    const [from, to, level, lostBefore] = heap.f64.subarray(exchange.results, exchange.results + 4);
    return { from, to, level, lostBefore };
  }

  /** For a range that has no exact answer. */
  inexact(from: number, to: number): Error {
    const cut = [from, to].filter((edge) => {
      const drawer = Number.isFinite(edge) && this.drawerAt(edge);
      return drawer && drawer.from < edge && edge < drawer.to;
    });
    // The default range starts within the oldest drawer that is retained.
    return this.inexactAt(from, Number.isNaN(from) ? [this.now - this.config.settings.retain] : cut);
  }

  /** Throws unless every row of a series is exact, and none is missing because its events were discarded. */
  checkExact({ range, grid, limit }: SeriesPlan, rows: { from: number[]; exact: boolean[] }): void {
    const [from, to] = this.edgesOf(range);
    const row = rows.exact.indexOf(false);
    // On a grid, the edges of a row have moved to those of drawers.
    if (row >= 0) throw grid ? this.inexactAt(rows.from[row] - 1, [rows.from[row]]) : this.inexact(from, to);
    if (rows.from.length < limit && this.hasLost(from, to)) throw this.inexactAt(from, []);
  }

  private hasLost(from: number, to = Infinity): boolean {
    return Math.max(from, native().earliest(this.stream)) < Math.min(to, this.drawerAt(this.now).lostBefore);
  }

  private inexactAt(from: number, times: number[]): Error {
    const { lostBefore } = this.drawerAt(this.now);
    const reasons = times.map((time) => {
      const drawer = this.drawerAt(time);
      const grain = showLength(
        this.config.tiers[Math.max(drawer.level, 0)]?.unit ?? inMilliseconds(drawer.to - drawer.from),
      );
      return `At ${showTime(time)} the grain kept is '${grain}', with edges at ${showTime(drawer.from)} and ${showTime(drawer.to)}.`;
    });
    if (this.hasLost(from)) {
      reasons.push(`Events from before ${showTime(lostBefore)} have been discarded.`);
    }
    return rangeError('WINDROW_INEXACT', ['There is no exact answer.', ...reasons].join(' '));
  }

  private coverAround(width: number, cellsBack: number): void {
    this.config.zone?.cover(this.stream, this.now - 1.1 * width * cellsBack, this.now + 1.1 * width);
  }

  private checkNotSeconds(edge: number): void {
    if (!this.config.spanIsText || this.now < START_OF_2005 || edge > this.now / 500) return;
    const [oldest, end] = [this.drawerAt(-Infinity).from, this.drawerAt(this.now).to];
    if (edge >= oldest || edge * 1000 < oldest || edge * 1000 > end) return;
    throw rangeError(
      'WINDROW_TIME_UNIT',
      `The edge ${edge} is before all that is kept, and would be ${showTime(edge * 1000)} in seconds. Numbers in a range are milliseconds, whatever timeUnit is: write ${edge * 1000}.`,
    );
  }
}

export function tooManyRows(advice: string): Error {
  return rangeError('WINDROW_LIMIT', `The answer would have over ${LIMITS.rows} rows. ${advice}`);
}
