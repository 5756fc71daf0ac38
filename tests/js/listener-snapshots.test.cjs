const { Cube, KeyedHistory, KeyedWindow, restore } = require('windrow');
const { range, START } = require('./support/data.cjs');
const { seeded } = require('./support/random.cjs');

const KEEPING = [
  { duration: 40, step: 10 },
  { duration: 10, step: 10, grace: 25 },
  { duration: 40, step: 10, clock: 'key' },
  { gap: 4, grace: 12 },
  { gap: 4, clock: 'key' },
  { duration: 40 },
  { partition: 10, retain: 200, drawers: 2 },
];

const ALERTS = { busy: { when: 'n > 1', last: 10, every: 10 }, gone: { silent: 20, every: 10 } };

/** Gives the object, and a function that pushes `[key, value, time]`s to it in one call. */
function subjectOf(random, keeping, listeners) {
  const holds = keeping.gap === undefined && random() < 0.3;
  const isCounter = !holds && random() < 0.4;
  if (random() < 0.5) {
    const Class = keeping.partition ? KeyedHistory : KeyedWindow;
    const stats = holds ? ['integral', 'count'] : ['sum', 'last'];
    const target = new Class({ ...keeping, ...listeners, stats, ...(isCounter && { counter: true }) });
    const pushMany = (events) => target.pushMany(...[0, 1, 2].map((i) => events.map((event) => event[i])));
    return [target, (events) => (events.length === 1 ? target.push(...events[0]) : pushMany(events))];
  }
  const x = holds ? 'integral(x)' : isCounter ? 'sum(rise(x))' : 'last(x)';
  const alerts = keeping.duration && !keeping.clock && { alerts: ALERTS, onAlert: listeners.onDrop };
  const cube = new Cube({
    ...keeping,
    ...listeners,
    ...alerts,
    time: 't',
    dimensions: ['k'],
    measures: { n: 'count()', x },
  });
  const rowOf = ([k, value, t]) => ({ k, x: value, t });
  return [cube, (events) => (events.length === 1 ? cube.push(rowOf(events[0])) : cube.pushMany(events.map(rowOf)))];
}

/** A copy must open, give a snapshot of its own, and carry on. */
function checkCopy(target) {
  const copy = restore(target.snapshot());
  expect([copy.now, copy.dropped.late]).toEqual([expect.any(Number), expect.any(Number)]);
  restore(copy.snapshot()).dispose();
  copy.advance(START + 1e6);
  copy.dispose();
}

function play(seed, { keys, calls, share }) {
  const random = seeded(seed);
  const keeping = KEEPING[seed % KEEPING.length];
  let copies = 0;
  const listen = () => random() < share && (checkCopy(target), copies++);
  const hasSteps = keeping.step !== undefined || keeping.gap !== undefined;
  const [target, push] = subjectOf(random, keeping, { onDrop: listen, ...(hasSteps && { onStep: listen }) });
  let time = START;
  for (let call = 0; call < calls; call++) {
    const eventOf = (key) => [key, random.int(0, 50), time - (random() < 0.1 ? random.int(0, 400) : 0)];
    push(call % 2 ? [eventOf(random.int(0, keys))] : range(keys, eventOf));
    time += random.pick([1, 3, 10, 70]);
    if (random() < 0.2) target.advance(time);
  }
  target.dispose();
  return copies;
}

test('a snapshot from inside any listener restores', () => {
  const copies = range(56, (seed) => play(seed, { keys: 5, calls: 30, share: 0.2 }));
  expect(copies.filter((count) => count > 0).length).toBeGreaterThan(45);
});

test('so does one from the middle of a call that closes more steps than are delivered at once', () => {
  const copies = range(10, (i) => play(7 * i + (i % 5), { keys: 18_000, calls: 4, share: 1 / 12_000 }));
  expect(copies.reduce((a, b) => a + b)).toBeGreaterThan(15);
});
