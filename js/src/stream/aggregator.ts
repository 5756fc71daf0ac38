/// <reference lib="esnext.disposable" preserve="true" />
import type { Config } from '../config/config.js';
import type { Time } from '../input/time.js';
import { INTAKE, type Intake } from '../intake.js';
import { writeSnapshot } from '../snapshot/write.js';
import { Core } from './core.js';
import { intakeOf } from './intake.js';

/** Counts of refused events. */
export interface Dropped {
  /** Older than anything that is kept. */
  late: number;
  /** Further than `maxAhead` ahead of `now`. */
  ahead: number;
}

/** What the windows and the histories have in common. */
export abstract class Aggregator {
  /** @internal */
  declare readonly core: Core;

  /** @internal */
  constructor(config: Config) {
    // Not enumerable, so that logging or comparing a window does not wade through it.
    Object.defineProperty(this, 'core', { value: new Core(config) });
  }

  /** Moves `now` forward. An earlier time does nothing. */
  advance(time: Time): void {
    this.core.advance(time);
  }

  get dropped(): Dropped {
    return { late: this.core.alive().late(), ahead: this.core.clock.state.ahead };
  }

  /** Forgets all events, `now` and the `dropped` counts. */
  clear(): void {
    this.core.clear();
  }

  /** Bytes that `restore` turns back into this object, in this release or any later one. */
  snapshot(): Uint8Array<ArrayBuffer> {
    return writeSnapshot(this.core);
  }

  /** Frees the memory now, rather than at garbage collection. Any further use throws. */
  dispose(): void {
    this.core.dispose();
  }

  /** @internal */
  get [INTAKE](): Intake {
    return intakeOf(this.core);
  }

  // Where the engine lacks the symbol, this is the one that compilers fall back on.
  declare [Symbol.dispose]: () => void;
  static {
    const dispose = (Symbol.dispose as symbol | undefined) ?? Symbol.for('Symbol.dispose');
    Object.defineProperty(this.prototype, dispose, {
      value(this: Aggregator) {
        this.dispose();
      },
      configurable: true,
      writable: true,
    });
  }
}

/** @internal */
export function coreOf(input: unknown): Core | undefined {
  return input instanceof Aggregator ? input.core : undefined;
}
