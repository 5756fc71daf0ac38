import { isWindrowError } from '../errors.js';
import type { Checkpoints } from './checkpoints.js';
import { UNUSED_FOR } from './consumer.js';
import type { Definition } from './definition.js';
import { Deliveries, type Listeners } from './deliveries.js';
import {
  failure,
  hasCode,
  isOutOfConsumers,
  isOutOfPeers,
  isRefusal,
  messageOf,
  PATIENCE,
  pause,
  RETRY_PAUSE,
  type ShardError,
} from './failures.js';
import { Log } from './log.js';
import { ShardState } from './shard-state.js';
import type { Site } from './site.js';

/** What the shards of one worker have in common. */
export interface Surroundings {
  site: Site;
  definition: Definition;
  checkpoints: Checkpoints;
  listeners: Listeners;
  report(error: ShardError): void;
}

/** A question that never comes stops a shard for this long, in ms. */
const LONGEST_HOLD = 2000;
/** Messages with no events are quick to replay, so only this many call for a checkpoint. */
const MOST_HEARTBEATS = 300;

/** One worker's copy of a shard: it starts from a checkpoint, and follows the stream. */
export class Replica {
  /** Rejects if it can follow no further, and resolves once it has been stopped. */
  readonly ended: Promise<void>;
  /** Whether `serve` has resolved, after which only a lasting refusal makes it give up. */
  isServing = false;
  private readonly log: Log;
  private readonly deliveries: Deliveries;
  private readonly stopping = new AbortController();
  private current: ShardState | undefined;
  /** Whether its state is one that no checkpoint may have. */
  private isBroken = false;
  /** Whether the server has ever let it read. */
  private hasRead = false;
  /** Since when it has been unable to read, and whether it has said so. */
  private trouble: { since: number; isReported: boolean } | undefined;
  /** When it last got a message or a checkpoint, by `performance.now`. */
  private receivedAt = 0;
  private checkpointed = { sequence: 0, events: 0 };
  private readonly unreadable = new Set<string>();
  private readonly holds = new Map<string, ReturnType<typeof setTimeout>>();
  /** Each is tried after every change. */
  private readonly waiters = new Set<() => void>();

  constructor(
    private readonly around: Surroundings,
    readonly shard: number,
  ) {
    this.log = new Log(around.site, shard, this.stopping.signal);
    this.deliveries = new Deliveries(
      around.listeners,
      (error) => this.report(error),
      () => this.wake(),
    );
    this.ended = this.follow();
    this.ended.catch(() => {}).finally(() => this.stop());
  }

  /** Only once it has caught up. */
  get state(): ShardState {
    return this.current as ShardState;
  }

  get isStopped(): boolean {
    return this.stopping.signal.aborted;
  }

  private async follow(): Promise<void> {
    const { definition, site } = this.around;
    await this.findStart(
      (await this.loadCheckpoint()) ??
        ShardState.blank(definition, (await this.log.end()).log, this.deliveries.listeners),
    );
    while (!this.isStopped) {
      let fault: unknown;
      try {
        await this.takeMessages();
      } catch (error) {
        if (this.isBroken) throw error;
        fault = error;
      }
      try {
        if (!this.isStopped) await this.findStart(this.state);
      } catch (error) {
        if (!this.isStopped && !hasCode(error, 'WINDROW_CONNECTION')) throw error;
      }
      if (this.isStopped) return;
      if (site.nats.isClosed()) throw failure('WINDROW_CONNECTION', 'The connection to NATS is closed.');
      this.weigh(fault ?? new Error('its consumer has stalled'));
      await pause(RETRY_PAUSE);
    }
  }

  /** Takes this state if the stream carries on from it, or else a checkpoint from beyond the gap, as after a trim. */
  private async findStart(state: ShardState): Promise<void> {
    let later: ShardState | undefined;
    try {
      await this.log.check(state);
      return this.adopt(state);
    } catch (error) {
      if (!hasCode(error, 'WINDROW_STREAM_GAP')) throw error;
      later = await this.loadCheckpoint(state.sequence);
      this.isBroken = later === undefined;
      if (!later) throw error;
    } finally {
      if (state !== this.current) state.dispose();
    }
    return this.findStart(later);
  }

  private adopt(state: ShardState): void {
    if (state === this.current) return;
    this.current?.dispose();
    this.current = state;
    this.receivedAt = performance.now();
    this.checkpointed = { sequence: state.sequence, events: state.counts.events };
    this.wake();
  }

  /** Throws if a failure to read is one that will not pass. */
  private weigh(cause: unknown): void {
    const trouble = (this.trouble ??= { since: performance.now(), isReported: false });
    // A dead worker's consumer counts toward a limit until the server removes it.
    const [isCrowded, isRefused] = [isOutOfConsumers(cause), isRefusal(cause) && !isOutOfPeers(cause)];
    const patience = isCrowded ? 2.5 * UNUSED_FOR : isRefused ? 0 : PATIENCE;
    if (performance.now() - trouble.since < patience) return;
    const message = `Could not read the stream ${this.around.site.streamOf(this.shard)}. NATS's client says: ${messageOf(cause)}.`;
    const error = failure('WINDROW_CONNECTION', message, { cause, shards: [this.shard] });
    if (isRefused || !this.isServing) throw error;
    if (!trouble.isReported) this.report(error);
    trouble.isReported = true;
  }

  private async takeMessages(): Promise<void> {
    const { state, holds, deliveries } = this;
    const isFree = (): boolean => holds.size === 0 && !deliveries.isFull;
    for await (const news of this.log.read(state)) {
      [this.hasRead, this.trouble] = [true, undefined];
      while (!isFree() && !this.isStopped) await this.until(isFree);
      if (this.isStopped) return;
      this.isBroken = true;
      const faults = typeof news === 'number' ? state.noteSilence(news - this.receivedAt) : state.take(news);
      this.isBroken = false;
      if (typeof news !== 'number') this.receivedAt = performance.now();
      for (const fault of faults) this.report(fault);
      this.wake();
    }
  }

  /** The newest that can be read, if it is beyond this message. */
  private async loadCheckpoint(beyond = 0): Promise<ShardState | undefined> {
    const { checkpoints } = this.around;
    for (;;) {
      const stored = (await checkpoints.list(this.shard)).find(({ name }) => !this.unreadable.has(name));
      if (!stored || stored.sequence <= beyond) return undefined;
      try {
        return ShardState.load(await checkpoints.read(stored), this.deliveries.listeners);
      } catch (error) {
        if (!hasCode(error, 'WINDROW_BAD_SNAPSHOT') && !hasCode(error, 'WINDROW_INVALID_FRAME')) throw error;
        this.unreadable.add(stored.name);
        // Unless a replica has replaced it meanwhile.
        const isKept = (await checkpoints.list(this.shard)).some(({ name }) => name === stored.name);
        if (isKept)
          this.report(
            failure('WINDROW_BAD_SNAPSHOT', `A checkpoint is passed over. ${error.message}`, { cause: error }),
          );
      }
    }
  }

  /** Does nothing if there is little new since the last, or while a listener keeps failing. Gives what it reports. */
  async checkpoint(): Promise<ShardError | void> {
    const { checkpoints, definition } = this.around;
    const { shard, log, deliveries, unreadable } = this;
    let consequence = 'A checkpoint was not stored, so a restart will replay more';
    try {
      // A stream that is full gets no new messages, and is trimmed only as far as the checkpoint before the newest.
      const mayRepeat =
        Boolean(definition.trims && definition.maxBytes) && (await log.isCrowdedBefore(this.checkpointed.sequence));
      const { current, checkpointed } = this;
      if (!current || this.isBroken || deliveries.isFailing) return;
      const {
        sequence,
        fingerprint,
        counts: { events },
      } = current;
      const least = this.isStopped || events !== checkpointed.events ? 1 : MOST_HEARTBEATS;
      if (sequence - checkpointed.sequence < least && !mayRepeat) return;
      const bytes = current.save();
      if (!(await deliveries.succeeded())) return;
      const [, older] = await checkpoints.write(shard, sequence, bytes, { unreadable, mayRepeat });
      if (sequence > this.checkpointed.sequence) this.checkpointed = { sequence, events };
      consequence = 'The stream was not trimmed';
      if (older && definition.trims) await log.trim(older.sequence, { log: current.log, sequence, fingerprint });
    } catch (cause) {
      const code = isWindrowError(cause) ? cause.code : 'WINDROW_CONNECTION';
      const error = failure(code, `${consequence}: ${messageOf(cause)}`, { cause });
      this.report(error);
      return error;
    }
  }

  /** Gives true once it has every message that was stored before this call, or false after `patience`. */
  async catchUp(patience?: number): Promise<boolean> {
    const { log, sequence } = await this.log.end(patience);
    const isCaughtUp = (): boolean => this.hasRead && this.current?.log === log && this.current.sequence >= sequence;
    await this.until(isCaughtUp, patience);
    if (!this.isStopped) return isCaughtUp();
    await this.ended;
    throw failure('WINDROW_DISPOSED', 'The worker has been closed.');
  }

  /** Takes no message, and so keeps its `now`, until the question releases it. */
  hold(question: string): void {
    clearTimeout(this.holds.get(question));
    this.holds.set(
      question,
      setTimeout(() => this.release(question), LONGEST_HOLD),
    );
  }

  release(question: string): void {
    clearTimeout(this.holds.get(question));
    if (this.holds.delete(question)) this.wake();
  }

  report(error: ShardError): void {
    error.message = `Shard ${this.shard}: ${error.message}`;
    this.around.report(Object.assign(error, { shards: [this.shard] }));
  }

  stop(): void {
    this.stopping.abort();
    this.deliveries.stop();
    for (const timer of this.holds.values()) clearTimeout(timer);
    this.wake();
  }

  dispose(): void {
    this.current?.dispose();
  }

  /** Or until it is stopped, or `patience` has run out, so that a shard that is paused collects no questions. */
  private until(isSo: () => boolean, patience?: number): Promise<void> {
    return new Promise((resolve) => {
      if (this.isStopped || isSo()) return resolve();
      const end = (): void => (clearTimeout(timer), this.waiters.delete(waiter), resolve());
      const waiter = (): void => void ((this.isStopped || isSo()) && end());
      const timer = patience === undefined ? undefined : setTimeout(end, patience);
      this.waiters.add(waiter);
    });
  }

  private wake(): void {
    for (const waiter of this.waiters) waiter();
  }
}
