// The engine changes its strategy as windows and batches grow, so these sizes lie on both sides of each change.
const { SlidingWindow } = require('windrow');
const { delayed, orderedEvents, range, SHAPES, START, withOddities } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { pushBatch, pushInRuns } = require('./support/push.cjs');
const { seeded } = require('./support/random.cjs');
const { BASIC, EVERY, UNTIMED } = require('./support/stat-names.cjs');
const { WindowModel } = require('./support/window-model.cjs');

const COMMON = ['sum', 'mean', 'min', 'max', 'std'];

/** Reads after every run of events, and checks about `checks` of the reads. */
function follow(random, options, events, { longest, checks = 12 }) {
  const window = new SlidingWindow(options);
  const model = new WindowModel(options);
  let checked = 0;
  pushInRuns(random, window, options.stats, events, longest, (run, pushed) => {
    run.forEach((event) => model.push(event));
    const stats = window.read();
    if (pushed - checked < events.length / checks && pushed < events.length) return;
    checked = pushed;
    model.verify(stats, `after ${pushed} events`);
    expect([window.length, window.dropped.late]).toEqual([model.events.length, model.late]);
  });
  window.dispose();
}

const untimed = (events) => events.map(({ x, y }) => ({ x, y }));

describe.each(['two-stacks', 'daba'])('a %s window', (algorithm) => {
  test.each([15, 16, 17, 255, 1023, 1024, 1025, 4095, 4096, 4097])('of %i events is right as it turns over', (size) => {
    const random = seeded(size);
    const events = untimed(orderedEvents(random, 3.5 * size + 500, { shape: withOddities(0.3 / size) }));
    follow(random, { stats: UNTIMED, size, algorithm }, events, { longest: size, checks: 6 });
    follow(random, { stats: COMMON, size, algorithm }, events, { longest: 3 });
  });

  test.each([...COMMON, 'median'])('with %s alone takes batches far longer than itself', (stat) => {
    const random = seeded(1);
    const events = untimed(orderedEvents(random, 60_000, { shape: SHAPES['random values'] }));
    for (const size of [7, 1000, 5000]) follow(random, { stats: [stat], size, algorithm }, events, { longest: 40_000 });
  });

  test('counts indices through batches that it mostly skips', () => {
    const window = new SlidingWindow({ stats: ['timeOfMin', 'timeOfMax', 'first'], size: 10, algorithm });
    window.pushMany(Float64Array.from(range(50_000)));
    window.pushMany(Float64Array.from(range(30_000)));
    expect(window.read()).toEqual({ timeOfMin: 79_990, timeOfMax: 79_999, first: 29_990 });
  });

  test.each([
    ['in order', 0, 0],
    ['one in a thousand late', 0.001, 60_000],
    ['a tenth a little late', 0.1, 500],
    ['half late by up to more than the window', 0.5, 70_000],
  ])('of thousands of timed events is right with %s', (_, share, most) => {
    const random = seeded(2);
    const events = delayed(random, orderedEvents(random, 16_000), share, most);
    follow(random, { stats: EVERY, duration: 55_000, rateOver: 'duration', algorithm }, events, {
      longest: 5000,
      checks: 8,
    });
    follow(random, { stats: BASIC, duration: 55_000, size: 4500, algorithm }, events, { longest: 4 });
  });

  test.each(['shuffled', 'reversed'])('puts a %s stream in order', (order) => {
    const random = seeded(3);
    const ordered = orderedEvents(random, 6000);
    const events = order === 'shuffled' ? random.shuffled(ordered) : ordered.toReversed();
    const after = orderedEvents(random, 3000, { start: ordered.at(-1).time, gap: 60 });
    follow(random, { stats: EVERY, duration: 80_000, rateOver: 'duration', algorithm }, [...events, ...after], {
      longest: 50,
      checks: 8,
    });
  });

  test('grows to thousands and shrinks to nothing, again and again', () => {
    const random = seeded(4);
    const options = { stats: UNTIMED, algorithm };
    const [window, model] = [new SlidingWindow(options), new WindowModel(options)];
    for (const length of [9000, 8999, 3000, 5000, 12, 0, 1100, 900, 17, 15, 4200, 1, 0]) {
      const change = length - model.events.length;
      const events = untimed(orderedEvents(random, Math.max(0, change)));
      pushBatch(window, UNTIMED, events);
      events.forEach((event) => model.push(event));
      if (change < 0) [window, model].forEach((either) => either.pop(-change));
      model.verify(window.read(), `at length ${length}`);
    }
  });

  test('empties by stages when time moves on with no events', () => {
    const options = { stats: EVERY, duration: 100_000, rateOver: 'duration', algorithm };
    const [window, model] = [new SlidingWindow(options), new WindowModel(options)];
    const events = orderedEvents(seeded(5), 9000);
    pushBatch(window, EVERY, events);
    events.forEach((event) => model.push(event));
    for (let time = START + 100_001; model.events.length > 0; time += 100 + 6 * model.events.length) {
      [window, model].forEach((either) => either.advance(time));
      model.verify(window.read(), `with ${model.events.length} events left`);
    }
  });
});
