import { Engine } from '../bridge/engine.js';
import { Inbox } from '../bridge/inbox.js';
import { Clock } from '../clock/clock.js';
import { Gate } from '../clock/gate.js';
import { typeError } from '../errors.js';
import type { Batch, StreamEvent } from '../input/batch.js';
import type { TimeUnit } from '../input/time.js';
import type { Keys } from '../keys/keys.js';
import type { Config } from '../options/config.js';
import type { Items } from '../stats/items.js';
import { settle } from './batch-writer.js';
import { Listeners } from './listeners.js';
import { readNews } from './news.js';
import type { Schema } from './schema.js';
import type { Watcher } from './watcher.js';

/** A call that causes more steps and drops than this delivers them as it goes. */
const SLICE = 16_384;

/** Takes parsed events in the engine's place, as a publisher to shards does. */
export interface Diversion {
  writeEvent(event: StreamEvent, unit: TimeUnit): void;
  writeBatch(batch: Batch, unit: TimeUnit): void;
  settle(): void;
}

/** Keeps the engine of a window, history or cube in step with its clock, its keys and its listeners. */
export class Stream<S extends Schema = Schema> {
  isDisposed = false;
  readonly inbox: Inbox<TimeUnit>;
  readonly clock: Clock;
  readonly gate: Gate<StreamEvent>;
  /** `now` cannot reach this unless the engine is told: a step would close, a zone's offsets end, or the watcher look. */
  horizon = -Infinity;
  watcher: Watcher | undefined = undefined;
  /** Counts the times that it was cleared or disposed of, which ends any call that was under way. */
  epoch = 0;
  /** An event that is at most this long before `now` is sure to be taken. It is negative if none is. */
  readonly neverLateWithin: number;
  diversion: Diversion | undefined = undefined;
  private readonly ownEngine: Engine;
  private madeListeners: Listeners | undefined = undefined;
  /** Kept only once `lastHeard` has been asked. */
  private heardAt: number | undefined = undefined;

  constructor(
    readonly config: Config,
    readonly schema: S,
    readonly items: Items,
    readonly keys: Keys | undefined,
  ) {
    this.clock = new Clock(config);
    this.gate = new Gate(this.clock, config, {
      reportsAsItGoes: config.onStep !== undefined,
      keptFrom: config.isHistory ? (now) => this.keptFrom(now) : undefined,
    });
    this.ownEngine = new Engine(Object.assign({}, config.settings, schema.columns), this);
    // With no `now` of the whole, a mistyped year would still end a counter, or be `last` for ever.
    const judgesDay = config.followsTime ? config.settings.clockByKey : this.ownEngine.handle.takesTimes();
    if (judgesDay && config.maxAhead !== Infinity) this.gate.guards = 'day';
    this.inbox = new Inbox(this.ownEngine.address, this.clock, config.options.timeUnit, schema.valueRule);
    this.neverLateWithin = this.ownEngine.handle.neverLateWithin();
    config.neverLateWithin = Math.max(this.neverLateWithin, 0);
  }

  /** As it is. A caller's getter or clock may have disposed of it, so ask after those have run. */
  get engine(): Engine {
    if (!this.isDisposed) return this.ownEngine;
    throw typeError('WINDROW_DISPOSED', `This ${this.config.className} has been disposed. Make a new one.`);
  }

  checkAlive(): void {
    if (this.isDisposed === true) void this.engine;
  }

  /** The time by which keys are forgotten. */
  get expiryTime(): number {
    return this.config.settings.clockByKey ? this.engine.now() : this.clock.now;
  }

  /** Where a history's oldest drawer would start at `now`. */
  private keptFrom(now: number): number {
    this.config.zone?.cover(this.engine, now);
    return this.engine.drawerAt(now, -Infinity).from;
  }

  // The clock.

  /** Before a read, or any change but a push: settles a jump that waits, and reads the clock. */
  catchUp(): void {
    if (this.gate.isUnsettled === true && !this.isPaused) settle(this);
    this.readClock();
  }

  /** Reads a clock that runs, and closes the steps that this makes due. */
  readClock(): void {
    if (this.clock.runs === true || this.isDisposed === true) this.tick();
  }

  private tick(): void {
    this.checkAlive();
    if (this.isPaused) return;
    this.clock.tick();
    if (this.clock.now >= this.horizon) this.sync();
    this.checkAlive();
  }

  // The engine.

  /** Has the engine take every event and reach `now`, with no new reading of the clock. */
  sync(): Engine {
    this.drain();
    return this.engine;
  }

  /** The engine, caught up with the clock. Follow the work on it with `finish`. */
  current(): Engine {
    this.catchUp();
    return this.sync();
  }

  /** `sync`, for a change that a listener may end by disposing of the object. */
  drain(now = this.clock.now): void {
    const { engine, epoch, inbox } = this;
    if (this.isPaused) return;
    const reachesHorizon = this.clock.now >= this.horizon;
    if (this.watcher !== undefined && !this.drainForWatcher(this.watcher, now)) return;
    if (reachesHorizon) this.config.zone?.cover(engine, now);
    while (!engine.drain(inbox.cursor, now)) {
      this.deliverSlice();
      if (this.epoch !== epoch) return;
    }
    if (reachesHorizon || this.config.settings.gap > 0) this.findHorizon();
  }

  /** The inbox's events are all from before the watcher's next instant. Gives false if a listener ended the call. */
  private drainForWatcher(watcher: Watcher, now: number): boolean {
    const { engine, epoch, inbox } = this;
    const { slots, times } = inbox.takeWritten();
    if (times.length > 0) watcher.note(slots, times, engine.now());
    if (now < watcher.next) return true;
    while (!engine.drain(inbox.cursor, -Infinity)) {
      this.deliverSlice();
      if (this.epoch !== epoch) return false;
    }
    watcher.pass(now);
    return true;
  }

  /** Before any event is in the inbox. */
  watch(watcher: Watcher): void {
    this.watcher = watcher;
    this.horizon = -Infinity;
    this.gate.owner.reportsAsItGoes = true;
    if (this.clock.now > -Infinity) this.gate.forgetFirstEvents();
  }

  /** Where steps are reported, the inbox must be drained. */
  findHorizon(): void {
    const { onStep, zone } = this.config;
    this.horizon = Math.min(onStep ? this.engine.horizon() : (zone?.to ?? Infinity), this.watcher?.next ?? Infinity);
    this.clock.horizon = Math.min(this.clock.horizon, this.horizon);
  }

  // Listeners.

  /** Made at their first use, since most objects have none. */
  get listeners(): Listeners {
    this.inbox.mayOweNews = true;
    return (this.madeListeners ??= new Listeners());
  }

  get isPaused(): boolean {
    return this.madeListeners?.isPaused === true;
  }

  /** For the engine. */
  readNews(numbers: Float64Array, length: number): void {
    readNews(this, numbers, length);
  }

  /** In the middle of a call, if much has piled up. Listeners then see the object as far as the call has come. */
  deliverSlice(): void {
    if ((this.madeListeners?.length ?? 0) < SLICE) return;
    const { clock, inbox, epoch, engine, config } = this;
    const [{ now }, { limit }] = [clock, inbox];
    if (config.followsTime && !config.settings.clockByKey) clock.now = engine.now();
    inbox.close();
    engine.handle.setPaused(true);
    this.listeners.deliverInPause();
    if (this.epoch !== epoch) return;
    engine.handle.setPaused(false);
    clock.now = now;
    inbox.limit = limit;
  }

  /** Runs a change, and then the listeners. One that a listener asks for in the middle of a call waits for its end. */
  change(work: () => void): void {
    if (this.isPaused) return this.listeners.defer(work);
    work();
    this.finish(undefined);
  }

  /** Runs the listeners, for what the call caused. */
  finish<T>(result: T): T {
    if (this.madeListeners?.isIdle === false) this.madeListeners.finish();
    return result;
  }

  // The rest.

  /** See `Description`. With the inbox closed, the next push comes by way of `noteHeard`. */
  lastHeard(): number {
    this.inbox.close();
    return (this.heardAt ??= Date.now());
  }

  noteHeard(): void {
    if (this.heardAt !== undefined) this.heardAt = Date.now();
  }

  /** Forgets the text of items that nothing holds any more. */
  sweepItems(): void {
    // A call that is under way or waiting has codes for its items, which no window holds yet.
    if (this.isPaused || this.madeListeners?.hasChanges) return;
    const engine = this.sync();
    const inWindows = this.items.isExact ? engine.itemCodes() : [];
    const aside = this.gate.kept.flatMap(({ fields }) => fields.map((field) => field ?? 0));
    const codes = new Float64Array(inWindows.length + aside.length);
    codes.set(inWindows);
    codes.set(aside, inWindows.length);
    this.items.sweep(codes);
  }

  clear(): void {
    this.sync().clear(this.inbox.cursor);
    this.forgetAll();
  }

  dispose(): void {
    if (this.isDisposed) return;
    this.ownEngine.dispose();
    this.isDisposed = true;
    this.forgetAll();
  }

  private forgetAll(): void {
    this.epoch++;
    this.horizon = -Infinity;
    this.inbox.close();
    this.gate.clear();
    this.items.sweep([]);
    this.keys?.clear();
    this.watcher?.clear();
    this.madeListeners?.discard();
  }
}
