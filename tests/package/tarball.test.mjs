import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { fromRoot } from '../../js/scripts/files.mjs';
import { Project } from './support/project.mjs';

const project = Project.withTarball();

test('the tarball holds the built package, its README and its licence, and no more', () => {
  const files = project
    .run('tar', ['-tzf', project.tarball])
    .replaceAll(/^package\//gm, '')
    .split('\n');
  assert.deepEqual(files.filter((file) => !file.startsWith('dist/')).sort(), ['LICENSE', 'README.md', 'package.json']);
  const exported = fs.readFileSync(fromRoot('package.json'), 'utf8').match(/dist\/[\w.]+\.c?js\b/g);
  assert.deepEqual(files.filter((file) => /\.c?js$/.test(file)).sort(), [...new Set(exported)].sort());
});

const KILOBYTES = { 'windrow.js': 190, 'windrow.cjs': 190, 'feed.browser.js': 80, 'feed.cjs': 80 };

for (const [file, kilobytes] of Object.entries(KILOBYTES)) {
  test(`${file}, module included, is at most ${kilobytes} KB gzipped`, (t) => {
    const bytes = gzipSync(fs.readFileSync(project.path('node_modules/windrow/dist', file))).length;
    t.diagnostic(`${bytes} bytes`);
    assert.ok(bytes <= kilobytes * 1000, `It is ${bytes} bytes.`);
  });
}

test('publint has nothing to say', () => {
  assert.match(project.runTool('tests/package/node_modules/.bin/publint', '--strict', project.tarball), /All good/);
});

test('are-the-types-wrong finds no problem', () => {
  assert.match(project.runTool('tests/package/node_modules/.bin/attw', project.tarball), /No problems found/);
});

for (const [moduleResolution, module, extension] of [
  ['node16', 'node16', 'mts'],
  ['node16', 'node16', 'cts'],
  ['bundler', 'esnext', 'ts'],
]) {
  test(`the type tests compile under ${moduleResolution}, as .${extension}`, () => {
    const files = fs.readdirSync(fromRoot('tests/types')).map((name) => {
      const copy = name.replace(/ts$/, extension);
      fs.copyFileSync(fromRoot('tests/types', name), project.path(copy));
      return copy;
    });
    // With neither the DOM's types nor Node's, the declarations must stand on their own.
    const compilerOptions = { strict: true, noEmit: true, lib: ['es2022'], types: [], module, moduleResolution };
    project.write('tsconfig.json', JSON.stringify({ compilerOptions, files }));
    assert.equal(project.runTool('node_modules/typescript/bin/tsc'), '');
  });
}
