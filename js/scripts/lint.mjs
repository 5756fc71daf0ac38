// Formatters, linters and the type checker. `js` or `cpp` as an argument runs one half.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { main, outputOf, run, ScriptError } from './commands.mjs';
import { filesUnder, fromRoot, root } from './files.mjs';
import { buildPackage } from './package.mjs';
import { emscriptenEnvironment } from './toolchain.mjs';

/**
 * @param {string} script A program in node_modules.
 * @param {string[]} args
 */
const runTool = (script, ...args) => run(process.execPath, [`node_modules/${script}`, ...args]);

async function lintJavaScript() {
  // The dashboard is checked against the package's declarations.
  await buildPackage({ compile: 'never' });
  runTool('prettier/bin/prettier.cjs', '--check', '.');
  runTool('eslint/bin/eslint.js', '-c', '.config/eslint.config.mjs', '--max-warnings', '0');
  for (const project of ['js', 'js/scripts', 'web']) runTool('typescript/bin/tsc', '-p', project);
}

/** A folder with Emscripten's own headers but not its C and C++ libraries, which are too new for clang-tidy 14. */
async function emscriptenHeaders() {
  const emscripten = outputOf('em-config', ['EMSCRIPTEN_ROOT'], await emscriptenEnvironment()) ?? '';
  const folder = fromRoot('build', 'tidy');
  fs.cpSync(path.join(emscripten, 'system/include/emscripten'), path.join(folder, 'emscripten'), { recursive: true });
  fs.writeFileSync(path.join(folder, 'emscripten.h'), '#include <emscripten/emscripten.h>\n');
  return folder;
}

/** @param {string[]} sources */
async function clangTidy(sources) {
  const flags = ['-std=c++20', '-Icpp', '-Icpp/include', '-isystem', await emscriptenHeaders()];
  const waiting = [...sources];
  let failures = 0;
  const work = async () => {
    for (let source; (source = waiting.shift());) {
      // The path analyzer spends minutes in GoogleTest's macros, and the sanitizers run those paths anyway.
      const checks = source.startsWith('tests/') ? ['--checks=-clang-analyzer-*'] : [];
      const args = ['--quiet', ...checks, source, '--', ...flags];
      await promisify(execFile)('clang-tidy', args, { cwd: root, maxBuffer: Infinity }).catch((error) => {
        console.error(error.stdout || error.message);
        failures++;
      });
    }
  };
  await Promise.all(Array.from({ length: os.availableParallelism() }, work));
  if (failures > 0) throw new ScriptError(`clang-tidy found problems in ${failures} of ${sources.length} files.`);
  console.log(`clang-tidy passed ${sources.length} files.`);
}

async function lintCpp() {
  for (const program of ['clang-format', 'clang-tidy']) {
    if (!outputOf(program, ['--version']))
      throw new ScriptError(`Install ${program} (Debian: apt install ${program}).`);
  }
  const files = ['cpp', 'tests'].flatMap(filesUnder).filter((file) => /^(?!.*node_modules).*\.[ch]pp$/.test(file));
  run('clang-format', ['--dry-run', '--Werror', ...files]);
  await clangTidy(files.filter((file) => file.endsWith('.cpp')));
}

await main(async () => {
  if (process.argv[2] !== 'cpp') await lintJavaScript();
  if (process.argv[2] !== 'js') await lintCpp();
});
