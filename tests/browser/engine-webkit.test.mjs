// Test files start in the order of their names, and one this long must not be last.
import { after, before, describe } from 'node:test';
import { testInBrowser } from './support/in-both-browsers.mjs';
import { launchWebKit } from './support/webkit.mjs';

describe('in WebKit', () => {
  let browser;
  before(async () => (browser = await launchWebKit()));
  after(() => browser?.close());
  testInBrowser(() => browser.newProfile());
});
