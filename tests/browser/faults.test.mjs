import assert from 'node:assert/strict';
import { test } from 'node:test';
import { between, eventually, numberIn, total } from './support/checks.mjs';
import { openDashboard } from './support/dashboard.mjs';

const WINDOW = 5000;
/** The page shows sums of this size as whole numbers. */
const isAbout = (shown, exact) => Math.abs(shown - exact) <= 0.51;
const revenue = (orders) => total(orders.map(({ amount }) => amount));

/** `sums(test)` waits until the page has shown, at any time, a pair of sums that passes the test. */
async function openWithSums(t) {
  const dashboard = await openDashboard(t);
  await dashboard.caughtUp();
  const shown = await dashboard.record('.sums', (sums) => ({
    until: Number(sums.querySelector('#sum-ours').dataset.until),
    texts: [...sums.querySelectorAll('.figure, #sum-verdict')].map(({ textContent }) => textContent),
  }));
  const sums = (passes) =>
    eventually(async () => {
      const all = (await shown()).map(({ until, texts: [ours, plain, verdict] }) => ({
        until,
        ours: numberIn(ours),
        plain: numberIn(plain),
        verdict,
        truth: () => revenue(between(dashboard.orders, until - WINDOW, until)),
      }));
      return all.findLast(passes) ?? assert.fail(`The page showed ${JSON.stringify(all)}`);
    });
  const sent = (passes) => eventually(() => [...dashboard.orders.values()].find(passes) ?? assert.fail('not sent'));
  await sums(({ ours, truth, verdict }) => verdict === 'agrees' && ours > 0 && isAbout(ours, truth()));
  return { ...dashboard, sums, sent };
}

test('after a NaN, windrow recovers and the plain sum does not, until it is recomputed', async (t) => {
  const { press, shows, draws, sums, sent } = await openWithSums(t);
  await press('Inject NaN');
  const { time } = await sent(({ fault }) => fault);
  await sums(({ ours, plain }) => Number.isNaN(ours) && Number.isNaN(plain));
  const after = await sums(({ until, ours, truth }) => until > time && isAbout(ours, truth()));
  assert.deepEqual([after.plain, after.verdict], [NaN, 'stuck for good']);
  await draws('#sums-chart', ['NaN']);
  await shows('#tile-mean .figure', /^\d/);
  await press('Recompute it');
  await sums(({ until, plain, truth }) => until > after.until && isAbout(plain, truth()));
});

test('after a 1e20, windrow is right again and the plain sum is off', async (t) => {
  const { press, rows, sums, sent } = await openWithSums(t);
  await press('Inject 1e20');
  const { time } = await sent(({ fault }) => fault);
  await sums(({ ours, plain }) => ours === 1e20 && plain === 1e20);
  const after = await sums(({ until, ours, truth }) => until > time + WINDOW && ours < 1e9 && isAbout(ours, truth()));
  assert.match(after.verdict, /^off by/);
  assert.ok(Math.abs(numberIn(after.verdict) - Math.abs(after.plain - after.ours)) < 2);
  assert.ok(numberIn((await rows('#answer-rows'))[4][1]) < 1000, 'the history is kept clear of it');
});

test('late orders count if they still fit the window, and are reported if not', async (t) => {
  const { press, number, frames, rows, sums, sent } = await openWithSums(t);
  const before = await number('#sum-late');
  await press('Send late orders');
  await sent(({ id }) => typeof id === 'string');
  const [fitting, tooLate] = frames.filter(([order]) => typeof order?.id === 'string');
  await sums(({ until, ours, plain, truth }) => {
    const holdsThem = until > fitting[0].time && until - WINDOW <= fitting[0].time;
    return holdsThem && isAbout(ours, truth()) && isAbout(plain, truth() + revenue(tooLate));
  });
  assert.equal(await number('#sum-late'), before + tooLate.length);
  assert.ok((await rows('#reasons')).some(([count, , why]) => numberIn(count) >= 500 && /^Too late/.test(why)));
});

test('a dropped connection shows, and no order is lost or counted twice', async (t) => {
  const { press, shows, pause, orders, rows, record, caughtUp } = await openDashboard(t);
  await caughtUp();
  const states = await record('#status', (status) => status.textContent);
  await press('Drop connection');
  await eventually(async () => assert.deepEqual(await states(), ['Reconnecting', 'Live']));
  await shows('#count-reconnects', '1');
  await pause();
  assert.equal(Math.max(...[...orders.keys()].slice(-1000)), orders.size - 1);
  await eventually(async () => assert.equal((await rows('#reasons')).find(([, , why]) => /replay/.test(why))[0], '50'));
});
