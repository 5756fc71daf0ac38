import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { launchChromium } from '../browser/support/chromium.mjs';
import { race } from './harness/race.mjs';
import { timeRatio } from './harness/rows.mjs';
import { ARRAY_WORK } from './work/arrays.mjs';
import { LENGTH, randomValues, SIZE } from './work/data.mjs';
import { FRAME_WORK } from './work/frames.mjs';
import { LIVE_WORK } from './work/live.mjs';
import { lastValues, spotCheck } from './work/recompute.mjs';
import { STREAM_WORK } from './work/streams.mjs';

/** Calls a function that work/page.mjs defines, in a new browser. */
async function inChromium(name, argument) {
  const entry = fileURLToPath(new URL('work/page.mjs', import.meta.url));
  const { outputFiles } = await build({ entryPoints: [entry], bundle: true, write: false, logLevel: 'error' });
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    await page.addScriptTag({ content: outputFiles[0].text });
    return await page.evaluate((call) => globalThis[call.name](call.argument), { name, argument });
  } finally {
    await browser.close();
  }
}

/** Polars does not run in a browser, so its side is timed in Node.js straight afterwards. */
async function againstPolars(stat) {
  const { ours } = await inChromium('timeRolling', stat);
  const { polarsRolling } = await import('./peers/polars.mjs');
  const values = randomValues();
  const check = ({ peer }) => spotCheck(peer, stat, lastValues(values, SIZE));
  const { peer } = await race({ peer: polarsRolling(values, stat, SIZE) }, { units: LENGTH, check });
  return timeRatio(ours, peer);
}

const streamRow = ({ name }) => ({
  name,
  measure: () => inChromium('raceStream', name).then(({ ours, peer }) => timeRatio(ours, peer)),
});

/** @type {import('./harness/rows.mjs').Section} */
export default {
  title: 'The same work in Chromium: time for each value',
  columns: ['windrow', 'peer', 'speed-up'],
  rows: [
    ...FRAME_WORK.map(streamRow),
    ...LIVE_WORK.map(streamRow),
    ...ARRAY_WORK.filter(({ fresh }) => !fresh).map(({ name, stat }) => ({
      name: `${name} (Polars in Node.js)`,
      measure: () => againstPolars(stat),
    })),
    ...STREAM_WORK.map(streamRow),
  ],
};
