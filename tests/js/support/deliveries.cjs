// The ways in which the same events can reach an object. Each gives the object that has them, and calls
// `check(target, pushed)` wherever it can be read.
const { restore } = require('windrow');
const { ingester } = require('windrow/feed');
const { pushBatch, pushOne, takesPairs } = require('./push.cjs');
const { seeded } = require('./random.cjs');

function inRuns(longest, deliver) {
  return (Class, options, events, check = () => {}) => {
    const random = seeded(longest);
    let target = new Class(options);
    for (let from = 0; from < events.length;) {
      const run = events.slice(from, from + random.int(1, longest));
      target = deliver(target, options, run) ?? target;
      check(target, (from += run.length));
    }
    return target;
  };
}

const singly = (target, { stats }, run) => run.forEach((event) => pushOne(target, stats, event));
const asBatch = (target, { stats }, run) => pushBatch(target, stats, run);

function throughSnapshot(target, options, run) {
  singly(target, options, run);
  const bytes = target.snapshot();
  target.dispose();
  return restore(bytes, { onStep: options.onStep, onDrop: options.onDrop });
}

function fromFeed(target, { stats, dimensions }, run) {
  const [{ key, time }] = run;
  const paths = dimensions ? Object.fromEntries(dimensions.map((name) => [name, `key.${name}`])) : 'key';
  const fields = {
    value: 'x',
    y: takesPairs(stats) ? 'y' : undefined,
    key: key === undefined ? key : paths,
    time: time && 'time',
  };
  ingester({ ...fields, into: target })(JSON.stringify(run));
}

/** A feed leaves out records with no value, so this is for events that may lack one. */
const PUSHES = [
  ['singly, with a read after each', inRuns(1, singly)],
  ['singly, with few reads', inRuns(150, singly)],
  ['in batches', inRuns(40, asBatch)],
  ['through snapshots', inRuns(9, throughSnapshot)],
];

const DELIVERIES = [...PUSHES, ['from a feed', inRuns(25, fromFeed)]];

/** Each is `(target, options, events)`, and gives the object to go on with if that is another. */
const WAYS = [
  ['singly', singly],
  ['as a batch', asBatch],
  ['through snapshots', (target, options, run) => run.reduce((it, one) => throughSnapshot(it, options, [one]), target)],
  ['from a feed', fromFeed],
];

module.exports = { WAYS, PUSHES, DELIVERIES };
