import { SlidingWindow } from 'windrow';
import { STEPS, WINDOWS, type Column, type SumsView } from '../protocol';
import { PlainSum } from './plain-sum';

const { duration, step } = WINDOWS[0];

/** windrow's sum and a plain running sum, over the same window of the same events, as each was at each step. */
export class TwoSums {
  readonly plain = new PlainSum(step);
  private readonly ours;
  private readonly columns = { ours: [] as Column, plain: [] as Column };
  private end = NaN;

  constructor(onLate: () => void) {
    this.ours = new SlidingWindow({
      duration,
      step,
      clock: 'event',
      stats: ['sum'],
      onStep: ({ to, stats }) => this.recordUpTo(to, stats.sum),
      onDrop: onLate,
    });
  }

  push(amount: number, time: number): void {
    // The plain sum comes first, so that it has the order before a step reads it.
    this.plain.push(amount, time);
    this.ours.push(amount, time);
  }

  view(until: number | undefined): Omit<SumsView, 'status' | 'reconnects'> {
    if (until !== undefined) {
      this.ours.advance(until);
      this.recordUpTo(Math.floor(until / step) * step, 0);
    }
    return { end: this.end, step, columns: this.columns, late: this.ours.dropped.late };
  }

  /** An empty window reports no steps, but the plain sum may well not be zero then. */
  private recordUpTo(end: number, sum: number): void {
    const { ours, plain } = this.columns;
    for (let to = Math.max(this.end + step, end - STEPS * step) || end; to <= end; to += step) {
      ours.push(to === end ? sum : 0);
      plain.push(this.plain.slideTo(to - duration, to));
      this.end = to;
    }
    for (const column of [ours, plain]) column.splice(0, column.length - STEPS - 1);
  }
}
