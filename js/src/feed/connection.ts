import PartySocket from 'partysocket/ws';
import type { WindrowError } from '../errors.js';
import { checkOptions } from '../input/options.js';
import { asBytes } from './bytes.js';
import { asError, optionalFunction, Pipeline, PIPELINE_OPTIONS } from './pipeline.js';
import { parseSocketOptions, SOCKET_OPTIONS, toWire, type SocketOptions, type Wire } from './socket-options.js';
import type { ConnectOptions, Counters, Feed, FeedStatus, Message } from './types.js';

/** Gives the platform's WebSocket class, set up for one feed. */
export type SocketClassFactory = (settings: { headers?: Record<string, string>; maxFrameBytes: number }) => unknown;

type Timer = ReturnType<typeof setTimeout> | undefined;

// Under require(), the default import is the module's whole exports object.
const ReconnectingWebSocket = (PartySocket as { default?: typeof PartySocket }).default ?? PartySocket;

/** The close codes for "normal" and "none given". */
const ORDERLY_CLOSE = [1000, 1005];

function connectionError(message: string, cause?: unknown): WindrowError {
  return Object.assign(new Error(message), { code: 'WINDROW_CONNECTION' as const }, cause ? { cause } : {});
}

/** Keeps one socket open and subscribed, and passes its frames to a pipeline. */
class Connection {
  status: FeedStatus = 'connecting';

  private readonly pipeline: Pipeline;
  private readonly settings: SocketOptions;
  private readonly socket: PartySocket;
  private readonly onError: ConnectOptions['onError'];
  private readonly onStatus: ConnectOptions['onStatus'];
  private readonly onRawFrame: ConnectOptions['onRawFrame'];
  private hasOpened = false;
  private lastHeard = 0;
  private backoffTimer: Timer;
  private pingTimer: Timer;
  private idleTimer: Timer;

  constructor(address: unknown, input: unknown, socketClass: SocketClassFactory) {
    const options = checkOptions(input, [...PIPELINE_OPTIONS, ...SOCKET_OPTIONS], 'connect');
    this.settings = parseSocketOptions(address, options);
    this.pipeline = new Pipeline(options);
    this.onError = optionalFunction(options, 'onError');
    this.onStatus = optionalFunction(options, 'onStatus');
    this.onRawFrame = optionalFunction(options, 'onRawFrame');
    const onMessage = optionalFunction<(frame: unknown, send: Feed['send']) => unknown>(options, 'onMessage');
    if (onMessage) this.pipeline.onFrame = (frame) => this.guard(() => onMessage(frame, this.send));

    const { headers, protocols, connectTimeout } = this.settings;
    const WebSocket = socketClass({ headers, maxFrameBytes: this.pipeline.maxFrameBytes });
    this.pipeline.preferLiveClocks();
    // partysocket's own wait cannot be cancelled, and would keep the process alive after close(). It is set to
    // nothing, and the address is held back in its place.
    this.socket = new ReconnectingWebSocket(() => this.nextAddress(), protocols, {
      WebSocket,
      connectionTimeout: connectTimeout,
      minReconnectionDelay: 0,
      maxReconnectionDelay: 0,
      reconnectionDelayGrowFactor: 1,
      maxEnqueuedMessages: 0,
    });
    this.socket.binaryType = 'arraybuffer';
    this.socket.onopen = () => this.opened();
    this.socket.onmessage = (event) => this.received(event.data);
    this.socket.onclose = (event) => this.closed(event.code, event.reason);
    this.socket.onerror = (event) => this.failed(event.error);
    // Deferred so that the callback can use the feed that connect() returns.
    void Promise.resolve().then(() => this.status === 'connecting' && this.announce());
  }

  get counters(): Counters {
    return this.pipeline.counters;
  }

  readonly send = (message: Message): boolean => this.transmit(toWire(message, 'A message'));

  readonly close = (): void => {
    if (this.status === 'closed') return;
    this.status = 'closed';
    clearTimeout(this.backoffTimer);
    this.stopTimers();
    this.socket.close();
    this.announce();
  };

  private async nextAddress(): Promise<string> {
    if (this.status === 'closed') return '';
    const failures = this.socket.retryCount;
    if (failures > 0) {
      const { min, max } = this.settings.backoff;
      // The jitter keeps the clients of a restarted server from all coming back at once.
      const delay = Math.min(max, min * 2 ** (failures - 1)) * (1 - Math.random() / 4);
      await new Promise((resolve) => (this.backoffTimer = setTimeout(resolve, delay)));
    }
    return this.settings.address();
  }

  private opened(): void {
    if (this.hasOpened) this.pipeline.counters.reconnects++;
    this.hasOpened = true;
    const { subscriptions, ping, idleTimeout } = this.settings;
    if (ping) this.pingTimer = setInterval(() => this.guard(() => this.transmit(ping.message())), ping.every);
    if (idleTimeout) {
      this.lastHeard = performance.now();
      this.watchForSilence(idleTimeout, idleTimeout);
    }
    this.guard(() => subscriptions().forEach((message) => this.transmit(message)));
    this.setStatus('open');
  }

  private received(input: unknown): void {
    if (this.settings.idleTimeout) this.lastHeard = performance.now();
    const data = asBytes(input) ?? (input as string);
    const { onRawFrame } = this;
    if (onRawFrame) this.guard(() => onRawFrame(data));
    if (this.status === 'closed') return;
    try {
      this.pipeline.ingest(data);
    } catch (error) {
      this.callbackFailed(error);
    }
  }

  private closed(code: number, reason: string): void {
    this.stopTimers();
    if (this.status === 'closed') return;
    this.setStatus('reconnecting');
    if (ORDERLY_CLOSE.includes(code)) return;
    this.report(connectionError(`The connection closed with code ${code}${reason ? `: ${reason}` : ''}.`));
  }

  private failed(cause: (Error & { code?: string }) | undefined): void {
    if (this.status === 'closed') return;
    this.setStatus('reconnecting');
    if (cause?.code === 'WS_ERR_UNSUPPORTED_MESSAGE_LENGTH') {
      this.pipeline.counters.frames++;
      this.pipeline.counters.invalid++;
      return this.report(this.pipeline.tooLarge());
    }
    const timedOut = cause?.message === 'TIMEOUT';
    // Browsers hide the cause from scripts.
    const detail = timedOut ? `no answer in ${this.settings.connectTimeout} ms` : cause?.message || cause?.code;
    this.report(connectionError(`The connection failed${detail ? `: ${detail.replace(/\.$/, '')}` : ''}.`, cause));
  }

  /** `wait` is what is left of `limit`. One timer for each quiet spell costs less than one for each frame. */
  private watchForSilence(limit: number, wait: number, confirming = false): void {
    this.idleTimer = setTimeout(() => {
      const left = this.lastHeard + limit - performance.now();
      if (left > 0) return this.watchForSilence(limit, left);
      // After a long task, timers run before the frames that came meanwhile are read.
      if (!confirming) return this.watchForSilence(limit, 10, true);
      this.socket.reconnect();
      this.report(connectionError(`No frame came for ${limit} ms (idleTimeout), so the connection was dropped.`));
    }, wait);
  }

  private transmit(wire: Wire): boolean {
    const { socket } = this;
    return socket.readyState === socket.OPEN && socket.send(wire as Parameters<typeof socket.send>[0]);
  }

  private stopTimers(): void {
    clearInterval(this.pingTimer);
    clearTimeout(this.idleTimer);
  }

  private setStatus(status: FeedStatus): void {
    if (this.status === status || this.status === 'closed') return;
    this.status = status;
    this.announce();
  }

  private announce(): void {
    const { onStatus, status } = this;
    if (onStatus) this.guard(() => onStatus(status));
  }

  /** A callback that fails on an odd frame must not take the socket or the process down. */
  private guard(call: () => unknown): void {
    try {
      const result = call() as Partial<Promise<unknown>> | null | undefined;
      void result?.catch?.((error: unknown) => this.callbackFailed(error));
    } catch (error) {
      this.callbackFailed(error);
    }
  }

  private callbackFailed(error: unknown): void {
    if (this.onError) this.report(asError(error));
    else console.error(error);
  }

  private report(error: Error): void {
    try {
      this.onError?.call(undefined, error);
    } catch (thrown) {
      console.error(thrown);
    }
  }
}

export function openFeed(address: unknown, options: unknown, socketClass: SocketClassFactory): Feed {
  const connection = new Connection(address, options, socketClass);
  return {
    counters: connection.counters,
    get status() {
      return connection.status;
    },
    send: connection.send,
    close: connection.close,
  };
}
