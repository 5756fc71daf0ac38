import { AckPolicy, DeliverPolicy, type JsMsg } from '@nats-io/jetstream';
import { nanos, nuid } from '@nats-io/nats-core';
import { failure, hasCode, isStreamMissing, pause, persist, type ShardError } from './failures.js';
import type { Site } from './site.js';

/** How far a reader has come, and in which stream of that name. */
export interface Position {
  readonly log: string;
  readonly sequence: number;
}

/** How often a reader that gets nothing asks whether there is something, in ms. */
const POLL = 1000;
/** A server drops a client that falls 64 MB behind. */
const MESSAGES_AHEAD = 32;

/** One shard's stream. */
export class Log {
  private readonly stream: string;

  constructor(
    private readonly site: Site,
    private readonly shard: number,
  ) {
    this.stream = site.streamOf(shard);
  }

  /** Where it ends, from its leader. */
  end(patience?: number): Promise<Position> {
    const attempt = async (): Promise<Position> => {
      try {
        const { config, state } = await this.site.manager.streams.info(this.stream);
        return { log: config.description ?? '', sequence: state.last_seq };
      } catch (error) {
        throw isStreamMissing(error) ? this.gap('has been deleted') : error;
      }
    };
    return persist(this.site.nats, `reach the stream ${this.stream}`, attempt, patience);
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
      if (!hasCode(error, 'WINDROW_STREAM_GAP') || !this.site.nats.info?.cluster) throw error;
      // A leader that has just been replaced may not know it yet.
      await pause(2 * POLL);
      await this.checkOnce(position);
    }
  }

  private async checkOnce({ log, sequence }: Position): Promise<void> {
    const end = await this.end();
    if (end.log !== log) throw this.gap('was deleted and made again');
    if (end.sequence < sequence)
      throw this.gap(`ends at message ${end.sequence}, though the shard has had ${sequence}`);
    const { nats, manager } = this.site;
    const next = (): Promise<unknown> => manager.streams.getMessage(this.stream, { seq: sequence + 1 });
    if (end.sequence === sequence || (await persist(nats, `read the stream ${this.stream}`, next))) return;
    throw this.gap(
      `no longer has message ${sequence + 1}, which ${sequence ? 'follows the checkpoint' : 'is needed for want of a checkpoint'}`,
    );
  }

  /**
   * The messages after the position, with none left out. They end at a gap, on `signal`, and if they stall, as they do
   * without an error when the server that has the consumer dies.
   */
  async *read({ log, sequence }: Position, signal: AbortSignal): AsyncGenerator<JsMsg> {
    const { js, manager } = this.site;
    const info = await manager.consumers.add(this.stream, {
      name: nuid.next(),
      deliver_policy: DeliverPolicy.StartSequence,
      opt_start_seq: sequence + 1,
      ack_policy: AckPolicy.None,
      num_replicas: 1,
      mem_storage: true,
      inactive_threshold: nanos(30_000),
    });
    const consumer = js.consumers.getConsumerFromInfo(info);
    const messages = await consumer.consume({ max_messages: MESSAGES_AHEAD });
    const stop = (): void => void messages.stop();
    let [isReading, isWaiting] = [true, true];
    const watch = async (): Promise<void> => {
      for (let stalls = 0, before = sequence; isReading && stalls < 2; before = sequence) {
        await new Promise((resolve) => (timer = setTimeout(resolve, POLL)));
        const end = sequence === before && isWaiting ? await this.end(0).catch(() => undefined) : { log, sequence };
        const isInStep = end?.log === log && end.sequence === sequence;
        stalls = isInStep || sequence !== before ? 0 : stalls + 1;
      }
    };
    let timer: ReturnType<typeof setTimeout> | undefined;
    void watch().then(stop);
    signal.addEventListener('abort', stop);
    try {
      if (signal.aborted) return;
      for await (const message of messages) {
        if (message.seq <= sequence) continue;
        if (message.seq > ++sequence) return;
        isWaiting = false;
        yield message;
        isWaiting = true;
      }
    } finally {
      isReading = false;
      clearTimeout(timer);
      signal.removeEventListener('abort', stop);
      stop();
      // Otherwise it goes once it has been idle.
      consumer.delete().catch(() => {});
    }
  }
}
