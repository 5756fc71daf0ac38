const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { restore } = require('windrow');
require('./support/matchers.cjs');
const { build, observe, replay } = require('./support/objects.cjs');
const { unpack } = require('./support/snapshot-bytes.cjs');
const { answersOf } = require('./support/stored-answers.cjs');

describe.each([1, 2])('a version %i snapshot', (version) => {
  const read = (file) => readFileSync(join(__dirname, `../fixtures/v${version}`, file));
  const answers = JSON.parse(read('answers.json'));
  const { after, before, fixtures } = JSON.parse(read('sources.json'));

  test.each(fixtures)('of $name answers as it did in the release that wrote it', (fixture) => {
    expect(unpack(read(fixture.file)).version).toBe(version);
    expect(answersOf(restore(read(fixture.file)), fixture, after)).toEqualToRounding(answers[fixture.file]);
  });

  test.each(fixtures)('of $name opens, and carries on as one that saw its events', (fixture) => {
    const [restored, fresh] = [restore(read(fixture.file)), build(fixture, before)];
    expect(observe(restored)).toEqualToRounding(observe(fresh));
    expect(observe(replay(restored, fixture, after))).toEqualToRounding(observe(replay(fresh, fixture, after)));
  });
});
