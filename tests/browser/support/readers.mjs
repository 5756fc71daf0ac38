import assert from 'node:assert/strict';
import { eventually, numberIn } from './checks.mjs';

/** Ways to read and work a page, in the calls that Playwright and Puppeteer share. */
export function readersOf(page) {
  const text = (selector) => page.$eval(selector, (element) => element.textContent);
  // By the keyboard, since Puppeteer's click misses a button that moves while the page is still filling.
  const press = async (selector) => {
    await page.focus(selector);
    await page.keyboard.press(' ');
  };
  return {
    page,
    text,
    press,
    number: async (selector) => numberIn(await text(selector)),
    shows: (selector, expected) =>
      eventually(async () =>
        (typeof expected === 'string' ? assert.equal : assert.match)(await text(selector), expected),
      ),
    rows: (selector) =>
      page.$eval(selector, (body) => [...body.rows].map((row) => [...row.cells].map((cell) => cell.textContent))),
    form: () => page.$eval('#own-form', (form) => Object.fromEntries(new FormData(form))),
    /** Changes these fields of the form, and presses Connect. */
    async connect(fields = {}) {
      await page.$eval(
        '#own-form',
        (form, fields) =>
          Object.entries(fields).forEach(([name, text]) => (form.elements.namedItem(name).value = text)),
        fields,
      );
      await press('#own-form [type=submit]');
    },
    /** Presses a button that asks whether one is sure. */
    async confirm(selector) {
      page.once('dialog', (dialog) => dialog.accept());
      await press(selector);
    },
  };
}
