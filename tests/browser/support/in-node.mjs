// The dashboard's worker and its rules for forms, in this process, where a test of them takes no browser.
import fs from 'node:fs';
import path from 'node:path';
import { after } from 'node:test';
import { pathToFileURL } from 'node:url';
import * as esbuild from 'esbuild';
import { fromRoot } from '../../../js/scripts/files.mjs';
import { eventually } from './checks.mjs';
import { startFeed } from './feed.mjs';

// Inside the checkout, where 'windrow' resolves by name. The store's files go there too.
fs.mkdirSync(fromRoot('build'), { recursive: true });
const folder = fs.mkdtempSync(fromRoot('build', 'dashboard-'));
process.chdir(folder);
after(() => fs.rmSync(folder, { recursive: true }));

const MODULES = ['worker/monitor', 'feeds/form', 'feeds/presets', 'feeds/saved-feeds', 'feeds/tokens', 'format'];
const outfile = path.join(folder, 'web.mjs');
await esbuild.build({
  stdin: {
    contents: [...MODULES, 'views/past', 'views/answer', 'worker/summaries']
      .map((name) => `export * from './${name}';`)
      .join('\n'),
    resolveDir: fromRoot('web/src'),
  },
  bundle: true,
  format: 'esm',
  packages: 'external',
  outfile,
});

export const web = await import(pathToFileURL(outfile));

let histories = 0;

/** With no form, it is the shop. */
export async function startMonitor(t, form, address, id = `history-${histories++}`) {
  const monitor = new web.Monitor(() => {});
  monitor.prepare(form && web.trimmed({ ...form, address }));
  await monitor.start(id, address);
  t.after(() => monitor.close());
  return {
    id,
    monitor,
    wire: () => monitor.wireView(),
    live: (choice) => monitor.liveView({ where: [], by: 0, window: 1, ...choice }),
    past: (choice) => monitor.pastView({ where: [], span: 'tilted', range: null, ...choice }),
  };
}

/** A monitor that has read `frames` from a feed of the test's own. */
export async function readFrames(t, form, frames) {
  const feed = await startFeed(t, frames);
  const watching = await startMonitor(t, form, feed.address);
  await eventually(() => {
    const { status, counters } = watching.wire();
    if (status !== 'open' || counters.frames < frames.length) throw new Error('Not all frames have come.');
  });
  return { ...watching, feed };
}
