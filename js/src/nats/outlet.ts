import { nuid } from '@nats-io/nats-core';
import { rangeError, typeError } from '../errors.js';
import type { AnyKey, Key } from '../input/key.js';
import type { Cell, Diverted, Local, Outline, Sink } from '../shard/interface.js';
import { eventBytes, type EventsHeader } from './columns.js';
import { core } from './core.js';
import { Draft, mostBytesOf, overheadOf } from './draft.js';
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
export class Outlet implements Sink {
  private readonly source: Diverted;
  private readonly outline: Outline;
  private readonly id = nuid.next();
  private readonly lanes: Lane[];
  private readonly sender: Sender;
  private readonly room: number;
  private readonly overhead: number;
  private readonly dimensions: readonly string[] | undefined;
  private readonly sharesNow: boolean;
  /** Of all shards together, as one object would have them. */
  private now = -Infinity;
  private earliest = Infinity;
  private stamps: true | undefined;
  private presence: EventsHeader['presence'];
  /** Since the last heartbeat. */
  private hasHadEvents = false;
  private draftBytes = 0;
  private isClosing = false;
  private soon: ReturnType<typeof setTimeout> | undefined;
  private heartbeat: ReturnType<typeof setInterval> | undefined;

  /** The events that are pushed to `object` come here from now on. */
  constructor(
    private readonly site: Site,
    object: Local,
    private readonly options: OutletOptions,
  ) {
    this.lanes = Array.from({ length: options.shards }, (_, shard) => new Lane(shard));
    this.sender = new Sender(site, options.shards, (shard) => this.lanes[shard].draft && this.sealSoon());
    this.room = site.payloadRoom;
    this.outline = core.outlineOf(object);
    this.overhead = overheadOf(this.outline.columns);
    ({ dimensions: this.dimensions, sharesNow: this.sharesNow } = this.outline);
    this.source = core.divert(object, this);
  }

  /** Shards that close steps wait for the publishers that they know of, so they must know before the first push. */
  async open(): Promise<void> {
    const { step, gap, stored } = this.outline;
    // Rows that its filter leaves out start no draft, and still count in `absent`.
    if (stored.kind === 'cube') this.startHeartbeat();
    if (this.sharesNow && (step || gap)) await this.announce('busy', this.options.timeout);
  }

  private announce(presence: EventsHeader['presence'], timeout: number): Promise<void> {
    this.presence = presence;
    for (const lane of this.lanes) this.seal(lane, true);
    return this.sender.flush(timeout);
  }

  noteStamp(): void {
    if (this.stamps) return;
    for (const lane of this.lanes) if (lane.draft) this.seal(lane);
    this.stamps = true;
  }

  restart(): void {
    const restartsFrom = this.now;
    for (const lane of this.lanes) if (this.isOwed(lane)) this.seal(lane);
    [this.now, this.earliest] = [-Infinity, Infinity];
    for (const lane of this.lanes) {
      [lane.now, lane.earliest] = [-Infinity, Infinity];
      this.seal(lane, true, { restartsFrom });
    }
  }

  checkOpen(): void {
    if (this.isClosing) throw typeError('WINDROW_DISPOSED', 'This publisher has been closed. Make a new one.');
  }

  /** Throws unless so many more events can be held. */
  checkRoom(events: number): void {
    const { maxPending } = this.options;
    this.checkOpen();
    if (this.site.nats.isClosed())
      throw failure('WINDROW_CONNECTION', 'The connection to NATS is closed, so nothing more can be stored.');
    if (this.draftBytes + this.sender.bytes + events * eventBytes(this.outline.columns) <= maxPending) return;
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
  checkFits(key: AnyKey, cells: readonly Cell[]): void {
    if (this.mostBytesOf(key, cells) <= this.room || this.overhead + encode([key, cells]).length <= this.room) return;
    throw rangeError('WINDROW_LIMIT', `An event's key and text must fit in one NATS message of ${this.room} bytes.`);
  }

  private mostBytesOf(key: AnyKey, cells: readonly Cell[]): number {
    let bytes = this.overhead + 3;
    for (const c of this.outline.textColumns) bytes += mostBytesOf(cells[c]);
    if (!this.dimensions) return bytes + mostBytesOf(key);
    for (const name of this.dimensions) bytes += mostBytesOf((key as Record<string, Key>)[name]);
    return bytes;
  }

  add(key: AnyKey, cells: readonly Cell[], time: number, isAhead: boolean): void {
    const hash = hashOf(key, this.dimensions);
    const lane = this.lanes[shardOf(hash, this.lanes.length)];
    if (lane.draft?.hasRoom(this.mostBytesOf(key, cells), this.room) === false) this.seal(lane);
    const draft = this.draftOf(lane);
    const { bytes } = draft;
    if (!isAhead && this.sharesNow) {
      if (time >= this.now && time >= this.earliest) lane.now = this.now = time;
      else this.noteTime(lane, draft, time);
    }
    draft.add(draft.indexOf(key, hash), cells, time, isAhead);
    this.hasHadEvents = true;
    this.draftBytes += draft.bytes - bytes;
  }

  private noteTime(lane: Lane, draft: Draft, time: number): void {
    const { neverLateWithin, duration, origin } = this.outline;
    if (time >= this.now) lane.now = this.now = time;
    // The shard can judge an event that may be late only if it knows how far the others have come.
    else if (time <= this.now - neverLateWithin && lane.now < this.now) draft.tick((lane.now = this.now));
    if (time >= this.earliest) return;
    const counts = duration ? time > this.now - duration : !(time < origin);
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
    lane.draft = new Draft(this.outline);
    this.draftBytes += lane.draft.bytes;
    this.sealSoon();
    if (this.heartbeat === undefined) this.startHeartbeat();
    return lane.draft;
  }

  private startHeartbeat(): void {
    this.heartbeat = setInterval(() => this.beat(), HEARTBEAT);
    // In a browser it is a number.
    (this.heartbeat as unknown as { unref?(): void }).unref?.();
  }

  private sendAbsence(): void {
    const absence = this.source.takeAbsence();
    if (!absence) return;
    const [lane] = this.lanes;
    if (lane.draft) this.seal(lane);
    this.seal(lane, true, { absence });
  }

  private beat(): void {
    const { lanes, site } = this;
    if (site.nats.isClosed() || site.nats.isDraining()) return clearInterval(this.heartbeat);
    if (this.sender.isIdle(0)) this.sendAbsence();
    const owed = lanes.map((lane) => this.isOwed(lane));
    this.now = Math.max(this.now, this.source.keepTime());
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

  private seal(lane: Lane, isOwed = this.isOwed(lane), more: Partial<EventsHeader> = {}): void {
    const { id, stamps } = this;
    const draft = this.tick(lane);
    const earliest = this.earliest < lane.earliest ? (lane.earliest = this.earliest) : undefined;
    const presence = this.presence === 'idle' && (isOwed || this.hasHadEvents) ? 'busy' : this.presence;
    const news = {
      ...(earliest !== undefined && { earliest }),
      ...(stamps && { stamps }),
      ...(presence && { presence }),
    };
    const bytes = draft.seal({ publisher: id, number: ++lane.sealed, ...news, ...more });
    this.draftBytes -= draft.bytes;
    lane.draft = undefined;
    this.sender.add(lane.shard, { bytes, id: `${id}.${lane.sealed}`, events: draft.length }, isOwed);
  }

  flush(): Promise<void> {
    this.source.settle();
    this.sendAbsence();
    for (const lane of this.lanes) if (this.isOwed(lane)) this.seal(lane);
    return this.sender.flush(this.options.timeout);
  }

  async close(): Promise<void> {
    try {
      this.isClosing = true;
      this.source.finish();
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
