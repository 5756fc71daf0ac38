import type { NatsConnection } from '@nats-io/nats-core';

/** In ms: how long a reply may take before the link is probed, and the bounds of the wait after that. */
const [PROBE_AFTER, LEAST_WAIT, LONGEST_WAIT] = [1000, 2000, 32_000];
/** For the client's own timer, where `Link` decides when to give up. */
export const NO_TIMEOUT = 600_000;

/**
 * One direction of a connection. It bounds the bytes on their way, whichever shards and names they are for, since a
 * server cuts a connection that falls 64 MB behind, and whatever else uses it has to wait behind them.
 */
export class Link {
  private bytes = 0;
  private readonly queue: { bytes: number; start: () => void }[] = [];
  private wait = LEAST_WAIT;

  constructor(
    private readonly nats: NatsConnection,
    private readonly room: number,
  ) {}

  /** Runs a request in its turn. `bytes` is the most that it or its reply may take. */
  async inTurn<T>(bytes: number, request: () => Promise<T>): Promise<T> {
    await new Promise<void>((start) => {
      this.queue.push({ bytes, start });
      this.startNext();
    });
    try {
      return await request();
    } finally {
      this.bytes -= bytes;
      this.startNext();
    }
  }

  private startNext(): void {
    const { queue } = this;
    while (queue.length > 0 && (this.bytes === 0 || this.bytes + queue[0].bytes <= this.room)) {
      this.bytes += queue[0].bytes;
      queue.shift()?.start();
    }
  }

  /** Likewise, and rejects if it is lost. */
  carry<T>(bytes: number, request: () => Promise<T>): Promise<T> {
    return this.inTurn(bytes, () => this.unlessLost(request()));
  }

  /** The wait grows with each loss, and with slow replies, since a ping does not cross the links between servers. */
  async unlessLost<T>(reply: Promise<T>, dueIn = 0): Promise<T> {
    const [{ wait }, due] = [this, performance.now() + dueIn];
    const onLost = (): void => void (this.wait = Math.max(this.wait, Math.min(2 * wait, LONGEST_WAIT)));
    const value = await unlessLost(this.nats, reply, { dueIn, wait, onLost });
    this.wait = Math.min(Math.max(2 * (performance.now() - due), this.wait / 2, LEAST_WAIT), LONGEST_WAIT);
    return value;
  }
}

/**
 * Rejects if no reply comes, as none does from a server that has died. A ping goes through the same queues as the
 * request and its reply, so the wait starts only once that is back.
 */
export function unlessLost<T>(
  nats: NatsConnection,
  reply: Promise<T>,
  { dueIn = 0, wait = PROBE_AFTER, onLost = (): void => {} } = {},
): Promise<T> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  return new Promise<T>((resolve, reject) => {
    const onPong = (): void => {
      if (timer !== undefined) timer = setTimeout(() => (onLost(), reject(new Error('no reply'))), wait);
    };
    timer = setTimeout(() => void nats.flush().then(onPong, reject), dueIn + PROBE_AFTER);
    reply.then(resolve, reject);
  }).finally(() => (timer = void clearTimeout(timer)));
}

const linksByConnection = new WeakMap<NatsConnection, { outbound: Link; inbound: Link }>();

export function linksOf(nats: NatsConnection): { outbound: Link; inbound: Link } {
  const links = linksByConnection.get(nats) ?? { outbound: new Link(nats, 2 ** 20), inbound: new Link(nats, 2 ** 22) };
  linksByConnection.set(nats, links);
  return links;
}
