import { FAR_BEFORE_WALL, FAR_PAST_WALL, NEAR_WALL } from './corrections.mjs';

const KEYS = ['a', 7, '7', '', '__proto__', -0.5, 'ünï', 0];

/** Under a live clock, measured from the wall clock. */
const WALL_AHEAD = { event: FAR_BEFORE_WALL, farPastWall: -FAR_PAST_WALL };
const EARLIEST = { nearWall: -NEAR_WALL.before, farPastWall: FAR_PAST_WALL / 2 };

const IN_UNIT = {
  ms: (time) => time,
  s: (time) => time / 1000,
  us: (time) => time * 1000,
  ns: (time) => BigInt(time) * 1_000_000n,
};

/** A random stream with the traits of a scenario, and the wall clock beside it. */
export class Events {
  constructor(random, traits, timeUnit = 'ms') {
    Object.assign(this, { random, traits, timeUnit });
    this.newest = traits.start;
    this.longestGap = Math.ceil(traits.span / random.pick([3, 20, 200]));
    this.textShare = random.pick([0, 0, 0.1]);
    this.jumpShare = traits.timing === 'nearWall' || traits.className === 'rolling' ? 0 : random.pick([0, 0.01]);
    this.aheadLeft = 0;
  }

  /** What the wall clock and a clock function show. */
  get wall() {
    return this.newest + (WALL_AHEAD[this.traits.timing] ?? 0);
  }

  /** Lets a little time pass, and now and then a lot. */
  wait() {
    const { random } = this;
    this.newest += random.int(0, random() < 0.005 ? 3 * this.traits.span : this.longestGap);
  }

  /** The events of one call, which sees one reading of the wall clock. */
  take(length) {
    const { random, traits } = this;
    const times = Array.from({ length }, () => this.nextTime());
    const isUntimed = () => random() < traits.untimedShare;
    return times.map((time) => ({
      key: traits.keyed ? this.key() : undefined,
      x: this.value(),
      y: traits.pairs ? this.value() : undefined,
      time: isUntimed() ? undefined : this.spell(time),
    }));
  }

  nextTime() {
    const { random, traits } = this;
    this.wait();
    if (random() < traits.lateShare) return this.newest - random.int(1, Math.ceil(1.5 * traits.span));
    // Three in a row are a true jump, which makes what follows late.
    if (traits.lateShare > 0 && random() < this.jumpShare) this.aheadLeft = random.int(1, 4);
    if (this.aheadLeft > 0) return this.newest + 2000 - this.aheadLeft--;
    return this.newest + (traits.timing === 'nearWall' && traits.lateShare > 0 ? random.int(0, NEAR_WALL.after) : 0);
  }

  spell(given) {
    const { random, traits } = this;
    const time = Math.max(given, this.wall + (EARLIEST[traits.timing] ?? -Infinity));
    const inUnit = IN_UNIT[this.timeUnit](time);
    return random() < this.textShare
      ? random.pick([new Date(time), new Date(time).toISOString(), `${inUnit}`])
      : inUnit;
  }

  key() {
    const index = this.random.int(0, this.traits.keyCount - 1);
    return KEYS[index] ?? (index % 2 ? index : `k${index}`);
  }

  value() {
    const { random, traits } = this;
    if (random() < traits.missingShare) return random.pick([null, null, undefined, ' ']);
    if (random() < traits.nonFiniteShare) return random.pick([NaN, Infinity, -Infinity]);
    if (traits.items) return random.pick(['red', 'grün', '7', 7, `item ${random.int(0, 30)}`]);
    const value = random.int(-40, 200) / (traits.sumsAreExact ? 4 : 10);
    return random() < this.textShare ? `${value}` : value;
  }
}
