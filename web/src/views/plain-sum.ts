interface Pane {
  start: number;
  values: number[];
  /** How many of the values are in the total. */
  added: number;
}

/**
 * The sliding sum that most of us write first: queue each value, add it as it comes, subtract it as it leaves.
 * It is here to be compared with, and its flaws are left in on purpose.
 */
export class PlainSum {
  private readonly queue: Pane[] = [];
  private total = 0;

  constructor(private readonly step: number) {}

  push(value: number, time: number): void {
    const start = Math.floor(time / this.step) * this.step;
    const newest = this.queue.at(-1);
    if (newest && start <= newest.start) newest.values.push(value);
    else this.queue.push({ start, values: [value], added: 0 });
  }

  /** The total over [from, to). Neither edge may go back. */
  slideTo(from: number, to: number): number {
    for (const pane of this.queue) {
      if (pane.start >= to) break;
      while (pane.added < pane.values.length) this.total += pane.values[pane.added++];
    }
    while (this.queue.length > 0 && this.queue[0].start < from) {
      for (const value of this.queue[0].values) this.total -= value;
      this.queue.shift();
    }
    return this.total;
  }

  /** The only cure: add everything up again. */
  recompute(): void {
    this.total = 0;
    for (const pane of this.queue) pane.added = 0;
  }
}
