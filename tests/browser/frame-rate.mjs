// Measures the dashboard's frame rate at several feed rates: node tests/browser/frame-rate.mjs [RATE...]
import { cpus } from 'node:os';
import { buildPage } from '../../web/server/page.mjs';
import { startServer } from '../../web/server/server.mjs';
import { serveShop } from '../../web/server/shop-feed.mjs';
import { launchChromium } from './support/chromium.mjs';

const SETTLE = 5000;
const MEASURE = 15_000;

/** Runs in the page. @param {number} duration */
async function watchFrames(duration) {
  const events = () => Number(document.getElementById('count-events').textContent.replaceAll(',', ''));
  const nextFrame = () => new Promise(requestAnimationFrame);
  const times = [await nextFrame()];
  const counts = [];
  while (times.at(-1) - times[0] < duration) {
    times.push(await nextFrame());
    if (events() !== counts.at(-1)?.events) counts.push({ time: times.at(-1), events: events() });
  }
  const gaps = times.slice(1).map((time, i) => time - times[i]);
  gaps.sort((a, b) => a - b);
  // The first count was already on show, so its time is unknown.
  const [first, last] = [counts[1], counts.at(-1)];
  return {
    'events/s ingested': Math.round((1000 * (last.events - first.events)) / (last.time - first.time)),
    'frames/s': Number(((1000 * gaps.length) / (times.at(-1) - times[0])).toFixed(1)),
    'p99 frame, ms': Math.round(gaps[Math.floor(gaps.length * 0.99)]),
    'longest frame, ms': Math.round(gaps.at(-1)),
  };
}

/** @param {import('playwright-core').Page} page @param {number} rate */
async function setRate(page, rate) {
  const slider = page.getByLabel('Feed rate');
  const wanted = `${rate.toLocaleString('en-US')} a second`;
  await slider.press('Home');
  for (let stop = 0; stop < Number(await slider.getAttribute('max')); stop++) {
    await slider.press('ArrowRight');
    if ((await page.textContent('#rate-text')) === wanted) return;
  }
  throw new Error(`The rate control has no stop at ${rate}.`);
}

const rates = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1000, 100_000, 200_000];
const server = await startServer({ page: await buildPage(), feed: serveShop, port: 0 });
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 1000 } });
  await page.goto(server.url);
  await page.getByText('Live', { exact: true }).waitFor();
  const results = {};
  for (const rate of rates) {
    await setRate(page, rate);
    await page.waitForTimeout(SETTLE);
    results[rate] = await page.evaluate(watchFrames, MEASURE);
  }
  console.log(`Chromium ${browser.version()}, headless, no GPU; ${cpus().length} cores of ${cpus()[0].model}`);
  console.table(results);
} finally {
  await browser.close();
  await server.close();
}
