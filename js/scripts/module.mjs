import fs from 'node:fs';
import path from 'node:path';
import { run, ScriptError } from './commands.mjs';
import { fromRoot, root, writeAtomically } from './files.mjs';
import { withLock } from './lock.mjs';
import { currentStamp, isModuleFresh, MODULE, stampLine } from './stamp.mjs';
import { cmakeBuild, emscriptenEnvironment } from './toolchain.mjs';

const FOLDER = fromRoot('build', 'wasm');

/**
 * Emscripten's own ES module output uses import.meta, which CommonJS lacks, so its UMD output is converted.
 * @param {string} umd
 * @param {string} stamp
 */
function toEsModule(umd, stamp) {
  const exportsStart = umd.lastIndexOf("if (typeof exports === 'object'");
  if (exportsStart < 0) throw new ScriptError("Emscripten's output does not end with the expected UMD exports.");
  return [
    '// @generated from cpp/ by `npm run build`. Do not edit.',
    stampLine(stamp),
    // The script's address serves only to find a separate .wasm file, and importing must not touch the DOM.
    umd
      .slice(0, exportsStart)
      .replace(/var _scriptName = .*;/, 'var _scriptName;')
      .trim(),
    'export default createModule;\n',
  ].join('\n');
}

/** @param {string} emitted */
const toDeclarations = (emitted) => `// @generated from cpp/ by \`npm run build\`. Do not edit.\n${emitted}`;

/** Compiles the C++ to WebAssembly if the generated module is stale, or with `always` in any case. */
export async function compileModule({ always = false } = {}) {
  const isNeeded = () => always || !isModuleFresh();
  if (!isNeeded()) return;
  const env = await emscriptenEnvironment();
  await withLock(FOLDER, () => {
    if (!isNeeded()) return;
    // Taken first, so that a source edited during the build leaves the module stale.
    const stamp = currentStamp();
    if (!fs.existsSync(path.join(FOLDER, 'compile_commands.json'))) {
      run('emcmake', ['cmake', '-S', root, '-B', FOLDER], { env });
    }
    // Emscripten runs tsc to write the module's types.
    cmakeBuild(FOLDER, { ...env, PATH: fromRoot('node_modules', '.bin') + path.delimiter + env.PATH });
    writeAtomically(
      MODULE.replace(/js$/, 'd.ts'),
      toDeclarations(fs.readFileSync(path.join(FOLDER, 'windrow_module.d.ts'), 'utf8')),
    );
    writeAtomically(MODULE, toEsModule(fs.readFileSync(path.join(FOLDER, 'windrow_module.js'), 'utf8'), stamp));
  });
}
