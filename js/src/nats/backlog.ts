import type { Place, Received } from './columns.js';

// Where steps close, an event that is on its way from one publisher must not be made late by another's. So what would
// close a step waits here until each open publisher has passed that step too, or has shown that it has nothing to send.
// All of it goes by the messages and the times at which they were stored, so a replay does the same.

/** A publisher that keeps a message waiting for this long, in ms, and says nothing, is taken for dead. */
const SILENT_FOR = 5000;
/** Past either of these, a publisher that is behind is waited for no more. */
const [LONGEST_WAIT, MOST_BYTES] = [60_000, 2 ** 25];

/** An open publisher. */
interface Source {
  now: number;
  /** Of its last message. */
  storedAt: number;
  sequence: number;
  /** It had nothing to send at some moment after this message was stored. */
  idleAfter: number;
}

export interface Waiting<Events = Received> {
  events: Events;
  sequence: number;
  storedAt: number;
  /** How much of it has gone in. */
  place: Place;
}

export interface StoredBacklog {
  sources: [string, Source][];
  /** With the length of each message. */
  waiting: Waiting<number>[];
}

/** What takes the events. */
export interface Target {
  now(): number;
  /** From the message's place. */
  write(message: Waiting, to: Place): void;
}

/** Merges the messages of a shard's publishers, step by step. */
export class Backlog {
  private readonly sources: Map<string, Source>;
  /** By publisher. None is empty. */
  private readonly queues = new Map<string, Waiting[]>();
  private bytes = 0;

  /** `stepOf` rises at each time at which a step may close. */
  constructor(
    private readonly stepOf: (time: number) => number,
    sources: StoredBacklog['sources'] = [],
    waiting: readonly Waiting[] = [],
  ) {
    this.sources = new Map(sources);
    for (const message of waiting) this.enqueue({ ...message });
  }

  get isEmpty(): boolean {
    return this.queues.size === 0;
  }

  private get waiting(): Waiting[] {
    return [...this.queues.values()].flat();
  }

  save(): { stored: StoredBacklog; messages: Uint8Array[] } {
    const { waiting, sources } = this;
    return {
      stored: { sources: [...sources], waiting: waiting.map((it) => ({ ...it, events: it.events.bytes.length })) },
      messages: waiting.map(({ events }) => events.bytes),
    };
  }

  add(events: Received, sequence: number, storedAt: number): void {
    const { publisher, presence, restartsFrom } = events.header;
    const known = restartsFrom === undefined ? this.sources.get(publisher) : undefined;
    const before = known ?? { now: -Infinity, sequence: 0, idleAfter: 0 };
    // An idle publisher writes a message only once it has heard that its last was stored.
    const idleAfter = presence === 'idle' ? before.sequence : before.idleAfter;
    if (presence === 'busy' || presence === 'idle')
      this.sources.set(publisher, { now: Math.max(before.now, events.newest), storedAt, sequence, idleAfter });
    else this.sources.delete(publisher);
    this.enqueue({ events, sequence, storedAt, place: { event: 0, tick: 0 } });
  }

  private enqueue(message: Waiting): void {
    const { header, bytes } = message.events;
    const queue = this.queues.get(header.publisher) ?? [];
    this.queues.set(header.publisher, queue);
    queue.push(message);
    this.bytes += bytes.length;
  }

  /** Writes all that waits, as if no publisher had more to send, and stays as it is. */
  copyTo(target: Target): void {
    new Backlog(this.stepOf, [], this.waiting).release(target, 0);
  }

  /** Writes what need not wait at this time, which is by the server's clock. */
  release(target: Target, time: number): void {
    const { stepOf, queues } = this;
    while (queues.size > 0) {
      const heads = Array.from(queues.values(), ([head]) => ({ head, step: stepOf(head.events.timeAt(head.place)) }));
      const [{ head }, rival] = heads.sort((a, b) => a.step - b.step || a.head.sequence - b.head.sequence);
      const { events, place, sequence } = head;
      const isOverdue = this.bytes > MOST_BYTES || heads.some((it) => time - it.head.storedAt >= LONGEST_WAIT);
      const awaited = this.stepAwaited(head, heads[0].step, time);
      const limit = isOverdue ? Infinity : Math.max(awaited, stepOf(target.now()));
      const mayGo = (step: number): boolean =>
        step <= limit && (!rival || step < rival.step || (step === rival.step && sequence < rival.head.sequence));
      if (!mayGo(heads[0].step)) return;
      const to = !rival && limit === Infinity ? events.end : events.placeAfter(place, (it) => mayGo(stepOf(it)));
      target.write(head, to);
      head.place = to;
      if (to.event < events.end.event || to.tick < events.end.tick) continue;
      this.bytes -= events.bytes.length;
      const queue = queues.get(events.header.publisher) as Waiting[];
      if (queue.shift() && queue.length === 0) queues.delete(events.header.publisher);
    }
  }

  /** The first step that another publisher may still have events for. The message has reached `step`. */
  private stepAwaited({ events, sequence, storedAt }: Waiting, step: number, time: number): number {
    let awaited = Infinity;
    for (const [publisher, source] of this.sources) {
      if (publisher === events.header.publisher || source.idleAfter >= sequence) continue;
      const reached = this.stepOf(source.now);
      // Counted from the message too, so that an outage of the server is no publisher's death.
      if (reached < step && time - Math.max(source.storedAt, storedAt) >= SILENT_FOR) this.sources.delete(publisher);
      else awaited = Math.min(awaited, reached);
    }
    return awaited;
  }
}
