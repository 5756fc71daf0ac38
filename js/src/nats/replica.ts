import { isWindrowError } from '../errors.js';
import type { Options } from '../input/options.js';
import type { Checkpoints } from './checkpoints.js';
import type { Definition } from './definition.js';
import { failure, hasCode, messageOf, pause, RETRY_PAUSE, type ShardError } from './failures.js';
import { Log } from './log.js';
import { ShardState } from './shard-state.js';
import type { Site } from './site.js';

/** What the shards of one worker have in common. */
export interface Surroundings {
  site: Site;
  definition: Definition;
  checkpoints: Checkpoints;
  /** `onStep` and `onDrop`. They never throw. */
  listeners: Options;
  /** Resolves once the promises that the listeners have given so far have settled. */
  listened(): Promise<unknown>;
  report(error: ShardError): void;
}

/** A question that never comes stops a shard for this long, in ms. */
const LONGEST_HOLD = 2000;

/** One worker's copy of a shard: it starts from a checkpoint, and follows the stream. */
export class Replica {
  /** Rejects if it can follow no further, and resolves once it has been stopped. */
  readonly ended: Promise<void>;
  private readonly log: Log;
  private readonly stopping = new AbortController();
  private current: ShardState | undefined;
  private isBroken = false;
  private checkpointed = 0;
  private readonly unreadable = new Set<string>();
  private readonly holds = new Map<string, ReturnType<typeof setTimeout>>();
  /** Each is tried after every change, and says whether it is done. */
  private readonly waiters = new Set<() => boolean>();

  constructor(
    private readonly around: Surroundings,
    readonly shard: number,
  ) {
    this.log = new Log(around.site, shard);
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
    await this.loadCheckpoint();
    this.current ??= ShardState.blank(this.around.definition, (await this.log.end()).log, this.around.listeners);
    await this.log.check(this.state);
    this.wake();
    while (!this.isStopped) {
      try {
        await this.takeMessages();
        if (!this.isStopped) await this.log.check(this.state);
      } catch (error) {
        if (this.isStopped) return;
        // Another replica may have a checkpoint from beyond the gap.
        if (hasCode(error, 'WINDROW_STREAM_GAP') && (await this.loadCheckpoint())) continue;
        if (this.around.site.nats.isClosed()) throw failure('WINDROW_CONNECTION', 'The connection to NATS is closed.');
        if (this.isBroken || (isWindrowError(error) && error.code !== 'WINDROW_CONNECTION')) throw error;
      }
      await pause(RETRY_PAUSE);
    }
  }

  private async takeMessages(): Promise<void> {
    for await (const message of this.log.read(this.state, this.stopping.signal)) {
      while (this.holds.size > 0 && !this.isStopped) await this.until(() => this.holds.size === 0);
      if (this.isStopped) return;
      this.isBroken = true;
      const fault = this.state.take(message.data);
      this.isBroken = false;
      if (fault) this.report(fault);
      this.wake();
    }
  }

  /** Takes the newest that can be read, if it is further on, and says whether there was one. */
  private async loadCheckpoint(): Promise<boolean> {
    const { checkpoints, listeners } = this.around;
    for (;;) {
      const stored = (await checkpoints.list(this.shard)).find(({ name }) => !this.unreadable.has(name));
      if (!stored || stored.sequence <= (this.current?.sequence ?? 0)) return false;
      try {
        const state = ShardState.load(await checkpoints.read(stored), listeners);
        this.current?.object.dispose();
        [this.current, this.checkpointed] = [state, state.sequence];
        this.wake();
        return true;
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

  /** Does nothing if no message has come since the last. */
  async checkpoint(): Promise<void> {
    const { current, around, shard } = this;
    if (!current || this.isBroken || current.sequence === this.checkpointed) return;
    const { sequence } = current;
    try {
      const bytes = current.save();
      await around.listened();
      await around.checkpoints.write(shard, sequence, bytes, this.unreadable);
      this.checkpointed = Math.max(this.checkpointed, sequence);
    } catch (cause) {
      const code = isWindrowError(cause) ? cause.code : 'WINDROW_CONNECTION';
      this.report(
        failure(code, `A checkpoint was not stored, so a restart will replay more: ${messageOf(cause)}`, { cause }),
      );
    }
  }

  /** Resolves once it has every message that was stored before this call. */
  async catchUp(patience?: number): Promise<void> {
    const { log, sequence } = await this.log.end(patience);
    await this.until(() => this.current?.log === log && this.current.sequence >= sequence);
    if (!this.isStopped) return;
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
    for (const timer of this.holds.values()) clearTimeout(timer);
    this.wake();
  }

  dispose(): void {
    this.current?.object.dispose();
  }

  /** Or until it is stopped. */
  private until(isSo: () => boolean): Promise<void> {
    return new Promise((resolve) => {
      const waiter = (): boolean => (this.isStopped || isSo()) && (resolve(), true);
      if (!waiter()) this.waiters.add(waiter);
    });
  }

  private wake(): void {
    for (const waiter of this.waiters) if (waiter()) this.waiters.delete(waiter);
  }
}
