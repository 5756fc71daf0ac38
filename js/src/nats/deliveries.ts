import { failure, messageOf, type ShardError } from './failures.js';

export type Listeners = Partial<Record<'onStep' | 'onDrop', (news: unknown) => unknown>>;

/** Between attempts, in ms. It doubles. */
const [FIRST_PAUSE, LONGEST_PAUSE] = [250, 32_000];
/** A checkpoint stops waiting for a call that has failed this often, so that other shards get theirs. */
const FAILURES_AWAITED = 4;
/** Nor does it wait for the oldest call once that has been the oldest for this long, in ms. */
const LONGEST_CALL = 10_000;
/** With this many open, the shard takes no more messages. */
const MOST_OPEN = 100_000;

interface Delivery {
  /** Of the listener. */
  name: string;
  /** Whether it has succeeded. It is false once that is not worth waiting for. */
  outcome: Promise<boolean>;
  settle(hasSucceeded: boolean): void;
  failures: number;
  isOverdue?: boolean;
  retry?: ReturnType<typeof setTimeout>;
}

/** Calls the user's listeners for one shard, again and again until each call has succeeded. */
export class Deliveries {
  /** For the shard's object. They never throw. */
  readonly listeners: Record<string, (news: unknown) => void> = {};
  private readonly open = new Set<Delivery>();
  private isStopped = false;
  private watchTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    listeners: Listeners,
    private readonly report: (error: ShardError) => void,
    private readonly onRoom: () => void,
  ) {
    for (const [name, listener] of Object.entries(listeners))
      this.listeners[name] = (news: unknown) => this.attempt(name, () => listener(news));
  }

  get isFull(): boolean {
    return this.open.size >= MOST_OPEN;
  }

  /** Whether `succeeded` is sure to give false. */
  get isFailing(): boolean {
    return [...this.open].some(({ failures, isOverdue }) => failures >= FAILURES_AWAITED || isOverdue);
  }

  /** Waits for the calls that have been made so far. */
  succeeded(): Promise<boolean> {
    return new Promise((resolve) => {
      const outcomes = Array.from(this.open, ({ outcome }) => outcome.then((isSo) => isSo || resolve(false)));
      void Promise.all(outcomes).then(() => resolve(true));
    });
  }

  /** What has failed is left to the next worker's replay. */
  stop(): void {
    this.isStopped = true;
    for (const delivery of this.open) {
      clearTimeout(delivery.retry);
      if (delivery.retry !== undefined) delivery.settle(false);
    }
  }

  private attempt(name: string, call: () => unknown, earlier?: Delivery): void {
    try {
      const result = call();
      if (!earlier && typeof (result as PromiseLike<unknown> | undefined)?.then !== 'function') return;
      const delivery = earlier ?? this.add(name);
      delivery.retry = undefined;
      Promise.resolve(result).then(
        () => this.succeed(delivery),
        (cause: unknown) => this.fail(call, delivery, cause),
      );
    } catch (cause) {
      this.fail(call, earlier ?? this.add(name), cause);
    }
  }

  private add(name: string): Delivery {
    let settle!: Delivery['settle'];
    const outcome = new Promise<boolean>((resolve) => (settle = resolve));
    const delivery = { name, outcome, settle, failures: 0 };
    if (this.open.add(delivery).size === 1) this.watchOldest();
    return delivery;
  }

  /** A call that never ends would otherwise hold up `close`, and every shard's checkpoints, with no word. */
  private watchOldest(): void {
    clearTimeout(this.watchTimer);
    const [oldest] = this.open;
    if (!oldest) return;
    this.watchTimer = setTimeout(() => {
      if (!this.open.has(oldest)) return this.watchOldest();
      oldest.isOverdue = true;
      oldest.settle(false);
      const message = `A call of ${oldest.name} has not ended in ${LONGEST_CALL} ms; no checkpoint passes it until it does.`;
      if (oldest.failures === 0) this.report(failure('WINDROW_LISTENER', message));
    }, LONGEST_CALL);
    // In Deno it may be a number.
    (this.watchTimer as unknown as { unref?(): void }).unref?.();
  }

  private succeed(delivery: Delivery): void {
    this.open.delete(delivery);
    delivery.settle(true);
    if (delivery.isOverdue || this.open.size === 0) this.watchOldest();
    if (this.open.size === MOST_OPEN - 1) this.onRoom();
  }

  private fail(call: () => unknown, delivery: Delivery, cause: unknown): void {
    const { name } = delivery;
    const pause = Math.min(FIRST_PAUSE * 2 ** delivery.failures++, LONGEST_PAUSE);
    // After its first failure, the oldest call speaks for all, once in a while.
    if (pause === FIRST_PAUSE || (pause === LONGEST_PAUSE && this.open.values().next().value === delivery)) {
      const message = `${name} failed, and is tried again; no checkpoint passes it until then: ${messageOf(cause)}`;
      this.report(failure('WINDROW_LISTENER', message, { cause }));
    }
    if (this.isStopped || delivery.failures >= FAILURES_AWAITED) delivery.settle(false);
    if (!this.isStopped) delivery.retry = setTimeout(() => this.attempt(name, call, delivery), pause);
  }
}
