import assert from 'node:assert/strict';
import { test } from 'node:test';
import { between, eventually, near, numberIn } from './support/checks.mjs';
import { connectOwn, openDashboard } from './support/dashboard.mjs';
import { SILENT } from './support/servers.mjs';

test('a window that is still filling has the true rate, and agrees with the top table', async (t) => {
  const { page, shows, number, pointAt, caughtUp, record, pause, rows } = await openDashboard(t);
  await caughtUp();
  await page.getByRole('radio', { name: '5 min' }).check();
  await shows('#tile-rate .note', /in 1\.\d+ min so far$/);
  near(await number('#tile-rate .figure'), 1000, 50);
  // A minute ago, the feed had run for some 10 s.
  await eventually(async () => near((await pointAt('#tile-rate', 7 / 8)).rate, 1000, 130));

  await page.getByRole('radio', { name: '5 s' }).check();
  await page.selectOption('#key', { label: 'Garden trowel' });
  await shows('#tile-rate .note', /^1,\d\d\d in 5 s$/);
  const seen = await record('#top-rows', (body) => ({
    row: [...(body.rows[0]?.cells ?? [])].slice(1, 3).map((cell) => cell.textContent),
    isFirst: body.rows[0]?.cells[0].textContent === 'Garden trowel',
    all: body.textContent,
    tiles: [
      document.querySelector('#tile-rate .note').textContent.split(' ')[0],
      document.querySelector('#tile-mean .figure').textContent,
    ],
  }));
  await pause();
  await eventually(async () => assert.deepEqual(await rows('#top-rows'), []));
  const views = await seen();
  assert.ok(views.filter(({ isFirst }) => isFirst).length > 3);
  for (const { row, tiles, isFirst, all } of views) {
    if (isFirst) assert.deepEqual(row, tiles);
    assert.doesNotMatch(all, /NaN/);
  }
});

test('an outage that the shop cannot fill is told', async (t) => {
  const onCommand = ({ cursor }) => cursor && (cursor.time -= 100_000);
  const gaps = [];
  const isLost = (frame) => void (frame.type === 'gap' && gaps.push(frame));
  const { press, shows, caughtUp, commands } = await openDashboard(t, {}, { onCommand, isLost });
  await caughtUp();
  await press('Drop connection');
  await shows('#notice-text', /^The orders from .+ to .+ are missing/);
  await shows('#gaps', /^The feed was not heard for/);
  assert.deepEqual(gaps[0].from, commands.at(-1).cursor.time);
  assert.ok(gaps[0].to - gaps[0].from >= 30_000);
});

test('raising the rate while a paused feed reconnects invents no orders for the pause', async (t) => {
  const { page, press, shows, pause, orders, caughtUp } = await openDashboard(t);
  await caughtUp();
  await pause();
  const pausedAt = Date.now();
  await press('Drop connection');
  await shows('#status', 'Reconnecting');
  const [raisedAt, before] = [Date.now(), orders.size];
  for (let stop = 0; stop < 3; stop++) await page.getByLabel('Feed rate').press('ArrowRight');
  await eventually(() => assert.ok(orders.size > before + 100));
  assert.deepEqual(between(orders, pausedAt, raisedAt), []);
});

test("values keep the feed's decimals, and the median says which it is", async (t) => {
  const dashboard = await openDashboard(t, {}, SILENT);
  const { page, shows, rows, number } = dashboard;
  await page.getByRole('radio', { name: '1 min' }).check();
  await connectOwn(t, dashboard, { value: 'v' }, [[1.0841, 1.0843, 1.0847, 1.0849].map((v) => ({ v }))]);
  await shows('#tile-mean .note', 'min 1.0841 · max 1.0849');
  await shows('#tile-mean .figure', '1.0845');
  await shows('#tile-quantiles h2', 'Lower median (p50)');
  await shows('#tile-quantiles .note', /within 0\.01% of the lower quantile$/);
  near(await number('#tile-quantiles .figure'), 1.0843, 0.00016);
  await eventually(async () =>
    assert.deepEqual((await rows('#answer-rows')).slice(3), [
      ['min', '1.0841', '1.0841'],
      ['max', '1.0849', '1.0849'],
    ]),
  );
});

test('the readout gives the step under the pointer, over all of its width', async (t) => {
  const dashboard = await openDashboard(t, {}, SILENT);
  const { page, shows, pointAt } = dashboard;
  const minute = Math.floor(Date.now() / 60_000);
  const events = Array.from({ length: 61 }, (_, i) => ({ v: i, t: (minute - 60 + i) * 60_000 }));
  await connectOwn(t, dashboard, { value: 'v', time: 't' }, [[...events, { v: 60, t: Date.now() }]]);
  await shows('#events-held', '62');
  await page.getByRole('radio', { name: '1 h' }).check();
  await shows('#answer-title', 'The last 1 h');
  for (const within of [0.25, 0.75]) {
    const now = Date.parse(await page.getAttribute('#asked-to', 'datetime'));
    const position = 1 - (now - events[30].t - within * 60_000) / 3_600_000;
    assert.equal((await pointAt('#past-chart', position)).mean, 30);
  }
});

test('keys past the first 500 count together, and are not called invalid', async (t) => {
  const dashboard = await openDashboard(t, {}, SILENT);
  const { page, shows, rows, number } = dashboard;
  await page.getByRole('radio', { name: '1 min' }).check();
  await connectOwn(t, dashboard, { key: 'k', value: 'v' }, [Array.from({ length: 620 }, (_, k) => ({ k, v: 2 }))]);
  await shows('#events-held', '620');
  await shows('#tile-rate .note', /^620 in/);
  assert.deepEqual((await rows('#top-rows'))[0], ['(others)', '120', '2.00', '240.00']);
  assert.equal(await number('#count-invalid'), 0);
  const [[count, , why], ...rest] = await rows('#reasons');
  assert.deepEqual([numberIn(count), why, rest], [120, 'Keys past the first 500 count together, as “(others)”', []]);
});
