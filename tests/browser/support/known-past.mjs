import { numberIn } from './checks.mjs';
import { connectOwn, openDashboard } from './dashboard.mjs';

export const sumOf = (events) => events.reduce((sum, { v }) => sum + v, 0);

/** One event a second for the last two hours. */
function twoHours() {
  const end = Math.floor(Date.now() / 1000) * 1000;
  return Array.from({ length: 7200 }, (_, i) => ({ t: end - (7199 - i) * 1000 - 500, v: 1 + ((i * 37) % 11) }));
}

export async function readAnswer(page) {
  const { times, rows, exactness } = await page.$eval('#answer-rows', (body) => ({
    times: [...document.querySelectorAll('.ranges time')].map((time) => Date.parse(time.dateTime)),
    exactness: document.getElementById('exactness').textContent,
    rows: [...body.rows].map((row) => [...row.cells].map((cell) => cell.textContent)),
  }));
  const stats = rows.map(([name, value, bounds]) => [
    name,
    { value: numberIn(value), bounds: bounds.split(' to ').map(numberIn) },
  ]);
  return { asked: times.slice(0, 2), covered: times.slice(2), exactness, ...Object.fromEntries(stats) };
}

/** The dashboard on a feed whose whole past is known. */
export async function openWithEvents(t) {
  const dashboard = await openDashboard(t);
  const events = twoHours();
  const frames = [events];
  await connectOwn(t, dashboard, { value: 'v', time: 't' }, frames);
  await dashboard.shows('#events-held', '7,200');
  return { ...dashboard, events, frames };
}
