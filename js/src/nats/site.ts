import {
  jetstream,
  type JetStreamClient,
  jetstreamManager,
  type JetStreamManager,
  type StoredMsg,
} from '@nats-io/jetstream';
import { type KV, Kvm } from '@nats-io/kv';
import type { NatsConnection } from '@nats-io/nats-core';
import { show, typeError } from '../errors.js';
import { type Duration, parseDuration } from '../input/duration.js';
import type { Options } from '../input/options.js';
import { persist } from './failures.js';
import { type Link, linksOf, NO_TIMEOUT, unlessLost } from './link.js';
import { payloadRoom } from './wire.js';

/** A request that a dead server had is never answered, so it is better made again than waited for. */
const API_TIMEOUT = 2000;

/** What all three calls take. */
export const SITE_OPTIONS = ['name', 'domain', 'apiPrefix'];

function parseApi({ domain, apiPrefix }: Options): { domain?: string; apiPrefix?: string } {
  const invalid = (message: string): Error => typeError('WINDROW_INVALID_OPTION', message);
  if (domain !== undefined && apiPrefix !== undefined) throw invalid('Give domain or apiPrefix, not both.');
  if (domain !== undefined) {
    if (typeof domain === 'string' && /^[^\s.*>]+$/.test(domain)) return { domain };
    throw invalid(`domain must be the name of a JetStream domain, like 'hub'; got ${show(domain)}.`);
  }
  if (apiPrefix === undefined) return {};
  if (typeof apiPrefix === 'string' && /^([^\s.*>]+\.)*[^\s.*>]+\.?$/.test(apiPrefix)) return { apiPrefix };
  throw invalid(`apiPrefix must be a subject with no wildcard, like 'JS.shop.API'; got ${show(apiPrefix)}.`);
}

/** One name on one connection: what its streams, buckets and subjects are called, and the clients that reach them. */
export class Site {
  /** Of the key-value bucket and of the object store. */
  readonly bucket: string;
  readonly outbound: Link;
  readonly inbound: Link;

  private constructor(
    readonly nats: NatsConnection,
    readonly name: string,
    readonly js: JetStreamClient,
    readonly manager: JetStreamManager,
    readonly kv: KV,
    private readonly managerWithoutTimeout: JetStreamManager,
  ) {
    ({ outbound: this.outbound, inbound: this.inbound } = linksOf(nats));
    this.bucket = `windrow-${name}`;
  }

  /** It sends nothing yet. */
  static async open(nats: NatsConnection, given: Options): Promise<Site> {
    const { name } = given;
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
    const options = { ...parseApi(given), timeout: API_TIMEOUT, checkAPI: false };
    const js = jetstream(nats, { ...options });
    // A direct read may come from a replica that is behind.
    const kv = await new Kvm(js).open(`windrow-${name}`, { allow_direct: false });
    const managerWith = (timeout: number): Promise<JetStreamManager> => jetstreamManager(nats, { ...options, timeout });
    return new Site(nats, name, js, await managerWith(API_TIMEOUT), kv, await managerWith(NO_TIMEOUT));
  }

  /** For a short request that a worker makes while long replies may fill its link. */
  manage<T>(request: (manager: JetStreamManager) => Promise<T>): Promise<T> {
    return unlessLost(this.nats, request(this.managerWithoutTimeout));
  }

  /** The message with this number, or the first from there on that has the subject. */
  storedMessage(stream: string, which: { seq: number; next_by_subj?: string }): Promise<StoredMsg | null> {
    const { nats, inbound, managerWithoutTimeout } = this;
    const request = (): Promise<StoredMsg | null> => managerWithoutTimeout.streams.getMessage(stream, which);
    return persist(nats, `read the stream ${stream}`, () => inbound.carry(this.payloadRoom, request));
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
