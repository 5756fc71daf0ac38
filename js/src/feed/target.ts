import type { DropReason } from '../input/batch.js';
import { INTAKE, type Intake, type RecordIntake, type Refusal } from '../intake.js';
import { watchPromise, type OnFailure } from './callbacks.js';
import type { Reporter } from './reporter.js';
import type { Origin } from './row.js';
import type { TargetCounters } from './types.js';

export interface Pushable {
  push(value: unknown, time?: number): unknown;
  readonly [INTAKE]?: Intake | RecordIntake;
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
export class Outlet<Kind = Intake> {
  refused = 0;
  readonly dropped = { late: 0, ahead: 0 };

  constructor(
    readonly index: number,
    readonly target: Pushable,
    readonly intake: Kind,
  ) {}

  watchDrop(reporter: Reporter, origin: Origin): (reason: DropReason) => void {
    const tell = reporter.watchDrop(origin, this.target);
    return (reason) => {
      this.dropped[reason]++;
      tell(reason);
    };
  }
}

/** The counts that the targets of one route share. */
export class Tally {
  /** Whether the record that was last staged has a value for them. */
  hasValue = false;
  protected offered = 0;
  protected withoutId = 0;
  private invalid = 0;
  private readonly skipped = { filtered: 0, 'no-value': 0, duplicate: 0 };

  /** Counts the staged record as left out, on account of its id. */
  discard(reason: 'duplicate' | 'invalid'): void {
    if (!this.hasValue) return;
    if (reason === 'invalid') this.invalid++;
    else this.pass(reason);
  }

  countersOf({ refused, dropped }: Outlet<unknown>): TargetCounters {
    const { offered, invalid, withoutId, skipped } = this;
    return { events: offered - refused, invalid: invalid + refused, withoutId, skipped: { ...skipped, ...dropped } };
  }

  protected refuse(explain: Refusal): Refusal {
    this.hasValue = false;
    this.invalid++;
    return explain;
  }

  protected pass<Reason extends keyof Tally['skipped']>(reason: Reason): Reason {
    this.skipped[reason]++;
    return reason;
  }
}
