import * as esbuild from 'esbuild';
import { ScriptError } from './commands.mjs';
import { fromRoot, root, writeAtomically } from './files.mjs';

/**
 * Writes one file of dist/, and gives the names that it exports if it is an ES module.
 * @param {string} entry
 * @param {string} file
 */
async function bundle(entry, file) {
  const { outputFiles, metafile } = await esbuild
    .build({
      absWorkingDir: root,
      entryPoints: [entry],
      outfile: `dist/${file}`,
      format: file.endsWith('.cjs') ? 'cjs' : 'esm',
      platform: 'neutral',
      target: 'es2022',
      packages: 'external',
      bundle: true,
      write: false,
      metafile: true,
    })
    .catch(() => {
      // esbuild has printed the cause.
      throw new ScriptError(`Could not bundle ${entry}.`);
    });
  writeAtomically(outputFiles[0].path, outputFiles[0].text);
  return Object.values(metafile.outputs)[0].exports;
}

/**
 * Node.js imports the CommonJS file through this, so that `import` and `require` share one instance and one memory.
 * @param {string} name
 * @param {string[]} names
 */
function writeNodeWrapper(name, names) {
  const text = `import api from './${name}.cjs';\n\nexport const { ${names.join(', ')} } = api;\n`;
  writeAtomically(fromRoot('dist', `${name}.node.js`), text);
}

async function bundleCore() {
  const entry = 'js/src/index.ts';
  await bundle(entry, 'windrow.cjs');
  writeNodeWrapper('windrow', await bundle(entry, 'windrow.js'));
}

async function bundleFeed() {
  const entry = 'js/src/feed/index.ts';
  await bundle('js/src/feed/node.ts', 'feed.cjs');
  await bundle(entry, 'feed.browser.cjs');
  writeNodeWrapper('feed', await bundle(entry, 'feed.browser.js'));
}

/** Writes the JavaScript of both entry points. One that fails does not hold back the other. */
export async function bundleEntryPoints() {
  for (const result of await Promise.allSettled([bundleCore(), bundleFeed()])) {
    if (result.status === 'rejected') throw result.reason;
  }
}
