import { DAY, type Length, widthOf } from '../../input/calendar-unit.js';
import { anyHas, Trait } from '../../stats/catalog.js';
import type { CubeStream } from '../schema.js';
import type { Asked, Groups } from './groups.js';
import { startOfSpan } from './instants.js';
import { cellOf } from './options.js';

/** In milliseconds. The engine may round the start of a span of events differently, by less than this. */
const ROUNDING = 0.01;

function grown<T extends Uint8Array | Float64Array>(numbers: T, longer: T): T {
  longer.set(numbers);
  return longer;
}

/**
 * Whether each group meets a condition over one span. That changes only when an event enters or leaves the span, so a
 * look asks about no other groups, and a gap needs looks only where an event leaves.
 */
export class SpanResults {
  /** Unless events come, the latest answer of `meeting` stands at each instant before this time. */
  steadyUntil = -Infinity;
  // By slot.
  private isMet = new Uint8Array(0);
  private hasArrivals = new Uint8Array(0);
  /** No event of the key that is in the span is earlier. */
  private oldest = new Float64Array(0);
  private readonly rounding: number;

  constructor(
    private readonly stream: CubeStream,
    private readonly groups: Groups,
    private readonly asked: Asked,
    private readonly span: Length | undefined,
    private readonly every: Length,
  ) {
    this.rounding = cellOf(stream.config) ? 0 : ROUNDING;
  }

  /** The groups at `places`, or of all, that have events in the span and meet the condition. */
  meeting(instant: number, places?: readonly number[]): number[] {
    const { stream, groups, span, rounding } = this;
    const start = startOfSpan(stream, span, instant);
    const isEmpty = start - rounding > stream.engine.now();
    this.steadyUntil = isEmpty ? Infinity : instant;
    if (isEmpty) return [];
    if (this.movesWithTime(start)) return groups.meeting(this.asked, span, instant, places);

    this.makeRoom();
    const { isMet, hasArrivals, oldest } = this;
    const changed: number[] = [];
    groups.forEachSlot(places, (slot, place) => {
      if ((hasArrivals[slot] || oldest[slot] < start + rounding) && changed.at(-1) !== place) changed.push(place);
    });
    if (changed.length > 0) this.update(changed, start, instant);

    const met: number[] = [];
    let first = Infinity;
    groups.forEachSlot(places, (slot, place) => {
      if (oldest[slot] < first) first = oldest[slot];
      if (isMet[slot] && met.at(-1) !== place) met.push(place);
    });
    // Days and months vary in length.
    const slack = (stream.config.zone ? 2 * widthOf(this.every) : rounding) + (span?.months ? 4 * DAY : 0);
    this.steadyUntil = instant + (first - start) - slack;
    return met;
  }

  note(slots: Uint32Array, times: Float64Array): void {
    this.makeRoom();
    const { hasArrivals, oldest } = this;
    for (let i = 0; i < slots.length; i++) {
      hasArrivals[slots[i]] = 1;
      if (times[i] < oldest[slots[i]]) oldest[slots[i]] = times[i];
    }
  }

  release(slot: number): void {
    if (slot >= this.oldest.length) return;
    // It is not known which other keys were in its group.
    if (this.oldest[slot] < Infinity && !this.groups.grouping.hasOneKeyEach) this.forget();
    else this.oldest[slot] = -Infinity;
  }

  forget(): void {
    this.isMet = this.hasArrivals = new Uint8Array(0);
    this.oldest = new Float64Array(0);
  }

  /** Whether a result can change although the events in the span do not. */
  private movesWithTime(start: number): boolean {
    const { config, engine } = this.stream;
    const { stats, plan } = this.asked.shape;
    if (config.settings.gap || config.settings.halfLife) return true;
    if (anyHas(stats, Trait().holdsLastValue) || plan.statistics.some(({ counter }) => counter)) return true;
    if (!anyHas(stats, Trait().needsDuration)) return false;
    // What a rate divides by.
    return config.isHistory ? !!(config.zone ?? this.span?.months) : start < engine.handle.lowerEarliest(Infinity);
  }

  private makeRoom(): void {
    const slotCount = this.stream.keys?.slotCount ?? 0;
    if (slotCount <= this.oldest.length) return;
    const length = Math.ceil(1.25 * slotCount);
    this.isMet = grown(this.isMet, new Uint8Array(length));
    this.hasArrivals = grown(this.hasArrivals, new Uint8Array(length));
    this.oldest = grown(this.oldest, new Float64Array(length).fill(-Infinity));
  }

  private update(places: readonly number[], start: number, instant: number): void {
    const { groups, isMet, hasArrivals, oldest, rounding } = this;
    const met = groups.meeting(this.asked, this.span, instant, places);
    const outdated: number[] = [];
    groups.forEachSlot(places, (slot) => {
      // A busy key will most likely have news at the next look too, whatever its oldest time is.
      if (!hasArrivals[slot] && oldest[slot] < start + rounding) outdated.push(slot);
      isMet[slot] = hasArrivals[slot] = 0;
    });
    groups.forEachSlot(met, (slot) => (isMet[slot] = 1));
    if (outdated.length === 0) return;
    const extents = this.stream.engine.extents(outdated, start - rounding);
    outdated.forEach((slot, i) => (oldest[slot] = extents[2 * i]));
  }
}
