const { observe, replay } = require('./objects.cjs');

/** What a restored fixture reads before and after `events`, in a form that JSON keeps. */
function answersOf(restored, fixture, events) {
  const answers = [observe(restored), observe(replay(restored, fixture, events))];
  function storable(name, value) {
    // The first release counted time after `now` in a history's rate.
    if (name === 'rate' && !fixture.version && fixture.className.endsWith('History')) return undefined;
    // Most drawers of a layout are empty, and say nothing that their neighbours' edges do not.
    if (fixture.version && Array.isArray(value)) return value.filter((row) => row.stats?.count !== 0);
    return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
  }
  return JSON.parse(JSON.stringify(answers, storable));
}

module.exports = { answersOf };
