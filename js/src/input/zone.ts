import { DAY } from './calendar-unit.js';
import { BLOCK, blockOf, FIRST_BLOCK, offsetIn, type Transition, type ZoneRules } from './zone-rules.js';

/** The offsets that a snapshot's cells were cut by, from the first transition until a time. */
export interface StoredOffsets {
  transitions: Transition[];
  until: number;
}

/** What a zone needs of a history's engine. */
export interface ZoneUser {
  now(): number;
  /** A time and an offset for each. */
  setTransitions(pairs: readonly number[]): void;
}

/** Of a longer gap, only the ends are covered: what came between is discarded before anything can read it. */
const LONGEST_GAP = 20 * BLOCK;

/** One history's time zone. It hands the module the transitions around the times that the history reaches. */
export class Zone {
  /** The module has all that it needs while `now` and each new time are in [from, to). */
  from = Infinity;
  to = -Infinity;
  private covered = new Set<number>();
  /** Only if they differ from the rules. */
  private stored: StoredOffsets | undefined;

  /** The history's cells reach at most `back` before `now`, and `ahead` after it. */
  constructor(
    readonly rules: ZoneRules,
    readonly back: number,
    private readonly ahead: number,
  ) {}

  get followsRules(): boolean {
    return !this.stored;
  }

  offsetAt(time: number): number {
    const { stored } = this;
    const isStored = stored && time >= stored.transitions[0][0] && time < stored.until;
    return offsetIn(isStored ? stored.transitions : this.rules.transitionsOf(blockOf(time)), time);
  }

  /** A wall time that comes twice is the earlier, and one that is skipped moves on by the length of the gap. */
  toInstant(wall: number): number {
    const [before, after] = [this.offsetAt(wall - DAY), this.offsetAt(wall + DAY)];
    const isAfter = this.offsetAt(wall - before) !== before && this.offsetAt(wall - after) === after;
    return wall - (isAfter ? after : before);
  }

  /** The offset at `from`, then each change before `to`. */
  transitionsIn(from: number, to: number): Transition[] {
    const candidates: Transition[] = this.stored ? [...this.stored.transitions, [this.stored.until, 0]] : [];
    for (let block = blockOf(from); block <= blockOf(to - 1); block++)
      candidates.push(...this.rules.transitionsOf(block));
    const times = candidates.map(([at]) => at).filter((at) => at > from && at < to);
    return withoutRepeats([from, ...times.sort((a, b) => a - b)].map((at) => [at, this.offsetAt(at)]));
  }

  /** Takes a snapshot's offsets in place of the rules, for their time. Only before anything is covered. */
  keep(stored: StoredOffsets): void {
    const byRules = this.transitionsIn(stored.transitions[0][0], stored.until);
    if (byRules.join() !== stored.transitions.join()) this.stored = stored;
  }

  /**
   * Makes the module ready for times from `earliest` to `latest`, which may be absurd or never be accepted. It stays
   * ready for those of earlier calls, so events that it has yet to see are safe. If this throws, nothing has changed.
   */
  cover(engine: ZoneUser, earliest: number, latest = earliest): void {
    if ((earliest >= this.from && latest < this.to) || !Number.isFinite(latest)) return;
    const wanted = [
      ...this.blocksFor(latest - earliest <= LONGEST_GAP ? earliest : latest, latest),
      ...(Number.isFinite(earliest) ? this.blocksFor(earliest, earliest) : []),
    ];
    if (!wanted.every((block) => this.covered.has(block))) {
      const oldestInUse = blockOf(engine.now() - this.back);
      this.send(engine, new Set([...[...this.covered].filter((block) => block >= oldestInUse), ...wanted]));
    }
    let [first, last] = [blockOf(latest), blockOf(latest)];
    while (this.covered.has(first - 1)) first--;
    while (this.covered.has(last + 1)) last++;
    this.from = first === FIRST_BLOCK ? -Infinity : first * BLOCK + this.back;
    this.to = (last + 1) * BLOCK - this.ahead;
  }

  private blocksFor(earliest: number, latest: number): number[] {
    const first = blockOf(earliest - this.back);
    return Array.from({ length: blockOf(latest + this.ahead) - first + 1 }, (_, i) => first + i);
  }

  private send(engine: ZoneUser, blocks: Set<number>): void {
    const all: Transition[] = [];
    for (const block of Int32Array.from(blocks).sort()) {
      const start = block * BLOCK;
      all.push(...(this.stored ? this.transitionsIn(start, start + BLOCK) : this.rules.transitionsOf(block)));
    }
    engine.setTransitions(withoutRepeats(all).flat());
    this.covered = blocks;
  }
}

function withoutRepeats(transitions: Transition[]): Transition[] {
  return transitions.filter(([, offset], i) => i === 0 || offset !== transitions[i - 1][1]);
}
