import { SlidingWindow } from 'windrow';
import { watchMemory } from './harness/memory.mjs';
import { checkAgreement, race } from './harness/race.mjs';
import { atMost, MB, size, timeRatio } from './harness/rows.mjs';
import { column, evenTimes, LENGTH } from './work/data.mjs';

const STATS = ['approxP50', 'approxP99', 'approxDistinct'];
const FRAME_EVENTS = 1000;

/** All different, and spread over six orders of magnitude, as latencies are. */
const spreadValues = (length) => column(length, (_, random) => 10 ** (6 * random()));

function checkSketches({ approxP50, approxDistinct }, held) {
  checkAgreement([approxP50], [held.toSorted()[(held.length - 1) >> 1]], { tolerance: 0.01 });
  checkAgreement([approxDistinct], [held.length], { tolerance: 0.04 });
}

/** The most that the window takes while it fills and turns over twice, read after every frame. */
function peakMemory(bound) {
  const values = spreadValues(3 * LENGTH);
  const times = bound.duration && evenTimes(values.length, 1);
  const grown = watchMemory();
  const window = new SlidingWindow({ stats: STATS, ...bound });
  let peak = grown();
  for (let from = 0, frame = 1; from < values.length; from += FRAME_EVENTS, frame++) {
    window.pushMany(values.subarray(from, from + FRAME_EVENTS), times?.subarray(from, from + FRAME_EVENTS));
    window.read();
    if (frame % 50 === 0) peak = [peak, grown()].sort((a, b) => b.total - a.total)[0];
  }
  checkSketches(window.read(), values.subarray(-LENGTH));
  return { cells: [`${size(peak.module)} module`, `${size(peak.heap)} heap`], figure: peak.total / MB };
}

/** A run pushes a million events, which turns the larger window over once. */
function frames(windowSize) {
  const values = spreadValues(LENGTH);
  const window = new SlidingWindow({ stats: STATS, size: windowSize });
  window.pushMany(values);
  function run() {
    let stats;
    for (let from = 0; from < LENGTH; from += FRAME_EVENTS) {
      window.pushMany(values.subarray(from, from + FRAME_EVENTS));
      stats = window.read();
    }
    return stats;
  }
  return { run, result: (stats) => [stats, values.subarray(-windowSize)] };
}

async function frameCost() {
  const check = (results) => Object.values(results).forEach((result) => checkSketches(...result));
  const sides = { small: frames(LENGTH / 100), large: frames(LENGTH) };
  const { small, large } = await race(sides, { units: LENGTH / FRAME_EVENTS, check, rounds: 3 });
  return timeRatio(small, large);
}

/** @type {import('./harness/rows.mjs').Section} */
export default {
  title: 'A window of a million events with both sketches',
  columns: ['first', 'second', 'figure'],
  rows: [
    ...['size', 'duration'].map((bound) => ({
      name: `peak memory, by ${bound}`,
      unit: 'MB',
      target: atMost(32),
      measure: () => peakMemory({ [bound]: LENGTH }),
    })),
    // A read that scanned the window would show as about 100×.
    { name: '1,000 pushes and a read at w = 10,000, then 1,000,000', target: atMost(3), measure: frameCost },
  ],
};
