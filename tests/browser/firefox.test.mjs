// Playwright drives only its own build of Firefox, and Puppeteer any.
import { after, before, describe } from 'node:test';
import puppeteer from 'puppeteer-core';
import { findProgram } from './support/chromium.mjs';
import { testInBrowser } from './support/in-both-browsers.mjs';

function launchFirefox() {
  const executablePath = process.env.FIREFOX ?? findProgram(['firefox-esr', 'firefox']);
  if (!executablePath) throw new Error('Install Firefox, or set FIREFOX to its path.');
  return puppeteer.launch({
    browser: 'firefox',
    executablePath,
    // The feed over wss has a certificate that the test makes.
    acceptInsecureCerts: true,
    defaultViewport: { width: 1280, height: 900 },
    // With no name lookups, Firefox's own background services reach nothing.
    extraPrefsFirefox: { 'network.dns.disabled': true },
  });
}

describe('in Firefox', () => {
  let browser;
  before(async () => (browser = await launchFirefox()));
  after(() => browser?.close());
  testInBrowser(() => browser.createBrowserContext());
});
