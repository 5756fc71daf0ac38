import { AckPolicy, DeliverPolicy } from '@nats-io/jetstream';
import { createInbox, type Msg, nanos, nuid, type Subscription } from '@nats-io/nats-core';
import type { Site } from './site.js';

export interface Message {
  sequence: number;
  /** By the server's clock, in ms. */
  storedAt: number;
  data: Uint8Array;
}

/** How long a pull waits for a message, in ms. */
const POLL = 1000;
/** A server removes the consumer of a worker that has died within twice this, in ms. */
export const UNUSED_FOR = 3000;
/** What a shard that has caught up may be sent outside the connection's budget: 16 MB for the most shards. */
const SMALL_BYTES = 2 ** 14;
const MOST_MESSAGES = 256;

/**
 * Pulls a stream's messages. The client's own readers limit either messages or bytes, and each for itself. A server may
 * cap the first, and the second must hold for all shards together.
 */
export class Consumer {
  private readonly inbox: string;
  private readonly subscription: Subscription;
  private readonly keepAlive: ReturnType<typeof setInterval>;
  private pulls = 0;
  private pulledAt = performance.now();
  private isBehind = true;
  private onReply: (error: Error | null, reply?: Msg) => void = () => {};

  private constructor(
    private readonly site: Site,
    private readonly stream: string,
    private readonly name: string,
    private readonly batch: number,
  ) {
    this.inbox = createInbox(site.js.getOptions().watcherPrefix);
    this.subscription = site.nats.subscribe(`${this.inbox}.*`, {
      callback: (error, reply) => this.onReply(error, reply),
    });
    // While its shard waits for its turn, or for a slow link, this asks for less than any message.
    this.keepAlive = setInterval(() => {
      if (performance.now() - this.pulledAt > POLL && !site.nats.isClosed() && !site.nats.isDraining())
        this.request({ batch: 1, max_bytes: 1, no_wait: true }, `${this.inbox}.alive`);
    }, POLL / 2);
  }

  static async open(site: Site, stream: string, from: number): Promise<Consumer> {
    const { name, config } = await site.manage(({ consumers }) =>
      consumers.add(stream, {
        name: nuid.next(),
        deliver_policy: DeliverPolicy.StartSequence,
        opt_start_seq: from,
        ack_policy: AckPolicy.None,
        num_replicas: 1,
        mem_storage: true,
        inactive_threshold: nanos(UNUSED_FOR),
      }),
    );
    return new Consumer(site, stream, name, Math.min(config.max_batch || MOST_MESSAGES, MOST_MESSAGES));
  }

  /** The next messages, or none after a quiet second. It rejects if the consumer is gone, or refuses. */
  async next(): Promise<Message[]> {
    if (!this.isBehind) {
      const messages = await this.pull({ batch: 1, max_bytes: SMALL_BYTES, expires: nanos(POLL) }, POLL);
      if (messages.length > 0 || !this.isBehind) return messages;
    }
    const { inbound, nats } = this.site;
    // With room for the subjects of the longest message that anyone can have stored.
    const bytes = Math.max(nats.info?.max_payload ?? 0, 2 ** 20) + 1024;
    return inbound.inTurn(bytes, () => this.pull({ batch: this.batch, max_bytes: bytes, no_wait: true }, 0));
  }

  private async pull(request: { batch: number } & Record<string, unknown>, dueIn: number): Promise<Message[]> {
    const { inbound } = this.site;
    const messages: Message[] = [];
    if (this.subscription.isClosed()) return messages;
    const replyTo = `${this.inbox}.${++this.pulls}`;
    this.isBehind = false;
    const ended = new Promise<void>((resolve, reject) => {
      this.onReply = (error, reply) => {
        if (error || !reply) return error ? reject(error) : resolve();
        if (reply.reply) {
          if (messages.push(this.messageFrom(reply)) === request.batch) resolve();
        } else if (reply.subject === replyTo) {
          const { code = 0, description = '' } = reply.headers ?? {};
          const isFull = /exceeds maxbytes/i.test(description);
          this.isBehind ||= isFull;
          if (isFull || code === 404 || code === 408) resolve();
          // These are limits that someone has set. Other conflicts come of a change of leader, or a restart.
          else
            reject(
              Object.assign(
                new Error(description || 'no responders'),
                /^exceeded/i.test(description) && { status: 400 },
              ),
            );
        }
      };
      this.request(request, replyTo);
    });
    try {
      await inbound.unlessLost(ended, dueIn);
    } catch (error) {
      if (messages.length === 0) throw error;
    }
    return messages;
  }

  private request(request: object, reply: string): void {
    const { nats, js } = this.site;
    this.pulledAt = performance.now();
    nats.publish(`${js.apiPrefix}.CONSUMER.MSG.NEXT.${this.stream}.${this.name}`, JSON.stringify(request), { reply });
  }

  /** What JetStream says of a message is in the subject for its acknowledgement, which has 9 tokens or 11 and more. */
  private messageFrom({ reply = '', data }: Msg): Message {
    const tokens = reply.split('.');
    const [sequence, , nanoseconds, pending] = tokens.slice(tokens.length === 9 ? 5 : 7).map(Number);
    this.isBehind = pending > 0;
    return { sequence, storedAt: nanoseconds / 1e6, data };
  }

  /** Ends the pull that is under way. */
  stop(): void {
    clearInterval(this.keepAlive);
    this.subscription.unsubscribe();
    this.onReply(null);
  }

  /** If this fails, the server removes it once it has been unused. */
  async delete(): Promise<void> {
    this.stop();
    await this.site.manager.consumers.delete(this.stream, this.name).catch(() => {});
  }
}
