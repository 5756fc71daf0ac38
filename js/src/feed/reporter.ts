import type { Options } from '../input/options.js';
import type { Refusal } from '../intake.js';
import { asError, guard, log, optionalFunction, watchPromise } from './callbacks.js';
import { type Origin, UNPARSED } from './row.js';
import type { SkipReason } from './types.js';

/** Finds things in the frame of JSON text that is being read. */
export interface FrameText {
  parse(cell: number): unknown;
  lineOf(cell: number): number;
}

/** For errors that blame the data. Their stack would say nothing, and is most of their cost. */
function withoutStack<T>(work: () => T): T {
  const { stackTraceLimit } = Error;
  // Not every engine has this, or lets it be changed.
  if (!stackTraceLimit || !Reflect.set(Error, 'stackTraceLimit', 0)) return work();
  try {
    return work();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** Counts what became of each record, and tells the user's listeners. A record is parsed only if one will see it. */
export class Reporter {
  readonly counters = { frames: 0, events: 0, skipped: 0, invalid: 0, reconnects: 0 };
  text: FrameText | undefined = undefined;
  /** Whether a frame is being read, so that its caller can be given what a listener throws. */
  isBusy = false;

  private readonly onError: ((error: Error, source?: unknown) => unknown) | undefined;
  private readonly onSkip: ((reason: SkipReason, source: unknown, target?: unknown) => unknown) | undefined;
  private thrown: { error: unknown } | undefined = undefined;

  constructor(options: Options) {
    this.onError = optionalFunction(options, 'onError');
    this.onSkip = optionalFunction(options, 'onSkip');
  }

  sourceOf({ record, cell }: Origin): unknown {
    return record === UNPARSED ? this.text?.parse(cell) : record;
  }

  invalid(error: unknown, source: unknown): void {
    this.counters.invalid++;
    this.tell(error, source);
  }

  broken(explain: () => { error: unknown; source: unknown }): void {
    if (!this.onError) return void this.counters.invalid++;
    const { error, source } = withoutStack(explain);
    this.invalid(error, source);
  }

  invalidRecord(explain: Refusal, origin: Origin): void {
    this.counters.invalid++;
    if (!this.onError) return;
    const error = asError(withoutStack(explain));
    // What a user's function threw may be frozen.
    Reflect.set(error, 'record', origin.number);
    if (origin.cell >= 0) Reflect.set(error, 'line', this.text?.lineOf(origin.cell));
    this.tell(error, this.sourceOf(origin));
  }

  readonly tell = (error: unknown, source: unknown): void => {
    if (!this.onError) return;
    try {
      watchPromise(this.onError.call(undefined, asError(error), source), log);
    } catch (thrown) {
      this.throwLater(thrown);
    }
  };

  skip(reason: SkipReason, origin: Origin): void {
    this.counters.skipped++;
    if (!this.onSkip) return;
    try {
      watchPromise(this.onSkip.call(undefined, reason, this.sourceOf(origin)), this.callbackFailed);
    } catch (thrown) {
      this.throwLater(thrown);
    }
  }

  /**
   * Gives what tells of a drop. That may come long after the frame has gone, even during a read of the target, where
   * what `onSkip` throws has no frame's caller to go to.
   */
  watchDrop(origin: Origin, target: unknown): (reason: SkipReason) => void {
    const { onSkip } = this;
    const record = onSkip && this.sourceOf(origin);
    return (reason) =>
      guard(
        () => onSkip?.(reason, record, target),
        (error) => (this.isBusy ? this.throwLater(error) : this.callbackFailed(error)),
      );
  }

  /** Tells `onError` of something that no caller is waiting for. */
  report(error: Error): void {
    guard(() => this.onError?.call(undefined, error), log);
  }

  /** A callback that fails on an odd frame must not take the socket or the process down. */
  readonly callbackFailed = (error: unknown): void => {
    if (this.onError) this.report(asError(error));
    else log(error);
  };

  throwLater(error: unknown): void {
    this.thrown ??= { error };
  }

  throwNow(): void {
    const { thrown } = this;
    if (thrown === undefined) return;
    this.thrown = undefined;
    throw thrown.error;
  }
}
