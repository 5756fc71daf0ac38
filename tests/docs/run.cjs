const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { withAssertions } = require('./claims.cjs');
const { ROOT } = require('./markdown.cjs');

// Inside the checkout, where 'windrow' and the development packages resolve by name.
fs.mkdirSync(path.join(ROOT, 'build'), { recursive: true });
const folder = fs.mkdtempSync(path.join(ROOT, 'build', 'docs-'));
afterAll(() => fs.rmSync(folder, { recursive: true }));

function runNode(...args) {
  const { status, stdout, stderr, error } = spawnSync(process.execPath, args, {
    cwd: folder,
    encoding: 'utf8',
    timeout: 50_000,
  });
  if (status !== 0) throw new Error(stderr || error?.message);
  return stdout;
}

function runExample(code) {
  fs.writeFileSync(path.join(folder, 'example.mjs'), withAssertions(code));
  runNode('example.mjs');
}

module.exports = { folder, runExample, runNode };
