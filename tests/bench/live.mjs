import { timeRatio } from './harness/rows.mjs';
import { LIVE_WORK } from './work/live.mjs';

/** @type {import('./harness/rows.mjs').Section} */
export default {
  title: 'Live feeds beside hand-written JavaScript: time for each event, with a read every 1,000',
  columns: ['windrow', 'by hand', 'speed-up'],
  rows: LIVE_WORK.map(({ race, ...row }) => ({
    ...row,
    measure: () => race().then(({ ours, peer }) => timeRatio(ours, peer)),
  })),
};
