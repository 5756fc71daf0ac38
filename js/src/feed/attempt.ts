import type { WindrowError } from '../errors.js';
import { asBytes } from './bytes.js';
import { isPromise, type OnFailure } from './callbacks.js';
import type { Later, SocketOptions, Wire } from './socket-options.js';
import type { ConnectionDetails } from './types.js';

/** A WebSocket, of the platform or of ws. */
export interface Socket extends Pick<WebSocket, 'readyState' | 'binaryType' | 'addEventListener' | 'close'> {
  send(data: Wire): void;
  /** Where `close` would cut them off: waits until the server has read all that was sent, and says if it has. */
  delivered?(): Promise<boolean>;
}

export type OpenSocket = (address: string, protocols: string[] | undefined) => Socket;

export type ConnectionError = WindrowError & ConnectionDetails;

export function connectionError(message: string, details?: ConnectionDetails & { cause?: unknown }): ConnectionError {
  return Object.assign(new Error(message), { code: 'WINDROW_CONNECTION' as const }, details);
}

export type Ending =
  | { why: 'closed'; code: number; reason: string }
  | { why: 'failed'; cause: unknown }
  | { why: 'no-answer' | 'idle' | 'not-subscribed' };

export interface AttemptListener {
  opened(): void;
  received(data: string | Uint8Array): void;
  /** `served` is how long the connection was of use, in milliseconds. */
  ended(ending: Ending, served: number): void;
  callbackFailed: OnFailure;
}

type Timer = ReturnType<typeof setTimeout> | undefined;

const OPEN = 1;

/** One socket, from asking for its address to its end. Every timer is its own, and after its end it is deaf. */
export class Attempt {
  private socket: Socket | undefined;
  private isOver = false;
  private hasSentForUser = false;
  private openedAt: number | undefined;
  private lastHeard = 0;
  private readonly connectTimer: Timer;
  private pingTimer: Timer;
  private idleTimer: Timer;

  constructor(
    private readonly settings: SocketOptions,
    openSocket: OpenSocket,
    private readonly listener: AttemptListener,
  ) {
    this.connectTimer = setTimeout(() => this.end({ why: 'no-answer' }), settings.connectTimeout);
    this.dial(openSocket).catch((cause: unknown) => this.end({ why: 'failed', cause }));
  }

  send(wire: Wire): boolean {
    const isSent = this.transmit(wire);
    this.hasSentForUser ||= isSent;
    return isSent;
  }

  /** Ends it without a word to the listener. The promise says whether the server got what `send` accepted. */
  async stop(): Promise<boolean> {
    this.isOver = true;
    clearTimeout(this.connectTimer);
    clearInterval(this.pingTimer);
    clearTimeout(this.idleTimer);
    const { socket } = this;
    const mustWait = this.hasSentForUser && socket?.readyState === OPEN && socket.delivered;
    const isDelivered = !mustWait || (await mustWait.call(socket));
    if (socket && socket.readyState <= OPEN) socket.close(1000);
    return isDelivered;
  }

  private async dial(openSocket: OpenSocket): Promise<void> {
    // The address function may use the feed, which connect() has yet to return.
    await Promise.resolve();
    const address = this.isOver ? '' : await this.settings.address();
    if (this.isOver) return;
    const socket = (this.socket = openSocket(address, this.settings.protocols));
    socket.binaryType = 'arraybuffer';
    socket.addEventListener('open', () => this.opened());
    socket.addEventListener('message', (event) => this.received(event.data));
    socket.addEventListener('close', ({ code, reason }) => this.end({ why: 'closed', code, reason }));
    socket.addEventListener('error', (event) => this.end({ why: 'failed', cause: (event as ErrorEvent).error }));
  }

  private opened(): void {
    if (this.isOver) return;
    const { subscriptions, ping, idleTimeout } = this.settings;
    this.openedAt = this.lastHeard = performance.now();
    if (ping) this.pingTimer = setInterval(() => void this.sendMade(ping.messages), ping.every);
    if (idleTimeout) this.watchForSilence(idleTimeout, idleTimeout);
    void this.sendMade(subscriptions).then((isSent) => {
      // A socket that is open but not subscribed would stay silent for good.
      if (isSent) clearTimeout(this.connectTimer);
      else this.end({ why: 'not-subscribed' });
    });
    this.listener.opened();
  }

  /** Messages that need no waiting for go out at once. False if making them failed. */
  private async sendMade(make: () => Later<Wire[]>): Promise<boolean> {
    try {
      const made = make();
      for (const wire of isPromise(made) ? await made : made) this.transmit(wire);
      return true;
    } catch (error) {
      this.listener.callbackFailed(error);
      return false;
    }
  }

  private transmit(wire: Wire): boolean {
    if (this.isOver || this.socket?.readyState !== OPEN) return false;
    this.socket.send(wire);
    return true;
  }

  private received(input: unknown): void {
    if (this.isOver) return;
    if (this.settings.idleTimeout) this.lastHeard = performance.now();
    this.listener.received(asBytes(input) ?? (input as string));
  }

  /** `wait` is what is left of `limit`. One timer for each quiet spell costs less than one for each frame. */
  private watchForSilence(limit: number, wait: number, confirming = false): void {
    this.idleTimer = setTimeout(() => {
      const left = this.lastHeard + limit - performance.now();
      if (left > 0) return this.watchForSilence(limit, left);
      // After a long task, timers run before the frames that came meanwhile are read.
      if (!confirming) return this.watchForSilence(limit, 10, true);
      this.end({ why: 'idle' });
    }, wait);
  }

  private end(ending: Ending): void {
    if (this.isOver) return;
    // A server that has failed is not waited for.
    this.hasSentForUser = false;
    void this.stop();
    const isSilent = ending.why === 'idle' || ending.why === 'no-answer';
    const until = isSilent ? this.lastHeard : performance.now();
    this.listener.ended(ending, this.openedAt === undefined ? 0 : until - this.openedAt);
  }
}
