import type { Place } from './place.js';

/** One request to be the writer of a place. */
export class Claim {
  isHeld = false;
  /** Whether the lock came within the place's patience. It rejects if the place has no locks to give. */
  readonly isPrompt: Promise<boolean>;
  private readonly ended: Promise<void>;
  private readonly controller = new AbortController();

  /** `onChange` hears when the lock comes later, or is lost. */
  constructor(place: Place, steal: boolean, onChange: () => void) {
    const { signal } = this.controller;
    let isLate = false;
    let answer: (isPrompt: boolean) => void;
    const answered = new Promise<boolean>((resolve) => (answer = resolve));
    const timer = setTimeout(() => {
      isLate = true;
      answer(false);
    }, place.patience);
    const onHeld = (): void => {
      clearTimeout(timer);
      this.isHeld = true;
      answer(true);
      if (isLate) onChange();
    };
    const locking = place.lock({ signal, steal, onHeld }).finally(() => {
      clearTimeout(timer);
      const isLost = this.isHeld && !signal.aborted;
      this.isHeld = false;
      if (isLost) onChange();
    });
    this.ended = locking.catch(() => {});
    this.isPrompt = Promise.race([answered, locking.then(() => false)]);
  }

  release(): Promise<void> {
    this.controller.abort();
    return this.ended;
  }
}
