import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from './support/checks.mjs';
import { openDashboard } from './support/dashboard.mjs';

test('the words about faults follow the figures, in view on a phone, and focus stays on Recompute', async (t) => {
  const { page, press, shows, text, draws, caughtUp } = await openDashboard(t, {
    viewport: { width: 375, height: 667 },
  });
  await caughtUp();
  await page.locator('#faults-title').evaluate((title) => title.scrollIntoView({ block: 'center' }));
  await press('Inject NaN');
  await shows('#story', /both sums are NaN/);
  const { y, height } = await page.locator('#story').boundingBox();
  assert.ok(y > 50 && y + height < 667);

  await shows('#sum-plain', 'NaN');
  await page.waitForTimeout(1500);
  await press('Inject 1e20');
  await shows('#sum-ours', '1e20');
  assert.deepEqual([await text('#sum-plain'), await text('#sum-verdict')], ['NaN', 'stuck for good']);
  assert.match(await text('#story'), /windrow shows it\. The plain sum is still NaN/);
  await shows('#story', /no subtraction undoes a NaN/);

  await draws('#sums-chart', ['NaN', 'off scale']);
  const boxes = await page.$eval('#sums-chart canvas', ({ boxes }) => boxes.filter(({ text }) => /NaN|off/.test(text)));
  const overlap = (a, b) => a !== b && a.y === b.y && a.x < b.x + b.width && b.x < a.x + a.width;
  assert.deepEqual([boxes.length, boxes.filter((a) => boxes.some((b) => overlap(a, b)))], [3, []]);

  await page.locator('#repair').press('Enter');
  await shows('#story', /^The sums agree/);
  assert.equal(await page.evaluate(() => document.activeElement.id), 'repair');
});

test('with no orders, a 1e20 that did no harm is not said to have', async (t) => {
  const { press, shows, text, pause, caughtUp } = await openDashboard(t);
  await caughtUp();
  await pause();
  await shows('#sum-ours', '0.00');
  await press('Inject 1e20');
  await shows('#sum-ours', '1e20');
  await shows('#sum-ours', '0.00');
  assert.match(`${await text('#sum-verdict')}. ${await text('#story')}`, /^agrees\. The sums agree/);
});

test('after Back, the controls and their effects agree', async (t) => {
  const { page, server, shows, commands, text } = await openDashboard(t);
  await page.getByRole('checkbox', { name: 'Sum' }).check();
  await page.getByRole('checkbox', { name: 'Std' }).check();
  await shows('#tile-std .note', /mean$/);
  assert.doesNotMatch(await text('#tiles'), /compensated|of the sample/);
  await page.getByRole('checkbox', { name: 'Mean' }).uncheck();
  await page.getByRole('radio', { name: '1 min' }).check();
  await page.getByLabel('Feed rate').press('Home');
  await page.goto(`${server.url}blank`);
  await page.goBack();
  await shows('#tile-rate .figure', /\d/);
  for (const [name, id] of Object.entries({ Sum: 'sum', Mean: 'mean' })) {
    assert.equal(await page.getByRole('checkbox', { name }).isChecked(), await page.isVisible(`#tile-${id}`));
  }
  const isPaused = (await page.inputValue('#rate')) === '0';
  assert.deepEqual(
    [await text('#rate-text'), commands.at(-1).rate],
    isPaused ? ['paused', 0] : ['1,000 a second', 1000],
  );
  await shows('#top-note', new RegExp(`${await text('#windows :checked + span')}$`));
});

test('a slider that has the focus follows its range as that ages', async (t) => {
  const { page, shows } = await openDashboard(t);
  await page.getByRole('radio', { name: '60 s' }).check();
  await shows('#answer-title', 'The last 1 min');
  await page.locator('#range-to').press('PageDown');
  await shows('#answer-title', /^Selected/);
  await eventually(async () => assert.ok(Number(await page.inputValue('#range-to')) < 87));
  assert.equal(await page.evaluate(() => document.activeElement.id), 'range-to');
});
