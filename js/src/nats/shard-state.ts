import { restore } from '../index.js';
import type { Options } from '../input/options.js';
import type { Local, Outline } from '../shard/interface.js';
import { Backlog, type StoredBacklog, type Target } from './backlog.js';
import { type EventsHeader, type Place, Received } from './columns.js';
import type { Message } from './consumer.js';
import { core } from './core.js';
import type { Definition } from './definition.js';
import { failure, hasCode, messageOf, type ShardError } from './failures.js';
import { fingerprintOf, type Position } from './log.js';
import type { WorkerCounts } from './types.js';
import { pack, unpack } from './wire.js';

/** All that a checkpoint has beside the object's snapshot, and the messages that wait, which come before that. */
interface Progress extends Position {
  /** Of the last message that is in. */
  storedAt?: number;
  backlog?: StoredBacklog;
  counts: WorkerCounts;
  /** The last message of each publisher, the most recent publisher last. */
  publishers: [string, number][];
}

/** NATS recognizes a message that is sent again only for two minutes. A shard does so for this many publishers. */
const PUBLISHERS_REMEMBERED = 10_000;

/** A session may close at any time. */
function stepsOf({ step, origin, grace }: Outline): (time: number) => number {
  return step ? (time) => Math.floor((time - (origin || 0) - grace) / step) : (time) => time;
}

/** One shard's object. It is a function of its stream's messages, and of nothing else. */
export class ShardState implements Position {
  readonly log: string;
  sequence: number;
  fingerprint: number | undefined;
  readonly counts: WorkerCounts;
  readonly outline: Outline;
  private storedAt: number;
  private readonly publishers: Map<string, number>;
  private readonly backlog: Backlog;
  /** A copy of the object that has the backlog too. It is exact if it has had it in the order that the object will. */
  private preview: { object: Local; isExact: boolean } | undefined;

  private constructor(
    private readonly object: Local,
    progress: Progress,
    messages: Uint8Array = new Uint8Array(),
  ) {
    ({ log: this.log, sequence: this.sequence, fingerprint: this.fingerprint, counts: this.counts } = progress);
    this.outline = core.outlineOf(object);
    this.storedAt = progress.storedAt ?? 0;
    this.publishers = new Map(progress.publishers);
    let at = 0;
    const waiting = progress.backlog?.waiting.map((it) => ({
      ...it,
      events: new Received(messages.slice(at, (at += it.events)), this.outline),
    }));
    this.backlog = new Backlog(stepsOf(this.outline), progress.backlog?.sources, waiting);
  }

  static blank(definition: Definition, log: string, listeners: Options): ShardState {
    const counts = { events: 0, refused: 0, badMessages: 0 };
    return new ShardState(core.blank(definition, listeners), { log, sequence: 0, counts, publishers: [] });
  }

  static load(checkpoint: Uint8Array, listeners: Options): ShardState {
    const { header, body } = unpack<Progress>(checkpoint);
    const start = header.backlog?.waiting.reduce((total, { events }) => total + events, 0) ?? 0;
    return new ShardState(core.unguard(restore<Local>(body.subarray(start), listeners)), header, body);
  }

  save(): Uint8Array {
    const { log, sequence, fingerprint, storedAt, counts, publishers, object } = this;
    const { stored: backlog, messages } = this.backlog.save();
    const progress: Progress = { log, sequence, fingerprint, storedAt, backlog, counts, publishers: [...publishers] };
    return pack(progress, [...messages, object.snapshot()]);
  }

  dispose(): void {
    this.dropPreview();
    this.object.dispose();
  }

  /** What answers questions: it has every event, though some may be waiting to close a step. */
  view(countsDrops: boolean): Local {
    if (this.backlog.isEmpty) return this.object;
    // In a window of panes, what is late only for its order of arrival is also too old to be read.
    const { gap, hasCounters } = this.outline;
    if (this.preview?.isExact === false && (countsDrops || gap || hasCounters)) this.dropPreview();
    if (!this.preview) {
      const object = core.unguard(restore<Local>(this.object.snapshot()));
      this.backlog.copyTo(targetOf(object, this.outline, () => {}));
      this.preview = { object, isExact: true };
    }
    return this.preview.object;
  }

  private dropPreview(): void {
    this.preview?.object.dispose();
    this.preview = undefined;
  }

  /**
   * Takes the next message, and gives errors for what had to be left out, as it would in any replay. If it throws, which
   * it does for want of memory, the state must not be used again.
   */
  take({ data, storedAt }: Message): ShardError[] {
    const sequence = ++this.sequence;
    [this.fingerprint, this.storedAt] = [fingerprintOf(data), storedAt];
    const faults = this.noteSilence(0);
    let events: Received;
    try {
      events = new Received(data, this.outline);
    } catch (cause) {
      this.counts.badMessages++;
      return [
        ...faults,
        failure('WINDROW_INVALID_FRAME', `Message ${sequence} is skipped. ${messageOf(cause)}`, { cause }),
      ];
    }
    if (!this.isNew(events.header)) return faults;
    this.counts.events += events.length;
    this.backlog.add(events, sequence, storedAt);
    faults.push(...this.noteSilence(0));
    if (this.preview) {
      write(this.preview.object, this.outline, events, { event: 0, tick: 0 }, events.end);
      this.preview.isExact = false;
    }
    return faults;
  }

  /** No message was stored for so many ms after the last. The next would let in the same, before anything of its own. */
  noteSilence(ms: number): ShardError[] {
    const faults: ShardError[] = [];
    const onRefused = (refusals: unknown[], sequence: number): void => {
      this.counts.events -= refusals.length;
      this.counts.refused += refusals.length;
      const message = `${refusals.length} events of message ${sequence} are refused. ${messageOf(refusals[0])}`;
      faults.push(failure('WINDROW_LIMIT', message));
    };
    this.backlog.release(targetOf(this.object, this.outline, onRefused), this.storedAt + Math.max(ms, 0));
    if (this.backlog.isEmpty) this.dropPreview();
    return faults;
  }

  private isNew({ publisher, number }: EventsHeader): boolean {
    const { publishers } = this;
    if (number <= (publishers.get(publisher) ?? 0)) return false;
    publishers.delete(publisher);
    publishers.set(publisher, number);
    if (publishers.size > PUBLISHERS_REMEMBERED) publishers.delete(publishers.keys().next().value as string);
    return true;
  }
}

function targetOf(object: Local, outline: Outline, onRefused: (refusals: unknown[], sequence: number) => void): Target {
  return {
    now: () => object.now,
    write({ events, place, sequence }, to) {
      const refusals = write(object, outline, events, place, to);
      if (refusals.length > 0) onRefused(refusals, sequence);
    },
  };
}

/** Gives an error for each event that is refused. */
function write(object: Local, { duration }: Outline, events: Received, start: Place, end: Place): unknown[] {
  const { ticks, earliest = Infinity, restartsFrom = NaN, absence } = events.header;
  const refusals: unknown[] = [];
  if (start.event === 0 && start.tick === 0) {
    // Unless another publisher has taken it further.
    if (object.now <= restartsFrom) core.restart(object);
    if (!(duration && earliest <= object.now - duration)) core.lowerEarliest(object, earliest);
    core.addAbsence(object, absence);
  }
  for (let { event: from, event: to, tick } = start; to <= end.event; to++) {
    const isAhead = to < end.event && events.isAhead(to);
    if (to < end.event && !isAhead && ticks[tick] !== to) continue;
    writeRun(object, events, from, to, refusals);
    for (; tick < end.tick && ticks[tick] === to; tick += 2) core.advance(object, ticks[tick + 1]);
    from = isAhead ? to + 1 : to;
    if (isAhead) core.dropAhead(object, events.slice(to, to + 1));
  }
  return refusals;
}

/** A publisher cannot know of `maxKeys`, so a run that passes it is halved until only the events at fault are out. */
function writeRun(object: Local, events: Received, from: number, to: number, refusals: unknown[]): void {
  if (from === to) return;
  try {
    core.write(object, events.slice(from, to));
  } catch (error) {
    if (!hasCode(error, 'WINDROW_LIMIT')) throw error;
    if (to - from === 1) return void refusals.push(error);
    const middle = (from + to) >>> 1;
    writeRun(object, events, from, middle, refusals);
    writeRun(object, events, middle, to, refusals);
  }
}
