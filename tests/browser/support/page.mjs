import assert from 'node:assert/strict';
import { after, before } from 'node:test';
import { eventually, numberIn, PATIENCE } from './checks.mjs';
import { launchChromium } from './chromium.mjs';
import { readersOf } from './readers.mjs';

let browser;
before(async () => {
  browser = await launchChromium();
});
after(() => browser?.close());

export const newContext = (options) => browser.newContext({ viewport: { width: 1280, height: 900 }, ...options });

/** Runs in the page. What is written on a canvas cannot be read back, so this keeps the latest of it. */
function keepCanvasText() {
  const { prototype } = CanvasRenderingContext2D;
  const { clearRect, fillText } = prototype;
  prototype.clearRect = function (...args) {
    this.canvas.labels = [];
    this.canvas.boxes = [];
    clearRect.apply(this, args);
  };
  prototype.fillText = function (text, ...args) {
    this.canvas.labels?.push(text);
    this.canvas.boxes?.push({ text, x: args[0], y: args[1], width: this.measureText(text).width });
    fillText.call(this, text, ...args);
  };
}

/** A page that fails its test on any error, breach of the content security policy, or request to another host. */
export async function openPage(t, url, options = {}) {
  const context = await newContext(options);
  const page = await context.newPage();
  page.setDefaultTimeout(PATIENCE);
  const problems = [];
  const sockets = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => {
    if (message.type() === 'error' && !/^WebSocket connection/.test(message.text())) problems.push(message.text());
  });
  page.on('websocket', (socket) => sockets.push(socket.url()));
  context.on('request', (request) => request.url().startsWith(new URL('/', url).href) || problems.push(request.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual([...problems, ...sockets.filter((address) => !address.startsWith('ws://127.0.0.1:'))], []);
  });
  await page.addInitScript(keepCanvasText);
  const response = await page.goto(url);
  assert.match(response.headers()['content-security-policy'], /script-src 'self' 'wasm-unsafe-eval';/);

  return {
    ...readersOf(page),
    sockets,
    /** Waits until a chart has all of these labels. */
    draws: (chart, expected) =>
      eventually(async () => {
        const labels = await page.$eval(`${chart} canvas`, (canvas) => canvas.labels);
        assert.ok(
          expected.every((label) => labels.includes(label)),
          `${chart} has ${labels}`,
        );
      }),
    /** Keeps what `read` gives in the page at each change of an element, so that a brief state is never missed. */
    async record(selector, read) {
      const reader = await page.evaluateHandle(`(${read})`);
      const seen = await page.locator(selector).evaluateHandle((element, reader) => {
        const seen = [];
        new MutationObserver(() => seen.push(reader(element))).observe(element, { subtree: true, childList: true });
        return seen;
      }, reader);
      return () => seen.jsonValue();
    },
    /** Points at a share of a chart's width and height, and gives the figures of its readout. */
    async pointAt(chart, across, down = 0.5) {
      const area = page.locator(`${chart} .u-over`);
      const { width, height } = await area.boundingBox();
      await area.hover({ position: { x: across * width, y: down * height } });
      const rows = await page.$$eval(`${chart} .readout b`, (figures) =>
        figures.map((b) => [b.previousSibling.textContent.trim(), b.textContent]),
      );
      return Object.fromEntries(rows.map(([label, text]) => [label, numberIn(text)]));
    },
    press: (name) => page.getByRole('button', { name }).click(),
  };
}
