import type { Config } from '../config/config.js';
import { withTiers } from '../config/history.js';
import { check, checked, exchange, heap, native, receiveNumbers } from '../engine/module.js';
import { settingsFor } from '../config/settings.js';
import { typeError } from '../errors.js';
import type { Stream } from '../generated/module.js';
import { type Key, parseKey } from '../input/key.js';
import { parseTime } from '../input/time.js';
import { anyHas, Trait } from '../stats/catalog.js';
import { Items } from '../stats/items.js';
import { Clock } from '../clock/clock.js';
import { Keys, NO_SLOT } from './keys.js';
import { ResultShape } from './results.js';
import { Stage } from './stage.js';
import { Steps } from './steps.js';

let undisposed: FinalizationRegistry<Stream> | undefined;

/** The state behind each of the four public classes: the module's stream, and what JavaScript keeps beside it. */
export class Core {
  readonly clock: Clock;
  readonly items: Items;
  readonly shape: ResultShape;
  readonly stage = new Stage();
  readonly keys: Keys | undefined;
  readonly takesPairs: boolean;
  readonly needsTimes: boolean;
  readonly canStage: boolean;
  /** The index of `topK` among the stats, or -1. */
  readonly listIndex: number;
  /** Of the module's stream, for the per-event calls. */
  readonly address: number;
  /** The address of its glider (cpp/engine/series/glider.hpp), and again for each short cut that it has; else 0. */
  glider = 0;
  glides = 0;
  glidesMaxAlone = 0;
  slidesSorted = 0;
  /** Whether a number can go straight into the module, with no stage, item or step to see to. */
  takesPlainly: boolean;
  private handle: Stream | undefined;
  private readonly steps: Steps | undefined;

  constructor(readonly config: Config) {
    const { stats, maxKeys, onStep } = config;
    this.clock = new Clock(config);
    this.items = new Items(stats);
    this.shape = new ResultShape(stats);
    this.keys = maxKeys > 0 ? new Keys(maxKeys) : undefined;
    this.steps = onStep && new Steps(onStep);
    this.takesPairs = anyHas(stats, Trait.takesPairs);
    this.needsTimes = config.followsTime || anyHas(stats, Trait.takesTimes);
    this.listIndex = stats.findIndex((stat) => stat.traits & Trait.isList);
    this.handle = checked(
      native().makeStream(withTiers(settingsFor(stats, config.statOptions, config.fields), config)),
    );
    this.address = this.handle.address();
    this.canStage = this.handle.canStage();
    this.takesPlainly = !this.canStage && !this.takesPairs && !this.items.isExact && !this.steps;
    if (config.className === 'SlidingWindow' && !config.fields.step && this.listIndex < 0) {
      this.glider = this.handle.glider();
      if (this.handle.canGlide()) this.glides = this.glider;
      if (this.shape.names.join() === 'max') this.glidesMaxAlone = this.glides;
      if (this.handle.canSlideSorted()) this.slidesSorted = this.glider;
    }
    (undisposed ??= new FinalizationRegistry((stream) => stream.delete())).register(this, this.handle, this);
  }

  /** Whether a read is just one call into the module. */
  get isReadDirectly(): boolean {
    return this.glider !== 0 && !this.clock.runs;
  }

  /** The module's stream as it is. A caller's getter or clock may have disposed of it, so ask after those have run. */
  alive(): Stream {
    if (this.handle) return this.handle;
    throw typeError('WINDROW_DISPOSED', `This ${this.config.className} has been disposed. Make a new one.`);
  }

  /** The module's stream, with staged values taken in. */
  flushed(): Stream {
    const stream = this.alive();
    this.stage.close(stream);
    return stream;
  }

  /** The module's stream, caught up with the clock too. Follow the work on it with `finish`. */
  current(): Stream {
    if (this.clock.runs) this.tick();
    return this.flushed();
  }

  tick(): void {
    this.alive();
    const before = this.clock.state.now;
    this.clock.tick();
    if (this.clock.state.now > before) this.moveTo(this.clock.state.now);
  }

  /** Runs `onStep` for the steps that the call closed. */
  finish<T>(result: T): T {
    this.steps?.deliver();
    return result;
  }

  parseTime(time: unknown): number {
    return parseTime(time, this.config.statOptions.timeUnit, this.config.timeLimit, this.config.zone);
  }

  advance(time: unknown): void {
    const to = this.parseTime(time);
    this.current();
    if (this.config.followsTime && to > this.clock.state.now) {
      this.clock.checkUnit(to);
      this.moveTo(to);
      this.clock.reach(to);
    }
    this.finish(undefined);
  }

  moveTo(time: number): void {
    this.config.zone?.cover(this.alive(), time);
    this.closeSteps(time);
    this.alive().advance(time);
    this.releaseForgotten();
  }

  closeSteps(time: number): void {
    if (!this.steps) return;
    const stream = this.alive();
    for (let slot = checked(stream.closeStep(time)) - 1; slot >= 0; slot = checked(stream.closeStep(time)) - 1) {
      const step = { from: heap.f64[exchange.step], to: heap.f64[exchange.step + 1], stats: this.shape.latest() };
      this.steps.add(this.keys ? { key: this.keys.keyOf(slot), ...step } : step);
    }
  }

  releaseForgotten(): void {
    if (!this.keys) return;
    const stream = this.alive();
    for (let slot = stream.takeForgotten() - 1; slot >= 0; slot = stream.takeForgotten() - 1) this.keys.release(slot);
  }

  /** Catches up with the clock, and gives the key's slot: 0 if there are no keys. */
  currentSlot(key: unknown): number {
    const parsed = this.keys && parseKey(key);
    this.current();
    return this.keys?.slotOf(parsed as Key) ?? 0;
  }

  listKeys(): Key[] {
    this.current();
    return this.finish(this.keys?.list() ?? []);
  }

  deleteKey(key: unknown): boolean {
    const slot = this.currentSlot(key);
    if (slot !== NO_SLOT) {
      this.alive().remove(slot);
      this.releaseForgotten();
    }
    return this.finish(slot !== NO_SLOT);
  }

  sweepItems(): void {
    const stream = this.flushed();
    const inWindows = receiveNumbers(() => stream.sendHeldValues());
    const { held } = this.clock.state;
    const values = new Float64Array(inWindows.length + held.length);
    values.set(inWindows);
    held.forEach((event, i) => (values[inWindows.length + i] = event.value ?? 0));
    this.items.sweep(values);
  }

  clear(): void {
    this.flushed().clear();
    check();
    this.forgetAll();
  }

  dispose(): void {
    if (!this.handle) return;
    undisposed?.unregister(this);
    this.handle.delete();
    this.handle = undefined;
    this.glider = this.glides = this.glidesMaxAlone = this.slidesSorted = 0;
    this.takesPlainly = false;
    this.forgetAll();
  }

  private forgetAll(): void {
    this.stage.discard();
    this.clock.reset();
    this.items.sweep([]);
    this.keys?.clear();
    this.steps?.discard();
  }
}
