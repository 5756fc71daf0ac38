// Prints the memory figures of docs/statistics.md and docs/history.md.
import { memoryUsage, SlidingWindow, TiltedHistory } from 'windrow';

const DAY = 86_400_000;
const EVENTS = 1_000_000;

/** The bytes that the object holds, which are those that disposing of it frees. */
function weigh(object) {
  const { used } = memoryUsage();
  object.dispose();
  return used - memoryUsage().used;
}

function fullWindow(stat, options) {
  const window = new SlidingWindow({ stats: [stat], size: EVENTS, ...options });
  const times = Float64Array.from({ length: 2 * EVENTS }, (_, i) => i);
  // All different, in no order, between 0 and 1.
  const values = times.map((i) => (Math.sin(i + 1) * 1e4 + 1e4) % 1);
  for (const from of [0, EVENTS]) {
    const [someValues, someTimes] = [values, times].map((column) => column.subarray(from, from + EVENTS));
    window.pushPairs(someValues, someValues, someTimes);
    window.read();
  }
  return window;
}

console.log('Bytes for each event of a full window');
for (const stat of ['count', 'sum', 'min', 'variance', 'skew', 'first', 'covariance', 'weightedMean']) {
  const [plain, daba] = ['two-stacks', 'daba'].map((algorithm) => weigh(fullWindow(stat, { algorithm })) / EVENTS);
  console.log(`  ${stat}: ${plain.toFixed(1)}, or ${daba.toFixed(1)} under daba`);
}
const NEEDS = { histogram: { buckets: [0.5] }, rate: { duration: DAY }, timeWeightedMean: { duration: DAY } };
for (const stat of ['median', 'rank', 'distinct', 'approxP50', 'approxDistinct', ...Object.keys(NEEDS)]) {
  console.log(`  ${stat}: ${(weigh(fullWindow(stat, NEEDS[stat])) / EVENTS).toFixed(1)}`);
}

console.log('A full history of 30 days in 1 s partitions, and its widest drawer at an age of 1 hour, 1 day, 30 days');
const AGES = [DAY / 24, DAY, 30 * DAY];
for (const drawers of [2, 8, 32, 128, 512, Infinity]) {
  const history = new TiltedHistory({ partition: '1s', retain: '30d', drawers });
  const widest = AGES.map(() => 0);
  // An event in every second. The last 30 days also sample how far a range's start is moved.
  for (let now = 0; now < 120 * DAY; now += 1000) {
    history.push(1, now);
    if (now < 90 * DAY || now % 101_000 !== 0) continue;
    AGES.forEach((age, i) => {
      const { from, to } = history.query({ from: now - age, to: now - age + 1 });
      widest[i] = Math.max(widest[i], to - from);
    });
  }
  const widths = widest.map((width, i) => `${width / 1000} s (${((100 * width) / AGES[i]).toPrecision(2)}%)`);
  console.log(`  drawers ${drawers}: ${(weigh(history) / 1024).toFixed(1)} KB; ${widths.join(', ')}`);
}
