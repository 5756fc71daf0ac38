/// <reference lib="esnext.disposable" preserve="true" />
import { DESCRIBE, type Description, INSPECT } from '../description.js';
import { show, typeError } from '../errors.js';
import { refuseExtra } from '../input/options.js';
import type { Time } from '../input/time.js';
import { advanceTo, parseEventTime } from './event-writer.js';
import { reportDrop } from './news.js';
import { writeSnapshot } from './stored.js';
import type { Stream } from './stream.js';
import { inspect } from './summary.js';

/** Counts of refused events. */
export interface Dropped {
  /** Older than anything that is kept. */
  late: number;
  /** Too far ahead of the clock or of the other events. It includes those that still wait for the next to decide. */
  ahead: number;
}

/** What the windows, the histories and the cube have in common. */
export abstract class Aggregator {
  /** @internal */
  declare readonly stream: Stream;

  /** @internal */
  constructor(stream: Stream) {
    // Not enumerable, so that logging or comparing an object does not wade through it.
    Object.defineProperty(this, 'stream', { value: stream });
  }

  /** In milliseconds. It is -Infinity until it has a value, and where nothing goes by time. */
  get now(): number {
    const { stream } = this;
    stream.catchUp();
    return stream.finish(stream.config.followsTime ? stream.clock.now : -Infinity);
  }

  /** Moves `now` forward. An earlier time does nothing. */
  advance(time: Time, ...extra: []): void {
    refuseExtra(extra, 'advance(time)');
    this.stream.checkAlive();
    advanceTo(this.stream, parseEventTime(this.stream, time));
  }

  get dropped(): Dropped {
    const { stream } = this;
    if (stream.gate.isUnsettled) stream.catchUp();
    const dropped = { late: stream.sync().handle.late(), ahead: stream.gate.ahead };
    return stream.config.onDrop ? stream.finish(dropped) : dropped;
  }

  /** Forgets all events, `now` and the `dropped` counts. */
  clear(...extra: []): void {
    refuseExtra(extra, 'clear()', 'To forget one key of a keyed class, use delete(key).');
    this.afterLastDrops(() => this.stream.clear());
  }

  /** Bytes that `restore` turns back into this object, in this release or any later one. */
  snapshot(...extra: []): Uint8Array<ArrayBuffer> {
    refuseExtra(extra, 'snapshot()');
    return writeSnapshot(this.stream, () => this.saveOwnState?.());
  }

  /** Frees the memory now, rather than at garbage collection. Any further use throws. */
  dispose(): void {
    this.afterLastDrops(() => this.stream.dispose());
  }

  /**
   * Plain data that a class keeps beside its stream, for a snapshot.
   * @internal
   */
  saveOwnState?(): unknown;

  /**
   * It comes from a snapshot, and may be anything.
   * @internal
   */
  loadOwnState?(state: unknown): void;

  /** The inbox may hold late events, and the gate strays, that `onDrop` has yet to hear of. */
  private afterLastDrops(end: () => void): void {
    const { stream } = this;
    try {
      if (stream.isDisposed) return;
      if (!stream.gate.isSaved) {
        if (stream.gate.isUnsettled && stream.config.onDrop) stream.catchUp();
        for (const event of stream.gate.abandon()) reportDrop(stream, 'ahead', event);
      }
      stream.finish(stream.config.onDrop && stream.sync());
    } finally {
      end();
    }
  }

  /** @internal */
  get [DESCRIBE](): Description {
    const { stream } = this;
    const { className, stats, dimensions, options, stored, span } = stream.config;
    return {
      ...{
        className,
        stats: stats.map(({ name }) => name),
        dimensions,
        buckets: options.buckets ?? [],
        options: stored,
        span,
      },
      lastHeard: () => stream.lastHeard(),
    };
  }

  /** @internal */
  [INSPECT](_depth: number, options: unknown, format: (value: unknown, options: unknown) => string): string {
    return inspect(this.stream, (summary) => format(summary, options));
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

/**
 * The stream of what is to be merged into an object, which must be of its class.
 * @internal
 */
export function streamToMerge(into: Aggregator, from: unknown): Stream {
  into.stream.checkAlive();
  const other = from instanceof Aggregator ? from.stream : undefined;
  const { className } = into.stream.config;
  if (other?.config.className === className) return other;
  const got = other ? `a ${other.config.className}` : show(from);
  throw typeError('WINDROW_INVALID_ARGUMENT', `A ${className} merges only with another; got ${got}.`);
}
