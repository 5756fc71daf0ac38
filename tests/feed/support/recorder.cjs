const { ingester } = require('windrow/feed');

/** A target that keeps what it is given. */
function recorder() {
  const values = [];
  const times = [];
  return {
    values,
    times,
    push(value, time) {
      values.push(value);
      times.push(time);
    },
  };
}

/** An ingester of the field `v`, with its errors and skip reasons. It feeds a recorder unless `into` is given. */
function watch(options = {}) {
  const target = recorder();
  const errors = [];
  const skips = [];
  const ingest = ingester({
    value: 'v',
    into: [target],
    onError: (error) => errors.push(error),
    onSkip: (reason) => skips.push(reason),
    ...options,
  });
  return { ingest, counters: ingest.counters, values: target.values, times: target.times, errors, skips };
}

/** A target whose intake has the `traits` given, and keeps a copy of each batch. */
function intakeRecorder(traits, onPush = () => {}) {
  const batches = [];
  const push = (batch, ...callbacks) => {
    const cut = (name) => [name, batch[name].slice(0, batch.length)];
    batches.push({ ...batch, ...Object.fromEntries(['keys', 'values', 'times'].map(cut)) });
    onPush(batch, ...callbacks);
  };
  const intake = { keyed: false, pairs: false, items: false, timeUnit: 'ms', push, ...traits };
  return { batches, push() {}, [Symbol.for('windrow.intake')]: intake };
}

module.exports = { intakeRecorder, recorder, watch };
