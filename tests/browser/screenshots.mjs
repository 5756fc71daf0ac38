// Writes the README's picture of the dashboard: node tests/browser/screenshots.mjs
// With a folder as its argument, it writes the whole page there instead, at two widths, light and dark.
import path from 'node:path';
import { fromRoot } from '../../js/scripts/files.mjs';
import { buildPage } from '../../web/server/page.mjs';
import { startServer } from '../../web/server/server.mjs';
import { serveShop } from '../../web/server/shop-feed.mjs';
import { launchChromium } from './support/chromium.mjs';

const [folder] = process.argv.slice(2);
const server = await startServer({ page: await buildPage(), feed: serveShop, port: 0 });
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 1280 } });
  await page.goto(server.url);
  await page.getByText('Quiet', { exact: true }).waitFor();
  await page.waitForTimeout(2000);
  await page.getByRole('button', { name: 'Inject NaN' }).click();
  await page.getByText('stuck for good').waitFor();
  await page.waitForTimeout(4000);
  await page.getByText('Firing', { exact: true }).waitFor();
  await page.mouse.move(0, 0);
  if (!folder) await page.screenshot({ path: fromRoot('docs/images/dashboard.png') });
  for (const width of folder ? [1280, 375] : []) {
    for (const colorScheme of ['light', 'dark']) {
      await page.setViewportSize({ width, height: 900 });
      await page.emulateMedia({ colorScheme });
      await page.waitForTimeout(1500);
      await page.screenshot({ path: path.join(folder, `${width}-${colorScheme}.png`), fullPage: true });
    }
  }
} finally {
  await browser.close();
  await server.close();
}
