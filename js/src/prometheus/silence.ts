import type { Description } from '../description.js';

const LONGEST_PERIOD = 1000;
const SHORTEST_PERIOD = 10;

/** Tells how long a source has heard nothing, by the wall clock. It leaves the source's own clock alone. */
export class Silence {
  /** The most by which the source's last event can be newer than it says. */
  private readonly period: number;
  private readonly timer: ReturnType<typeof setInterval>;

  constructor(
    private readonly description: Description,
    shortestSpan: number,
  ) {
    this.period = Math.min(Math.max(shortestSpan / 10, SHORTEST_PERIOD), LONGEST_PERIOD);
    this.timer = keepAsking(new WeakRef(description), this.period);
    description.lastHeard();
  }

  /** In milliseconds, and never too much. */
  get length(): number {
    return Date.now() - this.description.lastHeard() - this.period;
  }

  stop(): void {
    clearInterval(this.timer);
  }
}

/** The timer holds neither the process nor the source. */
function keepAsking(description: WeakRef<Description>, period: number): ReturnType<typeof setInterval> {
  const timer = setInterval(() => description.deref()?.lastHeard() ?? clearInterval(timer), period);
  // Outside Node.js it is a number.
  timer.unref?.();
  return timer;
}
