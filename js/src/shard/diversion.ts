import type { Ruling } from '../clock/ruling.js';
import type { SavedAbsence } from '../cube/absence.js';
import { Cube } from '../cube/cube.js';
import { atIndex } from '../errors.js';
import { type Batch, batchOf, type StreamEvent } from '../input/batch.js';
import { checkResolution } from '../input/duration.js';
import type { AnyKey } from '../input/key.js';
import type { TimeUnit } from '../input/time.js';
import { admitted, callOf } from '../stream/admitted.js';
import type { Diversion, Stream } from '../stream/stream.js';
import { type Local, textColumnsOf } from './objects.js';

/** `null` is missing. */
export type Cell = number | string | null;

/** Where events go in place of the engine. The cells that it is given may be reused afterwards. */
export interface Sink {
  /** These two come before anything has changed, and may throw. */
  checkRoom(events: number): void;
  checkFits(key: AnyKey, cells: readonly Cell[]): void;
  /** `isAhead` marks a stray, which is only to be counted. */
  add(key: AnyKey, cells: readonly Cell[], time: number, isAhead: boolean): void;
  /** From here on, some events have their time from the object. */
  noteStamp(): void;
  /** A stray was believed, and the stream has carried on where it was: `now` starts afresh. */
  restart(): void;
}

/** Where nothing goes by time, stamps still rise, so that they keep the order of events. It is exact until 2109. */
const LEAST_STEP = 2 ** -10;
/** Shards are read with no word to the publisher, so a jump within the past waits for this long at most, in ms. */
const LONGEST_VOTE = 1000;

/** An object that parses, stamps and judges events as ever, and keeps none. */
export class Diverted implements Diversion {
  private readonly stream: Stream;
  private readonly textColumns: number[];
  private readonly cells: Cell[] = [];
  private readonly accepted = new Float64Array(1);
  private lastStamp = -Infinity;
  private vote: ReturnType<typeof setTimeout> | undefined;
  private absenceTaken: SavedAbsence | undefined;

  constructor(
    private readonly object: Local,
    private readonly sink: Sink,
  ) {
    this.stream = object.stream;
    this.textColumns = textColumnsOf(object);
    this.stream.diversion = this;
    // What has been sent cannot be taken back.
    this.stream.gate.forgetFirstEvents();
  }

  writeEvent(event: StreamEvent, unit: TimeUnit): void {
    const { stream, sink } = this;
    const { key, fields, time } = event;
    const cells = this.textColumns.length > 0 ? this.withTexts([...fields]) : fields;
    sink.checkRoom(1);
    sink.checkFits(key, cells);
    this.accepted[0] = time;
    if (stream.clock.tryAccept(this.accepted, 0, 'ms')) sink.add(key, cells, time, false);
    else if (stream.gate.isRoutine(time)) sink.add(key, cells, this.accept(event), false);
    else this.writeBatch(batchOf([event]), unit, event);
  }

  /** Gives its time, and lets the clock take the like of it with no word to the gate. */
  private accept({ key, fields, time: given }: StreamEvent): number {
    const { config, clock, gate } = this.stream;
    const { duration } = config.settings;
    const wasStamped = Number.isNaN(given);
    const time = !wasStamped ? given : config.followsTime ? clock.stamp() : this.stampInOrder();
    checkResolution(duration, time);
    gate.accept({ key, fields, time }, wasStamped);
    const limit = duration ? duration / Number.EPSILON : Infinity;
    if (wasStamped) this.sink.noteStamp();
    else gate.open(-limit, limit);
    return time;
  }

  writeBatch(batch: Batch, unit: TimeUnit, only?: StreamEvent): void {
    const { config, clock, gate } = this.stream;
    this.sink.checkRoom(batch.length);
    for (let i = 0; i < batch.length; i++) {
      try {
        this.sink.checkFits(batch.keys?.at(i) as AnyKey, this.cellsAt(batch, i));
      } catch (error) {
        throw atIndex(error, this.object instanceof Cube ? 'rows' : 'values', i);
      }
    }
    if (!config.followsTime && (!batch.times || batch.times.numbers.some(Number.isNaN))) return this.send(batch);
    const before = gate.checkpoint();
    let ruling: Ruling<StreamEvent>;
    try {
      ruling = gate.admit(callOf(batch, unit, only));
      checkResolution(config.settings.duration, clock.now);
    } catch (error) {
      gate.rollBack(before);
      throw error;
    }
    this.carryOut(ruling, batch);
  }

  /** Believes or drops any jump within the past that waits. */
  settle(): void {
    if (this.stream.gate.isUnsettled) this.carryOut(this.stream.gate.settle());
  }

  /** Decides on all that waits, since no more will come. */
  finish(): void {
    this.carryOut(this.stream.gate.finish());
  }

  /** Once it has stamped an event, its `now` follows the wall clock. Gives that, or else -Infinity. */
  keepTime(): number {
    const { clock, config } = this.stream;
    if (!clock.hasStamped || !config.followsTime || config.settings.clockByKey) return -Infinity;
    clock.reach(Date.now());
    return clock.now;
  }

  /** What a cube has learnt of absent fields since this was last called, if anything. */
  takeAbsence(): SavedAbsence | undefined {
    if (!(this.object instanceof Cube)) return undefined;
    const [before, now] = [this.absenceTaken, this.object.input.reader.absence.saved()];
    this.absenceTaken = now;
    const news: SavedAbsence = [];
    now.forEach(([steps, lacked, wasSeen, near], i) => {
      const [, lackedBefore = 0, wasSeenBefore = false] = before?.[i] ?? [];
      if (lacked > lackedBefore || wasSeen !== wasSeenBefore) news.push([steps, lacked - lackedBefore, wasSeen, near]);
    });
    return news.length > 0 ? news : undefined;
  }

  private carryOut(ruling: Ruling<StreamEvent>, given = batchOf([])): void {
    const { stream, sink } = this;
    if (stream.gate.isUnsettled) this.vote ??= setTimeout(() => this.endVote(), LONGEST_VOTE);
    else this.vote = void clearTimeout(this.vote);
    if (ruling.restarts) {
      sink.restart();
      stream.gate.forgetFirstEvents();
    }
    this.send(admitted(given, ruling));
    for (const { key, fields, time, watchDrop } of ruling.dropped) {
      sink.add(key, this.withTexts([...fields]), time, true);
      if (watchDrop) stream.listeners.add(watchDrop(), 'ahead');
    }
    if (ruling.error) throw ruling.error;
  }

  private endVote(): void {
    this.vote = undefined;
    this.settle();
  }

  private send(batch: Batch): void {
    const { sink, stream } = this;
    if (stream.clock.hasStamped) sink.noteStamp();
    for (let i = 0; i < batch.length; i++) {
      const time = batch.times?.numbers[i] ?? NaN;
      sink.add(
        batch.keys?.at(i) as AnyKey,
        this.cellsAt(batch, i),
        Number.isNaN(time) ? this.stampInOrder() : time,
        false,
      );
    }
  }

  private stampInOrder(): number {
    return (this.lastStamp = Math.max(Date.now(), this.lastStamp + LEAST_STEP));
  }

  private cellsAt({ columns }: Batch, i: number): Cell[] {
    const { cells } = this;
    for (let c = 0; c < columns.length; c++) cells[c] = columns[c].missing?.[i] ? null : columns[c].numbers[i];
    return this.withTexts(cells);
  }

  /** In place. */
  private withTexts(cells: Cell[]): Cell[] {
    for (const c of this.textColumns) if (cells[c] !== null) cells[c] = this.stream.items.itemOf(cells[c] as number);
    return cells;
  }
}

/** A class of one value must have an `onDrop`, with which it can give back the text of any item. */
export function divert(object: Local, sink: Sink): Diverted {
  return new Diverted(object, sink);
}
