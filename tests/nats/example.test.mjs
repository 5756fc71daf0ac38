import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

const inDocs = (file) => fileURLToPath(new URL(`../../docs/${file}`, import.meta.url));

test('the example prints what the page shows, and ends by itself', () => {
  const printed = execFileSync(process.execPath, [inDocs('examples/nats.mjs')], { encoding: 'utf8', timeout: 30_000 });
  assert.equal(printed, /```text\n([^`]+)```/.exec(fs.readFileSync(inDocs('nats.md'), 'utf8'))[1]);
});
