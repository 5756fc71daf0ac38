// Formatters, linters, the type checker and the order of the layers. `js` or `cpp` as an argument runs one half.
import { execFile } from 'node:child_process';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { main, outputOf, run, ScriptError } from './commands.mjs';
import { filesUnder, fromRoot, root, writeAtomically } from './files.mjs';
import { buildPackage } from './package.mjs';
import { readerIncludes } from './reader.mjs';
import { condaPrefix, emscriptenEnvironment } from './toolchain.mjs';

/**
 * @param {string} script A program in node_modules.
 * @param {string[]} args
 */
const runTool = (script, ...args) => run(process.execPath, [`node_modules/${script}`, ...args]);

async function lintJavaScript() {
  // The dashboard is checked against the package's declarations.
  await buildPackage({ compile: 'never' });
  // This imports a package that may have been installed only just now.
  (await import('./layers.mjs')).checkLayers();
  runTool('prettier/bin/prettier.cjs', '--check', '.');
  runTool('eslint/bin/eslint.js', '-c', '.config/eslint.config.mjs', '--max-warnings', '0');
  for (const project of ['js', 'js/scripts', 'web']) runTool('typescript/bin/tsc', '-p', project);
}

/** The path analyzer's default budget for a function, 225,000 nodes, would take CI minutes more. */
const ANALYZER_BUDGET = ['-Xclang', '-analyzer-config', '-Xclang', 'max-nodes=40000'];
const FLAGS = ['-std=c++20', '-Icpp', '-Icpp/include', ...ANALYZER_BUDGET];

/**
 * The command that checks the sources of one folder. They go in as one, since most of a source's time goes to the
 * headers that they all share.
 * @param {string} folder
 * @param {string[]} sources
 */
async function tidyCommand(folder, sources) {
  // Only under this name does the path analyzer start from the functions of included files.
  const source = fromRoot('build', 'lint', `UnifiedSource-${folder.replaceAll('/', '-')}.cpp`);
  const include = (/** @type {string} */ file) =>
    `#include "${fromRoot(file)}" // NOLINT(bugprone-suspicious-include)\n`;
  writeAtomically(source, sources.map(include).join(''));
  if (folder.endsWith('/reader')) {
    // The path analyzer would spend its time in Boost's parser. The fuzzer covers those paths.
    const flags = [...FLAGS, '-fno-exceptions', ...(await readerIncludes())];
    return ['clang-tidy', '--checks=-clang-analyzer-*', source, '--', ...flags];
  }
  // The path analyzer spends minutes in GoogleTest's macros, and the sanitizers run those paths anyway.
  if (folder.startsWith('tests/')) {
    return ['clang-tidy', '--checks=-clang-analyzer-*', '--header-filter=(^|/)(cpp|tests)/', source, '--', ...FLAGS];
  }
  if (folder !== 'cpp/bindings') return ['clang-tidy', source, '--', ...FLAGS];
  // Emscripten's headers need a Clang as new as its own.
  const tools = await condaPrefix('clang-tools=21', 'Checking the bindings needs clang-tidy 21.');
  const target = outputOf('em++', ['--cflags', '-msimd128', '-fwasm-exceptions'], await emscriptenEnvironment()) ?? '';
  const program = path.join(tools, 'bin', 'clang-tidy');
  return [program, '--header-filter=cpp/bindings/', source, '--', ...FLAGS, ...target.split(' ')];
}

/** @param {string[]} sources */
async function clangTidy(sources) {
  /** @type {string[][]} */
  const waiting = [];
  // Each of these fuzzers is a program by itself, and stands for a folder.
  const folderOf = (/** @type {string} */ file) => (path.dirname(file) === 'tests/fuzz' ? file : path.dirname(file));
  const folders = new Set(sources.map(folderOf));
  for (const folder of folders) {
    const inFolder = sources.filter((source) => folderOf(source) === folder);
    waiting.push(await tidyCommand(folder, inFolder));
  }
  let failures = 0;
  const work = async () => {
    for (let command; (command = waiting.shift());) {
      const [program, ...args] = command;
      await promisify(execFile)(program, args, { cwd: root, maxBuffer: Infinity }).catch((error) => {
        console.error(error.stdout || error.message);
        failures++;
      });
    }
  };
  await Promise.all(Array.from({ length: os.availableParallelism() }, work));
  if (failures > 0) throw new ScriptError(`clang-tidy found problems in ${failures} of ${folders.size} folders.`);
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
