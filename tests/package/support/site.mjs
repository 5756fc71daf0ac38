import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs/promises';
import http from 'node:http';
import path from 'node:path';

const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.mjs': 'text/javascript', '.css': 'text/css' };

/**
 * Serves a folder on loopback until the test ends. `report` resolves to the first JSON that a page posts, for
 * browsers that cannot be driven.
 */
export async function serve(test, folder, headers = {}) {
  const server = http.createServer(async (request, response) => {
    if (request.method === 'POST') {
      server.emit('report', JSON.parse((await request.toArray()).join('')));
      return response.end();
    }
    const { pathname } = new URL(request.url, 'http://localhost');
    const file = path.join(folder, pathname === '/' ? 'index.html' : pathname);
    const body = await fs.readFile(file).catch(() => undefined);
    response.writeHead(body ? 200 : 404, { 'content-type': TYPES[path.extname(file)] ?? 'text/plain', ...headers });
    response.end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  test.after(() => server.close().closeAllConnections());
  const report = once(server, 'report').then(([posted]) => posted);
  return { url: `http://127.0.0.1:${server.address().port}/`, report };
}

/** Opens a page that stays open until the test ends, and fails the test if it throws. */
export async function open(test, browser, url) {
  const page = await browser.newPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  test.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(url);
  return page;
}

/** The JSON that a page shows in its `<output>`. */
export async function shown(page) {
  return JSON.parse(await page.locator('output:not(:empty)').textContent({ timeout: 60_000 }));
}
