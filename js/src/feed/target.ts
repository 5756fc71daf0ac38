import type { DropReason } from '../input/batch.js';
import { INTAKE, type Intake } from '../intake.js';
import { watchPromise, type OnFailure } from './callbacks.js';
import type { Reporter } from './reporter.js';
import type { Origin } from './row.js';

export interface Pushable {
  push(value: unknown, time?: number): unknown;
  readonly [INTAKE]?: Intake;
}

export function isTarget(input: unknown): input is Pushable {
  return typeof (input as Partial<Pushable> | null | undefined)?.push === 'function' && !Array.isArray(input);
}

/** For an object that has only a `push`. */
export function customIntake(target: Pushable, onRejected: OnFailure): Intake {
  return {
    keyed: false,
    pairs: false,
    items: false,
    timeUnit: 'ms',
    preferLiveClock() {},
    push({ length, values, times }, onRefused) {
      for (let i = 0; i < length; i++) {
        try {
          const time = times[i];
          watchPromise(time === undefined ? target.push(values[i]) : target.push(values[i], time), onRejected);
        } catch (error) {
          onRefused(i, error);
        }
      }
    },
  };
}

/** One entry of `into`, with the counts that are its alone. */
export class Outlet {
  refused = 0;
  readonly dropped = { late: 0, ahead: 0 };

  constructor(
    readonly index: number,
    readonly target: Pushable,
    readonly intake: Intake,
  ) {}

  watchDrop(reporter: Reporter, origin: Origin): (reason: DropReason) => void {
    const tell = reporter.watchDrop(origin, this.target);
    return (reason) => {
      this.dropped[reason]++;
      tell(reason);
    };
  }
}
