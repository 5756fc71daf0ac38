import { BACKFILL, DEFAULT_RATE, demand, LATE_BURSTS, makeOrder, MAX_RATE, priceLevel } from '../shop/orders.mjs';

const TICK = 25;
/** A quiet feed's heartbeats move its cursor, and with it the charts. */
const HEARTBEAT = 250;
/** The next order is never further off than this, so a higher rate takes effect soon. */
const LONGEST_GAP = 1000;
/** A frame holds at most this many orders, and this many milliseconds of them. */
const FRAME = { orders: 2000, span: 100 };
const ORDERS_PER_TICK = 20_000;
/** A client that is further behind than this many orders skips ahead. */
const BACKLOG = 500_000;
const BUFFERED_BYTES = 4 * 2 ** 20;
/** Like many real feeds, this one repeats a few orders when a client resumes. */
const REPLAYED = 50;
const FAULTS = ['nan', 'spike', 'late', 'drop'];

/**
 * The id and the time of the next order, and the rate that orders were coming at.
 * @typedef {{ id: number, time: number, rate?: number }} Cursor
 */

/** @type {(rate: unknown, otherwise: number) => number} */
const parseRate = (rate, otherwise) => (typeof rate === 'number' ? Math.min(Math.max(rate, 0), MAX_RATE) : otherwise);

/**
 * One client's stream of orders. Every message is a JSON object with a `type`. The client sends:
 * - `subscribe`: `rate`, in orders a second; and `cursor`, the last one received, to resume, or `since`, a time.
 * - `rate`, with a `rate`; and `inject`, with one of FAULTS as its `fault`.
 *
 * The server sends:
 * - `backfill` and `orders`: `orders`, and a `cursor` unless they are repeats or faults.
 * - `heartbeat`, with a `cursor` once subscribed; `subscribed`; and `error`, with a `message`.
 * - `gap`: the orders between its `from` and `to` will not be sent.
 *
 * A new client first gets BACKFILL, or up to twice that if it reaches its `since`. One that resumes gets REPLAYED
 * orders again, and then what it missed, at the rate that it had when it left.
 */
class ShopFeed {
  #socket;
  #rate = DEFAULT_RATE;
  /** @type {Cursor | undefined} */
  #cursor;
  #backfillEnd = -Infinity;
  /** While a client was away, the shop went on at the rate that it had then. */
  #outage = { end: -Infinity, rate: 0 };
  #lastSent = Date.now();
  /** The faults that are yet to happen. @type {Set<unknown>} */
  #faults = new Set();

  /** @param {import('ws').WebSocket} socket */
  constructor(socket) {
    this.#socket = socket;
  }

  /** @param {{ type?: unknown, rate?: unknown, fault?: unknown, cursor?: Cursor, since?: unknown }} message */
  receive({ type, rate, fault, cursor, since }) {
    this.#rate = parseRate(rate, this.#rate);
    if (type === 'subscribe') this.#subscribe(cursor, since);
    else if (type === 'inject') this.#queueFault(fault);
    else if (type === 'rate') this.#sendWithCursor({ type: 'heartbeat' });
    else throw new Error("type must be 'subscribe', 'rate' or 'inject'");
  }

  tick() {
    const now = Date.now();
    const cursor = this.#cursor;
    if (cursor) this.#catchUp(cursor, now);
    if (now - this.#lastSent >= HEARTBEAT) this.#sendWithCursor({ type: 'heartbeat' });
    // A fault joins the stream where it has got to. Any further on, a window would refuse it as too far ahead.
    if (!cursor || cursor.time < this.#backfillEnd) return;
    for (const fault of this.#faults) this.#inject(fault, Math.floor(Math.min(cursor.time, now)));
    this.#faults.clear();
  }

  /** @param {object} frame */
  send(frame) {
    this.#lastSent = Date.now();
    this.#socket.send(JSON.stringify(frame));
  }

  /** @param {{ type: string, orders?: object[] }} frame */
  #sendWithCursor({ type, orders }) {
    const cursor = this.#cursor && { ...this.#cursor, rate: this.#rateAt(this.#cursor.time) };
    this.send({ type, cursor, orders });
  }

  /** @param {number} time */
  #rateAt(time) {
    return time < this.#outage.end ? this.#outage.rate : this.#rate;
  }

  /**
   * @param {Cursor} cursor
   * @param {number} now
   */
  #catchUp(cursor, now) {
    const lastId = cursor.id + ORDERS_PER_TICK;
    cursor.time = Math.min(cursor.time, now + LONGEST_GAP);
    while (cursor.time < now && cursor.id < lastId && this.#socket.bufferedAmount < BUFFERED_BYTES) {
      const rate = this.#rateAt(cursor.time);
      const stretchEnd = Math.min(now, ...[this.#backfillEnd, this.#outage.end].filter((end) => end > cursor.time));
      const backfill = cursor.time < this.#backfillEnd;
      const oldest = now - Math.min(backfill ? Infinity : BACKFILL, (1000 * BACKLOG) / rate);
      if (rate === 0) {
        cursor.time = stretchEnd;
        continue;
      }
      if (cursor.time < oldest) {
        this.send({ type: 'gap', from: cursor.time, to: oldest });
        cursor.time = oldest;
        continue;
      }
      const end = Math.min(stretchEnd, cursor.time + FRAME.span);
      const gap = 1000 / (rate * demand(cursor.time));
      const level = priceLevel(cursor.time);
      const orders = [];
      for (; cursor.time < end && orders.length < FRAME.orders; cursor.time += gap) {
        orders.push(makeOrder(cursor.id++, Math.floor(cursor.time), level));
      }
      this.#sendWithCursor({ type: backfill ? 'backfill' : 'orders', orders });
    }
  }

  /**
   * @param {Cursor | undefined} cursor
   * @param {unknown} since
   */
  #subscribe(cursor, since) {
    const now = Date.now();
    this.send({ type: 'subscribed' });
    if (!cursor || !Number.isSafeInteger(cursor.id) || !Number.isFinite(cursor.time)) {
      const wanted = Math.min(now - BACKFILL, typeof since === 'number' ? since : now);
      const time = wanted < now - 2 * BACKFILL ? now - BACKFILL : wanted;
      if (wanted < time) this.send({ type: 'gap', from: wanted, to: time });
      this.#backfillEnd = now;
      this.#cursor = { id: 0, time };
      return;
    }
    const { id, time, rate } = cursor;
    this.#cursor = { id, time };
    this.#outage = { end: now, rate: parseRate(rate, this.#rate) };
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
