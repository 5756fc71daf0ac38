import { DiscardPolicy } from '@nats-io/jetstream';
import { Kvm } from '@nats-io/kv';
import { nanos, nuid } from '@nats-io/nats-core';
import { rangeError, show } from '../errors.js';
import type { StoredObject } from '../shard/interface.js';
import { core } from './core.js';
import {
  failure,
  isNameTaken,
  isStreamMissing,
  isUnclustered,
  isWrongRevision,
  messageOf,
  persist,
} from './failures.js';
import type { Site } from './site.js';
import { pack, unpack } from './wire.js';

/** What the first publisher of a name stores, and everyone else goes by. */
export interface Definition extends StoredObject {
  shards: number;
  /** Whether workers remove the messages that their checkpoints cover. */
  trims?: boolean;
  /** For each shard. */
  maxBytes?: number;
}

export interface Storage {
  /** By default three, unless JetStream is on one server. */
  replicas: number | undefined;
  /** In ms; 0 for no limit. */
  maxAge: number;
}

const KEY = 'definition';
const CREATED_AT_ONCE = 16;
/** Enough for the longest definition and the pointers of the most shards. */
const BUCKET_BYTES = 2 ** 22;

/** Gives `undefined` in place of one kind of failure. */
async function unless<T>(isExpected: (error: unknown) => boolean, promise: Promise<T>): Promise<T | undefined> {
  try {
    return await promise;
  } catch (error) {
    if (isExpected(error)) return undefined;
    throw error;
  }
}

async function find({ nats, kv, name }: Site): Promise<Definition | undefined> {
  const entry = await persist(nats, `read the options of ${show(name)}`, () => unless(isStreamMissing, kv.get(KEY)));
  if (entry?.operation !== 'PUT') return undefined;
  try {
    return unpack<Definition>(entry.value).header;
  } catch (cause) {
    throw failure('WINDROW_INVALID_FRAME', `The stored options of ${show(name)} cannot be read. ${messageOf(cause)}`, {
      cause,
    });
  }
}

export async function readDefinition(site: Site): Promise<Definition> {
  const definition = await find(site);
  if (definition) return definition;
  throw rangeError(
    'WINDROW_INVALID_OPTION',
    `Nothing named ${show(site.name)} is stored on this server. Check the name, or start a publisher first: that creates it.`,
  );
}

function differenceOf(ours: Definition, stored: Definition): string | undefined {
  if (ours.shards !== stored.shards) return `shards is ${ours.shards} here and ${stored.shards}`;
  if (ours.kind !== stored.kind) return `the class is ${show(ours.kind)} here and ${show(stored.kind)}`;
  return core.differenceFromStored(ours, stored);
}

function checkSame(name: string, ours: Definition, stored: Definition): void {
  const difference = differenceOf(ours, stored);
  if (!difference) return;
  throw rangeError(
    'WINDROW_OPTIONS_DIFFER',
    `${show(name)} is stored with other options: ${difference} there. Use those, or another name.`,
  );
}

/** Those that are not there. `withBucket` is for a name that is new. */
async function createStreams(
  site: Site,
  { shards, maxBytes }: Definition,
  storage: Storage,
  withBucket: boolean,
): Promise<void> {
  const { nats, js, manager, bucket, name } = site;
  let replicas = storage.replicas ?? 3;
  // The connection cannot tell: its server may be a leaf node, and JetStream on another.
  const orOnOne = (attempt: () => Promise<unknown>): Promise<unknown> =>
    attempt().catch((error: unknown) => {
      if (!isUnclustered(error)) throw error;
      if (storage.replicas)
        throw rangeError(
          'WINDROW_INVALID_OPTION',
          `replicas: ${replicas} needs a cluster, and JetStream is on one server.`,
        );
      replicas = 1;
      return attempt();
    });
  const create = (attempt: () => Promise<unknown>): Promise<unknown> =>
    persist(nats, `create the streams of ${show(name)}`, () => unless(isNameTaken, orOnOne(attempt)));
  const createStream = async (shard: number): Promise<unknown> =>
    (await unless(isStreamMissing, manager.streams.info(site.streamOf(shard)))) ??
    manager.streams.add({
      name: site.streamOf(shard),
      subjects: [site.eventsSubject(shard)],
      // It tells a stream from one that was made under its name after it was deleted.
      description: `windrow ${nuid.next()}`,
      num_replicas: replicas,
      max_age: nanos(storage.maxAge),
      // A full stream refuses events, which their publisher still has, rather than lose older ones.
      ...(maxBytes && { max_bytes: maxBytes, discard: DiscardPolicy.New }),
    });
  const createBucket = (): Promise<unknown> =>
    new Kvm(js).create(bucket, { replicas, allow_direct: false, ...(maxBytes && { max_bytes: BUCKET_BYTES }) });
  if (withBucket) await create(createBucket);
  const steps = Array.from({ length: shards }, (_, shard) => () => createStream(shard));
  while (steps.length > 0) await Promise.all(steps.splice(0, CREATED_AT_ONCE).map(create));
}

/** Stores the definition with its streams, or checks it against the one that is there. */
export async function establish(site: Site, ours: Definition, storage: Storage): Promise<void> {
  const { nats, kv, name } = site;
  const stored = await find(site);
  if (stored) checkSame(name, ours, stored);
  // The streams come first, so that whoever finds the definition finds them too.
  await createStreams(site, stored ?? ours, storage, !stored);
  if (stored) return;
  await persist(nats, `store the options of ${show(name)}`, async () => {
    await unless(isWrongRevision, kv.create(KEY, pack(ours)));
    // A rival's write may still be on its way, and may yet fail.
    const winner = await find(site);
    if (!winner) throw new Error('another publisher is storing them');
    checkSame(name, ours, winner);
  });
}
