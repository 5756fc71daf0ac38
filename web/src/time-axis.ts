import { formatAge } from './format';
import { MONTH, type PastChoice } from './protocol';

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const ROUND_SPANS = [15 * SECOND, 15 * MINUTE, 6 * HOUR, DAY, 2 * DAY, 10 * DAY];
const TILTED_TICKS = {
  wide: [MONTH, 7 * DAY, DAY, 6 * HOUR, HOUR, 10 * MINUTE, MINUTE, 10 * SECOND, 0],
  narrow: [MONTH, DAY, HOUR, MINUTE, 0],
};
/** Ages below this are spread about evenly, so that the logarithm does not give the last second half of the chart. */
const KNEE = 10 * SECOND;

/** Maps times to positions from 0 (oldest) to 1 (now): evenly over a span, or by the logarithm of age. */
export class TimeAxis {
  constructor(
    private readonly now: number,
    private readonly span: PastChoice['span'],
  ) {}

  positionOf(time: number): number {
    const age = Math.max(0, this.now - time);
    return 1 - (this.span === 'tilted' ? Math.log1p(age / KNEE) / Math.log1p(MONTH / KNEE) : age / this.span);
  }

  /** To the nearest second, which is the width of a partition. */
  timeAt(position: number): number {
    const back = 1 - position;
    const age = this.span === 'tilted' ? KNEE * Math.expm1(back * Math.log1p(MONTH / KNEE)) : back * this.span;
    return Math.round((this.now - age) / SECOND) * SECOND;
  }

  ticks(width: number): { at: number; label: string }[] {
    return this.tickAges(width < 520).map((age) => ({ at: this.positionOf(this.now - age), label: formatAge(age) }));
  }

  private tickAges(narrow: boolean): number[] {
    const { span } = this;
    if (span === 'tilted') return TILTED_TICKS[narrow ? 'narrow' : 'wide'];
    const every = ROUND_SPANS.find((round) => span / round <= (narrow ? 4 : 7)) ?? span;
    const count = Math.floor(span / every);
    return Array.from({ length: count + 1 }, (_, i) => (count - i) * every);
  }
}
