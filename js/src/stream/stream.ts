import { Clock } from '../clock/clock.js';
import { Gate } from '../clock/gate.js';
import type { Config } from '../options/config.js';
import { sendSettings } from '../options/send.js';
import { type Address, calls, check, checked, exchange, heap, native, receiveNumbers } from '../engine/module.js';
import { typeError } from '../errors.js';
import type { DropReason, StreamEvent } from '../input/batch.js';
import { anyHas, Trait } from '../stats/catalog.js';
import { Items } from '../stats/items.js';
import type { ResultShape } from '../stats/results.js';
import { alike } from './alike.js';
import { settle } from './batch-writer.js';
import { DimensionKeys } from './dimension-keys.js';
import { Inbox } from './inbox.js';
import { type Keys, SimpleKeys } from './keys.js';
import { Outbox } from './outbox.js';

/** A call that causes more steps and drops than this delivers them as it goes. */
const SLICE = 16_384;

/** For all that take no text, and so keep no items. */
const NUMBERS = /* @__PURE__ */ new Items([], { areNumbers: true });

let undisposed: FinalizationRegistry<Address> | undefined;

/** Keeps the module's half of a window or history in step with its clock, its keys and its listeners. */
export class Stream {
  /** Of the module's half; 0 once disposed of. */
  address: number;
  readonly inbox: Inbox;
  readonly clock: Clock;
  readonly keys: Keys | undefined;
  readonly shape: ResultShape;
  /** Whether a read may have to be followed by `finishRead`. */
  readonly mayHaveNews: boolean;
  /** `now` cannot reach this without `reach`: a step would close, or a time zone's offsets run out. */
  horizon = -Infinity;
  /** Counts the times that it was cleared or disposed of, which ends any call that was under way. */
  epoch = 0;
  /** How many events were late before the gate last had the module's half emptied, which forgot them. */
  lateBefore = 0;
  readonly gate: Gate<StreamEvent>;
  readonly items: Items;
  readonly takesPairs: boolean;
  private madeOutbox: Outbox | undefined = undefined;
  /** Defined while listeners run in the middle of a call: the changes that they ask for, which must wait for its end. */
  private deferred: (() => void)[] | undefined = undefined;
  private waiting: (() => void)[] = [];
  /** Kept only once `lastHeard` has been asked. */
  private heardAt: number | undefined = undefined;

  constructor(readonly config: Config) {
    const { stats, maxKeys, dimensions, onStep, onDrop } = config;
    this.clock = new Clock(config);
    this.gate = new Gate(this.clock, config, {
      reportsAsItGoes: onStep !== undefined,
      keptFrom: config.settings.partition ? (now) => this.keptFrom(now) : undefined,
    });
    const items = new Items(stats, { keepsText: onDrop !== undefined, areNumbers: config.settings.counter });
    this.items = items.takesText ? items : NUMBERS;
    const { parts, shape } = alike(config);
    Object.assign(config, parts);
    this.shape = shape;
    this.keys = dimensions ? new DimensionKeys(maxKeys, dimensions) : maxKeys > 0 ? new SimpleKeys(maxKeys) : undefined;
    this.mayHaveNews = Boolean(this.keys ?? onStep ?? onDrop);
    this.takesPairs = anyHas(stats, Trait.takesPairs);
    this.address = checked(native().makeStream(sendSettings(config.settings)));
    if (onDrop) native().listDrops(this.address);
    this.inbox = new Inbox(this.address);
    (undisposed ??= new FinalizationRegistry(native().deleteStream)).register(this, this.address, this);
  }

  /** The module's half as it is. A caller's getter or clock may have disposed of it, so ask after those have run. */
  get engine(): Address {
    if (this.address !== 0) return this.address;
    throw typeError('WINDROW_DISPOSED', `This ${this.config.className} has been disposed. Make a new one.`);
  }

  /** Made at its first use, since most objects have no listener. */
  get outbox(): Outbox {
    return (this.madeOutbox ??= new Outbox());
  }

  get isPaused(): boolean {
    return this.deferred !== undefined;
  }

  /** Where a history's oldest drawer would start at `now`. */
  private keptFrom(now: number): number {
    this.config.zone?.cover(this.engine, now);
    native().findDrawer(this.engine, now, -Infinity);
    check();
    return heap.f64[exchange.results];
  }

  checkAlive(): void {
    void this.engine;
  }

  /** Before a read, or any change but a push: settles a jump that waits, and reads the clock. */
  catchUp(): void {
    if (this.gate.isUnsettled === true && !this.isPaused) settle(this);
    this.readClock();
  }

  /** Reads a clock that runs, and closes the steps that this makes due. */
  readClock(): void {
    if (this.clock.runs === true || this.address === 0) this.tick();
  }

  private tick(): void {
    this.checkAlive();
    if (this.isPaused) return;
    this.clock.tick();
    this.checkAlive();
    this.reach(this.clock.now);
    this.checkAlive();
  }

  /** Makes the module ready for a time. */
  reach(time: number): void {
    if (time < this.horizon || time === -Infinity || this.isPaused) return;
    const { epoch } = this;
    this.config.zone?.cover(this.engine, time);
    if (this.config.onStep) this.closeSteps(time);
    if (this.epoch === epoch) this.findHorizon();
  }

  /** Where steps are reported, the inbox must be drained. */
  findHorizon(): void {
    const { onStep, zone } = this.config;
    this.horizon = onStep ? calls._horizonOf(this.address) : (zone?.to ?? Infinity);
    this.clock.horizon = Math.min(this.clock.horizon, this.horizon);
  }

  private closeSteps(time: number): void {
    const { address, epoch, keys, outbox, shape } = this;
    const onStep = this.config.onStep as NonNullable<Config['onStep']>;
    this.inbox.drain();
    this.takeDrops();
    for (let slot: number; (slot = checked(calls._closeStep(address, time)) - 1) >= 0;) {
      const from = heap.f64[exchange.step];
      const to = heap.f64[exchange.step + 1];
      const stats = shape.latest();
      outbox.add(onStep, keys ? { key: keys.keyOf(slot), from, to, stats } : { from, to, stats });
      this.deliverSlice();
      if (this.epoch !== epoch) return;
    }
    this.inbox.drain(time);
  }

  /** In the middle of a call, if much has piled up. Listeners then see the object as far as the call has come. */
  deliverSlice(): void {
    if ((this.madeOutbox?.length ?? 0) < SLICE) return;
    const { clock, inbox, epoch, waiting } = this;
    const [{ now }, { limit }] = [clock, inbox];
    if (this.config.followsTime) clock.now = native().now(this.engine);
    inbox.close();
    this.deferred = waiting;
    this.outbox.deliver();
    this.deferred = undefined;
    if (this.epoch !== epoch) return;
    clock.now = now;
    inbox.limit = limit;
  }

  /** See `Description`. With the inbox closed, the next push comes by way of `noteHeard`. */
  lastHeard(): number {
    this.inbox.close();
    return (this.heardAt ??= Date.now());
  }

  noteHeard(): void {
    if (this.heardAt !== undefined) this.heardAt = Date.now();
  }

  /** Runs a change, and then the listeners. One that a listener asks for in the middle of a call waits for its end. */
  change(work: () => void): void {
    if (this.deferred) return void this.deferred.push(work);
    work();
    this.finish(undefined);
  }

  /** Has the module take every event and reach `now`, with no new reading of the clock, and hears what came of it. */
  sync(): Address {
    this.checkAlive();
    this.reach(this.clock.now);
    const { engine } = this;
    this.inbox.drain(this.clock.now);
    if (this.mayHaveNews) this.takeNews();
    return engine;
  }

  /** The module's half, caught up with the clock. Follow the work on it with `finish`. */
  current(): Address {
    this.catchUp();
    return this.sync();
  }

  /** The inbox must be drained, since a slot that is free must have no event on its way. */
  private takeNews(): void {
    if (!calls._hasNews(this.address)) return;
    this.takeDrops();
    const { address, keys } = this;
    // A call that is under way has its slots already.
    if (!keys || this.isPaused) return;
    for (let slot: number; (slot = calls._takeForgotten(address) - 1) >= 0;) keys.release(slot);
  }

  takeDrops(): void {
    if (!this.config.onDrop || !calls._hasNews(this.address)) return;
    const drops = receiveNumbers(() => native().sendDrops(this.engine));
    for (let i = 0; i < drops.length; i += 6) {
      const [value, y] = [i + 2, i + 4].map((at) => (drops[at] ? null : drops[at + 1]));
      this.reportDrop('late', { key: this.keys?.keyOf(drops[i]) ?? 0, value, y, time: drops[i + 1] });
    }
  }

  reportDrop(reason: DropReason, { key, value, y, time, watchDrop }: StreamEvent): void {
    if (watchDrop) this.outbox.add(watchDrop(), reason);
    if (!this.config.onDrop) return;
    const item = value === null ? null : this.items.itemOf(value);
    this.outbox.add(this.config.onDrop, {
      reason,
      ...(this.keys && { key }),
      value: item,
      ...(this.takesPairs && { y }),
      time,
    });
  }

  /** For a read that has drained the inbox by itself. */
  finishRead(): void {
    this.takeNews();
    this.finish(undefined);
  }

  /** Runs the listeners, for what the call caused. */
  finish<T>(result: T): T {
    if (this.waiting.length > 0 && !this.isPaused) this.runWaiting();
    if (this.madeOutbox?.isIdle === false) this.outbox.finish();
    return result;
  }

  /** Before any listener can ask for more, so that changes take effect in the order in which they were asked for. */
  private runWaiting(): void {
    while (this.waiting.length > 0) {
      const { epoch } = this;
      for (const work of this.waiting.splice(0)) if (this.epoch === epoch) this.outbox.attempt(work, undefined);
    }
  }

  /** Forgets the text of items that nothing holds any more. */
  sweepItems(): void {
    // A call that is under way or waiting has codes for its items, which no window holds yet.
    if (this.isPaused || this.waiting.length > 0) return;
    const engine = this.sync();
    const inWindows = this.items.isExact ? receiveNumbers(() => native().sendHeldValues(engine)) : [];
    const aside = this.gate.kept.map((event) => event.value ?? 0);
    const values = new Float64Array(inWindows.length + aside.length);
    values.set(inWindows);
    values.set(aside, inWindows.length);
    this.items.sweep(values);
  }

  clear(): void {
    native().clear(this.sync(), false);
    check();
    this.forgetAll();
  }

  dispose(): void {
    if (this.address === 0) return;
    undisposed?.unregister(this);
    native().deleteStream(this.address);
    this.address = 0;
    this.forgetAll();
  }

  private forgetAll(): void {
    this.epoch++;
    this.horizon = -Infinity;
    this.inbox.close();
    this.gate.clear();
    this.lateBefore = 0;
    this.items.sweep([]);
    this.keys?.clear();
    this.madeOutbox?.discard();
    this.waiting.length = 0;
  }
}
