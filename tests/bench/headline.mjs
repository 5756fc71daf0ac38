import { race } from './harness/race.mjs';
import { timeRatio } from './harness/rows.mjs';
import { ARRAY_WORK, windrowRolling } from './work/arrays.mjs';
import { LENGTH, randomValues, SIZE } from './work/data.mjs';
import { checkFullWindows, STREAM_WORK } from './work/streams.mjs';

const speedup = ({ ours, peer }) => timeRatio(ours, peer);

async function againstPolars(stat, fresh) {
  const { polarsRolling } = await import('./peers/polars.mjs');
  const values = randomValues();
  const sides = { ours: windrowRolling(values, stat, { size: SIZE, fresh }), peer: polarsRolling(values, stat, SIZE) };
  return speedup(await race(sides, { units: LENGTH, check: checkFullWindows }));
}

/** @type {import('./harness/rows.mjs').Section} */
export default {
  title: 'Against the peers: time for each value, window of 1,000, a million random values',
  columns: ['windrow', 'peer', 'speed-up'],
  rows: [
    ...ARRAY_WORK.map(({ name, stat, fresh, target }) => ({
      name: `${name} (Polars)`,
      target,
      charted: !fresh,
      measure: () => againstPolars(stat, fresh),
    })),
    ...STREAM_WORK.map((work) => ({
      name: work.name,
      target: work.target,
      charted: true,
      measure: () => work.race().then(speedup),
    })),
  ],
};
