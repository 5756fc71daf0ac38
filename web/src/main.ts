import { byId, setText } from './dom';
import { showConnection, showStatus } from './panels/connection';
import { mountControls } from './panels/controls';
import { showCost } from './panels/cost';
import { mountDrawers } from './panels/drawers';
import { mountFaults } from './panels/faults';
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
const paintLive = painter([showConnection, mountControls(send), mountTiles(), mountFaults(send), showTop]);
const paintPast = painter([past.show, mountDrawers(), showCost]);
mountOwnData(send);

worker.addEventListener('message', ({ data: report }: MessageEvent<Report>) => {
  if (report.type === 'live') {
    // Views may be passed over, but no change of state should be.
    showStatus(report.view.feed.status);
    return paintLive(report.view);
  }
  if (report.type === 'past') return paintPast(report.view);
  if (report.type === 'notice') return showNotice(report.text);
  setText('own-error', report.error ?? '');
  if (report.error) return;
  byId<HTMLSelectElement>('key').selectedIndex = 0;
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
document.addEventListener('visibilitychange', () => document.hidden && send({ type: 'save' }));
watchShop();
