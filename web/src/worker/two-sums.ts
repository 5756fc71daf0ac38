import { SlidingWindow } from 'windrow';
import { WINDOWS, type SumsView } from '../protocol';
import { PlainSum } from './plain-sum';
import { GRACE } from './source';
import { StepLog } from './step-log';

const { duration, step } = WINDOWS[0];

/** windrow's sum and a plain running sum, over the same window of the same events. */
export class TwoSums {
  readonly plain = new PlainSum(step);
  readonly ours = new SlidingWindow({
    duration,
    step,
    grace: GRACE,
    stats: ['count', 'sum'],
    onStep: ({ to, stats }) => this.record(to, stats.sum),
  });

  private readonly log = new StepLog<'ours' | 'plain'>(step);
  private recordedTo = NaN;

  /** The plain sum comes first, so that it has each batch before a step reads it. */
  get targets(): [PlainSum, TwoSums['ours']] {
    return [this.plain, this.ours];
  }

  view(): SumsView {
    // An empty window reports no steps, but the plain sum may well not be zero then.
    if (this.ours.get('count') === 0) {
      const { end } = this.log;
      for (let to = Math.max(this.recordedTo + step, end - duration); to <= end; to += step) this.record(to, 0);
    }
    this.log.prune();
    return { ...this.log.trace(null, ['ours', 'plain']), late: this.ours.dropped.late };
  }

  private record(to: number, ours: number): void {
    this.recordedTo = to;
    this.log.add(null, to, { ours, plain: this.plain.slideTo(to - duration, to) });
  }
}
