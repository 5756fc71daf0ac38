import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from './support/checks.mjs';
import { openDashboard } from './support/dashboard.mjs';

/** Whether the canvas has a pixel of about this colour. */
const isPaintedWith = (canvas, rgb) => {
  const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  return data.some(
    (_, i) => i % 4 === 0 && data[i + 3] > 200 && rgb.every((part, j) => Math.abs(data[i + j] - part) < 6),
  );
};

test('nothing spills over at phone width, and the connection state stays in view', async (t) => {
  const { page, shows, draws } = await openDashboard(t, { viewport: { width: 360, height: 740 }, hasTouch: true });
  await shows('#answer-rows', /count/);
  await shows('#tile-mean .figure', /\d/);
  await draws('#past-chart', ['−30 d', 'now']);
  assert.ok(!(await page.$eval('#past-chart canvas', ({ labels }) => labels.includes('−10 s'))), 'the axis is thinned');
  const spilling = await page.$$eval('html, .card', (boxes) =>
    boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.textContent.slice(0, 40)),
  );
  assert.deepEqual(spilling, []);
  await page.locator('#last-frame').scrollIntoViewIfNeeded();
  const { x, y, width } = await page.locator('#status').boundingBox();
  assert.ok(y >= 0 && y < 50 && x + width <= 360);
});

test('the page and its charts follow light and dark', async (t) => {
  const { page } = await openDashboard(t);
  for (const [colorScheme, background, line] of [
    ['light', 'rgb(245, 244, 239)', [15, 118, 110]],
    ['dark', 'rgb(14, 19, 19)', [63, 208, 185]],
  ]) {
    await page.emulateMedia({ colorScheme });
    assert.equal(await page.$eval('body', (body) => getComputedStyle(body).backgroundColor), background);
    for (const chart of ['#tile-mean canvas', '#past-chart canvas']) {
      await eventually(async () =>
        assert.ok(await page.$eval(chart, isPaintedWith, line), `${chart} in ${colorScheme}`),
      );
    }
  }
});

test('Tab reaches every control, and the keyboard works them', async (t) => {
  const { page, shows } = await openDashboard(t);
  await shows('#count-events', /^[1-9]/);
  const controls = 'a, button, select, textarea, input:not([type=radio]), input:checked';
  const unreached = await page.evaluateHandle((controls) => {
    const all = [...document.querySelectorAll(controls)];
    const left = new Set(all.filter((control) => control.checkVisibility({ visibilityProperty: true })));
    addEventListener('focusin', ({ target }) => left.delete(target));
    return left;
  }, controls);
  const count = await unreached.evaluate((left) => left.size);
  assert.ok(count > 30);
  for (let i = 0; i <= count; i++) await page.keyboard.press('Tab');
  assert.deepEqual(await unreached.evaluate((left) => [...left].map((control) => control.outerHTML)), []);

  await page.getByRole('radio', { name: '5 s' }).press('ArrowRight');
  await shows('#top-note', /1 min$/);
  await page.getByRole('checkbox', { name: 'Sum' }).press('Space');
  await shows('#tile-sum .figure', /\d/);
  await page.getByRole('button', { name: 'Inject NaN' }).press('Enter');
  await shows('#sum-plain', 'NaN');
});
