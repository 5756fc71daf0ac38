import { failure, isNamed, messageOf, pause, RETRY_PAUSE } from './failures.js';
import { NO_TIMEOUT } from './link.js';
import type { Site } from './site.js';

/** Between attempts, in ms. */
const LONGEST_PAUSE = 1000;

interface Sealed {
  bytes: Uint8Array;
  id: string;
  events: number;
}

/** One shard's messages. One is in flight at a time, so a retry cannot change their order. */
interface Queue {
  shard: number;
  messages: Sealed[];
  /** Counts of messages: those that are stored, and up to the last that a flush waits for. */
  stored: number;
  owed: number;
  /** Why the last attempt failed, until one succeeds. */
  fault: unknown;
}

/** Stores a publisher's messages in their shards' streams, in order and each once. */
export class Sender {
  /** Of the messages that are not yet stored, those in flight included. */
  bytes = 0;
  private readonly queues: Queue[];
  private readonly flushes = new Set<() => void>();
  private isStopped = false;

  /** `onIdle` hears of a shard whose messages are all stored. */
  constructor(
    private readonly site: Site,
    shards: number,
    private readonly onIdle: (shard: number) => void,
  ) {
    this.queues = Array.from({ length: shards }, (_, shard) => ({
      shard,
      messages: [],
      stored: 0,
      owed: 0,
      fault: undefined,
    }));
  }

  get fault(): unknown {
    return this.queues.find(({ fault }) => fault !== undefined)?.fault;
  }

  isIdle(shard: number): boolean {
    return this.queues[shard].messages.length === 0;
  }

  add(shard: number, message: Sealed, isOwed: boolean): void {
    const queue = this.queues[shard];
    const length = queue.messages.push(message);
    this.bytes += message.bytes.length;
    if (isOwed) queue.owed = queue.stored + length;
    if (length === 1) void this.send(queue);
  }

  private async send(queue: Queue): Promise<void> {
    const { js, nats, outbound } = this.site;
    const { messages, shard } = queue;
    const subject = this.site.eventsSubject(shard);
    for (let failures = 0; messages.length > 0 && !this.isStopped && !nats.isClosed();) {
      const [{ bytes, id }] = messages;
      try {
        await outbound.carry(bytes.length, async () => {
          if (!this.isStopped) await js.publish(subject, bytes, { msgID: id, timeout: NO_TIMEOUT });
        });
      } catch (error) {
        // The client's own words are that JetStream is not enabled.
        queue.fault = isNamed(error, 'JetStreamNotEnabled')
          ? new Error(`the stream ${this.site.streamOf(shard)} has been deleted, or has no leader`, { cause: error })
          : error;
        await pause(Math.min(RETRY_PAUSE * ++failures, LONGEST_PAUSE));
        continue;
      }
      if (this.isStopped) return;
      messages.shift();
      this.bytes -= bytes.length;
      [queue.fault, failures] = [undefined, 0];
      queue.stored++;
      for (const check of this.flushes) check();
      if (messages.length === 0) this.onIdle(shard);
    }
    if (nats.isClosed()) for (const check of this.flushes) check();
  }

  /** Rejects once nothing that it waits for has been stored for `timeout`. */
  flush(timeout: number): Promise<void> {
    const { queues, flushes, site } = this;
    const goals = queues.map(({ owed }) => owed);
    return new Promise((resolve, reject) => {
      let timer: ReturnType<typeof setTimeout> | undefined;
      let leftBefore = Infinity;
      const check = (isOverdue = false): void => {
        const left = queues.reduce((total, { shard, stored }) => total + Math.max(goals[shard] - stored, 0), 0);
        const isOver = left === 0 || isOverdue || site.nats.isClosed();
        if (!isOver && left === leftBefore) return;
        leftBefore = left;
        clearTimeout(timer);
        if (!isOver) return void (timer = setTimeout(check, timeout, true));
        flushes.delete(check);
        if (left === 0) resolve();
        else reject(this.notStored(timeout));
      };
      flushes.add(check);
      check();
    });
  }

  private notStored(timeout: number): Error {
    const stuck = this.queues.filter(({ stored, owed }) => stored < owed);
    const events = stuck.flatMap(({ messages }) => messages).reduce((total, message) => total + message.events, 0);
    const cause = this.fault;
    const reason = this.site.nats.isClosed()
      ? 'the connection is closed.'
      : `it has stored none for ${timeout} ms (${messageOf(cause ?? 'no reply')}). They are sent again until the publisher is closed.`;
    return failure('WINDROW_CONNECTION', `NATS has not confirmed ${events} events: ${reason}`, {
      cause,
      shards: stuck.map(({ shard }) => shard),
    });
  }

  stop(): void {
    this.isStopped = true;
  }
}
