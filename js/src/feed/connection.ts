import { rangeError, show } from '../errors.js';
import { checkOptions, refuseExtra } from '../input/options.js';
import { Attempt, connectionError, type AttemptListener, type Ending, type OpenSocket } from './attempt.js';
import { guard, type OnFailure, optionalFunction } from './callbacks.js';
import { Pipeline, PIPELINE_OPTIONS } from './pipeline.js';
import { LONGEST_TIMER, parseSocketOptions, SOCKET_OPTIONS, toWire, type SocketOptions } from './socket-options.js';
import type { ConnectionDetails, ConnectOptions, Feed, FeedStatus, Message } from './types.js';

/** Sets up the platform's WebSocket for one feed. */
export type Platform = (settings: { headers?: Record<string, string>; maxFrameBytes: number }) => OpenSocket;

/** The close codes for "normal" and "none given". */
const ORDERLY = [1000, 1005];
const GOING_AWAY = 1001;
/** A connection that served for this long starts the backoff afresh. */
const STEADY = 5000;

/** What the platform may say of a failure. Browsers hide it all from scripts. */
type Failure = Partial<Pick<Error, 'message'>> & ConnectionDetails & { code?: unknown };

/** Keeps a socket open and subscribed, and passes its frames to a pipeline. */
class Connection implements AttemptListener {
  status: FeedStatus = 'connecting';
  readonly pipeline: Pipeline;
  readonly callbackFailed: OnFailure;

  private readonly settings: SocketOptions;
  private readonly openSocket: OpenSocket;
  private readonly onStatus: ConnectOptions['onStatus'];
  private readonly onRawFrame: ConnectOptions['onRawFrame'];
  private attempt: Attempt | undefined;
  private failures = 0;
  private hasOpened = false;
  private eventsAtOpen = 0;
  private backoffTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(address: unknown, input: unknown, platform: Platform) {
    const options = checkOptions(input, [...PIPELINE_OPTIONS, ...SOCKET_OPTIONS], 'connect');
    this.settings = parseSocketOptions(address, options);
    const onMessage = optionalFunction<(frame: unknown, send: Feed['send']) => unknown>(options, 'onMessage');
    const onFrame = onMessage && ((frame: unknown) => guard(() => onMessage(frame, this.send), this.callbackFailed));
    this.pipeline = new Pipeline(options, onFrame);
    this.callbackFailed = this.pipeline.reporter.callbackFailed;
    this.onStatus = optionalFunction(options, 'onStatus');
    this.onRawFrame = optionalFunction(options, 'onRawFrame');

    this.openSocket = platform({ headers: this.settings.headers, maxFrameBytes: this.pipeline.maxFrameBytes });
    this.pipeline.dispatch.preferLiveClocks();
    // Deferred so that the callback can use the feed that connect() returns.
    void Promise.resolve().then(() => this.status === 'connecting' && this.announce());
    this.dial();
  }

  readonly send = (message: Message): boolean => {
    const wire = toWire(message, 'A message');
    return this.attempt?.send(wire) ?? false;
  };

  readonly close = (): void => {
    if (this.status === 'closed') return;
    this.status = 'closed';
    clearTimeout(this.backoffTimer);
    void this.attempt?.stop().then((isDelivered) => {
      if (!isDelivered)
        this.pipeline.reporter.report(connectionError('The server may not have read all that was sent.'));
    });
    this.announce();
  };

  opened(): void {
    const { counters } = this.pipeline.reporter;
    if (this.hasOpened) counters.reconnects++;
    this.hasOpened = true;
    this.eventsAtOpen = counters.events;
    this.setStatus('open');
  }

  received(data: string | Uint8Array): void {
    const { onRawFrame } = this;
    if (onRawFrame) guard(() => onRawFrame(data), this.callbackFailed);
    if (this.status === 'closed') return;
    try {
      this.pipeline.ingest(data);
    } catch (error) {
      this.callbackFailed(error);
    }
  }

  ended(ending: Ending, served: number): void {
    this.attempt = undefined;
    const error = this.explain(ending);
    if (served >= STEADY) this.failures = 0;
    const { min, max } = this.settings.backoff;
    // The jitter keeps the clients of a restarted server from all coming back at once.
    const backoff = Math.min(max, min * 2 ** this.failures++) * (1 - Math.random() / 4);
    const wait = Math.min(Math.max(backoff, error?.retryAfter ?? 0), LONGEST_TIMER);
    // Set before the callbacks run, so that one of them can close the feed.
    this.backoffTimer = setTimeout(() => this.dial(), wait);
    this.setStatus('reconnecting');
    if (error) this.pipeline.reporter.report(error);
  }

  private dial(): void {
    this.attempt = new Attempt(this.settings, this.openSocket, this);
  }

  /** `undefined` for an ending that is routine, or has been reported. */
  private explain(ending: Ending): (Error & ConnectionDetails) | undefined {
    const { connectTimeout, idleTimeout } = this.settings;
    switch (ending.why) {
      case 'closed':
        return this.explainClose(ending.code, ending.reason);
      case 'failed':
        return this.explainFailure(ending.cause);
      case 'no-answer':
        return connectionError(`The connection failed: no answer in ${connectTimeout} ms.`);
      case 'idle':
        return connectionError(`No frame came for ${idleTimeout} ms (idleTimeout), so the connection was dropped.`);
      case 'not-subscribed':
        return undefined;
    }
  }

  private explainClose(closeCode: number, closeReason: string): Error | undefined {
    // Services turn a bad token away with a normal close, and only the reason says so.
    const isRefusal = closeReason !== '' && this.pipeline.reporter.counters.events === this.eventsAtOpen;
    if (closeCode === GOING_AWAY || (ORDERLY.includes(closeCode) && !isRefusal)) return undefined;
    const detail = closeReason ? `: ${closeReason}` : '';
    return connectionError(`The connection closed with code ${closeCode}${detail}.`, { closeCode, closeReason });
  }

  private explainFailure(cause: unknown): Error {
    const { message, code, status, retryAfter } = (cause ?? {}) as Failure;
    // With these codes, ws gave up on a frame.
    if (typeof code === 'string' && code.startsWith('WS_ERR_')) {
      this.pipeline.reporter.counters.frames++;
      this.pipeline.reporter.counters.invalid++;
      if (code.endsWith('_LENGTH')) return this.pipeline.tooLarge();
      if (code.endsWith('_PARTS')) return rangeError('WINDROW_LIMIT', 'A frame came in too many fragments to read.');
    }
    const said = typeof cause === 'object' || cause === undefined ? message || code : show(cause);
    const detail = typeof said === 'string' ? `: ${said.replace(/\.$/, '')}` : '';
    return connectionError(`The connection failed${detail}.`, {
      cause,
      ...(typeof status === 'number' && { status }),
      ...(Number.isFinite(retryAfter) && { retryAfter }),
    });
  }

  private setStatus(status: FeedStatus): void {
    if (this.status === status || this.status === 'closed') return;
    this.status = status;
    this.announce();
  }

  private announce(): void {
    const { onStatus, status } = this;
    if (onStatus) guard(() => onStatus(status), this.callbackFailed);
  }
}

export function openFeed(address: unknown, options: unknown, platform: Platform, extra: unknown[]): Feed {
  refuseExtra(extra, 'connect(address, options)', 'Give all options in one object.');
  const connection = new Connection(address, options, platform);
  return connection.pipeline.withProgress({
    get status() {
      return connection.status;
    },
    send: connection.send,
    close: connection.close,
  });
}
