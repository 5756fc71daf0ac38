import { jetstream, type JetStreamClient, jetstreamManager, type JetStreamManager } from '@nats-io/jetstream';
import { type KV, Kvm } from '@nats-io/kv';
import type { NatsConnection } from '@nats-io/nats-core';
import { show, typeError } from '../errors.js';
import { type Duration, parseDuration } from '../input/duration.js';
import { payloadRoom } from './wire.js';

/** A request that a dead server had is never answered, so it is better made again than waited for. */
const API_TIMEOUT = 2000;

/** One name on one connection: what its streams, buckets and subjects are called, and the clients that reach them. */
export class Site {
  /** Of the key-value bucket and of the object store. */
  readonly bucket: string;

  private constructor(
    readonly nats: NatsConnection,
    readonly name: string,
    readonly js: JetStreamClient,
    readonly manager: JetStreamManager,
    readonly kv: KV,
  ) {
    this.bucket = `windrow-${name}`;
  }

  /** It sends nothing yet. */
  static async open(nats: NatsConnection, name: unknown): Promise<Site> {
    if (typeof (nats as Partial<NatsConnection> | undefined)?.request !== 'function') {
      const advice =
        nats instanceof Promise ? 'Await it first.' : "Get one from connect or wsconnect of NATS's client.";
      throw typeError(
        'WINDROW_INVALID_ARGUMENT',
        `The first argument must be a NATS connection; got ${show(nats)}. ${advice}`,
      );
    }
    if (typeof name !== 'string' || !/^[\w-]{1,64}$/.test(name)) {
      throw typeError(
        'WINDROW_INVALID_OPTION',
        `name must be 1 to 64 ASCII letters, digits, - and _, since it is part of subjects; got ${show(name)}.`,
      );
    }
    const options = { timeout: API_TIMEOUT, checkAPI: false };
    const js = jetstream(nats, { ...options });
    // A direct read may come from a replica that is behind.
    const kv = await new Kvm(js).open(`windrow-${name}`, { allow_direct: false });
    return new Site(nats, name, js, await jetstreamManager(nats, { ...options }), kv);
  }

  get payloadRoom(): number {
    return payloadRoom(this.nats.info?.max_payload);
  }

  /** Each shard has a stream of its own, so a gap in its sequence numbers is sure to be a loss. */
  streamOf(shard: number): string {
    return `windrow-${this.name}-${shard}`;
  }

  eventsSubject(shard: number): string {
    return `windrow.${this.name}.events.${shard}`;
  }

  /** Of any worker of the shard, or of one. */
  askSubject(shard: number, worker?: string): string {
    return `windrow.${this.name}.ask.${shard}${worker ? `.${worker}` : ''}`;
  }
}

/** For a timer, which takes a longer delay as none. */
export function parseDelay(input: unknown, name: string, otherwise: Duration): number {
  return Math.min(parseDuration(input === undefined ? otherwise : input, name), 2 ** 30);
}
