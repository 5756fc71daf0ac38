import type { StreamInfo, StreamState } from '@nats-io/jetstream';
import { crc32 } from '../snapshot/crc32.js';
import { Consumer, type Message } from './consumer.js';
import { failure, hasCode, isStreamMissing, pause, persist, type ShardError } from './failures.js';
import type { Site } from './site.js';

/** How far a reader has come, and in which stream of that name. */
export interface Position {
  readonly log: string;
  readonly sequence: number;
  /** Of that message, since a stream that is restored from a backup gives its numbers out again. */
  readonly fingerprint?: number;
}

/** A frame starts with its checksum, its publisher and its number. */
export const fingerprintOf = (message: Uint8Array): number => crc32(message.subarray(0, 128));

/** A leader that has just been replaced may not know it for this long, in ms. */
const DEPOSED_FOR = 2000;

/** One shard's stream. */
export class Log {
  private readonly stream: string;
  private isReplicated = false;

  constructor(
    private readonly site: Site,
    private readonly shard: number,
    /** From then on, nothing is read or tried again. */
    private readonly signal: AbortSignal,
  ) {
    this.stream = site.streamOf(shard);
  }

  private info(patience?: number): Promise<StreamInfo> {
    const attempt = async (): Promise<StreamInfo> => {
      try {
        const info = await this.site.manage(({ streams }) => streams.info(this.stream));
        this.isReplicated = info.config.num_replicas > 1;
        return info;
      } catch (error) {
        throw isStreamMissing(error) ? this.gap('has been deleted') : error;
      }
    };
    return persist(this.site.nats, `reach the stream ${this.stream}`, attempt, patience, this.signal);
  }

  /** Where it ends, from its leader. */
  async end(patience?: number): Promise<Position> {
    const { config, state } = await this.info(patience);
    return { log: config.description ?? '', sequence: state.last_seq };
  }

  private gap(what: string): ShardError {
    return failure('WINDROW_STREAM_GAP', `The stream ${this.stream} ${what}, so the shard's answers would be wrong.`, {
      shards: [this.shard],
    });
  }

  /** Throws unless the stream has all that follows the position. A consumer would start later without a word. */
  async check(position: Position): Promise<void> {
    try {
      await this.checkOnce(position);
    } catch (error) {
      if (!hasCode(error, 'WINDROW_STREAM_GAP') || !this.isReplicated) throw error;
      await pause(DEPOSED_FOR);
      await this.checkOnce(position);
    }
  }

  private async checkOnce(position: Position): Promise<void> {
    const { sequence } = position;
    const { first_seq: first, last_seq: last, messages } = await this.checkOrigin(position);
    if (last === sequence || (first <= sequence + 1 && messages === last - first + 1)) return;
    if (await this.site.storedMessage(this.stream, { seq: sequence + 1 })) return;
    throw this.gap(
      `no longer has message ${sequence + 1}, which ${sequence ? 'follows the checkpoint' : 'is needed for want of a checkpoint'}`,
    );
  }

  /** Throws unless the position is one in this stream. A message that is gone is trusted. */
  private async checkOrigin({ log, sequence, fingerprint }: Position): Promise<StreamState> {
    const { config, state } = await this.info();
    if ((config.description ?? '') !== log) throw this.gap('was deleted and made again');
    if (state.last_seq < sequence)
      throw this.gap(`ends at message ${state.last_seq}, though the shard has had ${sequence}`);
    const last = fingerprint === undefined ? null : await this.site.storedMessage(this.stream, { seq: sequence });
    if (last && fingerprintOf(last.data) !== fingerprint)
      throw this.gap(`has another message ${sequence} than the shard had, as after a restore from a backup`);
    return state;
  }

  /** Removes the messages before `sequence`, if `covered`, a checkpoint's position beyond it, is in this stream. */
  async trim(sequence: number, covered: Position): Promise<void> {
    // Told to purge up to message 1, a server purges them all.
    if (sequence <= Math.max((await this.info()).state.first_seq, 1)) return;
    await this.checkOrigin(covered);
    await this.site.manager.streams.purge(this.stream, { seq: sequence });
  }

  /** Whether it takes over half of its `maxBytes`, and has messages from before `sequence`. */
  async isCrowdedBefore(sequence: number): Promise<boolean> {
    const { config, state } = await this.info(0);
    return config.max_bytes > 0 && state.bytes > config.max_bytes / 2 && state.first_seq < sequence;
  }

  /**
   * The messages after the position, with none left out. When there are no more it gives a time, by `performance.now`,
   * at which that was so. It ends at a gap, on `signal`, and if the consumer's server has fallen behind the leader.
   */
  async *read({ log, sequence }: Position): AsyncGenerator<Message | number> {
    const { signal } = this;
    const consumer = await Consumer.open(this.site, this.stream, sequence + 1);
    const stop = (): void => consumer.stop();
    signal.addEventListener('abort', stop);
    try {
      for (let stalls = 0; stalls < 3 && !signal.aborted;) {
        const messages = await consumer.next();
        for (const message of messages) {
          if (message.sequence <= sequence) continue;
          if (message.sequence > ++sequence) return;
          stalls = 0;
          yield message;
        }
        if (messages.length > 0 || signal.aborted) continue;
        const asked = performance.now();
        const end = await this.end(0);
        stalls = end.log === log && end.sequence === sequence ? 0 : stalls + 1;
        if (stalls === 0) yield asked;
      }
    } finally {
      signal.removeEventListener('abort', stop);
      void consumer.delete();
    }
  }
}
