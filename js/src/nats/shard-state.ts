import { restore } from '../index.js';
import type { Options } from '../input/options.js';
import { type EventsHeader, Received } from './columns.js';
import { core, type Local } from './core.js';
import { blankOf, type Definition } from './definition.js';
import { failure, hasCode, messageOf, type ShardError } from './failures.js';
import type { WorkerCounts } from './types.js';
import { pack, unpack } from './wire.js';

/** All that a checkpoint has beside the object's snapshot. */
interface Progress {
  /** Which stream it comes from, and the last of its messages that is in. */
  log: string;
  sequence: number;
  counts: WorkerCounts;
  /** The last message of each publisher, the most recent publisher last. */
  publishers: [string, number][];
}

/** NATS recognizes a message that is sent again only for two minutes. A shard does so for this many publishers. */
const PUBLISHERS_REMEMBERED = 10_000;

/** One shard's object. It is a function of its stream's messages, and of nothing else. */
export class ShardState {
  readonly log: string;
  sequence: number;
  readonly counts: WorkerCounts;
  private readonly publishers: Map<string, number>;

  private constructor(
    readonly object: Local,
    progress: Progress,
  ) {
    ({ log: this.log, sequence: this.sequence, counts: this.counts } = progress);
    this.publishers = new Map(progress.publishers);
  }

  static blank(definition: Definition, log: string, listeners: Options): ShardState {
    const counts = { events: 0, refused: 0, badMessages: 0 };
    return new ShardState(blankOf(definition, listeners), { log, sequence: 0, counts, publishers: [] });
  }

  static load(checkpoint: Uint8Array, listeners: Options): ShardState {
    const { header, body } = unpack<Progress>(checkpoint);
    return new ShardState(restore<Local>(body, listeners), header);
  }

  save(): Uint8Array {
    const { log, sequence, counts, publishers, object } = this;
    return pack({ log, sequence, counts, publishers: [...publishers] } satisfies Progress, [object.snapshot()]);
  }

  /**
   * Takes the next message, and gives an error if some of it had to be left out, as it would in any replay. If it throws,
   * which it does for want of memory, the state must not be used again.
   */
  take(message: Uint8Array): ShardError | undefined {
    const { stream } = this.object;
    const sequence = ++this.sequence;
    if (stream.items.needsSweep) stream.sweepItems();
    let header: EventsHeader;
    let events: Received;
    try {
      const frame = unpack<EventsHeader>(message);
      [header, events] = [frame.header, new Received(frame, stream)];
    } catch (cause) {
      this.counts.badMessages++;
      return failure('WINDROW_INVALID_FRAME', `Message ${sequence} is skipped. ${messageOf(cause)}`, { cause });
    }
    if (!this.isNew(header)) return undefined;
    const refusals: unknown[] = [];
    this.write(header, events, refusals);
    this.counts.events += events.length - refusals.length;
    this.counts.refused += refusals.length;
    if (refusals.length === 0) return undefined;
    return failure(
      'WINDROW_LIMIT',
      `${refusals.length} events of message ${sequence} are refused. ${messageOf(refusals[0])}`,
    );
  }

  private isNew({ publisher, number }: EventsHeader): boolean {
    const { publishers } = this;
    if (number <= (publishers.get(publisher) ?? 0)) return false;
    publishers.delete(publisher);
    publishers.set(publisher, number);
    if (publishers.size > PUBLISHERS_REMEMBERED) publishers.delete(publishers.keys().next().value as string);
    return true;
  }

  private write({ ticks, earliest }: EventsHeader, events: Received, refusals: unknown[]): void {
    const { stream, writer } = this.object;
    const { config, clock, gate } = stream;
    if (earliest !== undefined && !(config.settings.duration && earliest <= clock.now - config.settings.duration)) {
      config.zone?.cover(stream.engine, earliest);
      core.native().lowerEarliest(stream.sync(), earliest);
    }
    for (let from = 0, to = 0, tick = 0; to <= events.length; to++) {
      const isAhead = to < events.length && events.isAhead(to);
      if (to < events.length && !isAhead && ticks[tick] !== to) continue;
      this.writeRun(events, from, to, refusals);
      for (; ticks[tick] === to; tick += 2) writer.advanceTo(ticks[tick + 1]);
      from = isAhead ? to + 1 : to;
      if (!isAhead) continue;
      gate.state = { ...gate.state, ahead: gate.state.ahead + 1 };
      stream.reportDrop('ahead', events.eventAt(to));
    }
    stream.finish(undefined);
  }

  /** A publisher cannot know of `maxKeys`, so a run that passes it is halved until only the events at fault are out. */
  private writeRun(events: Received, from: number, to: number, refusals: unknown[]): void {
    if (from === to) return;
    try {
      core.writeBatch(this.object.stream, events.slice(from, to), 'ms');
    } catch (error) {
      if (!hasCode(error, 'WINDROW_LIMIT')) throw error;
      if (to - from === 1) return void refusals.push(error);
      const middle = (from + to) >>> 1;
      this.writeRun(events, from, middle, refusals);
      this.writeRun(events, middle, to, refusals);
    }
  }
}
