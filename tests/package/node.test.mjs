import assert from 'node:assert/strict';
import path from 'node:path';
import { describe, test } from 'node:test';
import { condaPrefix } from '../../js/scripts/toolchain.mjs';
import { EXPECTED, Project } from './support/project.mjs';

const project = Project.withTarball('node', 'jest');

project.write('orders.csv', 'item,n\ntea,2\ntea,3\n');

async function nodeOfVersion(major) {
  if (process.versions.node.startsWith(`${major}.`)) return process.execPath;
  return path.join(await condaPrefix(`nodejs=${major}`, `This test needs Node.js ${major}.`), 'bin', 'node');
}

for (const major of [20, 26]) {
  const node = await nodeOfVersion(major);
  describe(`Node.js ${major}`, () => {
    test('by import', () => assert.deepEqual(project.evaluate(['import.mjs'], node), EXPECTED));
    test('by require', () => assert.deepEqual(project.evaluate(['require.cjs'], node), EXPECTED));
    test('the command', () => {
      const args = ['node_modules/.bin/windrow', 'orders.csv', '--by', 'item', '-m', 'n=sum(n)', '--format', 'table'];
      assert.equal(project.run(node, args), 'item  n\ntea   5');
    });
    test('import and require reach one instance, and either feeds the other', () => {
      assert.deepEqual(project.evaluate(['mixed.mjs'], node), { sums: [5.5, 5.5], oneInstance: true });
    });
  });
}

for (const environment of ['node', 'jsdom']) {
  test(`a user's Jest project, in the ${environment} environment`, () => {
    const server = { globalSetup: './global-setup.cjs', globalTeardown: './global-teardown.cjs' };
    project.write('jest.config.json', JSON.stringify({ testEnvironment: environment, testTimeout: 60_000, ...server }));
    const { numPassedTests } = JSON.parse(project.runTool('node_modules/jest/bin/jest.js', '--json'));
    assert.equal(numPassedTests, 4);
  });
}

test('importing the core touches no DOM, timer or WebAssembly', () => {
  for (const file of ['windrow', './node_modules/windrow/dist/windrow.js']) {
    assert.deepEqual(project.evaluate(['import-only.mjs', file]), []);
  }
});

test('npx finds the command', () => {
  assert.equal(project.run('npx', ['--no', 'windrow', 'orders.csv', '-m', 'count()']), 'count()\n2');
});

test('the core loads no other package', () => {
  const loaded = project.evaluate(['-p', "require('windrow'); JSON.stringify(Object.keys(require.cache))"]);
  assert.deepEqual(loaded, [project.path('node_modules/windrow/dist/windrow.cjs')]);
});

test('minifying leaves the exports their names', () => {
  const names = project.evaluate([
    '-p',
    "JSON.stringify(Object.entries(require('windrow')).map(([key, f]) => [key, f.name]))",
  ]);
  assert.ok(names.length > 0);
  for (const [exported, name] of names) assert.equal(name, exported);
});

function assertUnsupported(flags, cause) {
  for (const { code, message } of project.evaluate([...flags, 'unsupported.mjs'])) {
    assert.equal(code, 'WINDROW_UNSUPPORTED');
    assert.match(message, cause);
  }
}

test('an engine without WebAssembly is told so', () => assertUnsupported(['--jitless'], /WebAssembly/));

// V8 has no switch for SIMD, but goes without it on an x64 processor that lacks these instructions.
test('an engine without SIMD is told so', { skip: process.arch !== 'x64' }, () => {
  assertUnsupported(['--no-enable-sse4-1', '--no-enable-ssse3'], /SIMD/);
});

for (const loader of ['import', 'require']) {
  test(`the time from ${loader} to first result is reported`, (t) => {
    const runs = Array.from({ length: 11 }, () => project.evaluate(['first-result.mjs', loader]));
    for (const { mean } of runs) assert.equal(mean, 2);
    const { total, importing } = runs.sort((a, b) => a.total - b.total)[5];
    t.diagnostic(`${total.toFixed(1)} ms, ${importing.toFixed(1)} ms of it in ${loader} (median of 11 processes)`);
  });
}
