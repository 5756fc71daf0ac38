const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { restore } = require('windrow');
require('./support/matchers.cjs');
const { build, observe, replay } = require('./support/objects.cjs');
const { unpack } = require('./support/snapshot-bytes.cjs');
const { answersOf } = require('./support/stored-answers.cjs');

describe.each([1, 2, 3])('a version %i snapshot', (version) => {
  const read = (file) => readFileSync(join(__dirname, `../fixtures/v${version}`, file));
  const answers = JSON.parse(read('answers.json'));
  const { after, before, fixtures } = JSON.parse(read('sources.json'));

  const counters = fixtures.filter(({ options }) => version < 3 && options.counter);
  const others = fixtures.filter((fixture) => !counters.includes(fixture));

  // Their later events have negative readings, which are refused. The tests of meters carry stored counters on.
  if (counters.length > 0) {
    test.each(counters)('of $name has the totals that it had', (fixture) => {
      expect(answersOf(restore(read(fixture.file)), fixture, [])[0]).toEqualToRounding(answers[fixture.file][0]);
    });
  }

  test.each(others)('of $name answers as it did in the release that wrote it', (fixture) => {
    expect(unpack(read(fixture.file)).version).toBe(version);
    expect(answersOf(restore(read(fixture.file)), fixture, after)).toEqualToRounding(answers[fixture.file]);
  });

  test.each(others)('of $name opens, and carries on as one that saw its events', (fixture) => {
    const [restored, fresh] = [restore(read(fixture.file)), build(fixture, before)];
    expect(observe(restored)).toEqualToRounding(observe(fresh));
    expect(observe(replay(restored, fixture, after))).toEqualToRounding(observe(replay(fresh, fixture, after)));
  });
});
