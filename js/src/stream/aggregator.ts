/// <reference lib="esnext.disposable" preserve="true" />
import { native } from '../engine/module.js';
import { DESCRIBE, type Description } from '../description.js';
import { show, typeError } from '../errors.js';
import { refuseExtra } from '../input/options.js';
import type { Config } from '../options/config.js';
import type { Time } from '../input/time.js';
import { INTAKE, type Intake } from '../intake.js';
import { writeSnapshot } from './stored.js';
import { Stream } from './stream.js';
import { Writer } from './writer.js';

/** Counts of refused events. */
export interface Dropped {
  /** Older than anything that is kept. */
  late: number;
  /** Too far ahead of the clock or of the other events. It includes those that still wait for the next to decide. */
  ahead: number;
}

/** What the windows and the histories have in common. */
export abstract class Aggregator {
  /** @internal */
  declare readonly stream: Stream;
  /** @internal */
  declare readonly writer: Writer;

  /** @internal */
  constructor(config: Config) {
    const stream = new Stream(config);
    // Not enumerable, so that logging or comparing a window does not wade through them.
    Object.defineProperties(this, { stream: { value: stream }, writer: { value: new Writer(stream) } });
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
    this.writer.advance(time);
  }

  get dropped(): Dropped {
    const { stream } = this;
    if (stream.gate.isUnsettled) stream.catchUp();
    const dropped = { late: native().late(stream.sync()) + stream.lateBefore, ahead: stream.gate.ahead };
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
    return writeSnapshot(this.stream);
  }

  /** Frees the memory now, rather than at garbage collection. Any further use throws. */
  dispose(): void {
    this.afterLastDrops(() => this.stream.dispose());
  }

  /** The inbox may hold late events, and the gate strays, that `onDrop` has yet to hear of. */
  private afterLastDrops(end: () => void): void {
    const { stream } = this;
    try {
      if (stream.address === 0) return;
      if (!stream.gate.isSaved) {
        if (stream.gate.isUnsettled && stream.config.onDrop) stream.catchUp();
        for (const event of stream.gate.abandon()) stream.reportDrop('ahead', event);
      }
      stream.finish(stream.config.onDrop && stream.sync());
    } finally {
      end();
    }
  }

  /** @internal */
  get [INTAKE](): Intake {
    return this.writer.intake();
  }

  /** @internal */
  get [DESCRIBE](): Description {
    const { stream } = this;
    const { className, stats, dimensions, settings, stored: options, span } = stream.config;
    const [names, lastHeard] = [stats.map(({ name }) => name), () => stream.lastHeard()];
    return { className, stats: names, dimensions, buckets: settings.buckets, options, span, lastHeard };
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
