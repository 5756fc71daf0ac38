import { BACKFILL, DEFAULT_RATE, demand, LATE_BURSTS, makeOrder, MAX_RATE, priceLevel } from '../shop/orders.mjs';

const TICK = 25;
const HEARTBEAT = 1000;
/** A frame holds at most this many orders, and this many milliseconds of them. */
const FRAME = { orders: 2000, span: 100 };
const ORDERS_PER_TICK = 20_000;
/** A client that is further behind than this many orders skips ahead. */
const BACKLOG = 500_000;
const BUFFERED_BYTES = 4 * 2 ** 20;
/** Like many real feeds, this one repeats a few orders when a client resumes. */
const REPLAYED = 50;
const FAULTS = ['nan', 'spike', 'late', 'drop'];

/** One client's stream of orders. docs/dashboard.md lists the messages. */
class ShopFeed {
  #socket;
  #rate = DEFAULT_RATE;
  /** The id and the time of the next order. @type {{ id: number, time: number } | undefined} */
  #cursor;
  #backfillEnd = -Infinity;
  #lastSent = Date.now();
  /** The faults that are yet to happen. @type {Set<unknown>} */
  #faults = new Set();

  /** @param {import('ws').WebSocket} socket */
  constructor(socket) {
    this.#socket = socket;
  }

  /** @param {{ type?: unknown, rate?: unknown, fault?: unknown, cursor?: { id: number, time: number } }} message */
  receive({ type, rate, fault, cursor }) {
    if (typeof rate === 'number') this.#rate = Math.min(Math.max(rate, 0), MAX_RATE);
    if (type === 'subscribe') this.#subscribe(cursor);
    else if (type === 'inject') this.#queueFault(fault);
    else if (type !== 'rate') throw new Error("type must be 'subscribe', 'rate' or 'inject'");
  }

  tick() {
    const now = Date.now();
    const cursor = this.#cursor;
    if (now - this.#lastSent >= HEARTBEAT) this.send({ type: 'heartbeat' });
    if (!cursor) return;
    const longestLag = this.#rate === 0 ? 0 : Math.min(BACKFILL, (1000 * BACKLOG) / this.#rate);
    cursor.time = Math.min(Math.max(cursor.time, now - longestLag), now + HEARTBEAT);
    const lastId = cursor.id + ORDERS_PER_TICK;
    while (cursor.time < now && cursor.id < lastId && this.#socket.bufferedAmount < BUFFERED_BYTES) {
      const backfill = cursor.time < this.#backfillEnd;
      const end = Math.min(backfill ? this.#backfillEnd : now, cursor.time + FRAME.span);
      const gap = 1000 / (this.#rate * demand(cursor.time));
      const level = priceLevel(cursor.time);
      const orders = [];
      for (; cursor.time < end && orders.length < FRAME.orders; cursor.time += gap) {
        orders.push(makeOrder(cursor.id++, Math.floor(cursor.time), level));
      }
      this.send({ type: backfill ? 'backfill' : 'orders', cursor, orders });
    }
    // A fault joins the stream where it has got to. Any further on, a window would refuse it as too far ahead.
    if (cursor.time < this.#backfillEnd) return;
    for (const fault of this.#faults) this.#inject(fault, Math.floor(Math.min(cursor.time, now)));
    this.#faults.clear();
  }

  /** @param {object} frame */
  send(frame) {
    this.#lastSent = Date.now();
    this.#socket.send(JSON.stringify(frame));
  }

  /** @param {{ id: number, time: number } | undefined} cursor */
  #subscribe(cursor) {
    this.send({ type: 'subscribed' });
    if (!cursor || !Number.isSafeInteger(cursor.id) || !Number.isFinite(cursor.time)) {
      this.#backfillEnd = Date.now();
      this.#cursor = { id: 0, time: this.#backfillEnd - BACKFILL };
      return;
    }
    const { id, time } = cursor;
    this.#cursor = { id, time };
    const length = Math.min(REPLAYED, id);
    const orders = Array.from({ length }, (_, i) => makeOrder(id - length + i, Math.floor(time), priceLevel(time)));
    this.send({ type: 'orders', orders });
  }

  /** @param {unknown} fault */
  #queueFault(fault) {
    if (!FAULTS.some((name) => name === fault)) throw new Error(`fault must be one of ${FAULTS.join(', ')}`);
    this.#faults.add(fault);
  }

  /**
   * @param {unknown} fault
   * @param {number} now
   */
  #inject(fault, now) {
    /** @type {(index: number, delay: number) => import('../shop/orders.mjs').Order} */
    const extra = (index, delay) => ({ ...makeOrder(index, now - delay, priceLevel(now)), id: crypto.randomUUID() });
    if (fault === 'drop') {
      this.#socket.terminate();
    } else if (fault === 'nan' || fault === 'spike') {
      this.send({ type: 'orders', orders: [{ ...extra(0, 0), amount: fault === 'nan' ? 'NaN' : 1e20, fault: true }] });
    } else {
      for (const { orders, delay } of LATE_BURSTS) {
        this.send({ type: 'orders', orders: Array.from({ length: orders }, (_, i) => extra(i, delay)) });
      }
    }
  }
}

/**
 * Streams shop orders to a client until it goes.
 * @param {import('ws').WebSocket} socket
 */
export function serveShop(socket) {
  const feed = new ShopFeed(socket);
  const timer = setInterval(() => feed.tick(), TICK).unref();
  socket.on('close', () => clearInterval(timer));
  socket.on('error', () => socket.terminate());
  socket.on('message', (data) => {
    try {
      feed.receive(JSON.parse(String(data)));
    } catch (error) {
      feed.send({ type: 'error', message: error instanceof Error ? error.message : String(error) });
    }
  });
}
