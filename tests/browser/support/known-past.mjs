import { connectOwn, openDashboard } from './dashboard.mjs';
import { SILENT } from './servers.mjs';

export { readAnswer } from './read-answer.mjs';

export const sumOf = (events) => events.reduce((sum, { v }) => sum + v, 0);

/** One event a second for the last two hours. */
function twoHours() {
  const end = Math.floor(Date.now() / 1000) * 1000;
  return Array.from({ length: 7200 }, (_, i) => ({ t: end - (7199 - i) * 1000 - 500, v: 1 + ((i * 37) % 11) }));
}

/** The dashboard on a feed whose whole past is known. */
export async function openWithEvents(t, options = {}) {
  const dashboard = await openDashboard(t, options, SILENT);
  const events = twoHours();
  const frames = [events];
  await connectOwn(t, dashboard, { value: 'v', time: 't' }, frames);
  await dashboard.shows('#events-held', '7,200');
  return { ...dashboard, events, frames };
}
