import { nuid } from '@nats-io/nats-core';
import { rangeError } from '../errors.js';
import type { AnyKey, Key } from '../input/key.js';
import type { Item } from '../stats/items.js';
import type { Stream } from '../stream/stream.js';
import { eventBytes } from './columns.js';
import { Draft, mostBytesOf, OVERHEAD } from './draft.js';
import { failure, messageOf, pause, RETRY_PAUSE } from './failures.js';
import { hashOf, shardOf } from './placement.js';
import type { Site } from './site.js';
import { encode } from './wire.js';

/** How long an event waits for others to travel with, in ms. */
const LINGER = 5;
/** How long a shard that gets no events may go without hearing of `now`, unless there is a flush. */
const IDLE_LINGER = 1000;

export interface OutletOptions {
  shards: number;
  maxPending: number;
  timeout: number;
}

/** The way to one shard. One message is in flight at a time, so a retry cannot change their order. */
class Lane {
  draft: Draft | undefined = undefined;
  readonly queue: { bytes: Uint8Array; events: number }[] = [];
  /** Counts of messages. */
  sealed = 0;
  stored = 0;
  /** What the shard will know once it has the draft. */
  now = -Infinity;
  earliest = Infinity;
  /** Why the last attempt failed, until one succeeds. */
  fault: unknown = undefined;

  constructor(readonly shard: number) {}
}

/** Takes a publisher's parsed events to their shards' streams, in order and each once. */
export class Outlet {
  private readonly id = nuid.next();
  private readonly lanes: Lane[];
  private readonly room: number;
  private readonly dimensions: readonly string[] | undefined;
  private readonly followsTime: boolean;
  /** Of all shards together, as one object would have them. */
  private now = -Infinity;
  private earliest = Infinity;
  private pendingBytes = 0;
  private isStopped = false;
  private soon: ReturnType<typeof setTimeout> | undefined;
  private later: ReturnType<typeof setTimeout> | undefined;
  private readonly flushes = new Set<() => void>();

  /** `model` is an empty object with the stored options. */
  constructor(
    private readonly site: Site,
    private readonly model: Stream,
    private readonly options: OutletOptions,
  ) {
    this.lanes = Array.from({ length: options.shards }, (_, shard) => new Lane(shard));
    this.room = site.payloadRoom;
    this.dimensions = model.config.dimensions;
    this.followsTime = model.config.followsTime;
  }

  /** Throws unless so many more events can be held. */
  checkRoom(events: number): void {
    const { maxPending } = this.options;
    if (this.site.nats.isClosed())
      throw failure('WINDROW_CONNECTION', 'The connection to NATS is closed, so nothing more can be stored.');
    if (this.pendingBytes + events * eventBytes(this.model.takesPairs) <= maxPending) return;
    const stuck = this.lanes.find((lane) => lane.fault !== undefined);
    const advice = stuck
      ? `It cannot reach NATS, whose client says: ${messageOf(stuck.fault)}.`
      : 'NATS is out of reach, or has had no time to store them: await flush() between batches, or raise maxPending.';
    throw rangeError(
      'WINDROW_LIMIT',
      `The publisher would hold over maxPending (${maxPending} bytes) of events that are not yet stored. ${advice}`,
    );
  }

  /** Throws unless a message can hold the event. */
  checkFits(key: AnyKey, item: Item | null): void {
    if (OVERHEAD + this.mostBytesOf(key, item) <= this.room || OVERHEAD + encode([key, item]).length <= this.room)
      return;
    throw rangeError('WINDROW_LIMIT', `An event's key and text must fit in one NATS message of ${this.room} bytes.`);
  }

  private mostBytesOf(key: AnyKey, item: Item | null): number {
    let bytes = mostBytesOf(item) + 3;
    if (!this.dimensions) return bytes + mostBytesOf(key);
    for (const name of this.dimensions) bytes += mostBytesOf((key as Record<string, Key>)[name]);
    return bytes;
  }

  add(key: AnyKey, item: Item | null, y: number | null, time: number, isAhead = false): void {
    const hash = hashOf(key, this.dimensions);
    const lane = this.lanes[shardOf(hash, this.lanes.length)];
    if (lane.draft?.hasRoom(this.mostBytesOf(key, item), this.room) === false) this.seal(lane);
    const draft = this.draftOf(lane);
    const { bytes } = draft;
    if (!isAhead && this.followsTime) {
      if (time >= this.now && time >= this.earliest) lane.now = this.now = time;
      else this.noteTime(lane, draft, time);
    }
    draft.add(draft.indexOf(key, hash), item, y, time, isAhead);
    this.pendingBytes += draft.bytes - bytes;
  }

  private noteTime(lane: Lane, draft: Draft, time: number): void {
    const { neverLateWithin, settings } = this.model.config;
    if (time >= this.now) lane.now = this.now = time;
    // The shard can judge an event that may be late only if it knows how far the others have come.
    else if (time <= this.now - neverLateWithin && lane.now < this.now) draft.tick((lane.now = this.now));
    if (time >= this.earliest) return;
    const counts = settings.duration ? time > this.now - settings.duration : !(time < (settings.origin ?? NaN));
    if (counts) this.earliest = time;
  }

  advance(time: number): void {
    if (!(time > this.now)) return;
    this.now = time;
    for (const lane of this.lanes) {
      const draft = this.draftOf(lane);
      const { bytes } = draft;
      draft.tick((lane.now = time));
      this.pendingBytes += draft.bytes - bytes;
    }
  }

  private draftOf(lane: Lane): Draft {
    if (lane.draft) return lane.draft;
    lane.draft = new Draft(this.model.takesPairs, this.dimensions);
    this.pendingBytes += lane.draft.bytes;
    this.soon ??= setTimeout(() => this.sealIdleLanes(), LINGER);
    return lane.draft;
  }

  /** A lane with a message in flight goes on collecting, so that messages grow with the load. */
  private sealIdleLanes(): void {
    this.soon = undefined;
    for (const lane of this.lanes) if (lane.draft && lane.queue.length === 0) this.seal(lane);
    this.later ??= setTimeout(() => {
      this.later = undefined;
      for (const lane of this.lanes) if (this.isBehind(lane)) this.draftOf(lane);
    }, IDLE_LINGER);
  }

  private isBehind(lane: Lane): boolean {
    return lane.now < this.now || lane.earliest > this.earliest;
  }

  private seal(lane: Lane): void {
    const draft = this.draftOf(lane);
    this.pendingBytes -= draft.bytes;
    if (lane.now < this.now) draft.tick((lane.now = this.now));
    const earliest = this.earliest < lane.earliest ? (lane.earliest = this.earliest) : undefined;
    const bytes = draft.seal({ publisher: this.id, number: ++lane.sealed, earliest });
    this.pendingBytes += bytes.length;
    lane.draft = undefined;
    if (lane.queue.push({ bytes, events: draft.length }) === 1) void this.send(lane);
  }

  private async send(lane: Lane): Promise<void> {
    const { js, nats } = this.site;
    const { queue, shard } = lane;
    while (queue.length > 0 && !this.isStopped && !nats.isClosed()) {
      try {
        await js.publish(this.site.eventsSubject(shard), queue[0].bytes, { msgID: `${this.id}.${lane.stored + 1}` });
      } catch (error) {
        lane.fault = error;
        await pause(RETRY_PAUSE);
        continue;
      }
      this.pendingBytes -= queue.shift()?.bytes.length ?? 0;
      lane.fault = undefined;
      lane.stored++;
      for (const check of this.flushes) check();
      if (queue.length === 0 && lane.draft) this.soon ??= setTimeout(() => this.sealIdleLanes(), LINGER);
    }
    if (nats.isClosed()) for (const check of this.flushes) check();
  }

  /** Rejects once nothing that it waits for has been stored for `timeout`. */
  flush(): Promise<void> {
    for (const lane of this.lanes) if (lane.draft || this.isBehind(lane)) this.seal(lane);
    const goals = this.lanes.map((lane) => lane.sealed);
    return new Promise((resolve, reject) => {
      let timer: ReturnType<typeof setTimeout> | undefined;
      let leftBefore = Infinity;
      const check = (isOverdue = false): void => {
        const left = this.lanes.reduce((total, lane) => total + Math.max(goals[lane.shard] - lane.stored, 0), 0);
        const isOver = left === 0 || isOverdue || this.site.nats.isClosed();
        if (!isOver && left === leftBefore) return;
        leftBefore = left;
        clearTimeout(timer);
        if (!isOver) return void (timer = setTimeout(check, this.options.timeout, true));
        this.flushes.delete(check);
        if (left === 0) resolve();
        else reject(this.notStored());
      };
      this.flushes.add(check);
      check();
    });
  }

  private notStored(): Error {
    const stuck = this.lanes.filter((lane) => lane.queue.length > 0);
    const events = stuck.flatMap((lane) => lane.queue).reduce((total, message) => total + message.events, 0);
    const cause = stuck.find((lane) => lane.fault !== undefined)?.fault;
    const reason = this.site.nats.isClosed()
      ? 'the connection is closed.'
      : `it has stored none for ${this.options.timeout} ms (${messageOf(cause ?? 'no reply')}). They are sent again until the publisher is closed.`;
    return failure('WINDROW_CONNECTION', `NATS has not confirmed ${events} events: ${reason}`, {
      cause,
      shards: stuck.map((lane) => lane.shard),
    });
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.soon);
    clearTimeout(this.later);
  }
}
