import type { StepListener } from '../config/config.js';

type Step = Parameters<StepListener>[0];

/** Holds closed steps until the call that closed them has taken effect, so that `onStep` may do anything. */
export class Steps {
  private queue: Step[] = [];
  private delivering = false;

  constructor(private readonly listener: StepListener) {}

  add(step: Step): void {
    this.queue.push(step);
  }

  discard(): void {
    // A new array, which a delivery under way will notice.
    this.queue = [];
  }

  /** Every step is delivered, in order, even if the listener throws or closes more. The first error is then thrown. */
  deliver(): void {
    if (this.delivering || this.queue.length === 0) return;
    const { listener } = this;
    const errors: unknown[] = [];
    this.delivering = true;
    while (this.queue.length > 0) {
      const [steps, queue] = [this.queue.splice(0), this.queue];
      for (let i = 0; i < steps.length && queue === this.queue; i++) {
        try {
          listener(steps[i]);
        } catch (error) {
          if (errors.length === 0) errors.push(error);
        }
      }
    }
    this.delivering = false;
    if (errors.length > 0) throw errors[0];
  }
}
