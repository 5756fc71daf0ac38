import { type Endpoint, type Remote as Proxied, wrap } from 'comlink';
import { typeError } from '../errors.js';
import { parseDuration } from '../input/duration.js';
import { checkFunction, checkOptions } from '../input/options.js';
import { errorOf, LISTENING, type News, type Outcome, type Service } from './messages.js';
import type { Listeners, WatchOptions } from './types.js';

/** A Web Worker or a worker thread. */
export interface Link {
  endpoint: Endpoint;
  /** `isFatal` is false for an error that a running worker survives. */
  onFailure(listener: (message: string, isFatal: boolean) => void): void;
  terminate(): unknown;
}

const valueOf = (outcome: Outcome): unknown => ('failure' in outcome ? errorOf(outcome.failure) : outcome.value);

/** The page's side of what a worker serves. */
export class Connection {
  private readonly service: Proxied<Service>;
  /** Whoever is waiting on the worker, and must hear if it ends. */
  private readonly waiting = new Set<(error: Error) => void>();
  /** The latest poll of each method. The next waits for it, so that no backlog forms in the worker. */
  private readonly polls = new Map<string, Promise<unknown>>();
  private readonly ended = new AbortController();
  private readonly started: Promise<string | undefined>;
  private watchers = 0;
  private hasStarted = false;

  constructor(
    private readonly link: Link,
    private readonly listeners: Listeners,
  ) {
    this.service = wrap<Service>(link.endpoint);
    link.onFailure((message, isFatal) => {
      if (isFatal || !this.hasStarted) this.die(message);
      else this.report(Object.assign(new Error(`The worker threw an error. ${message}`), { code: 'WINDROW_WORKER' }));
    });
    link.endpoint.addEventListener('message', (event) => this.hear((event as MessageEvent).data));
    this.started = new Promise<string | undefined>((resolve) => {
      const greet = (): void => void this.service.greet().then(resolve);
      // A Web Worker misses what comes while its script awaits something, so it says when it listens.
      link.endpoint.addEventListener('message', (event) => (event as MessageEvent).data === LISTENING && greet());
      greet();
    });
    void this.started.then((lock) => {
      this.hasStarted = true;
      const { signal } = this.ended;
      if (lock) globalThis.navigator?.locks?.request(lock, { signal }, () => this.die('')).catch(() => {});
    });
  }

  async call(method: string, ...args: unknown[]): Promise<unknown> {
    // The caller may change them while the call waits.
    const sent = this.hasStarted ? args : structuredClone(args);
    const outcome = await this.whileAlive<Outcome>(() => this.service.call(method, sent));
    if ('failure' in outcome) throw valueOf(outcome);
    return outcome.value;
  }

  watch(method: string, args: unknown[], listener: (value: never) => void, options: WatchOptions = {}): () => void {
    checkOptions(options, ['every', 'onError'], 'A subscription');
    checkFunction(listener, 'The listener');
    const every = parseDuration(options.every ?? 250, 'every');
    const onError = options.onError ?? this.report;
    const watcher = this.watchers++;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let isStopped = false;
    let took = 0;

    const ask = async (): Promise<Outcome | undefined> => {
      if (isStopped) return undefined;
      const start = performance.now();
      const outcome = await this.whileAlive<Outcome | undefined>(() => this.service.poll(watcher, method, args));
      took = performance.now() - start;
      if (isStopped) void this.service.forget(watcher);
      return outcome;
    };
    const stop = (): void => {
      isStopped = true;
      clearTimeout(timer);
      this.waiting.delete(onEnd);
    };
    const onEnd = (error: Error & { code?: string }): void => {
      stop();
      // The worker's own onError hears of its death anyway.
      if (error.code === 'WINDROW_WORKER') options.onError?.(error);
    };
    const look = async (): Promise<void> => {
      const asked = (this.polls.get(method) ?? Promise.resolve()).then(ask, ask);
      this.polls.set(method, asked);
      const outcome = await asked.catch((error) => {
        if (isStopped) return;
        // Arguments that cannot be copied to the worker never will be.
        if (error !== this.ended.signal.reason) onError(error);
        onEnd(error);
      });
      if (isStopped) return;
      // A slow question is asked less often, and leaves the feed its time.
      timer = setTimeout(look, Math.max(every - took, Math.min(3 * took, 4 * every)));
      if (outcome) ('failure' in outcome ? onError : listener)(valueOf(outcome) as never);
    };
    this.waiting.add(onEnd);
    void look();
    return () => {
      if (!isStopped) void this.service.forget(watcher);
      stop();
    };
  }

  /** Lets the served object's `close` finish, if it has one, and ends the worker. */
  async close(): Promise<void> {
    if (this.ended.signal.aborted) return;
    await this.call('close').catch(() => {});
    await this.end(typeError('WINDROW_DISPOSED', 'The worker has been closed.'));
  }

  readonly report = (error: Error): void => (this.listeners.onError ?? console.error)(error);

  private hear(news: Partial<News> | null): void {
    if (!news?.listener || !news.outcome || this.ended.signal.aborted) return;
    const listener = news.listener === 'onError' ? this.report : this.listeners[news.listener];
    listener?.(valueOf(news.outcome) as never);
  }

  private whileAlive<T>(ask: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.ended.signal.throwIfAborted();
      const asked = this.hasStarted ? ask() : this.started.then(ask);
      this.waiting.add(reject);
      asked.then(resolve, reject).finally(() => this.waiting.delete(reject));
    });
  }

  private die(message: string): void {
    if (this.ended.signal.aborted) return;
    const what = this.hasStarted ? 'The worker has died.' : 'The worker did not start.';
    const error = Object.assign(new Error(`${what} ${message}`.trim()), { code: 'WINDROW_WORKER' });
    this.end(error);
    this.report(error);
  }

  private end(reason: Error): unknown {
    this.ended.abort(reason);
    for (const reject of this.waiting) reject(reason);
    this.waiting.clear();
    return this.link.terminate();
  }
}
