import * as esbuild from 'esbuild';
import { ScriptError } from './commands.mjs';
import { fromRoot, root, writeAtomically } from './files.mjs';
import { compressibleModule, minified } from './shrink.mjs';

/** esbuild turns each top-level `const` into a `var`, which engines must load and check again on every push. */
const HOT_CONSTANTS = /^var (?=(heap|exchange|perEvent|NO_Y) = )/gm;

/**
 * The code of an entry point, and the names that it exports if it is an ES module.
 * @param {string} entry
 * @param {esbuild.Format} format
 */
async function bundle(entry, format) {
  const { outputFiles, metafile } = await esbuild
    .build({
      absWorkingDir: root,
      entryPoints: [`js/src/${entry}`],
      format,
      platform: 'neutral',
      target: 'es2022',
      packages: 'external',
      bundle: true,
      write: false,
      metafile: true,
      plugins: [compressibleModule],
    })
    .catch(() => {
      // esbuild has printed the cause.
      throw new ScriptError(`Could not bundle js/src/${entry}.`);
    });
  const code = outputFiles[0].text.replace(HOT_CONSTANTS, 'const ');
  return { code, names: Object.values(metafile.outputs)[0].exports };
}

/**
 * Node.js imports the CommonJS file through this, so that `import` and `require` share one instance and one memory.
 * @param {string} file
 * @param {string[]} names
 */
const wrapperOf = (file, names) => `import api from './${file}';\n\nexport const { ${names.join(', ')} } = api;\n`;

/**
 * Writes the JavaScript of both entry points.
 * @param {{ minify: boolean }} options
 */
export async function bundleEntryPoints({ minify }) {
  const [core, coreCjs, feed, feedCjs, nodeFeed] = await Promise.all([
    bundle('index.ts', 'esm'),
    bundle('index.ts', 'cjs'),
    bundle('feed/index.ts', 'esm'),
    bundle('feed/index.ts', 'cjs'),
    bundle('feed/node.ts', 'cjs'),
  ]);
  const files = {
    'windrow.js': minify ? await minified(core.code, core.names) : core.code,
    'windrow.cjs': minify ? await minified(coreCjs.code, core.names) : coreCjs.code,
    'windrow.node.js': wrapperOf('windrow.cjs', core.names),
    'feed.browser.js': feed.code,
    'feed.browser.cjs': feedCjs.code,
    'feed.cjs': nodeFeed.code,
    'feed.node.js': wrapperOf('feed.cjs', feed.names),
  };
  for (const [name, code] of Object.entries(files)) writeAtomically(fromRoot('dist', name), code);
}
