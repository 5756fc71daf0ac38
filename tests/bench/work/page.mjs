// Bundled and run in Chromium by chromium.mjs.
import { race } from '../harness/race.mjs';
import { windrowRolling } from './arrays.mjs';
import { LENGTH, randomValues, SIZE } from './data.mjs';
import { FRAME_WORK } from './frames.mjs';
import { LIVE_WORK } from './live.mjs';
import { lastValues, spotCheck } from './recompute.mjs';
import { STREAM_WORK } from './streams.mjs';

globalThis.raceStream = (name) =>
  [...FRAME_WORK, ...LIVE_WORK, ...STREAM_WORK].find((work) => work.name === name).race();

globalThis.timeRolling = (stat) => {
  const values = randomValues();
  const check = ({ ours }) => spotCheck(ours, stat, lastValues(values, SIZE));
  return race({ ours: windrowRolling(values, stat, { size: SIZE }) }, { units: LENGTH, check });
};
