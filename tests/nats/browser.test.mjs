import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { launchChromium } from '../browser/support/chromium.mjs';
import { assertClose, START, withServer } from './support/checks.mjs';

// The permissions that docs/nats.md gives for one who may only ask.
const site = withServer(`
  no_auth_user: owner
  authorization { users: [
    { user: owner, password: owner }
    { user: viewer, password: viewer, permissions: {
      publish: ["windrow.test-0.ask.>", "$JS.API.STREAM.MSG.GET.KV_windrow-test-0"]
      subscribe: ["_INBOX.>"]
    } }
  ] }`);

const PAGE_SCRIPT = `
  import { wsconnect } from '@nats-io/nats-core';
  import { publisher, remote } from 'windrow/nats';
  Object.assign(globalThis, { wsconnect, publisher, remote });`;

test("Chromium asks over NATS's WebSocket listener, as a user who may do nothing else", async (t) => {
  const history = { tiers: { '1m': '1d' }, dimensions: ['shop', 'item'], stats: ['count', 'sum', 'approxP99'] };
  const { name, both, out, object } = await site.open(t, { shards: 2, history });
  for (let i = 0; i < 30_000; i++) both('push', { shop: i % 3, item: `item ${i}` }, i % 997, START + 100 * i);
  await out.flush();

  const resolveDir = fileURLToPath(new URL('.', import.meta.url));
  const { outputFiles } = await build({
    stdin: { contents: PAGE_SCRIPT, resolveDir },
    bundle: true,
    format: 'esm',
    write: false,
  });
  const web = http.createServer(({ url }, response) => {
    if (url === '/page.js') response.setHeader('content-type', 'text/javascript').end(outputFiles[0].text);
    else response.setHeader('content-type', 'text/html').end('<script type="module" src="/page.js"></script>');
  });
  await once(web.listen(0, '127.0.0.1'), 'listening');
  const browser = await launchChromium();
  t.after(() => browser.close().then(() => web.close()));
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${web.address().port}/`);

  const questions = [
    ['query', { shop: 1, item: 'item 7' }],
    ['top', 'approxP99', 2, { by: ['shop'] }],
    ['seriesAll', { where: { shop: 2 }, every: '10m' }],
    // Over 1 MiB from each shard.
    ['groups', { stats: ['sum'] }],
  ];
  const inPage = async ({ servers, name, questions, history }) => {
    const nats = await globalThis.wsconnect({ servers, user: 'viewer', pass: 'viewer' });
    const orders = await globalThis.remote(nats, { name, timeout: '30s' });
    const answers = await Promise.all(questions.map(([method, ...args]) => orders[method](...args)));
    const refusal = await globalThis
      .publisher(nats, { name: 'other', shards: 1, history })
      .catch(({ message }) => message);
    await nats.close();
    return JSON.stringify({ answers, refusal });
  };
  const { answers, refusal } = JSON.parse(
    await page.evaluate(inPage, { servers: site.server.socketUrl, name, questions, history }),
  );
  assertClose(
    answers,
    questions.map(([method, ...args]) => object[method](...args)),
  );
  assert.match(refusal, /Permissions Violation/);
});
