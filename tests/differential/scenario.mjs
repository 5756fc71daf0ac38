// A scenario is plain data: a class, its options, and calls. A call has a `name`, the `wall` clock's time, and either
// `args`, `events` to push, or the `calls` that fill another history to merge.
import { seeded } from '../js/support/random.cjs';
import { isCorrected } from './corrections.mjs';
import { Events } from './events.mjs';
import { chooseSubject } from './options.mjs';

const call = (name, ...args) => ({ name, args });

class Writer {
  constructor(random, { traits, options }) {
    Object.assign(this, { random, traits, options });
    this.events = new Events(random, traits, options.timeUnit);
    this.batchShare = traits.className === 'CustomWindow' ? 0 : random.pick([0, 0, 0.1, 1]);
    this.faultShare = random.pick([0, 0.01]);
  }

  batch(name, length) {
    const { random } = this;
    const events = this.events.take(length);
    if (length > 0 && random() < this.faultShare) {
      Object.assign(random.pick(events), random.pick([{ x: true }, { time: NaN }, { time: 'soon' }, { key: null }]));
    }
    return { name, events, typed: random() < 0.5 };
  }

  push() {
    const { random, traits } = this;
    if (random() >= this.batchShare) return this.batch(traits.pairs ? 'pushPair' : 'push', 1);
    // The longest cross into the module in several pieces.
    const longest = random() < 0.003 ? 9000 : random.pick([3, 10, 40]);
    return this.batch(traits.pairs ? 'pushPairs' : 'pushMany', random.int(0, longest));
  }

  range() {
    const { random, traits } = this;
    const from = this.events.newest - random.int(0, 2 * traits.span);
    const length = random.int(1, traits.span);
    return random.pick([{}, { last: length }, { from }, { from, to: from + length }]);
  }

  read() {
    const { random, traits, options } = this;
    if (random() < 0.15) return call('dropped');
    if (traits.className === 'CustomWindow') return call(random.pick(['read', 'read', 'length']));
    const key = traits.keyed ? [this.events.key()] : [];
    const reads = [];
    if (traits.isHistory) {
      const spans = random.pick([{ points: random.int(1, 12) }, { every: options.partition * random.pick([8, 25]) }]);
      reads.push(call('query', ...key, this.range()), call('series', ...key, { ...this.range(), ...spans }));
      reads.push(traits.keyed ? call('queryAll', this.range()) : call('query'));
      if (random() < 0.2) reads.push(call('layout', ...key));
    } else {
      reads.push(call('read', ...key), call('get', ...key, random.pick(options.stats)));
      if (!traits.keyed) reads.push(call('length'));
    }
    if (traits.keyed) {
      // Rounding could swap neighbours in a ranking of anything else.
      const exact = ['count', 'min', 'max', 'first', 'last', 'distinct', ...(traits.sumsAreExact ? ['sum'] : [])];
      const stat = random.pick(options.stats.filter((name) => exact.includes(name)));
      const range = traits.isHistory ? [this.range()] : [];
      reads.push(stat && random() < 0.5 ? call('top', stat, random.pick([1, 5, Infinity]), ...range) : call('keys'));
    }
    return random.pick(reads);
  }

  /** A call that is neither a push nor a read. */
  change() {
    const { random, traits, events } = this;
    events.wait();
    const changes = [call('advance', events.spell(events.newest))];
    if (traits.pops) changes.push(call('pop'), call('pop', random.int(0, 6)));
    if (traits.className === 'CustomWindow') return random.pick(changes);
    if (traits.keyed) changes.push(call('delete', events.key()));
    if (random() < 0.4) changes.push(call('clear'), call('restoreOwn'), call('restoreReleased'));
    if (traits.isHistory && random() < 0.3) return { name: 'merge', calls: this.pushes(random.int(0, 20)) };
    return random.pick(changes);
  }

  stamped(made) {
    return { ...made, wall: this.events.wall };
  }

  pushes(length) {
    return Array.from({ length }, () => this.stamped(this.push()));
  }

  calls() {
    const { random, traits } = this;
    if (traits.className === 'rolling') {
      return [0, 1, 2].map(() => this.stamped(this.batch('rolling', random.int(0, random.pick([9, 90, 900, 5000])))));
    }
    const readShare = random.pick([1, 0.3, 0.02, 0.001]);
    const changeShare = random.pick([0.1, 0.01, 0]) * Math.min(1, 10 * readShare);
    const length = readShare > 0.1 || this.batchShare === 1 ? 150 : random.pick([500, 500, 5000]);
    const calls = [];
    const read = () => {
      if (random() < 0.2) this.events.wait();
      calls.push(this.stamped(this.read()));
    };
    for (let left = random.int(1, length); left > 0; left--) {
      calls.push(this.stamped(random() < changeShare ? this.change() : this.push()));
      if (random() < readShare) read();
    }
    for (let i = 0; i < 12; i++) read();
    return calls.filter((made) => !isCorrected(made, this.options));
  }
}

export function scenarioOf(seed) {
  const random = seeded(seed);
  const subject = chooseSubject(random);
  const { className, keyed, pairs } = subject.traits;
  return { className, keyed, pairs, options: subject.options, calls: new Writer(random, subject).calls() };
}
