import { nuid } from '@nats-io/nats-core';
import { type ObjectStore, Objm } from '@nats-io/obj';
import type { Definition } from './definition.js';
import { failure, isWrongRevision, pause, persist, RETRY_PAUSE } from './failures.js';
import type { Site } from './site.js';
import { joined, pack, unpack } from './wire.js';

export interface Stored {
  /** The object's name, and the id under which its chunks are. */
  name: string;
  nuid: string;
  sequence: number;
}

/** Newest first. The one before stays, since a worker may be reading it, and in case the newest is damaged. */
interface Pointer {
  kept: Stored[];
}

/** Chunks that nothing points to, and that have not been added to for this long, are a dead writer's. */
const ABANDONED_AFTER = 10_000;
const CHUNK_BYTES = 2 ** 19;
/** Long enough for a chunk on a slow link, and too short for its writer to be taken for dead. */
const CHUNK_TIMEOUT = ABANDONED_AFTER;

/**
 * The checkpoints of a name's shards. Overwriting an object would hang its readers, so each is written under a new name,
 * and counts once the shard's pointer in the key-value bucket has moved to it.
 */
export class Checkpoints {
  private readonly stream: string;

  private constructor(
    private readonly site: Site,
    private readonly objects: ObjectStore,
  ) {
    this.stream = `OBJ_${site.bucket}`;
  }

  /** Creates the object store unless it exists, on as many servers as the key-value bucket is. */
  static open(site: Site, { shards, maxBytes }: Definition): Promise<Checkpoints> {
    return persist(site.nats, `open the object store ${site.bucket}`, async () => {
      const { replicas } = await site.kv.status();
      const options = { replicas, ...(maxBytes && { max_bytes: shards * maxBytes }) };
      return new Checkpoints(site, await new Objm(site.js).create(site.bucket, options));
    });
  }

  private async pointerOf(shard: number): Promise<Pointer & { revision: number }> {
    const entry = await this.site.kv.get(`checkpoint.${shard}`);
    const revision = entry?.revision ?? 0;
    try {
      return { kept: entry ? unpack<Pointer>(entry.value).header.kept : [], revision };
    } catch {
      // Deleted or overwritten by hand. The stream is then replayed from its start, or found to be too short.
      return { kept: [], revision };
    }
  }

  async list(shard: number): Promise<Stored[]> {
    return (await persist(this.site.nats, `find the checkpoint of shard ${shard}`, () => this.pointerOf(shard))).kept;
  }

  /** Chunk by chunk, within the connection's budget: the store's own reader needs a consumer, and takes what it likes. */
  async read({ name, nuid }: Stored): Promise<Uint8Array> {
    const { site, objects, stream } = this;
    const info = await persist(site.nats, `read the checkpoint ${name}`, () => objects.info(name));
    const chunks: Uint8Array[] = [];
    for (let seq = 1; chunks.length !== info?.chunks;) {
      const chunk = info && (await site.storedMessage(stream, { seq, next_by_subj: this.chunksSubject(nuid) }));
      if (!chunk) throw failure('WINDROW_BAD_SNAPSHOT', `The checkpoint ${name} is gone, or some of it is.`);
      chunks.push(chunk.data);
      seq = chunk.seq + 1;
    }
    return joined(chunks);
  }

  private async isWhole({ nuid, chunks }: { nuid: string; chunks: number }): Promise<boolean> {
    const subject = this.chunksSubject(nuid);
    const { state } = await this.site.manager.streams.info(this.stream, { subjects_filter: subject });
    return state.subjects?.[subject] === chunks;
  }

  /**
   * Of two replicas, the one that is further on wins. `unreadable` names checkpoints that any other is better than. It
   * gives those that are now kept, unless it lost.
   */
  async write(
    shard: number,
    sequence: number,
    bytes: Uint8Array,
    { unreadable, mayRepeat }: { unreadable: ReadonlySet<string>; mayRepeat: boolean },
  ): Promise<Stored[]> {
    const isWanted = ({ kept }: Pointer): boolean =>
      kept.every((it) => it.sequence < sequence + Number(mayRepeat) || unreadable.has(it.name));
    if (!isWanted(await this.pointerOf(shard))) return [];
    const name = `${shard}-${sequence}-${nuid.next()}`;
    const options = { max_chunk_size: Math.min(CHUNK_BYTES, this.site.payloadRoom) };
    const info = await this.objects.putBlob({ name, options }, bytes, { timeout: CHUNK_TIMEOUT });
    // A writer that was paused for long has been taken for dead.
    if (!(await this.isWhole(info))) throw new Error('some of its chunks were removed as abandoned');
    const stored = { name, nuid: info.nuid, sequence };
    for (; ; await pause(RETRY_PAUSE)) {
      const pointer = await this.pointerOf(shard);
      if (!isWanted(pointer)) return this.remove([stored]).then(() => []);
      const kept = [stored, ...pointer.kept.filter((it) => !unreadable.has(it.name)).slice(0, 1)];
      try {
        await this.site.kv.put(`checkpoint.${shard}`, pack({ kept } satisfies Pointer), {
          previousSeq: pointer.revision,
        });
        await this.remove(pointer.kept.filter((it) => !kept.includes(it)));
        return kept;
      } catch (error) {
        if (!isWrongRevision(error)) throw error;
      }
    }
  }

  // The store's own delete leaves a marker for ever, and cannot reach the chunks of an object that was never finished.
  // So these go by the subjects that NATS specifies for an object store.

  private chunksSubject(nuid: string): string {
    return `$O.${this.site.bucket}.C.${nuid}`;
  }

  private subjectsOf({ name, nuid }: Stored): string[] {
    return [
      `$O.${this.site.bucket}.M.${btoa(name).replaceAll('+', '-').replaceAll('/', '_')}`,
      this.chunksSubject(nuid),
    ];
  }

  private async remove(objects: readonly Stored[]): Promise<void> {
    for (const filter of objects.flatMap((it) => this.subjectsOf(it)))
      await this.site.manager.streams.purge(this.stream, { filter });
  }

  /** Removes what writers left when they were killed. */
  async sweep(shards: number): Promise<void> {
    const { streams } = this.site.manager;
    const { state } = await streams.info(this.stream, { subjects_filter: '>' });
    const unclaimed = new Set(Object.keys(state.subjects ?? {}));
    for (let shard = 0; shard < shards; shard++) {
      for (const subject of (await this.pointerOf(shard)).kept.flatMap((it) => this.subjectsOf(it)))
        unclaimed.delete(subject);
    }
    for (const filter of unclaimed) {
      const last = await streams.getMessage(this.stream, { last_by_subj: filter });
      // Both times are the server's.
      if (last && Date.parse(state.last_ts) - last.time.getTime() > ABANDONED_AFTER)
        await streams.purge(this.stream, { filter });
    }
  }
}
