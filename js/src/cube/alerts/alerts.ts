import { isWindrowError, rangeError, show, typeError } from '../../errors.js';
import { hasFields } from '../../formula/path.js';
import type { AnyKey } from '../../input/key.js';
import { checkFunction } from '../../input/options.js';
import type { DimensionKeys } from '../../keys/dimension-keys.js';
import { LIMITS } from '../../limits.js';
import { invalidOption } from '../../options/parsers.js';
import type { Stream } from '../../stream/stream.js';
import type { Watcher } from '../../stream/watcher.js';
import type { Absence } from '../absence.js';
import type { CubeStream } from '../schema.js';
import type { AlertChange, AlertStatus } from '../types.js';
import { Alert } from './alert.js';
import { Condition } from './condition.js';
import { type GroupKey, idOf, keyOf } from './groups.js';
import { parseRule } from './options.js';
import { Silence } from './silence.js';
import type { SpanResults } from './span-results.js';

/** A clock function may run at any speed, and a machine may sleep, so the timer never waits for longer. */
const LONGEST_WAIT = 1000;

type Listener = (change: AlertChange) => void;

function parseAlerts(stream: CubeStream, input: unknown): Alert[] {
  if (!hasFields(input) || Symbol.iterator in input) {
    const example = "{ slow: { when: 'p99 > 500' } }";
    throw typeError('WINDROW_INVALID_OPTION', `alerts must be like ${example}; got ${show(input)}.`);
  }
  const entries = Object.entries(input);
  const { followsTime, settings } = stream.config;
  if (entries.length > LIMITS.alerts) throw rangeError('WINDROW_LIMIT', `A cube has at most ${LIMITS.alerts} alerts.`);
  if (entries.length > 0 && (!followsTime || settings.clockByKey)) {
    const advice = followsTime ? "Under clock: 'key' each key has its own." : 'Give the cube a duration, or tiers.';
    throw invalidOption(`Alerts need one now for the whole cube. ${advice}`);
  }
  return entries.map(([name, options]) => {
    try {
      return new Alert(stream, name, parseRule(stream, options));
    } catch (error) {
      if (isWindrowError(error)) error.message = `The alert ${show(name)}: ${error.message}`;
      throw error;
    }
  });
}

function rethrow(error: unknown): never {
  throw error;
}

/** A cube's alerts: looks at each in turn as `now` reaches its instants, and tells the listener. */
export class Alerts implements Watcher {
  next = -Infinity;
  /** Every instant up to this time has been looked at. */
  passed = -Infinity;
  /** The changes that the listener has yet to hear of. */
  readonly untold = new Set<AlertChange>();
  private readonly silences: Silence[];
  private readonly spans: SpanResults[];
  private timer: ReturnType<typeof setTimeout> | undefined = undefined;

  private constructor(
    private readonly stream: CubeStream,
    readonly all: readonly Alert[],
    private readonly onAlert: Listener | undefined,
  ) {
    this.silences = all.flatMap(({ test }) => (test instanceof Silence ? [test] : []));
    this.spans = all.flatMap(({ test }) => (test instanceof Condition ? test.spans : []));
  }

  /** Has the stream stop for them from here on. Gives `undefined` if there are none. */
  static watch(stream: CubeStream, input: unknown, onAlert: unknown): Alerts | undefined {
    if (onAlert !== undefined) checkFunction(onAlert, 'onAlert');
    if (onAlert && input === undefined) throw invalidOption('onAlert needs alerts, and this cube has none.');
    const all = input === undefined ? [] : parseAlerts(stream, input);
    if (all.length === 0) return undefined;
    const alerts = new Alerts(stream, all, onAlert as Listener | undefined);
    const stored = Object.fromEntries(all.map(({ name, rule }) => [name, rule.stored]));
    stream.config.stored = { ...stream.config.stored, alerts: stored };
    stream.clock.onTurnLive = () => alerts.setTimer();
    stream.watch(alerts);
    return alerts;
  }

  static of({ watcher }: Stream): Alerts | undefined {
    return watcher as Alerts | undefined;
  }

  statuses(absence: Absence): AlertStatus[] {
    for (const { test, groups } of this.all) {
      absence.checkSpelling(test instanceof Condition ? test.paths : [], groups.grouping.reads);
    }
    return this.all.flatMap((alert) => alert.statuses());
  }

  pass(time: number): void {
    if (time === -Infinity) return;
    const from = Math.max(this.passed, this.stream.engine.now());
    if (from === -Infinity) this.forgetTimesAfter(time);
    for (const alert of this.all) {
      if (alert.due <= from) alert.due = alert.instantAfter(from > -Infinity ? from : time);
    }
    for (;;) {
      const first = this.all.reduce((a, b) => (b.due < a.due ? b : a));
      this.next = first.due;
      if (first.due > time) break;
      this.look(first, time);
    }
    this.passed = Math.max(time, from);
    this.setTimer();
  }

  note(slots: Uint32Array, times: Float64Array, from: number): void {
    const { engine, neverLateWithin } = this.stream;
    const sure = Math.max(neverLateWithin, 0);
    for (const span of this.spans) span.note(slots, times);
    for (const silence of this.silences) {
      for (let i = 0, now = from; i < times.length; i++) {
        const time = times[i];
        if (time > now) now = time;
        if (time >= now - sure || engine.handle.leavesAt(time) > now) silence.hear(slots[i], time);
      }
    }
  }

  release(slot: number): void {
    for (const each of this.silences) each.release(slot);
    for (const each of this.spans) each.release(slot);
  }

  delete(key: AnyKey): boolean {
    return this.silences.filter((silence) => silence.delete(key as GroupKey)).length > 0;
  }

  merge(other: Stream, now: number): void {
    // A group that the other has heard was not silent.
    this.hearAll(other, Alerts.of(other)?.heard() ?? new Map());
    this.pass(now);
    for (const span of this.spans) span.forget();
  }

  /** The newest time of each key that any alert on silence knows of. */
  heard(): Map<string, number> {
    const heard = new Map<string, number>();
    for (const silence of this.silences) {
      for (const { id, newest } of silence.list()) heard.set(id, Math.max(heard.get(id) ?? newest, newest));
    }
    return heard;
  }

  /** Takes in what `heard` gave for a stream, and the other keys that it has. */
  hearAll(source: Stream, heard: ReadonlyMap<string, number>): void {
    const keys = source.keys as DimensionKeys;
    for (const silence of this.silences) {
      for (const [id, newest] of heard) silence.hearKey(keyOf(keys.names, id), newest);
      const slots = keys.slots();
      const extents = source.engine.extents(slots, source.engine.now());
      slots.forEach((slot, i) => {
        const key = keys.keyOf(slot) as GroupKey;
        if (!heard.has(idOf(keys.names, key))) silence.hearKey(key, extents[2 * i + 1]);
      });
    }
  }

  tell(change: AlertChange): void {
    const { onAlert, untold, stream } = this;
    if (!onAlert) return;
    untold.add(change);
    stream.listeners.add(() => {
      untold.delete(change);
      onAlert(change);
    }, undefined);
  }

  restart(): void {
    this.next = this.passed = -Infinity;
    for (const alert of this.all) alert.due = -Infinity;
    for (const span of this.spans) span.forget();
  }

  clear(): void {
    this.restart();
    this.untold.clear();
    for (const { active } of this.all) active.clear();
    for (const silence of this.silences) silence.clear();
    clearTimeout(this.timer);
  }

  /** Without a listener it is not needed, since `alerts()` catches up. */
  setTimer(): void {
    const { clock, isDisposed } = this.stream;
    if (!this.onAlert || !clock.runs || isDisposed || clock.now === -Infinity) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.wake(), Math.min(Math.max(Math.ceil(this.next - clock.now), 1), LONGEST_WAIT));
    // A browser's timer is a number.
    this.timer.unref?.();
  }

  private wake(): void {
    try {
      this.stream.catchUp();
      this.stream.finish(undefined);
    } finally {
      this.setTimer();
    }
  }

  private look(alert: Alert, end: number): void {
    try {
      for (const change of alert.look(end)) this.tell(change);
    } catch (error) {
      // Short of memory. The rest of the call's events must still go in, so it throws at its end, as for a listener.
      this.stream.listeners.add(rethrow, error);
      alert.due = alert.instantAfter(end);
    }
  }

  /** After a restart, those are a stray's. */
  private forgetTimesAfter(time: number): void {
    for (const silence of this.silences) silence.limitTo(time);
    for (const { active } of this.all) {
      for (const state of active.values()) Object.assign(state, { since: Math.min(state.since, time), heldAt: NaN });
    }
  }
}
