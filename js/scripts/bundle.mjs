import fs from 'node:fs';
import path from 'node:path';
import * as esbuild from 'esbuild';
import { ScriptError } from './commands.mjs';
import { CORE, ENTRY_POINTS, FEED } from './entry-points.mjs';
import { fromRoot, root, writeAtomically } from './files.mjs';
import { internalMembers, minified } from './minify.mjs';
import { packed } from './pack.mjs';
import { patch } from './patch.mjs';
import { READER } from './reader.mjs';
import { MODULE } from './stamp.mjs';

const EMBEDDED_WASM = /base64Decode\("([^"]+)"\)/;

/**
 * Bundles other text in place of some files.
 * @param {Record<string, string>} texts By path.
 * @returns {esbuild.Plugin}
 */
const substituting = (texts) => ({
  name: 'substituting',
  setup(build) {
    build.onLoad({ filter: /./ }, ({ path: file }) => {
      return file in texts ? { contents: texts[file], resolveDir: fromRoot('js/scripts') } : undefined;
    });
  },
});

/** @type {esbuild.Plugin} */
const sharingTheCore = {
  name: 'sharing-the-core',
  setup(build) {
    build.onResolve({ filter: /^\.\.\/.*index\.js$/ }, ({ resolveDir, path: file }) => {
      const imported = path.resolve(resolveDir, file);
      const entry = ENTRY_POINTS.find(({ source }) => fromRoot('js/src', `${source}.js`) === imported);
      return entry && { path: entry === CORE ? 'windrow' : `windrow/${entry.name}`, external: true };
    });
    build.onLoad({ filter: /generated.module\.js$/ }, () => ({
      errors: [{ text: 'This would be a second copy of the module. Reach the core through js/src/index.ts.' }],
    }));
  },
};

/**
 * The code of an entry point, and the names that it exports if it is an ES module.
 * @param {string} source
 * @param {esbuild.Format} format
 * @param {esbuild.Plugin} plugin
 */
async function bundle(source, format, plugin) {
  const { outputFiles, metafile } = await esbuild
    .build({
      absWorkingDir: root,
      entryPoints: [`js/src/${source}.ts`],
      format,
      platform: 'neutral',
      target: 'es2022',
      packages: 'external',
      // Bundled, so that the core has no dependency.
      alias: { jsep: './node_modules/jsep/dist/jsep.js' },
      external: ['*.wasm'],
      bundle: true,
      write: false,
      metafile: true,
      plugins: [plugin],
    })
    .catch(() => {
      // esbuild has printed the cause.
      throw new ScriptError(`Could not bundle js/src/${source}.ts.`);
    });
  return { code: outputFiles[0].text, names: Object.values(metafile.outputs)[0].exports };
}

/**
 * The files of one entry point, by name.
 * @param {import('./entry-points.mjs').EntryPoint} entryPoint
 * @param {esbuild.Plugin} plugin
 * @param {(code: string, names: string[]) => string | Promise<string>} finish
 */
async function filesOf({ name, source, nodeSource }, plugin, finish = (code) => code) {
  const { code, names } = await bundle(source, 'esm', plugin);
  /** @param {string} from */
  const commonJs = async (from) => finish((await bundle(from, 'cjs', plugin)).code, names);
  const portable = nodeSource ? `${name}.browser` : name;
  return {
    [`${portable}.js`]: await finish(code, names),
    [`${portable}.cjs`]: await commonJs(source),
    ...(nodeSource && { [`${name}.cjs`]: await commonJs(nodeSource) }),
    // Node.js imports the CommonJS file through this, so that `import` and `require` share one instance.
    [`${name}.node.js`]: `import api from './${name}.cjs';\n\nexport const { ${names.join(', ')} } = api;\n`,
  };
}

/** @param {boolean} minify */
async function coreFiles(minify) {
  const glue = fs.readFileSync(MODULE, 'utf8');
  const wasm = Buffer.from(EMBEDDED_WASM.exec(glue)?.[1] ?? '', 'base64');

  const compressible = () => `import { unpack } from './unpack.mjs';
    ${patch(glue, EMBEDDED_WASM, () => 'unpack(...PACKED_CORE)')}`;
  const embedding = substituting({ [MODULE]: minify ? compressible() : glue });

  const packedModule = minify ? packed(wasm) : '';
  /**
   * The module goes last, since gzip loses a kilobyte wherever it meets code.
   * @type {typeof minified}
   */
  const finish = async (code, names) =>
    `${await minified(code, names, internalMembers(names))}\nvar PACKED_CORE = [${packedModule}];\n`;

  // workerd compiles no bytes inside a handler, but gives an imported .wasm file already compiled.
  const withoutBytes = patch(glue, EMBEDDED_WASM, () => 'new Uint8Array()');
  const importing = substituting({
    [MODULE]: `import compiled from './windrow.wasm';
      ${patch(withoutBytes, /new WebAssembly\.Module\(binary\)/, () => 'compiled')}`,
    [fromRoot('js/src/bridge/support.ts')]: 'export function checkSupport() {}',
  });
  const workerd = await bundle(CORE.source, 'esm', importing);

  return {
    ...(await filesOf(CORE, embedding, minify ? finish : undefined)),
    'windrow.workerd.js': workerd.code,
    'windrow.wasm': wasm,
  };
}

/** @param {boolean} minify */
async function feedFiles(minify) {
  const wasm = Buffer.from(/atob\('(.+?)'\)/.exec(fs.readFileSync(READER, 'utf8'))?.[1] ?? '', 'base64');
  /** @type {(reader: string) => esbuild.Plugin} */
  const withReader = (reader) => ({
    name: 'with-reader',
    setup: (build) => [sharingTheCore, substituting({ [READER]: reader })].forEach(({ setup }) => setup(build)),
  });
  const compressible = () => `import { unpack } from './unpack.mjs';
    export const compile = () => new WebAssembly.Module(unpack(${packed(wasm)}));`;
  const importing = withReader("import compiled from './reader.wasm'; export const compile = () => compiled;");
  const files = await filesOf(
    FEED,
    minify ? withReader(compressible()) : sharingTheCore,
    minify ? minified : undefined,
  );
  return {
    ...files,
    // So that a page can load it with no bundler and no import map.
    'feed.browser.js': patch(files['feed.browser.js'], /(from ?)"windrow"/g, (_, from) => `${from}"./windrow.js"`),
    'feed.workerd.js': (await bundle(FEED.source, 'esm', importing)).code,
    'reader.wasm': wasm,
  };
}

/** @type {esbuild.Plugin} */
const sharingTheCoreAndFeed = {
  name: 'sharing-the-core-and-feed',
  setup(build) {
    build.onResolve({ filter: /^\.\.\/feed\/node\.js$/ }, () => ({ path: 'windrow/feed', external: true }));
    return sharingTheCore.setup(build);
  },
};

async function bundleCommand() {
  const file = fromRoot('dist/cli.js');
  writeAtomically(file, (await bundle('cli/main', 'esm', sharingTheCoreAndFeed)).code);
  fs.chmodSync(file, 0o755);
}

/**
 * Writes the JavaScript of every entry point.
 * @param {{ minify: boolean }} options
 */
export async function bundleEntryPoints({ minify }) {
  const built = ENTRY_POINTS.map((entry) =>
    entry === CORE ? coreFiles(minify) : entry === FEED ? feedFiles(minify) : filesOf(entry, sharingTheCore),
  );
  for (const files of await Promise.all(built)) {
    for (const [name, contents] of Object.entries(files)) writeAtomically(fromRoot('dist', name), contents);
  }
  await bundleCommand();
}
