const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const windrow = require('windrow');
const answers = require('../fixtures/v1/answers.json');
const { after, before, fixtures } = require('../fixtures/v1/sources.json');
require('./support/matchers.cjs');
const { observe, replay } = require('./support/objects.cjs');
const { answersOf } = require('./support/stored-answers.cjs');

const open = ({ file }) => windrow.restore(readFileSync(join(__dirname, '../fixtures/v1', file)));

test.each(fixtures)('a version 1 snapshot of $name answers as it did in the release that wrote it', (fixture) => {
  expect(answersOf(open(fixture), fixture, after)).toEqualToRounding(answers[fixture.file]);
});

test.each(fixtures)('a version 1 snapshot of $name opens, and carries on as one that saw its events', (fixture) => {
  const restored = open(fixture);
  const fresh = replay(new windrow[fixture.className](fixture.options), fixture, before);
  expect(observe(restored)).toEqualToRounding(observe(fresh));
  expect(observe(replay(restored, fixture, after))).toEqualToRounding(observe(replay(fresh, fixture, after)));
});
