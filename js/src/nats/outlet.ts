import { nuid } from '@nats-io/nats-core';
import { rangeError } from '../errors.js';
import type { AnyKey, Key } from '../input/key.js';
import type { Item } from '../stats/items.js';
import type { Stream } from '../stream/stream.js';
import { eventBytes, type EventsHeader } from './columns.js';
import { Draft, mostBytesOf, OVERHEAD } from './draft.js';
import { failure, messageOf } from './failures.js';
import { hashOf, shardOf } from './placement.js';
import { Sender } from './sender.js';
import type { Site } from './site.js';
import { encode } from './wire.js';

/** How long an event waits for others to travel with, in ms. */
const LINGER = 5;
/** How long a shard that gets no events may go without hearing from the publisher, where it has something to hear. */
const HEARTBEAT = 1000;

export interface OutletOptions {
  shards: number;
  maxPending: number;
  timeout: number;
}

/** What is being collected for one shard. */
class Lane {
  draft: Draft | undefined = undefined;
  /** A count of messages. */
  sealed = 0;
  /** What the shard will know once it has the draft. */
  now = -Infinity;
  earliest = Infinity;

  constructor(readonly shard: number) {}
}

/** Makes messages of a publisher's parsed events, and keeps every shard told of its `now`. */
export class Outlet {
  /** Gives the time that `now` has reached with no event, if it moves by itself. */
  onHeartbeat: () => number = () => -Infinity;
  private readonly id = nuid.next();
  private readonly lanes: Lane[];
  private readonly sender: Sender;
  private readonly room: number;
  private readonly dimensions: readonly string[] | undefined;
  private readonly followsTime: boolean;
  /** Of all shards together, as one object would have them. */
  private now = -Infinity;
  private earliest = Infinity;
  private stamps: true | undefined;
  private presence: EventsHeader['presence'];
  /** Since the last heartbeat. */
  private hasHadEvents = false;
  private draftBytes = 0;
  private soon: ReturnType<typeof setTimeout> | undefined;
  private heartbeat: ReturnType<typeof setInterval> | undefined;

  /** `model` is an empty object with the stored options. */
  constructor(
    private readonly site: Site,
    private readonly model: Stream,
    private readonly options: OutletOptions,
  ) {
    this.lanes = Array.from({ length: options.shards }, (_, shard) => new Lane(shard));
    this.sender = new Sender(site, options.shards, (shard) => this.lanes[shard].draft && this.sealSoon());
    this.room = site.payloadRoom;
    this.dimensions = model.config.dimensions;
    this.followsTime = model.config.followsTime;
  }

  /** Shards that close steps wait for the publishers that they know of, so they must know before the first push. */
  async open(): Promise<void> {
    const { step, gap } = this.model.config.settings;
    if (step || gap) await this.announce('busy', this.options.timeout);
  }

  private announce(presence: EventsHeader['presence'], timeout: number): Promise<void> {
    this.presence = presence;
    for (const lane of this.lanes) this.seal(lane, true);
    return this.sender.flush(timeout);
  }

  /** From here on, some events have their time from the publisher. */
  noteStamp(): void {
    if (this.stamps) return;
    for (const lane of this.lanes) if (lane.draft) this.seal(lane);
    this.stamps = true;
  }

  /** Throws unless so many more events can be held. */
  checkRoom(events: number): void {
    const { maxPending } = this.options;
    if (this.site.nats.isClosed())
      throw failure('WINDROW_CONNECTION', 'The connection to NATS is closed, so nothing more can be stored.');
    if (this.draftBytes + this.sender.bytes + events * eventBytes(this.model.takesPairs) <= maxPending) return;
    const { fault } = this.sender;
    const advice = fault
      ? `NATS does not store them, and its client says: ${messageOf(fault)}.`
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
    this.hasHadEvents = true;
    this.draftBytes += draft.bytes - bytes;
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
    this.hasHadEvents = true;
    for (const lane of this.lanes) this.tick(lane).isHeartbeat = false;
  }

  private tick(lane: Lane): Draft {
    const draft = this.draftOf(lane);
    const { bytes } = draft;
    if (lane.now < this.now) draft.tick((lane.now = this.now));
    this.draftBytes += draft.bytes - bytes;
    return draft;
  }

  private draftOf(lane: Lane): Draft {
    if (lane.draft) return lane.draft;
    lane.draft = new Draft(this.model.takesPairs, this.dimensions);
    this.draftBytes += lane.draft.bytes;
    this.sealSoon();
    if (this.heartbeat === undefined) {
      this.heartbeat = setInterval(() => this.beat(), HEARTBEAT);
      // In a browser it is a number.
      (this.heartbeat as unknown as { unref?(): void }).unref?.();
    }
    return lane.draft;
  }

  private beat(): void {
    const { lanes, site } = this;
    if (site.nats.isClosed() || site.nats.isDraining()) return clearInterval(this.heartbeat);
    const owed = lanes.map((lane) => this.isOwed(lane));
    this.now = Math.max(this.now, this.onHeartbeat());
    if (this.presence) this.presence = this.hasHadEvents || this.stamps ? 'busy' : 'idle';
    this.hasHadEvents = false;
    for (const lane of lanes) if (this.presence ?? this.isBehind(lane)) this.tick(lane).isHeartbeat = !owed[lane.shard];
  }

  /** A lane with a message in flight goes on collecting, so that messages grow with the load. */
  private sealSoon(): void {
    this.soon ??= setTimeout(() => {
      this.soon = undefined;
      for (const lane of this.lanes) if (lane.draft && this.sender.isIdle(lane.shard)) this.seal(lane);
    }, LINGER);
  }

  private isBehind(lane: Lane): boolean {
    return lane.now < this.now || lane.earliest > this.earliest;
  }

  /** Whether the shard has yet to hear of something that the caller did. */
  private isOwed(lane: Lane): boolean {
    return this.isBehind(lane) || (lane.draft !== undefined && (lane.draft.length > 0 || !lane.draft.isHeartbeat));
  }

  private seal(lane: Lane, isOwed = this.isOwed(lane)): void {
    const { id, stamps } = this;
    const draft = this.tick(lane);
    const earliest = this.earliest < lane.earliest ? (lane.earliest = this.earliest) : undefined;
    const presence = this.presence === 'idle' && (isOwed || this.hasHadEvents) ? 'busy' : this.presence;
    const news = {
      ...(earliest !== undefined && { earliest }),
      ...(stamps && { stamps }),
      ...(presence && { presence }),
    };
    const bytes = draft.seal({ publisher: id, number: ++lane.sealed, ...news });
    this.draftBytes -= draft.bytes;
    lane.draft = undefined;
    this.sender.add(lane.shard, { bytes, id: `${id}.${lane.sealed}`, events: draft.length }, isOwed);
  }

  flush(): Promise<void> {
    for (const lane of this.lanes) if (this.isOwed(lane)) this.seal(lane);
    return this.sender.flush(this.options.timeout);
  }

  async close(): Promise<void> {
    try {
      await this.flush();
      clearInterval(this.heartbeat);
      // Shards that do not hear this take it for dead.
      if (this.presence) await this.announce('closed', HEARTBEAT).catch(() => {});
    } finally {
      this.stop();
    }
  }

  stop(): void {
    this.sender.stop();
    clearTimeout(this.soon);
    clearInterval(this.heartbeat);
  }
}
