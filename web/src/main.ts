import { byId, setText } from './dom';
import { forgetDecimals, learnDecimals } from './format';
import { mountCalendar } from './panels/calendar';
import { mountCandles } from './panels/candles';
import { mountCode } from './panels/code';
import { showConnection, showStatus } from './panels/connection';
import { mountControls } from './panels/controls';
import { showCost } from './panels/cost';
import { mountDrawers } from './panels/drawers';
import { mountFaults } from './panels/faults';
import { mountHeatmap } from './panels/heatmap';
import { mountOwnData } from './panels/own-data';
import { mountPast } from './panels/past';
import { mountTiles } from './panels/tiles';
import { showTop } from './panels/top';
import type { Command, Report } from './protocol';

const worker = new Worker(new URL('./worker/main.ts', import.meta.url), { type: 'module' });
const send = (command: Command): void => worker.postMessage(command);

/** Draws only the latest view, at the next frame. A hidden tab draws nothing. */
function painter<View>(panels: ((view: View) => void)[]): (view: View) => void {
  let request = 0;
  return (view) => {
    cancelAnimationFrame(request);
    request = requestAnimationFrame(() => panels.forEach((show) => show(view)));
  };
}

function showNotice(text: string): void {
  setText('notice-text', text);
  byId('notice').hidden = false;
}

function watchShop(): void {
  send({ type: 'shop', address: new URL('feed', location.href).href });
}

const past = mountPast(send);
const controls = mountControls(send);
const paintLive = painter([
  showConnection,
  controls.showLive,
  mountTiles(),
  mountFaults(send),
  showTop,
  mountHeatmap(),
  mountCandles(),
]);
const paintPast = painter([controls.showPast, mountCalendar(), past.show, mountDrawers(), showCost]);
const showFeeds = mountOwnData(send);
mountCode();

worker.addEventListener('message', ({ data: report }: MessageEvent<Report>) => {
  if (report.type === 'live') {
    // Views may be passed over, but no change of state should be.
    showStatus(report.view.feed.status);
    learnDecimals([...report.view.window.columns.min, ...report.view.window.columns.max]);
    return paintLive(report.view);
  }
  if (report.type === 'past') {
    learnDecimals([...report.view.series.min, ...report.view.series.max]);
    return paintPast(report.view);
  }
  if (report.type === 'feeds') return showFeeds(report.feeds);
  if (report.type === 'notice') return showNotice(report.text);
  setText('own-error', report.error ?? '');
  if (report.error) return;
  showStatus('connecting');
  forgetDecimals();
  controls.clear();
  past.clearRange();
});
worker.addEventListener('error', ({ message }) => {
  showStatus('closed');
  showNotice(`The worker failed. ${message || 'It needs a browser with WebAssembly SIMD.'}`);
});

byId('notice-close').addEventListener('click', () => (byId('notice').hidden = true));
byId('back-to-shop').addEventListener('click', watchShop);
byId('reset').addEventListener('click', () => {
  if (confirm('Delete the history that this browser has saved for this feed?')) send({ type: 'reset' });
});
// Safari freezes a page that Back may return to, and its worker would keep the socket and the lock.
addEventListener('pagehide', ({ persisted }) => persisted && worker.terminate());
addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
document.addEventListener('visibilitychange', () => document.hidden && send({ type: 'save' }));
watchShop();
