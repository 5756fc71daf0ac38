import type { NatsConnection } from '@nats-io/nats-core';
import type { Ruling } from '../clock/ruling.js';
import { checkResolution } from '../input/duration.js';
import { atIndex, rangeError, show, typeError } from '../errors.js';
import type { Stat, MergeableStat } from '../stats/types.js';
import type { DefaultHistoryStat } from '../options/types.js';
import { type Batch, batchOf, type StreamEvent } from '../input/batch.js';
import { parseDuration } from '../input/duration.js';
import type { AnyKey } from '../input/key.js';
import { checkOptions, type Options, parseInteger } from '../input/options.js';
import { columnsOfRows } from '../input/rows.js';
import { INTAKE, type Intake } from '../intake.js';
import { LIMITS } from '../limits.js';
import type { Item } from '../stats/items.js';
import { admitted, callOf } from '../stream/admitted.js';
import type { Stream } from '../stream/stream.js';
import type { Writer } from '../stream/writer.js';
import { construct, core, type Kind, type Local } from './core.js';
import { establish } from './definition.js';
import { PATIENCE } from './failures.js';
import { Outlet } from './outlet.js';
import { parseDelay, Site, SITE_OPTIONS } from './site.js';
import type { Publisher, PublisherOptions } from './types.js';

/** Where nothing goes by time, stamps still rise, so that they keep the order of events. It is exact until 2109. */
const LEAST_STEP = 2 ** -10;

/** Checks and stamps events with the writer and the clock of an object that never gets any, and sends them on. */
class ShardPublisher {
  readonly #model: Local;
  readonly #stream: Stream;
  readonly #writer: Writer;
  readonly #outlet: Outlet;
  #lastStamp = -Infinity;
  #willSettle = false;
  #closing: Promise<void> | undefined;

  constructor(model: Local, outlet: Outlet) {
    this.#model = model;
    this.#stream = model.stream;
    this.#writer = model.writer;
    this.#outlet = outlet;
    // What has been sent cannot be taken back.
    model.stream.gate.forgetFirstEvents();
    outlet.onHeartbeat = () => this.#keepTime();
  }

  /** Once it has stamped an event, its `now` follows the wall clock, as an object's would. */
  #keepTime(): number {
    const { clock, config } = this.#stream;
    if (!clock.hasStamped || !config.followsTime) return -Infinity;
    clock.reach(Date.now());
    return clock.now;
  }

  push(key: unknown, value: unknown, time?: unknown): void {
    this.#checkOpen();
    if (time === undefined && arguments.length > 2) this.#stream.gate.checkAbsentTimes();
    this.#send(this.#writer.parseEvent(key, value, core.NO_Y, time));
  }

  pushPair(key: unknown, x: unknown, y: unknown, time?: unknown): void {
    this.#checkOpen();
    if (time === undefined && arguments.length > 3) this.#stream.gate.checkAbsentTimes();
    this.#send(this.#writer.parseEvent(key, x, y, time));
  }

  pushMany(keys: unknown, values: unknown, times?: unknown): void {
    this.pushPairs(keys, values, core.NO_Y, times);
  }

  pushPairs(keys: unknown, xs: unknown, ys: unknown, times?: unknown): void {
    this.#checkOpen();
    const batch = this.#writer.parseBatch(keys, xs, ys, times);
    if (batch.times) this.#stream.gate.checkAbsentTimes(batch.times);
    this.#outlet.checkRoom(batch.values.numbers.length);
    batch.keys?.forEach((key, i) => {
      try {
        this.#outlet.checkFits(key, this.#itemOf(valueAt(batch.values, i)));
      } catch (error) {
        throw atIndex(error, 'values', i);
      }
    });
    this.#sendBatch(batch);
  }

  pushRows(rows: unknown, fields: unknown): void {
    const { takesPairs: pairs, config } = this.#stream;
    const { keys, values, ys, times } = columnsOfRows(rows, fields, {
      keyed: true,
      pairs,
      dimensions: config.dimensions,
    });
    this.pushPairs(keys, values, ys ?? core.NO_Y, times);
  }

  advance(time: unknown): void {
    this.#checkOpen();
    this.#outlet.checkRoom(1);
    this.#settle();
    this.#model.advance(time as number);
    if (this.#stream.config.followsTime) this.#outlet.advance(this.#stream.clock.now);
  }

  flush(): Promise<void> {
    this.#settle();
    return this.#closing ?? this.#outlet.flush();
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#finish());
  }

  async #finish(): Promise<void> {
    this.#sendRuling(batchOf([]), this.#stream.gate.finish());
    try {
      await this.#outlet.close();
    } finally {
      this.#model.dispose();
    }
  }

  get [INTAKE](): Intake {
    this.#checkOpen();
    return {
      ...this.#writer.intake(),
      push: (batch, onRefused, watchDrop) => {
        for (let i = 0; i < batch.length; i++) {
          try {
            this.#checkOpen();
            this.#send(this.#writer.parseFromFeed(batch, i, watchDrop));
          } catch (error) {
            onRefused(i, error);
          }
        }
        this.#stream.finish(undefined);
      },
    };
  }

  #checkOpen(): void {
    if (this.#closing) throw typeError('WINDROW_DISPOSED', 'This publisher has been closed. Make a new one.');
  }

  #itemOf(value: number | null): Item | null {
    const { items } = this.#stream;
    return value !== null && items.takesText ? items.itemOf(value) : value;
  }

  #stampInOrder(): number {
    return (this.#lastStamp = Math.max(Date.now(), this.#lastStamp + LEAST_STEP));
  }

  #send(event: StreamEvent): void {
    const { config, clock, gate } = this.#stream;
    const item = this.#itemOf(event.value);
    this.#outlet.checkRoom(1);
    this.#outlet.checkFits(event.key, item);
    if (!gate.isRoutine(event.time)) return this.#sendBatch(batchOf([event]), event);
    const wasStamped = Number.isNaN(event.time);
    const time = !wasStamped ? event.time : config.followsTime ? clock.stamp() : this.#stampInOrder();
    checkResolution(config.settings.duration, time);
    event.time = time;
    gate.accept(event, wasStamped);
    if (clock.hasStamped) this.#outlet.noteStamp();
    this.#outlet.add(event.key, item, event.y, time);
  }

  #sendBatch(given: Batch, only?: StreamEvent): void {
    if (given.values.numbers.length === 0) return;
    if (!this.#stream.config.followsTime) return this.#sendRows(given);
    this.#sendRuling(given, this.#admit(given, only));
    if (!this.#stream.gate.isUnsettled || this.#willSettle) return;
    // Shards are read with no word to the publisher, so a jump waits only for the pushes that follow at once.
    this.#willSettle = true;
    queueMicrotask(() => {
      this.#willSettle = false;
      this.#settle();
    });
  }

  #settle(): void {
    const { gate } = this.#stream;
    if (gate.isUnsettled) this.#sendRuling(batchOf([]), gate.settle());
  }

  #sendRuling(given: Batch, ruling: Ruling<StreamEvent>): void {
    this.#sendRows(admitted(given, ruling));
    this.#sendAhead(ruling.dropped);
    if (ruling.error) throw ruling.error;
  }

  #sendRows({ keys, values, ys, times }: Batch): void {
    if (this.#stream.clock.hasStamped) this.#outlet.noteStamp();
    for (let i = 0; i < values.numbers.length; i++) {
      const time = times?.numbers[i] ?? NaN;
      const key = (keys as AnyKey[])[i];
      this.#outlet.add(
        key,
        this.#itemOf(valueAt(values, i)),
        valueAt(ys, i),
        Number.isNaN(time) ? this.#stampInOrder() : time,
      );
    }
  }

  /** It throws and changes nothing, or moves the clock. */
  #admit(given: Batch, only?: StreamEvent): Ruling<StreamEvent> {
    const { config, clock, gate } = this.#stream;
    const before = gate.checkpoint();
    try {
      const ruling = gate.admit(callOf(given, config.options.timeUnit, only));
      checkResolution(config.settings.duration, clock.now);
      return ruling;
    } catch (error) {
      gate.rollBack(before);
      throw error;
    }
  }

  #sendAhead(events: readonly StreamEvent[]): void {
    for (const { key, value, y, time, watchDrop } of events) {
      this.#outlet.add(key, this.#itemOf(value), y, time, true);
      if (watchDrop) this.#stream.outbox.add(watchDrop(), 'ahead');
    }
  }
}

function parseKind({ window, history }: Options): Kind {
  if ((window === undefined) !== (history === undefined)) return window === undefined ? 'history' : 'window';
  throw typeError(
    'WINDROW_INVALID_OPTION',
    'publisher takes either history, the options of a KeyedHistory, or window, those of a KeyedWindow.',
  );
}

function modelOf(kind: Kind, input: unknown): Local {
  if (typeof input !== 'object' || input === null) checkOptions(input, [], kind);
  const options = input as Options;
  if (options.clock !== undefined && options.clock !== 'event') {
    throw rangeError(
      'WINDROW_INVALID_OPTION',
      `Shards are on the event clock, so that a replay gives the same state; got clock: ${show(options.clock)}. Call advance to move it.`,
    );
  }
  const listener = ['onStep', 'onDrop'].find((name) => options[name] !== undefined);
  if (listener) throw rangeError('WINDROW_INVALID_OPTION', `${listener} runs on the workers. Give it to serve.`);
  // With a listener, the model can give back the text of any item.
  return construct(kind, { ...options, clock: 'event', onDrop() {} });
}

const OPTIONS = [
  ...SITE_OPTIONS,
  'shards',
  'history',
  'window',
  'replicas',
  'maxAge',
  'maxBytes',
  'maxPending',
  'timeout',
];

/** Creates the name's streams unless they exist, and gives what writes events to them. */
export async function publisher<
  H extends MergeableStat = DefaultHistoryStat,
  W extends Stat = Stat,
  D extends string = never,
>(nats: NatsConnection, options: PublisherOptions<H, W, D>): Promise<Publisher<D>> {
  const given = checkOptions(options, OPTIONS, 'publisher');
  const site = await Site.open(nats, given);
  const { replicas, maxAge, maxBytes, maxPending = 2 ** 27 } = given;
  const storage = {
    replicas: replicas === undefined ? undefined : parseInteger(replicas, 'replicas', 1, 5),
    maxAge: maxAge === undefined || maxAge === Infinity ? 0 : Math.ceil(parseDuration(maxAge, 'maxAge')),
  };
  const keeping = {
    trims: maxAge === undefined,
    maxBytes: maxBytes === undefined ? undefined : parseInteger(maxBytes, 'maxBytes', 2 ** 21, 2 ** 42),
  };
  const sending = {
    shards: parseInteger(given.shards, 'shards', 1, LIMITS.shards),
    maxPending: parseInteger(maxPending, 'maxPending', 1024, Number.MAX_SAFE_INTEGER),
    timeout: parseDelay(given.timeout, 'timeout', PATIENCE),
  };
  const kind = parseKind(given);
  const model = modelOf(kind, given[kind]);
  const outlet = new Outlet(site, model.stream, sending);
  try {
    const { stored, spanIsText } = model.stream.config;
    await establish(site, { shards: sending.shards, kind, options: stored, spanIsText, ...keeping }, storage);
    await outlet.open();
  } catch (error) {
    outlet.stop();
    model.dispose();
    throw error;
  }
  return new ShardPublisher(model, outlet);
}
