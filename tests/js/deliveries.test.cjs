// However the same events arrive, and whatever is read between, an object ends up the same.
const { START } = require('./support/data.cjs');
const { WAYS } = require('./support/deliveries.cjs');
require('./support/matchers.cjs');
const { KINDS, observe } = require('./support/objects.cjs');
const { seeded } = require('./support/random.cjs');

const HOUR = 3_600_000;

let wall;
beforeEach(() => {
  jest.spyOn(Date, 'now').mockImplementation(() => wall);
});
afterEach(() => jest.restoreAllMocks());

/** Runs of events, each at a reading of the wall clock, from a stream that lags or leads it and has strays. */
function runsOf(random, kind, clock) {
  const lag = random.pick([0, 0, -3000, 3000, 5 * HOUR]);
  const runs = [];
  for (let at = START; runs.length < 16; at += random.pick([0, 7, 90, 400, 1300])) {
    const stray = random.pick([0, 0, 0, 0, -2500, 1500, 2 * HOUR]);
    const events = kind.events(random, random.int(1, 5), { start: at - lag + stray, shape: () => random.int(0, 99) });
    const isStamped = clock !== 'event' && random() < 0.1;
    runs.push({ at, events: events.map((it) => ({ ...it, y: it.y ?? 1, time: isStamped ? undefined : it.time })) });
  }
  return runs;
}

const inOrder = (list) => list.map((it) => [JSON.stringify([it.to, it.time, it.key, it.value]), it]).sort();

describe.each(['live', 'event'])('on the %s clock', (clock) => {
  test.each(KINDS.filter(({ options }) => !options.size && !options.decay?.span))('$name', (kind) => {
    const runs = runsOf(seeded(KINDS.indexOf(kind)), kind, clock);
    const [first, ...others] = WAYS.map(([, deliver], way) => {
      const [drops, steps] = [[], []];
      const options = { ...kind.options, clock, maxAhead: 1000, onDrop: (drop) => drops.push(drop) };
      if (options.step ?? options.gap) options.onStep = (step) => steps.push(step);
      let target = new kind.Class(options);
      for (const { at, events } of runs) {
        wall = at;
        target = deliver(target, options, events) ?? target;
        if (way === 1) observe(target);
      }
      const outcome = { state: observe(target), now: target.now, drops: inOrder(drops), steps: inOrder(steps) };
      target.dispose();
      return outcome;
    });
    others.forEach((other, i) => expect({ [WAYS[i + 1][0]]: other }).toEqualToRounding({ [WAYS[i + 1][0]]: first }));
  });
});
