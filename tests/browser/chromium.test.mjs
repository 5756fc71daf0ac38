import { describe } from 'node:test';
import { testInBrowser } from './support/in-both-browsers.mjs';
import { newContext } from './support/page.mjs';

describe('in Chromium', () => testInBrowser(() => newContext({ ignoreHTTPSErrors: true })));
