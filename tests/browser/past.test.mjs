import assert from 'node:assert/strict';
import { test } from 'node:test';
import { TiltedHistory } from 'windrow';
import { eventually, near, numberIn } from './support/checks.mjs';
import { openDashboard } from './support/dashboard.mjs';
import { openWithEvents, readAnswer, sumOf } from './support/known-past.mjs';

const bytesIn = (text) => numberIn(text) * ({ k: 1e3, M: 1e6, G: 1e9 }[text.at(-2)] ?? 1);

/** The figures are exact for the range covered, and the bounds hold the truth for the range asked. */
function checkAnswer({ asked, covered, count, sum, min, max }, events) {
  const within = ([from, to]) => events.filter(({ t }) => t >= from && t < to);
  assert.ok(covered[0] <= asked[0] && asked[1] <= covered[1] && within(asked).length > 0);
  assert.deepEqual(
    [count.value, sum.value, min.value, max.value],
    [within(covered).length, sumOf(within(covered)), 1, 11],
  );
  for (const [{ bounds }, truth] of [
    [count, within(asked).length],
    [sum, sumOf(within(asked))],
  ]) {
    assert.ok(bounds[0] <= truth && truth <= bounds.at(-1), `${truth} is outside ${bounds}`);
  }
}

test('the shop opens with 30 days of history, labelled as synthetic, in far less than its raw size', async (t) => {
  const { page, shows, draws, text } = await openDashboard(t);
  await shows('#answer-rows', /count/);
  await shows('#answer-title', 'The last 30 d');
  assert.equal(await page.isVisible('#synthetic'), true);
  await draws('#past-chart', ['Synthetic history', '−30 d', '−10 s']);
  const { covered, count } = await readAnswer(page);
  near((covered[1] - covered[0]) / 86_400_000, 30, 1);
  assert.ok(count.value > 100_000);
  await shows('#forecast-rate', /^[1-9]/);
  const [events, raw, rate, month] = (
    await page.locator('#events-held, #bytes-raw, #forecast-rate, #forecast-bytes').allTextContents()
  ).map(bytesIn);
  near(raw, events * 20, raw * 0.006);
  near(month, rate * 30 * 86_400 * 20, month * 0.011);
  assert.ok(bytesIn(await text('#bytes-used')) > 0);
  assert.ok((await page.$eval('#bar-used', (bar) => parseFloat(bar.style.width))) < 25, await text('#bytes-used'));
});

/** How many drawers the page's tiers have at each second of a stretch. It goes from 568 to 618 with the time of day. */
function drawerCounts(from, to) {
  const tiers = { '1s': '90s', '10s': '15m', '1m': '90m', '15m': '25h', '1h': '7d', '1d': '3mo' };
  const history = new TiltedHistory({ tiers });
  history.push(1, from - 200 * 86_400_000);
  const counts = [];
  for (let time = from; time <= to; time += 1000) {
    history.advance(time);
    counts.push(history.layout().length);
  }
  history.dispose();
  return counts;
}

test('the drawers are drawn, and move as they merge', async (t) => {
  const start = Date.now();
  const { page, shows, number } = await openWithEvents(t, { timezoneId: 'UTC' });
  await shows('#drawer-count', /on 6 levels$/);
  const shown = await number('#drawer-count');
  const counts = drawerCounts(start, Date.now() + 2000);
  assert.ok(counts.includes(shown), `${shown} is none of ${counts}`);
  await shows('#bytes-raw', '144 kB');
  const picture = () => page.$eval('#drawers', (canvas) => canvas.toDataURL());
  const first = await picture();
  await eventually(async () => assert.notEqual(await picture(), first));
});

test('each span has its own axis and answer', async (t) => {
  const { page, events, shows, draws } = await openWithEvents(t);
  for (const [name, tick] of [
    ['1 h', '−45 min'],
    ['1 d', '−18 h'],
    ['7 d', '−5 d'],
    ['30 d', '−20 d'],
  ]) {
    await page.getByRole('radio', { name, exact: true }).check();
    await shows('#answer-title', `The last ${name}`);
    await draws('#past-chart', [tick]);
    checkAnswer(await readAnswer(page), events);
  }
});

test('dragging over the chart answers for that range', async (t) => {
  const { page, events, shows } = await openWithEvents(t);
  await page.getByRole('radio', { name: '1 h' }).check();
  await shows('#answer-title', 'The last 1 h');
  await page.locator('#past-chart').scrollIntoViewIfNeeded();
  const { x, y, width } = await page.locator('#past-chart .u-over').boundingBox();
  await page.mouse.move(x + width * 0.75, y + 50);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.25, y + 50, { steps: 4 });
  await page.mouse.up();
  await shows('#answer-title', /^Selected: (29\.\d|30(\.\d)?) min$/);
  const answer = await readAnswer(page);
  near(answer.asked[0], Date.now() - 45 * 60_000, 120_000);
  checkAnswer(answer, events);
  assert.equal(answer.exactness, String(answer.asked) === String(answer.covered) ? 'Exact' : 'Widened to drawer edges');
  await page.mouse.click(x + 10, y + 50);
  await shows('#answer-title', 'The last 1 h');
});

test('the keyboard selects a range too', async (t) => {
  const { page, events, shows } = await openWithEvents(t);
  await page.getByRole('radio', { name: '60 s' }).focus();
  await page.keyboard.press('ArrowRight');
  await shows('#answer-title', 'The last 1 h');
  await page.keyboard.press('Tab');
  await page.keyboard.press('PageUp');
  await page.keyboard.press('Tab');
  await page.keyboard.press('PageDown');
  await shows('#answer-title', /^Selected: (47\.\d|48(\.\d)?) min$/);
  checkAnswer(await readAnswer(page), events);
});
