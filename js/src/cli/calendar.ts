import { TiltedHistory } from '../index.js';
import { DAY, inMilliseconds, type Length, showLength, WEEK, widthOf } from '../input/calendar-unit.js';
import { rulesOf } from '../input/zone-rules.js';
import { Zone } from '../input/zone.js';

export interface Span {
  from: number;
  to: number;
}

const gcd = (a: number, b: number): number => (b === 0 ? Math.abs(a) : gcd(b, a % b));

/** The wall clock of `--zone`. */
export class Calendar {
  /** Undefined for UTC. */
  readonly zone: Zone | undefined;
  readonly timeZone: string | undefined;

  constructor(name: string | undefined) {
    const rules = name === undefined ? undefined : rulesOf(name);
    this.zone = rules && rules.name !== 'UTC' ? new Zone(rules, 0, 0) : undefined;
    this.timeZone = this.zone?.rules.name;
  }

  private offsetAt(time: number): number {
    return this.zone?.offsetAt(time) ?? 0;
  }

  /** As ISO 8601. */
  show(time: number): string {
    const offset = this.offsetAt(time);
    const size = new Date(Math.abs(offset)).toISOString().slice(11, offset % 60_000 ? 19 : 16);
    const zone = this.zone ? `${offset < 0 ? '-' : '+'}${size}` : 'Z';
    return new Date(time + offset).toISOString().replace(/(\.000)?Z$/, zone);
  }

  /** The longest cell of a history that spans of `every` are made of, and that has an edge at each of `edges`. */
  cellFor(every: Length | undefined, edges: readonly number[] = []): Length {
    const walls = edges.map((edge) => edge + this.offsetAt(edge));
    const startsMonth = (wall: number): boolean => wall % DAY === 0 && new Date(wall).getUTCDate() === 1;
    if (every?.months && walls.every(startsMonth)) return { milliseconds: 0, months: 1 };
    if (every?.milliseconds === WEEK && walls.length === 0) return every;
    return inMilliseconds([every?.milliseconds ?? 0, ...walls].reduce(gcd, DAY));
  }
}

/** Finds the span of `--every` that holds a time. It asks a history, so that the edges are those of its rows. */
export class Spans {
  /** Where a record has the start of its span. The name tells a saved cube from one with other spans. */
  readonly field: string;
  private readonly history: TiltedHistory<'count'>;
  private readonly every: string;
  private readonly width: number;
  /** By roughly where they lie. */
  private readonly known = new Map<number, Span[]>();

  constructor(every: Length, calendar: Calendar) {
    [this.every, this.width] = [showLength(every), widthOf(every)];
    const tiers = { [showLength(calendar.cellFor(every))]: 3 * this.width };
    const { timeZone } = calendar;
    this.field = `(span of ${this.every} in ${timeZone ?? 'UTC'})`;
    this.history = new TiltedHistory({ tiers, timeZone, stats: ['count'], clock: 'event', maxAhead: Infinity });
  }

  at(time: number): Span {
    const place = Math.floor(time / this.width);
    const near = this.known.get(place) ?? [];
    for (const span of near) if (time >= span.from && time < span.to) return span;
    this.history.clear();
    this.history.push(0, new Date(Math.floor(time)));
    const { from, to } = this.history.series({ every: this.every, skipEmpty: true });
    const span = { from: from[0], to: to[0] };
    if (this.known.size >= 1e6) this.known.clear();
    this.known.set(place, [...near, span]);
    return span;
  }
}
